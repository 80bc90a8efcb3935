"""Close a track by hand, as the operator or as an agent with the operator's approval."""

from treadle.agents.actors import OPERATOR
from treadle.approvals import effects
from treadle.board import changes, completion_rules, ownership
from treadle.board.model import Board, Task
from treadle.errors import Refused
from treadle.horizon.trees import Forest
from treadle.util.text import abbreviate_list

_EFFECT = "close"


def close_track(board: Board, track: Task, approval: str | None, why: str | None) -> None:
    """Close a track. With a reason, open deliverables and another's claim do not stop it."""
    ownership.require_open(board, track)
    deliverables = Forest(board, [track]).deliverables(track)
    unfinished = [task.id for task in deliverables if not board.is_closed(task)]
    if unfinished and why is None:
        raise Refused(
            "deliverables_open",
            f"{track.id} has open deliverables: {abbreviate_list(unfinished, 5)}.",
            "Finish or cancel them, or leave them open with --force --reason TEXT.",
            "Finish or cancel them, or leave them open with force=true and a reason.",
        )
    ownership.require_no_other_holder(board, track, why)
    if approval or board.actor.kind != OPERATOR:
        target = f"{track.id} with open deliverables" if unfinished else track.id
        grant = (
            effects.redeem(board, approval, _EFFECT, target)
            if approval
            else effects.request(board, _EFFECT, target, why)
        )
        why = f"approved as {grant.id}" + (f": {why}" if why else "")
    workflow = board.workflow
    is_success = workflow.on_merge in workflow.successes
    track.status = workflow.on_merge if is_success else workflow.successes[0]
    ownership.set_holder(board, track, None)
    changes.save(board, track, completion_rules.CLOSE, why=why)
