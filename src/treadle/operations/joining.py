"""Tying a clone to a project on a hub, and untying it."""

import os
from contextlib import closing
from typing import Annotated, TypedDict

from treadle.errors import NotFound
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import marker
from treadle.remote import binding


class Login(TypedDict):
    url: str
    project: str
    handle: str
    warning: str | None


@operation("site", reach="machine", who="anyone", needs_project=False)
def hub_login(
    site: Site, url: Annotated[str, a.Text(2_000)], *, token: Annotated[str, a.Text(500)]
) -> Login:
    """Tie this clone to a project on a hub. Its commands, tools and hooks then use only that."""
    from treadle.agents.forwarding import Link
    from treadle.operations import stores
    from treadle.operations.identity import whoami

    checkout, url = site.existing_checkout(), url.rstrip("/")
    binding.require_encrypted(url)
    link = Link(site.context, binding.Binding(url, token, site.project))
    with closing(link.wire):
        project = link.binding.project = site.forward(stores.init, {}, link=link)["id"]
        handle = site.forward(whoami, {}, link=link)["handle"]
    warning = _left_behind(site)
    binding.bind(site.home, checkout, url, token, project)
    return {"url": url, "project": project, "handle": handle, "warning": warning}


def _left_behind(site: Site) -> str | None:
    checkout, local = site.checkout(), site.home.database
    entries = marker.read(checkout.common).values() if checkout else ()
    if not (os.path.exists(local) and any(entry["store"] == local for entry in entries)):
        return None
    return "This clone's local board stays where it is, and is no longer used."


class Logout(TypedDict):
    url: str
    project: str


@operation("site", reach="machine", who="anyone", needs_project=False)
def hub_logout(site: Site) -> Logout:
    """Untie this clone from its hub, and forget the token. The token itself stays valid."""
    checkout = site.checkout()
    if not (checkout and (was := binding.unbind(site.home, checkout))):
        hint = "Unset TREADLE_URL." if os.environ.get("TREADLE_URL") else "There is nothing to do."
        raise NotFound("not_logged_in", "This folder has no login of its own.", hint)
    return {"url": was[0], "project": was[1]}
