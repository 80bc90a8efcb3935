"""The context of a page request: its caller and query, links, and calls to operations."""

from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from starlette.requests import Request

from treadle.hub.dashboard import login
from treadle.hub.dashboard.cache import ResultCache
from treadle.hub.dashboard.live_updates import ChangeFeeds
from treadle.hub.state import Hub
from treadle.operations.core.declare import Operation
from treadle.remote.tokens import Token

R = TypeVar("R")


@dataclass(frozen=True)
class DashboardState:
    """The state that all of a hub's pages share."""

    hub: Hub
    feeds: ChangeFeeds
    cache: ResultCache


def _build_url(path: str, query: dict[str, Any]) -> str:
    encoded = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{encoded}" if encoded else path


class PageContext:
    """The context of one page request. Views and templates both use it."""

    def __init__(self, state: DashboardState, request: Request, token: Token) -> None:
        self.state, self.request, self.token = state, request, token
        self.caller = login.caller_from_cookie(request)
        self.project: str = request.path_params["project"]
        self.root = login.project_path(self.project)

    async def call(self, operation: Operation[..., R], **arguments: object) -> R:
        """Run an operation as the page's caller."""
        return await self.state.hub.call(self.caller, operation, arguments)

    async def call_cached(
        self, version: object, operation: Operation[..., R], **arguments: object
    ) -> R:
        """Run an operation that uses git, reusing a recent result unless `version` changed."""
        key = (self.token.digest, self.project, operation.name, *arguments.items())
        return await self.state.cache.get_fresh(
            key, version, lambda: self.call(operation, **arguments)
        )

    def query_text(self, name: str) -> str | None:
        """Return a query parameter, or None if it is missing or blank."""
        return self.request.query_params.get(name, "").strip() or None

    def query_int(self, name: str) -> int:
        """Return a query parameter as a non-negative integer, or 0 if it is not one."""
        value = self.query_text(name) or ""
        return int(value) if value.isascii() and value.isdecimal() and len(value) < 10 else 0

    def link(self, *parts: str, **query: object) -> str:
        """Return the URL of another page of the project."""
        return _build_url("/".join([self.root, *(quote(part, safe="") for part in parts)]), query)

    def link_here(self, **changes: object) -> str:
        """Return this page's URL with changed query parameters. None removes one."""
        return _build_url(quote(self.request.url.path), {**self.request.query_params, **changes})
