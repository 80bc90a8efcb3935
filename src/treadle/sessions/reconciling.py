"""Where a project asks for it, a session's start has its tracks reconciled in the background."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from treadle.projects import config
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext

_EVERY = 600
"""Seconds."""


def begin(context: RequestContext, place: Place) -> None:
    """Git and the forge may take longer than any hook has."""
    clone = place.clone
    if not (
        clone and (config.personal(context, "horizon") | clone.config).get("horizon.reconcile")
    ):
        return
    stamp = os.path.join(context.home.cache, f"reconciled-{place.project}")
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.path.getmtime(stamp) < _EVERY:
            return
    from treadle.processes import detached

    context.home.create(context.home.cache)
    open(stamp, "w").close()
    command = detached.python(
        "treadle.horizon.background", context.home.folder, place.project, "reconcile"
    )
    detached.start(command, clone.main)
