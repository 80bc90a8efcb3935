"""Which hubs an event concerns: that of the agent's folder, and those of the files it edits."""

from __future__ import annotations

import os

from treadle.claims import guard
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN, Home
from treadle.hosts.base import HookEvent
from treadle.projects import marker, nesting
from treadle.remote import binding
from treadle.remote.binding import Binding


class Route:
    """The part of an event that is for one project on one hub."""

    def __init__(self, bound: Binding, checkout: Checkout | None, *, is_here: bool) -> None:
        self.binding, self.checkout = bound, checkout
        self.is_here = is_here
        """Whether the agent is in that project, and not only editing its files."""
        self.edits: dict[str, tuple[Checkout, list[str]]] = {}

    def takes(self, checkout: Checkout) -> bool:
        return binding.is_of(self.binding, checkout, self.checkout)


def _route_for(real: str, routes: list[Route], home: Home) -> tuple[Route, Checkout] | None:
    """A repository that is in no project, such as a submodule, belongs to the one around it."""
    for checkout in layout.enclosing(real, home.folder):
        for route in routes:
            if route.takes(checkout):
                return route, checkout
        if marked := binding.of_clone(checkout):
            bound = binding.with_token(home, *marked, checkout)
            routes.append(Route(bound, checkout, is_here=False))
            return routes[-1], checkout
        if marker.read(checkout.common):
            break
    return None


def split(home: Home, event: HookEvent) -> tuple[list[Route], list[str]]:
    """The routes, and the edited files that are on none of them."""
    if RUN_TOKEN in os.environ:
        return [], []
    here = nesting.locate(event.cwd, home.folder)
    bound = binding.find(home, here, os.environ.get("TREADLE_PROJECT") or None)
    routes = [Route(bound, here if bound.covers_folder else None, is_here=True)] if bound else []
    local = []
    for group in guard.by_folder(event.edits or []):
        if found := _route_for(group[0], routes, home):
            route, checkout = found
            _, paths = route.edits.setdefault(checkout.root, (checkout, []))
            paths += filter(None, map(checkout.relative, group))
        else:
            local += group
    return routes, local
