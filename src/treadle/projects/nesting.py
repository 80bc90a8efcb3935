"""Which checkout a folder in a submodule counts as: its superproject, unless it is a project."""

from __future__ import annotations

import os

from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.projects import marker
from treadle.remote import binding


def _is_submodule(inner: Checkout, outer: Checkout) -> bool:
    """One that was cloned before it was added keeps its git directory, so it goes by its path."""
    if inner.git_dir.startswith(os.path.join(outer.git_dir, "modules", "")):
        return True
    try:
        with open(os.path.join(outer.root, ".gitmodules"), errors="replace") as file:
            settings = [line.partition("=") for line in file]
    except OSError:
        return False
    paths = [value.strip().strip('"') for name, _, value in settings if name.strip() == "path"]
    return outer.relative(inner.root) in paths


def is_registered(checkout: Checkout) -> bool:
    """Whether a store or a hub has left its note in the clone."""
    return os.path.exists(marker.path(checkout.common)) or binding.of_clone(checkout) is not None


def project_around(checkout: Checkout, home: str) -> Checkout | None:
    """The project that a submodule is a part of, unless it has been made one of its own."""
    for outer in () if is_registered(checkout) else layout.enclosing(checkout.root, home):
        if not _is_submodule(checkout, outer):
            break
        if is_registered(outer) or os.path.exists(layout.config_path(outer.root)):
            return outer
        checkout = outer
    return None


def locate(path: str, home: str) -> Checkout | None:
    """`layout.locate`, except that a project's submodule gives way to that project."""
    checkout = layout.locate(path, home)
    return checkout and (project_around(checkout, home) or checkout)
