"""Who a plain HTTP request is from, and which project it means."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.requests import Request

from treadle.errors import BadInput, TreadleError
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.operations.reception import Caller


def header(request: Request, name: str) -> list[str]:
    """Each value, read as UTF-8 so that it equals the same text in a body."""
    values = request.headers.getlist(name)
    return [value.encode("latin-1").decode(errors="surrogateescape") for value in values]


def agreed(what: str, values: Sequence[object]) -> str | None:
    """Something that a request may give in several places, but only one way."""
    given = [value for value in values if value is not None]
    if not given:
        return None
    if not isinstance(given[0], str):
        raise BadInput("invalid_argument", f"The {what} must be text.", "Send it as a string.")
    if any(value != given[0] for value in given):
        raise BadInput("invalid_argument", f"The request names more than one {what}.", "Give one.")
    return given[0]


def bearer(request: Request) -> Caller:
    """The token's holder, whatever else the request says."""
    return Caller(secret=replies.bearer(request))


def of(request: Request, project_in_body: object = None) -> Caller:
    query = request.query_params
    projects = [*query.getlist("project"), *header(request, "Treadle-Project"), project_in_body]
    return Caller(
        secret=replies.bearer(request),
        project=agreed("project", projects),
        handle=agreed("handle", query.getlist("as")),
    )


@asynccontextmanager
async def token_first(hub: Hub, request: Request) -> AsyncIterator[None]:
    """Around reading a request: a stranger is told only that its token is no good."""
    try:
        yield
    except TreadleError:
        await hub.admit(bearer(request))
        raise
