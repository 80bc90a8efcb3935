"""The recorded choice between Treadle's own memory folder and `~/fabric`."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.home import Home

OWN, FABRIC, BOTH = "own", "fabric", "both"
"""The choices: Treadle's own folder, icarus's, or both.

With both, the own folder is used, and entries left in a repository at `~/fabric` are read too.
"""


def fabric_path() -> str:
    """Return the path of icarus's memory folder."""
    return os.path.expanduser(os.path.join("~", "fabric"))


def record_path(home: Home) -> str:
    """Return the path of the file that records the choice."""
    return os.path.join(home.folder, "memory-folder")


def read(home: Home) -> str | None:
    """Return the recorded choice, or None if there is no valid one."""
    with suppress(OSError), open(record_path(home), "rb") as file:
        if (choice := file.read(100).decode(errors="replace").strip()) in (OWN, FABRIC, BOTH):
            return choice
    return None
