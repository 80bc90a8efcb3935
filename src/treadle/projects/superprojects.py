"""The checkout that a submodule counts as: its superproject, unless it is a project itself."""

from __future__ import annotations

import os

from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.projects import marker
from treadle.remote import binding


def _is_submodule(inner: Checkout, outer: Checkout) -> bool:
    """Return whether `inner` is a submodule of `outer`.

    One that was cloned before it was added keeps its git directory, so it is known by its path.
    """
    if inner.git_dir.startswith(os.path.join(outer.git_dir, "modules", "")):
        return True
    try:
        with open(os.path.join(outer.root, ".gitmodules"), errors="replace") as file:
            settings = [line.partition("=") for line in file]
    except OSError:
        return False
    paths = [value.strip().strip('"') for name, _, value in settings if name.strip() == "path"]
    return outer.relative_path(inner.root) in paths


def is_registered(checkout: Checkout) -> bool:
    """Return whether a store or a hub has left its marker in the clone."""
    return (
        os.path.exists(marker.path(checkout.common_dir))
        or binding.read_marker(checkout) is not None
    )


def enclosing_project(checkout: Checkout, home: str) -> Checkout | None:
    """Return the project checkout that holds a submodule, unless that is a project itself."""
    for outer in () if is_registered(checkout) else layout.enclosing_checkouts(checkout.root, home):
        if not _is_submodule(checkout, outer):
            break
        if is_registered(outer) or os.path.exists(layout.config_path(outer.root)):
            return outer
        checkout = outer
    return None


def locate_checkout(path: str, home: str) -> Checkout | None:
    """Find a path's checkout, or for a submodule the checkout of the project around it."""
    checkout = layout.find_checkout(path, home)
    return checkout and (enclosing_project(checkout, home) or checkout)
