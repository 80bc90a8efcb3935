"""The hub as one ASGI application."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from treadle.errors import TreadleError
from treadle.hub import api, forwarded, replies
from treadle.hub.core import Hub
from treadle.remote.wire import PROTOCOL, PROTOCOL_HEADER

_MARK = (PROTOCOL_HEADER.lower().encode(), PROTOCOL.encode())


def _marked(app: ASGIApp) -> ASGIApp:
    async def marked(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), _MARK]
            await send(message)

        await app(scope, receive, send_marked)

    return marked


async def _failure(request: Request, error: Exception) -> Response:
    return replies.failure(error)


def build(hub: Hub) -> ASGIApp:
    routes = [
        *forwarded.routes(hub),
        *api.routes(hub),
    ]
    handlers = {TreadleError: _failure, Exception: _failure}
    return _marked(Starlette(routes=routes, exception_handlers=handlers))
