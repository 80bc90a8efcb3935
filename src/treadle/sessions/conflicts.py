"""Telling an agent, once, that its work and another's would conflict."""

from __future__ import annotations

import os
import time

from treadle.agents.actors import Actor
from treadle.projects.resolve import Place
from treadle.radar import records
from treadle.radar.survey import survey
from treadle.request.context import RequestContext
from treadle.sessions.reply import News
from treadle.store.database import Database
from treadle.text import Line, some

_TIME_FOR_GIT = 1.4
"""Times the store's patience, of which a hook has two. The rest is for recording and telling."""


def look(db: Database, context: RequestContext, place: Place, actor: Actor, began: float) -> None:
    """Compare the actor's worktrees with the others'. The hook `began` at that `time.monotonic`."""
    deadline = began + db.patience * _TIME_FOR_GIT
    if time.monotonic() < deadline:
        survey(db, context, place.project, deadline, hook_of=actor)


def news(db: Database, place: Place, actor: Actor) -> list[News]:
    def of(untold: records.Untold) -> News:
        line = Line(
            "Your changes to «{}» would conflict with those of {} in «{}». Agree who keeps which "
            "before you build on them; who shows every overlap.",
            some(untold.paths, 5),
            some(untold.handles),
            os.path.basename(untold.other),
        )
        return News(line, lambda: untold.mark_told(db))

    return [of(untold) for untold in records.untold(db, place.project, actor)]
