"""The guard's extra rule for an agent that a run started: it edits only the run's paths."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.claims import path_claims
from treadle.hooks.guard import edits
from treadle.hooks.hook_context import HookContext
from treadle.hooks.reply import MAX_TOOL_BYTES, Reply
from treadle.util.text import TemplateLine, abbreviate_list


def refuse_out_of_scope(
    hook: HookContext, actor: Actor, targets: edits.EditTargets, reply: Reply
) -> None:
    """Refuse an edit outside the paths that the run has reserved.

    Otherwise the edit would be found out of scope only after the work is done.
    """
    for location, paths in targets:
        for task in hook.board_for(location, actor).own_tasks():
            outside = [path for path in paths if not path_claims.claims_on([task], path)]
            if task.exclusive and outside and not reply.deny:
                template = "Edit refused: «{}» is outside this run's paths, which are «{}»."
                line = TemplateLine(template, *map(abbreviate_list, (outside, task.touches)))
                reply.set_lines([line], MAX_TOOL_BYTES, deny=True)
