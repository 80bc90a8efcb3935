"""The route by which `treadle hub open` trades a token for a one-time code."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from treadle.hub import callers, replies
from treadle.hub.core import Hub
from treadle.operations.hubs import LOGIN_LINK_PATH


def login_link_routes(hub: Hub) -> list[Route]:
    """Return the route on which `treadle hub open` exchanges a token for a one-time code."""

    async def create_code(request: Request) -> Response:
        caller = callers.caller_from_token(request)
        code = await hub.run_in_thread(lambda reception: reception.create_login_code(caller))
        return replies.json_response({"code": code})

    return [Route(LOGIN_LINK_PATH, create_code, methods=["POST"])]
