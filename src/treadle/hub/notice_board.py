"""The two routes that a notice board's prompt hook calls."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.errors import BadInput
from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.hub.openapi import CONTEXT, EVENT
from treadle.operations import visitors


def _session_in(event: dict[str, Any]) -> str | None:
    """No source settles an event's shape, so this looks wherever an id is likely to be."""
    holders = [event, *(event.get(key) for key in ("payload", "data"))]
    found = (h.get(k) for h in holders if isinstance(h, dict) for k in ("sessionId", "session_id"))
    return next((value for value in found if isinstance(value, str) and value.strip()), None)


def routes(hub: Hub) -> list[Route]:
    async def context(request: Request) -> Response:
        async with callers.token_first(hub, request):
            caller = callers.of(request)
            session = callers.agreed("session", request.query_params.getlist("sessionId"))
            if session is None:
                hint = "Add ?sessionId= with the id that the agent's host gave its session."
                raise BadInput("invalid_argument", "`sessionId` is required.", hint)
        news = await hub.at_site(caller, lambda site: visitors.context(site, session))
        response = replies.as_json({"context": news})
        response.headers["Cache-Control"] = "no-store"
        return response

    async def event(request: Request) -> Response:
        async with callers.token_first(hub, request):
            caller, session = callers.of(request), _session_in(await replies.json_body(request))
        await hub.at_site(caller, lambda site: visitors.sign_of_life(site, session))
        return replies.as_json({"ok": True})

    lookup = Route(CONTEXT, context)
    lookup.methods = {"GET"}  # a HEAD would use up news and deliver none
    return [lookup, Route(EVENT, event, methods=["POST"])]
