"""Reading a request's token and JSON, and answering in JSON."""

import json
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive

from treadle.errors import BadInput, TreadleError


def bearer_token(request: Request) -> str:
    """Return the request's bearer token, or an empty string."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def read_json_body(request: Request) -> dict[str, Any]:
    """Parse the body as a JSON object. An empty body counts as an empty object."""
    body = await request.body()
    try:
        parsed = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        hint = 'Send the arguments like {"title": "Fix the login page"}, in UTF-8.'
        raise BadInput("invalid_json", "The body is not a JSON object.", hint)
    return parsed


def replay_body(body: bytes, receive: Receive) -> Receive:
    """Return an ASGI `receive` that gives an already consumed body to the next reader."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def json_response(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")


def error_response(error: Exception, *, for_tools: bool = False) -> Response:
    """Build the JSON response for an error, logging it if it is unexpected."""
    error = TreadleError.logged(error)
    response = json_response(error.as_json(for_tools=for_tools), error.http_status())
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
