"""Helpers for routes: reading a request's caller and JSON body, and building responses."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.requests import Request

from treadle.errors import BadInput, TreadleError
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.operations.reception import HubCaller


def header_values(request: Request, name: str) -> list[str]:
    """Return a header's values, decoded as UTF-8 so that they equal the same text in a body."""
    values = request.headers.getlist(name)
    return [value.encode("latin-1").decode(errors="surrogateescape") for value in values]


def single_value(what: str, values: Sequence[object]) -> str | None:
    """Return a value that a request may give in several places, which must all agree."""
    given = [value for value in values if value is not None]
    if not given:
        return None
    if not isinstance(given[0], str):
        raise BadInput("invalid_argument", f"The {what} must be text.", "Send it as a string.")
    if any(value != given[0] for value in given):
        raise BadInput("invalid_argument", f"The request names more than one {what}.", "Give one.")
    return given[0]


def caller_from_token(request: Request) -> HubCaller:
    """Return the caller for the bearer token alone, ignoring any project or handle."""
    return HubCaller(secret=replies.bearer_token(request))


def caller_from_request(request: Request, project_in_body: object = None) -> HubCaller:
    """Return the caller, with the project and handle that the request names."""
    query = request.query_params
    projects = [
        *query.getlist("project"),
        *header_values(request, "Treadle-Project"),
        project_in_body,
    ]
    return HubCaller(
        secret=replies.bearer_token(request),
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
