"""The `/mcp` endpoint.

A session's id holds all of the session's state, so any hub can serve any request.
"""

import asyncio
import importlib
import json
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from treadle.errors import BadInput
from treadle.hub import http_helpers
from treadle.hub.state import Hub
from treadle.mcp.compat import TOOLSET_NAMES
from treadle.operations.core.hub_executor import HubCaller
from treadle.operations.internal import http_sessions
from treadle.request.context import ToolCall

_SESSION_HEADER = "mcp-session-id"
_SESSION_ID_PATTERN = re.compile(r"[0-9a-f]{32}\.([\w.~%-]{0,800})", re.ASCII)


def _new_session_id(body: bytes) -> str | None:
    """Return a new session id if the body is an `initialize` request, else None."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(body)
        if message["method"] == "initialize":
            name = str(message["params"]["clientInfo"]["name"])[:64]
            return f"{secrets.token_hex(16)}.{quote(name, safe='')}"
    return None


def _parse_session(request: Request) -> ToolCall:
    """Identify the client from the session header. Newer MCP versions have no sessions."""
    session_id = request.headers.get(_SESSION_HEADER)
    if session_id is None:
        return ToolCall("", {})
    if not (parts := _SESSION_ID_PATTERN.fullmatch(session_id)):
        raise http_sessions.no_such_session_error()
    return http_sessions.mcp_tool_call(
        http_helpers.bearer_token(request), session_id, unquote(parts[1])
    )


def _requested_toolsets(request: Request) -> list[str]:
    requested = request.query_params.getlist("toolset") or ["treadle"]
    if unknown := [name for name in requested if name not in TOOLSET_NAMES]:
        message = f"There is no toolset {unknown[0][:80]!r}."
        raise BadInput("invalid_argument", message, f"Choose from: {', '.join(TOOLSET_NAMES)}.")
    return requested


def _with_session_header(new_id: str | None, send: Send) -> Send:
    """Wrap an ASGI `send` so that a successful response carries the new session id."""

    async def send_with_header(message: Message) -> None:
        if new_id and message["type"] == "http.response.start" and message["status"] == 200:
            message["headers"] = [*message["headers"], (_SESSION_HEADER.encode(), new_id.encode())]
        await send(message)

    return send_with_header


class _Endpoint:
    """The ASGI endpoint for MCP over HTTP. It imports the SDK at the first POST."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._is_sdk_loaded = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, hub = Request(scope, receive), self._hub
        is_delete = request.method == "DELETE"
        async with http_helpers.auth_errors_first(hub, request):
            session, toolsets = _parse_session(request), _requested_toolsets(request)
            caller = replace(http_helpers.caller_from_request(request), tool_call=session)
            if is_delete and not session.connection:
                message = "The request names no session to end."
                raise BadInput("invalid_request", message, "Send its Mcp-Session-Id.")
        await hub.run_as_caller(
            caller, http_sessions.end_mcp_session if is_delete else http_sessions.require_connected
        )
        if is_delete:
            await Response(status_code=204)(scope, receive, send)
        elif request.method == "POST":
            body = await request.body()
            exchange = (
                scope,
                http_helpers.replay_body(body, receive),
                _with_session_header(_new_session_id(body), send),
            )
            await self._handle_post(caller, session, toolsets, exchange)
        else:  # the server never initiates a message, so there is no stream to GET
            await Response(status_code=405, headers={"Allow": "POST, DELETE"})(scope, receive, send)

    async def _handle_post(
        self,
        caller: HubCaller,
        session: ToolCall,
        toolsets: list[str],
        exchange: tuple[Scope, Receive, Send],
    ) -> None:
        async def run(call: ToolCall, job: Callable[[Any], Any]) -> Any:
            call.connection = session.connection
            sender = replace(caller, tool_call=call)
            return await self._hub.run_in_thread(
                lambda connection: job(lambda: connection.executor(sender))
            )

        # The SDK takes longer to load than the rest of the hub, and many hubs never need it.
        if not self._is_sdk_loaded:
            await asyncio.to_thread(importlib.import_module, "treadle.mcp.streamable_http")
            self._is_sdk_loaded = True
        from treadle.mcp import streamable_http

        has_no_handle = caller.handle is None
        await streamable_http.handle_request(
            exchange, toolsets, run, session.client, wants_session=has_no_handle
        )


def routes(hub: Hub) -> list[Route]:
    return [Route("/mcp", _Endpoint(hub))]
