"""The route by which `treadle hub open` trades a token for a one-time code."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.operations.hubs import LOGIN_LINK


def routes(hub: Hub) -> list[Route]:
    async def mint(request: Request) -> Response:
        caller = callers.bearer(request)
        code = await hub.work(lambda reception: reception.login_link(caller))
        return replies.as_json({"code": code})

    return [Route(LOGIN_LINK, mint, methods=["POST"])]
