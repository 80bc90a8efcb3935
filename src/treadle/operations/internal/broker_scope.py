"""The scope of a run's broker: one project, the user's clone, and the run's checkouts.

The broker is outside the run's sandbox, and the run can write anything in its checkouts. So the
project and the settings always come from the user's clone, and a path that a caller names is only
compared with the folders that the worker gave.
"""

import os
import re
from collections.abc import Sequence

from treadle.agents import run_actors
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.projects import resolve
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store import moved_projects
from treadle.store.database import Database


class _RunCheckout(Checkout):
    """A run's checkout, treated as a worktree of the user's clone whatever its `.git` says."""

    def __init__(self, actual: Checkout, clone: Checkout) -> None:
        self.root, self.git_dir, self.has_git = actual.root, actual.git_dir, True
        self.common_dir, self._actual, self._main = clone.common_dir, actual, clone.root

    def main_root(self) -> str:
        return self._main

    def head(self) -> str | None:
        head = self._actual.head() or ""
        return head if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", head) else None


def contains_path(root: str, path: str) -> bool:
    """Return whether `path` is `root` or lies below it, without reading the disk."""
    start = os.path.normcase(os.path.join(root, ""))
    return os.path.normcase(os.path.join(os.path.normpath(path), "")).startswith(start)


class RunScope:
    """The project and the folders that one run's broker serves."""

    def __init__(self, home: Home, project: str, main: str, checkouts: Sequence[str]) -> None:
        self.context = RequestContext.local(home)
        self.home, self.project, self._main, self._run_checkouts = home, project, main, checkouts

    def caller(self, db: Database | None) -> tuple[Database, Actor]:
        """Return the store and the run's actor. Refuses once the run's token is invalid."""
        if db and (actor := run_actors.find_calling_run(db, self.context)):
            return db, actor
        raise run_actors.no_token_error()

    def _clone(self) -> Checkout:
        if clone := layout.find_checkout(self._main, self.home.folder):
            return clone
        message = f"The run's clone is no longer at {self._main}."
        raise Unavailable("clone_gone", message, "Tell the user.")

    def _run_checkout_at(self, root: str) -> Checkout | None:
        checkout = layout.find_checkout(root, self.home.folder)
        is_at_root = checkout and checkout.root == root and checkout.has_git
        return _RunCheckout(checkout, self._clone()) if checkout and is_at_root else None

    def checkout_containing(self, path: str) -> Checkout | None:
        """Return the run's checkout, or else the user's worktree, that holds a real path."""
        for root in self._run_checkouts:
            if contains_path(root, path):
                return self._run_checkout_at(root)
        clone = self._clone()
        roots = [
            r
            for r in (clone.root, *layout.linked_worktrees(clone.common_dir))
            if contains_path(r, path)
        ]
        checkout = layout.find_checkout(max(roots, key=len), self.home.folder) if roots else None
        return checkout if checkout and checkout.common_dir == clone.common_dir else None

    def working_directory(self, folder: str) -> tuple[str, Checkout]:
        """Return the folder and checkout of a call.

        A call from outside the run's checkouts is treated as coming from the root of its own.
        """
        real = os.path.realpath(folder)
        for root in self._run_checkouts:
            if contains_path(root, real) and (checkout := self._run_checkout_at(root)):
                return real, checkout
        checkout = (
            next(filter(None, map(self._run_checkout_at, self._run_checkouts)), None)
            or self._clone()
        )
        return checkout.root, checkout

    def location(
        self, db: Database, checkout: Checkout, *, forgiving: bool = False
    ) -> ProjectLocation:
        """Resolve the run's project for a checkout."""
        location = resolve.in_project(
            db, resolve.Clone(db, checkout, forgiving=forgiving), self.project
        )
        if location is None:
            raise run_actors.no_token_error()
        moved_projects.require_not_moved(location.row)
        return location
