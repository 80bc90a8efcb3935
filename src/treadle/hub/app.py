"""The hub as one ASGI application."""

import asyncio

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treadle.errors import BadInput, NotFound, TreadleError, Unavailable
from treadle.hub import api, forwarded, http_helpers, mcp_endpoint, notice_board
from treadle.hub.dashboard import routes as dashboard
from treadle.hub.monitoring import Monitor
from treadle.hub.request_checks import RequestCheckMiddleware
from treadle.hub.state import Hub
from treadle.remote.transport import PROTOCOL, PROTOCOL_HEADER

_PROTOCOL_HEADER_PAIR = (PROTOCOL_HEADER.lower().encode(), PROTOCOL.encode())


def _with_protocol_header(app: ASGIApp) -> ASGIApp:
    """Wrap an app so that every response carries the protocol header.

    A request that shutdown cancels before its response has started gets `hub_unavailable`.
    """

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        response_started = scope["type"] != "http"

        async def send_with_header(message: Message) -> None:
            nonlocal response_started
            if message["type"] == "http.response.start":
                response_started = True
                message["headers"] = [*message.get("headers", ()), _PROTOCOL_HEADER_PAIR]
            await send(message)

        try:
            await app(scope, receive, send_with_header)
        except asyncio.CancelledError:  # the server's shutdown grace period is over
            if response_started:
                raise
            hint = "Try again. A write may have been stored: repeat it with the same key."
            shutdown_error = Unavailable("hub_unavailable", "The hub is shutting down.", hint)
            await http_helpers.error_response(shutdown_error)(scope, receive, send_with_header)

    return wrapped


async def _handle_treadle_error(request: Request, error: Exception) -> Response:
    return http_helpers.error_response(error)


async def _handle_unexpected_error(request: Request, error: Exception) -> Response:
    return http_helpers.error_response(TreadleError.unexpected(error))  # uvicorn logs it afterwards


async def _handle_routing_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if allowed := (error.headers or {}).get("Allow"):
        message = f"This route does not take {request.method}."
        response = http_helpers.error_response(BadInput("wrong_method", message, f"Use {allowed}."))
        response.headers["Allow"] = allowed
        return response
    if error.status_code != 404:
        return http_helpers.error_response(
            BadInput("invalid_request", f"{error.detail}.", "Correct it.")
        )
    hint = "Operations are at POST /api/v1/NAME, and `treadle hub open` opens the dashboard."
    return http_helpers.error_response(
        NotFound("no_such_route", "The hub has nothing at this path.", hint)
    )


def build(hub: Hub) -> ASGIApp:
    """Build the ASGI application, with all routes, error handlers and middleware."""
    monitor = Monitor(hub)
    routes = [
        *forwarded.routes(hub),
        *api.routes(hub),
        *mcp_endpoint.routes(hub),
        *notice_board.routes(hub),
        *api.login_link_routes(hub),
        *monitor.routes(),
        *dashboard.routes(hub),
    ]
    handlers = {
        TreadleError: _handle_treadle_error,
        HTTPException: _handle_routing_error,
        Exception: _handle_unexpected_error,
    }
    app = Starlette(routes=routes, exception_handlers=handlers)
    return _with_protocol_header(monitor.instrument(RequestCheckMiddleware(app, hub)))
