"""Routing of an event to hubs: that of the agent's folder, and those of the edited files."""

from __future__ import annotations

import os

from treadle.claims import path_claims
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.hosts.base import HookEvent
from treadle.projects import marker, superprojects
from treadle.remote import binding
from treadle.remote.binding import HubBinding


class Route:
    """The part of an event that is for one project on one hub."""

    def __init__(
        self, hub_binding: HubBinding, checkout: Checkout | None, *, is_here: bool
    ) -> None:
        self.binding, self.checkout = hub_binding, checkout
        self.is_here = is_here
        """Whether the agent works in that project, and is not only editing its files."""
        self.edits: dict[str, tuple[Checkout, list[str]]] = {}

    def covers(self, checkout: Checkout) -> bool:
        """Return whether the checkout belongs to this route's project."""
        return binding.covers_checkout(self.binding, checkout, self.checkout)


def _route_for(real_path: str, routes: list[Route], home: Home) -> tuple[Route, Checkout] | None:
    """Find or add the route for a real path, and return it with the path's checkout.

    A repository that is in no project, such as a submodule, belongs to the one around it.
    """
    for checkout in layout.enclosing_checkouts(real_path, home.folder):
        for route in routes:
            if route.covers(checkout):
                return route, checkout
        if url_and_project := binding.read_marker(checkout):
            hub_binding = binding.with_token(home, *url_and_project, checkout)
            routes.append(Route(hub_binding, checkout, is_here=False))
            return routes[-1], checkout
        if marker.read(checkout.common_dir):
            break
    return None


def split_by_hub(home: Home, event: HookEvent) -> tuple[list[Route], list[str]]:
    """Return the event's routes, and the edited files that are on none of them."""
    if RUN_TOKEN_VARIABLE in os.environ:
        return [], []
    here = superprojects.locate_checkout(event.cwd, home.folder)
    hub_binding = binding.find(home, here, os.environ.get("TREADLE_PROJECT") or None)
    routes = []
    if hub_binding:
        routes.append(Route(hub_binding, here if hub_binding.covers_folder else None, is_here=True))
    local = []
    for group in path_claims.group_by_folder(event.edits or []):
        if routed := _route_for(group[0], routes, home):
            route, checkout = routed
            _, paths = route.edits.setdefault(checkout.root, (checkout, []))
            paths += filter(None, map(checkout.relative_path, group))
        else:
            local += group
    return routes, local
