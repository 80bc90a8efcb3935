"""The hub as one ASGI application."""

import asyncio

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treadle.errors import BadInput, NotFound, TreadleError, Unavailable
from treadle.hub import api, forwarded, login_links, notice_board, replies, tools
from treadle.hub.core import Hub
from treadle.hub.dashboard import routes as dashboard
from treadle.hub.guards import Guards
from treadle.hub.monitoring import Monitor
from treadle.remote.wire import PROTOCOL, PROTOCOL_HEADER

_MARK = (PROTOCOL_HEADER.lower().encode(), PROTOCOL.encode())


def _marked(app: ASGIApp) -> ASGIApp:
    async def marked(scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = scope["type"] != "http"

        async def send_marked(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                message["headers"] = [*message.get("headers", ()), _MARK]
            await send(message)

        try:
            await app(scope, receive, send_marked)
        except asyncio.CancelledError:  # the server is ending, and will wait no longer
            if has_begun:
                raise
            hint = "Try again. A write may have been stored: repeat it with the same key."
            ending = Unavailable("hub_unavailable", "The hub is shutting down.", hint)
            await replies.failure(ending)(scope, receive, send_marked)

    return marked


async def _failure(request: Request, error: Exception) -> Response:
    return replies.failure(error)


async def _bug(request: Request, error: Exception) -> Response:
    return replies.failure(TreadleError.unexpected(error))  # the server logs it next


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if allowed := (error.headers or {}).get("Allow"):
        message = f"This route does not take {request.method}."
        response = replies.failure(BadInput("wrong_method", message, f"Use {allowed}."))
        response.headers["Allow"] = allowed
        return response
    if error.status_code != 404:
        return replies.failure(BadInput("invalid_request", f"{error.detail}.", "Correct it."))
    hint = "Operations are at POST /api/v1/NAME, and `treadle hub open` opens the dashboard."
    return replies.failure(NotFound("no_such_route", "The hub has nothing at this path.", hint))


def build(hub: Hub) -> ASGIApp:
    monitor = Monitor(hub)
    routes = [
        *forwarded.routes(hub),
        *api.routes(hub),
        *tools.routes(hub),
        *notice_board.routes(hub),
        *login_links.routes(hub),
        *monitor.routes(),
        *dashboard.routes(hub),
    ]
    handlers = {TreadleError: _failure, HTTPException: _no_route, Exception: _bug}
    app = Starlette(routes=routes, exception_handlers=handlers)
    return _marked(monitor.measuring(Guards(app, hub)))
