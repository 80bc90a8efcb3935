"""Tell an agent's files from the others' in a checkout that it may share."""

import re
from collections.abc import Iterable
from typing import TypedDict

from treadle.claims import activity_log, globs
from treadle.git.divergence import COMMIT_ACTIONS
from treadle.git.layout import Checkout
from treadle.git.repository import Repository
from treadle.util.text import escape_surrogates

_MAX_REFLOG_ENTRIES = 1_000


class Authorship(TypedDict):
    """What the store knows about who has worked in one checkout."""

    sessions: list[str]
    """Those of the author, and of the task's earlier holders."""
    edited: list[str]
    """The author's footprints since its last hand-in."""
    edited_by_others: list[str]
    touches: list[str]
    is_shared: bool


class FileAuthors:
    """Whose the files of one checkout are, by the store's footprints and the activity log.

    Its times are by this machine's clock.
    """

    def __init__(self, checkout: Checkout, known: Authorship) -> None:
        self._root, self._known, self._log = (
            checkout.root,
            known,
            activity_log.ActivityLog(checkout),
        )
        self._edited, self._others = {*known["edited"]}, {*known["edited_by_others"]}

    def is_own(self, path: str, since: int) -> bool | None:
        """Return whether the author changed a file, or None if nobody was seen to."""
        name = escape_surrogates(path)
        sessions = {*self._log.authors(path), *self._log.editors(path, since)}
        if name in self._edited or not sessions.isdisjoint(self._known["sessions"]):
            return True
        return False if name in self._others or sessions else None

    def select(self, paths: Iterable[str], since: int) -> list[str]:
        """Return those of the paths that the author has changed since then.

        A file that nobody was seen to change is the author's if its claim names it, if no other
        agent works here, or if the author has no other.
        """
        own, unknown = list[str](), list[str]()
        for path in sorted(paths):
            name = escape_surrogates(path)
            if name in self._edited or activity_log.changed_at(self._root, path) >= since:
                is_own = self.is_own(path, since)
                is_declared = any(globs.matches(glob, name) for glob in self._known["touches"])
                if is_own is not False:
                    (own if is_own or is_declared else unknown).append(path)
        return own if own and self._known["is_shared"] else sorted(own + unknown)


def list_commits_made(repository: Repository, since: int) -> list[str]:
    """Return the commits that were made in this checkout since then, oldest first.

    Those that a pull or a merge brought are not among them.
    """
    options = ("--walk-reflogs", "--no-show-signature", f"--max-count={_MAX_REFLOG_ENTRIES}")
    form = ("--date=unix", "--format=%H %gd %gs")
    listed = repository.run_text("log", *options, *form, "HEAD", "--")
    entries = re.findall(r"(?m)^(\w+) HEAD@\{(\d+)\} ([^:\n]*)", listed)
    return [
        commit
        for commit, seconds, action in reversed(entries)
        if int(seconds) >= since // 1000 and re.match(COMMIT_ACTIONS, action)
        if action not in ("commit (merge)", "commit (initial)")
    ]
