"""The guard's extra rule for an agent that a run started: it edits only the run's paths."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.board.model import Board
from treadle.claims import guard
from treadle.hooks.guard import edits
from treadle.hooks.reply import MAX_TOOL_BYTES, Reply
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import TemplateLine, abbreviate_list


def refuse_out_of_scope(
    db: Database, context: RequestContext, actor: Actor, targets: edits.EditTargets, reply: Reply
) -> None:
    """Refuse an edit outside the paths that the run has reserved.

    That is better than finding it out of scope when the work is done.
    """
    for location, paths in targets:
        for task in Board(db, context, location, actor).own_tasks():
            outside = [path for path in paths if not guard.claims_on([task], path)]
            if task.exclusive and outside and not reply.deny:
                template = "Edit refused: «{}» is outside this run's paths, which are «{}»."
                reply.set_lines(
                    [
                        TemplateLine(
                            template, abbreviate_list(outside), abbreviate_list(task.touches)
                        )
                    ],
                    MAX_TOOL_BYTES,
                    deny=True,
                )
