"""Edits that the store has yet to hear of, as when an import keeps it busy.

They wait in files in the clone's git directory, for the next hook or command there.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from treadle import files
from treadle.claims.last_seen import pending_folder
from treadle.git.layout import Checkout

Edits = tuple[str, str, str | None, list[str], bool]
"""A session, the root of its worktree, the commit there, the paths, and whether whoever has
reserved them has yet to be told."""

_MOST_FILES, _MOST_PATHS = 50, 100
"""At a time, so that they fit in a request to a hub."""


def add(checkout: Checkout, session: str, paths: list[str], *, is_news: bool = True) -> None:
    for start in range(0, len(paths), _MOST_PATHS):
        edits = session, checkout.root, checkout.head(), paths[start : start + _MOST_PATHS], is_news
        file = os.path.join(pending_folder(checkout), f"{time.time_ns()}-{os.getpid()}.json")
        for _ in range(2):  # another hook may remove the folder while it is still empty
            with suppress(OSError):
                os.makedirs(pending_folder(checkout), exist_ok=True)
                files.create(file, json.dumps(edits).encode())
                break


class Waiting:
    """The oldest of the edits that wait in a clone."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.edits: list[Edits] = []
        self._files: list[str] = []
        self._folder = checkout and pending_folder(checkout)
        with suppress(OSError):
            names = sorted(os.listdir(self._folder)) if self._folder else []
            paths = [f"{self._folder}/{name}" for name in names if name.endswith(".json")]
            self._files = paths[:_MOST_FILES]
        for path in self._files:
            with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
                session, root, head, paths, is_news = json.loads(file.read())
                self.edits.append((session, root, head, paths, is_news))

    def done(self) -> None:
        """Call it once the store has them."""
        for path in self._files:
            with suppress(OSError):  # the hook of a parallel tool call was first
                os.remove(path)
        with suppress(OSError):  # more are waiting
            os.rmdir(self._folder or "")
        self.edits.clear()
