"""Remove the files in which workers of Treadle 0.1 left the database's URL for their runs."""

import glob
import os
import time
from contextlib import suppress

from treadle.home import Home

_MAX_DEADLINE_SECONDS = 7 * 24 * 3600
"""A worker that is alive writes to its run's log at least this often."""


def _files_in_use(runs: str) -> set[str]:
    """Return the files that a worker may still read.

    A worker recorded each file's name in a `ticket-*` file before writing the file.
    """
    names = set()
    for pointer in glob.glob(os.path.join(glob.escape(runs), "*", "R-*", "ticket-*")):
        with suppress(OSError), open(pointer, encoding="utf-8", errors="replace") as file:
            paths = filter(os.path.exists, (pointer, os.path.join(os.path.dirname(pointer), "log")))
            if time.time() - max(map(os.path.getmtime, paths)) < _MAX_DEADLINE_SECONDS:
                names.add(file.read())
    return names


def remove(home: Home, store: str) -> None:
    """Remove this store's URL files, and any others that are not in use.

    `store` is the id of a store that is upgraded, and so takes no write from such a worker.
    """
    for name in glob.glob(f".{'[0-9a-f]' * 28}*", root_dir=home.runs):
        if name.startswith(f".{store}") or name not in _files_in_use(home.runs):
            with suppress(OSError):
                os.remove(os.path.join(home.runs, name))
