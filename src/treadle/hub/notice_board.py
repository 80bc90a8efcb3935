"""The two routes for the prompt hook of another program, FactionOS's Notice Board."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import BadInput
from treadle.hub import http_helpers
from treadle.hub.openapi import NOTICE_CONTEXT_PATH, NOTICE_EVENT_PATH
from treadle.hub.state import Hub
from treadle.operations.internal import http_sessions


def _find_session_id(event: dict[str, Any]) -> str | None:
    """Find the session id in an event.

    The event's format is not documented, so this tries each likely key.
    """
    objects = [e for e in (event, event.get("payload"), event.get("data")) if isinstance(e, dict)]
    candidates = (fields.get(key) for fields in objects for key in ("sessionId", "session_id"))
    return next((value for value in candidates if isinstance(value, str) and value.strip()), None)


def routes(hub: Hub) -> list[Route]:
    """Return the routes that deliver a session's notifications and record its activity."""

    async def context(request: Request) -> Response:
        async with http_helpers.auth_errors_first(hub, request):
            caller = http_helpers.caller_from_request(request)
            session = http_helpers.single_value(
                "session", request.query_params.getlist("sessionId")
            )
            if session is None:
                hint = "Add ?sessionId= with the id that the agent's host gave its session."
                raise BadInput("invalid_argument", "`sessionId` is required.", hint)
        notifications = await hub.run_as_caller(
            caller, lambda executor: http_sessions.prompt_context(executor, session)
        )
        response = http_helpers.json_response({"context": notifications})
        response.headers["Cache-Control"] = "no-store"
        return response

    async def event(request: Request) -> Response:
        async with http_helpers.auth_errors_first(hub, request):
            caller = http_helpers.caller_from_request(request)
            session = _find_session_id(await http_helpers.read_json_body(request))
        await hub.run_as_caller(
            caller, lambda executor: http_sessions.record_activity(executor, session)
        )
        return http_helpers.json_response({"ok": True})

    lookup = Route(NOTICE_CONTEXT_PATH, context)
    lookup.methods = {"GET"}  # a HEAD would consume notifications and deliver none
    return [lookup, Route(NOTICE_EVENT_PATH, event, methods=["POST"])]
