"""`/mcp`. A session's id says all that there is to know of it, so any hub can take any request."""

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
from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.mcp.toolsets import NAMES
from treadle.operations import visitors
from treadle.operations.reception import Caller
from treadle.operations.site import ToolCall

_SESSION_HEADER = "mcp-session-id"
_SESSION = re.compile(r"[0-9a-f]{32}\.([\w.~%-]{0,800})", re.ASCII)


def _new_session(body: bytes) -> str | None:
    """An id for the client, if this is its handshake."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(body)
        if message["method"] == "initialize":
            name = str(message["params"]["clientInfo"]["name"])[:64]
            return f"{secrets.token_hex(16)}.{quote(name, safe='')}"
    return None


def _session_of(request: Request) -> ToolCall:
    """The sender, as far as its session tells. The newer protocol has no sessions."""
    given = request.headers.get(_SESSION_HEADER)
    if given is None:
        return ToolCall("", {})
    if not (parts := _SESSION.fullmatch(given)):
        raise visitors.no_such_session()
    return visitors.connection(replies.bearer(request), given, unquote(parts[1]))


def _toolsets(request: Request) -> list[str]:
    asked = request.query_params.getlist("toolset") or ["treadle"]
    if unknown := [name for name in asked if name not in NAMES]:
        message = f"There is no toolset {unknown[0][:80]!r}."
        raise BadInput("invalid_argument", message, f"Choose from: {', '.join(NAMES)}.")
    return asked


def _naming(session: str | None, send: Send) -> Send:
    async def send_named(message: Message) -> None:
        if session and message["type"] == "http.response.start" and message["status"] == 200:
            message["headers"] = [*message["headers"], (_SESSION_HEADER.encode(), session.encode())]
        await send(message)

    return send_named


class _Endpoint:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._has_sdk = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, hub = Request(scope, receive), self._hub
        is_ending = request.method == "DELETE"
        async with callers.token_first(hub, request):
            session, toolsets = _session_of(request), _toolsets(request)
            caller = replace(callers.of(request), tool_call=session)
            if is_ending and not session.connection:
                message = "The request names no session to end."
                raise BadInput("invalid_request", message, "Send its Mcp-Session-Id.")
        await hub.at_site(caller, visitors.hang_up if is_ending else visitors.require_connected)
        if is_ending:
            await Response(status_code=204)(scope, receive, send)
        elif request.method == "POST":
            body = await request.body()
            exchange = (scope, replies.replaying(body, receive), _naming(_new_session(body), send))
            await self._answer(caller, session, toolsets, exchange)
        else:  # we never speak first, so there is no stream to GET
            await Response(status_code=405, headers={"Allow": "POST, DELETE"})(scope, receive, send)

    async def _answer(
        self,
        caller: Caller,
        session: ToolCall,
        toolsets: list[str],
        exchange: tuple[Scope, Receive, Send],
    ) -> None:
        async def run(call: ToolCall, job: Callable[[Any], Any]) -> Any:
            call.connection = session.connection
            sender = replace(caller, tool_call=call)
            return await self._hub.work(lambda reception: job(lambda: reception.site(sender)))

        if not self._has_sdk:  # it loads slower than all the rest, and many hubs never need it
            await asyncio.to_thread(importlib.import_module, "treadle.mcp.streamable")
            self._has_sdk = True
        from treadle.mcp import streamable

        is_nameless = caller.handle is None
        await streamable.answer(exchange, toolsets, run, session.client, wants_session=is_nameless)


def routes(hub: Hub) -> list[Route]:
    return [Route("/mcp", _Endpoint(hub))]
