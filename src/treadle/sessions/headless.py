"""The hooks of an agent that a run started: the edit guard, and no briefing."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.board.model import Board
from treadle.claims import guard
from treadle.request.context import RequestContext
from treadle.sessions import edits
from treadle.sessions.reply import AT_TOOL, Reply
from treadle.store.database import Database
from treadle.text import Line, some


def keep_in_scope(
    db: Database, context: RequestContext, actor: Actor, targets: edits.Targets, reply: Reply
) -> None:
    """Better refused now than found to be out of scope when the work is done."""
    for place, paths in targets:
        for task in Board(db, context, place, actor).mine():
            outside = [path for path in paths if not guard.covering([task], path)]
            if task.exclusive and outside and not reply.deny:
                template = "Edit refused: «{}» is outside this run's paths, which are «{}»."
                reply.say([Line(template, some(outside), some(task.touches))], AT_TOOL, deny=True)
