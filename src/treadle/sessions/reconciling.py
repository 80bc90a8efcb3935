"""Where a project asks for it, a session's start has its tracks reconciled in the background."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.home import Home
from treadle.projects import config
from treadle.projects.resolve import Place

_EVERY = 600
"""Seconds."""


def begin(home: Home, place: Place) -> None:
    """Git and the forge may take longer than any hook has."""
    clone = place.clone
    if not (clone and (config.personal(home, "horizon") | clone.config).get("horizon.reconcile")):
        return
    stamp = os.path.join(home.cache, f"reconciled-{place.project}")
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.path.getmtime(stamp) < _EVERY:
            return
    from treadle.processes import detached

    home.create(home.cache)
    open(stamp, "w").close()
    command = detached.python("treadle.horizon.background", home.folder, place.project, "reconcile")
    detached.start(command, clone.main)
