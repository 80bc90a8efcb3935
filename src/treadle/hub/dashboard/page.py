"""One request for a page: who asks, the addresses near it, and the way to the operations."""

from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.requests import Request

from treadle.hub.core import Hub
from treadle.hub.dashboard import login
from treadle.hub.dashboard.live import Feeds
from treadle.hub.dashboard.sparing import Sparing
from treadle.operations.declare import Operation
from treadle.remote.tokens import Token

R = TypeVar("R")


@dataclass(frozen=True)
class Shared:
    """What all of a hub's pages have in common."""

    hub: Hub
    feeds: Feeds
    sparing: Sparing


def _address(path: str, query: dict[str, Any]) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


class Page:
    def __init__(self, shared: Shared, request: Request, token: Token) -> None:
        self.shared, self.request, self.token = shared, request, token
        self.caller = login.caller(request)
        self.project: str = request.path_params["project"]
        self.root = f"/p/{quote(self.project, safe='')}"

    async def call(self, operation: Operation[..., R], **given: object) -> R:
        return await self.shared.hub.call(self.caller, operation, given)

    async def call_sparingly(
        self, version: object, operation: Operation[..., R], **given: object
    ) -> R:
        """For one that runs git. A recent result will do, unless `version` has changed."""
        key = (self.token.digest, self.project, operation.name, *given.items())
        return await self.shared.sparing.recent(key, version, lambda: self.call(operation, **given))

    def asked(self, name: str) -> str | None:
        """A parameter of the address."""
        return self.request.query_params.get(name, "").strip() or None

    def number(self, name: str) -> int:
        given = self.asked(name) or ""
        return int(given) if given.isascii() and given.isdecimal() and len(given) < 10 else 0

    def link(self, *parts: str, **query: object) -> str:
        """To another page of the project."""
        return _address("/".join([self.root, *(quote(part, safe="") for part in parts)]), query)

    def here(self, **changes: object) -> str:
        """To this page, with other parameters. None removes one."""
        return _address(quote(self.request.url.path), {**self.request.query_params, **changes})
