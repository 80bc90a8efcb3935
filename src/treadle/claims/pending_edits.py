"""A queue of edits that the store has yet to record, as when an import keeps it busy.

They wait in files in the clone's git directory, for the next hook or command there.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from treadle.claims.reservation_cache import pending_folder
from treadle.git.layout import Checkout
from treadle.util import files

PendingEdits = tuple[str, str, str | None, list[str], bool]
"""One session's edits. It is a plain tuple, since it is saved and sent as JSON.

It holds the session, its worktree's root, the commit there, the paths, and whether whoever reserved
them still needs an alert.
"""

_MAX_FILES, _MAX_PATHS = 50, 100
"""The limits of one batch, so that it fits in a request to a hub."""


def add(checkout: Checkout, session: str, paths: list[str], *, needs_alert: bool = True) -> None:
    """Queue a session's edits. A failure to write is ignored."""
    for start in range(0, len(paths), _MAX_PATHS):
        part = paths[start : start + _MAX_PATHS]
        edits = session, checkout.root, checkout.head(), part, needs_alert
        file = os.path.join(pending_folder(checkout), f"{time.time_ns()}-{os.getpid()}.json")
        for _ in range(2):  # another hook may remove the folder while it is still empty
            with suppress(OSError):
                os.makedirs(pending_folder(checkout), exist_ok=True)
                files.create_atomically(file, json.dumps(edits).encode())
                break


class PendingBatch:
    """The oldest of a clone's pending edits."""

    def __init__(self, checkout: Checkout | None) -> None:
        self.edits: list[PendingEdits] = []
        self._files: list[str] = []
        self._folder = checkout and pending_folder(checkout)
        with suppress(OSError):
            names = sorted(os.listdir(self._folder)) if self._folder else []
            paths = [f"{self._folder}/{name}" for name in names if name.endswith(".json")]
            self._files = paths[:_MAX_FILES]
        for path in self._files:
            with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
                session, root, head, paths, needs_alert = json.loads(file.read())
                self.edits.append((session, root, head, paths, needs_alert))

    def remove(self) -> None:
        """Delete the batch's files. Call it once the store has the edits."""
        for path in self._files:
            with suppress(OSError):  # a parallel tool call's hook has removed it
                os.remove(path)
        with suppress(OSError):  # the folder is not empty yet
            os.rmdir(self._folder or "")
        self.edits.clear()
