"""What a run's broker may touch: one project, the user's clone, and the run's own checkouts.

The broker is outside the run's sandbox, and the run can write anything in its checkouts. So the
project and the settings always come from the user's clone, and a path that a caller names is only
compared with the folders that the worker gave.
"""

import os
import re
from collections.abc import Sequence

from treadle.agents import runs
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.projects import resolve
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.store import departures
from treadle.store.database import Database


class _RunCheckout(Checkout):
    """A run's checkout, taken as a worktree of the user's clone whatever its `.git` says."""

    def __init__(self, found: Checkout, clone: Checkout) -> None:
        self.root, self.git_dir, self.has_git = found.root, found.git_dir, True
        self.common, self._found, self._main = clone.common, found, clone.root

    def main(self) -> str:
        return self._main

    def head(self) -> str | None:
        head = self._found.head() or ""
        return head if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", head) else None


def holds(root: str, path: str) -> bool:
    start = os.path.normcase(os.path.join(root, ""))
    return os.path.normcase(os.path.join(os.path.normpath(path), "")).startswith(start)


class RunScope:
    def __init__(self, home: Home, project: str, main: str, checkouts: Sequence[str]) -> None:
        self.context = RequestContext.local(home)
        self.home, self.project, self._main, self._own = home, project, main, checkouts

    def caller(self, db: Database | None) -> tuple[Database, Actor]:
        """The store and the run in it. Refuses once the run's token has stopped working."""
        if db and (actor := runs.caller(db, self.context)):
            return db, actor
        raise runs.without_token()

    def _clone(self) -> Checkout:
        if clone := layout.locate(self._main, self.home.folder):
            return clone
        message = f"The run's clone is no longer at {self._main}."
        raise Unavailable("clone_gone", message, "Tell the user.")

    def _own_at(self, root: str) -> Checkout | None:
        found = layout.locate(root, self.home.folder)
        is_there = found and found.root == root and found.has_git
        return _RunCheckout(found, self._clone()) if found and is_there else None

    def around(self, path: str) -> Checkout | None:
        """The run's checkout, or else the worktree of the user's clone, that holds a real path."""
        for root in self._own:
            if holds(root, path):
                return self._own_at(root)
        clone = self._clone()
        roots = [r for r in (clone.root, *layout.linked_worktrees(clone.common)) if holds(r, path)]
        found = layout.locate(max(roots, key=len), self.home.folder) if roots else None
        return found if found and found.common == clone.common else None

    def working_place(self, folder: str) -> tuple[str, Checkout]:
        """The folder and checkout of a call. From anywhere else, it is the top of the run's own."""
        real = os.path.realpath(folder)
        for root in self._own:
            if holds(root, real) and (checkout := self._own_at(root)):
                return real, checkout
        checkout = next(filter(None, map(self._own_at, self._own)), None) or self._clone()
        return checkout.root, checkout

    def place(self, db: Database, checkout: Checkout, *, forgiving: bool = False) -> Place:
        place = resolve.within(db, resolve.Clone(db, checkout, forgiving=forgiving), self.project)
        if place is None:
            raise runs.without_token()
        departures.require_here(place.row)
        return place
