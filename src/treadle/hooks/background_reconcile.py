"""Background reconciliation of tracks at a session's start, if the settings ask for it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.board.model import Board
from treadle.projects import config

_MIN_INTERVAL_SECONDS = 600


def start_if_due(board: Board) -> None:
    """Start reconciling the project's tracks, unless that is off or was done recently.

    It runs in a detached process, since git and the forge may take longer than any hook has.
    """
    clone, home = board.location.clone, board.home
    if clone is None:
        return
    settings = config.load_personal_if_mentioned(board.context, "horizon") | clone.config
    if not settings.get("horizon.reconcile"):
        return
    stamp = os.path.join(home.cache, f"reconciled-{board.project}")
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.path.getmtime(stamp) < _MIN_INTERVAL_SECONDS:
            return
    from treadle.processes import detached

    home.create(home.cache)
    open(stamp, "w").close()
    command = detached.python_command(
        "treadle.horizon.background", home.folder, board.project, "reconcile"
    )
    detached.start(command, clone.main)
