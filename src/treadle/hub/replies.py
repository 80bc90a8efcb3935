"""Reading a request's token and JSON, and answering in JSON."""

import json
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive

from treadle.errors import BadInput, TreadleError


def bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def json_body(request: Request) -> dict[str, Any]:
    """An empty body counts as an empty object."""
    body = await request.body()
    try:
        found = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        hint = 'Send the arguments like {"title": "Fix the login page"}, in UTF-8.'
        raise BadInput("invalid_json", "The body is not a JSON object.", hint)
    return found


def replaying(body: bytes, receive: Receive) -> Receive:
    """For the next reader of a body that has been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def as_json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")


def failure(error: Exception, *, for_tools: bool = False) -> Response:
    error = TreadleError.logged(error)
    response = as_json(error.as_json(for_tools=for_tools), error.http_status())
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
