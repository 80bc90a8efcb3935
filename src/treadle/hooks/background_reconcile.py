"""Background reconciliation of tracks at a session's start, if the settings ask for it."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.projects import config
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext

_MIN_INTERVAL_SECONDS = 600


def start_if_due(context: RequestContext, location: ProjectLocation) -> None:
    """Start reconciling the project's tracks, unless that is off or was done recently.

    It runs in a detached process, since git and the forge may take longer than any hook has.
    """
    clone = location.clone
    if not (
        clone
        and (config.load_personal_if_mentioned(context, "horizon") | clone.config).get(
            "horizon.reconcile"
        )
    ):
        return
    stamp = os.path.join(context.home.cache, f"reconciled-{location.project}")
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.path.getmtime(stamp) < _MIN_INTERVAL_SECONDS:
            return
    from treadle.processes import detached

    context.home.create(context.home.cache)
    open(stamp, "w").close()
    command = detached.python_command(
        "treadle.horizon.background", context.home.folder, location.project, "reconcile"
    )
    detached.start(command, clone.main)
