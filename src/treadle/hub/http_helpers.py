"""Helpers for routes: reading a request's caller and JSON body, and building responses."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive

from treadle.errors import BadInput, TreadleError
from treadle.hub.state import Hub
from treadle.operations.core.hub_executor import HubCaller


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
    error = TreadleError.log_and_convert(error)
    response = json_response(error.as_json(for_tools=for_tools), error.http_status())
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def header_values(request: Request, name: str) -> list[str]:
    """Return a header's values, decoded as UTF-8 so that they equal the same text in a body."""
    values = request.headers.getlist(name)
    return [value.encode("latin-1").decode(errors="surrogateescape") for value in values]


def single_value(label: str, values: Sequence[object]) -> str | None:
    """Return a value that a request may give in several places, which must all agree."""
    present = [value for value in values if value is not None]
    if not present:
        return None
    if not isinstance(present[0], str):
        raise BadInput("invalid_argument", f"The {label} must be text.", "Send it as a string.")
    if any(value != present[0] for value in present):
        raise BadInput("invalid_argument", f"The request names more than one {label}.", "Give one.")
    return present[0]


def caller_from_token(request: Request) -> HubCaller:
    """Return the caller for the bearer token alone, ignoring any project or handle."""
    return HubCaller(secret=bearer_token(request))


def caller_from_request(request: Request, project_in_body: object = None) -> HubCaller:
    """Return the caller, with the project and handle that the request names."""
    query = request.query_params
    header_projects = header_values(request, "Treadle-Project")
    projects = [*query.getlist("project"), *header_projects, project_in_body]
    return HubCaller(
        secret=bearer_token(request),
        project=single_value("project", projects),
        handle=single_value("handle", query.getlist("as")),
    )


@asynccontextmanager
async def auth_errors_first(hub: Hub, request: Request) -> AsyncIterator[None]:
    """Report a bad token in preference to any error in parsing the request.

    An unauthenticated caller thus learns only that its token is invalid.
    """
    try:
        yield
    except TreadleError:
        await hub.authenticate(caller_from_token(request))
        raise
