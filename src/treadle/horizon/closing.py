"""Closing a track by hand: the operator may, and an agent that the operator has given leave."""

from treadle.agents.actors import OPERATOR
from treadle.board import changes, gating, ownership
from treadle.board.model import Board, Task
from treadle.errors import Refused
from treadle.horizon.trees import Forest
from treadle.oversight import effects
from treadle.text import some

_EFFECT = "close"


def close(board: Board, track: Task, approval: str | None, why: str | None) -> None:
    """With a reason, it closes over open deliverables and another's claim."""
    ownership.require_open(board, track)
    below = Forest(board, [track]).deliverables(track)
    unfinished = [task.id for task in below if not board.is_closed(task)]
    if unfinished and why is None:
        raise Refused(
            "deliverables_open",
            f"{track.id} has open deliverables: {some(unfinished, 5)}.",
            "Finish or cancel them, or leave them open with --force --reason TEXT.",
            "Finish or cancel them, or leave them open with force=true and a reason.",
        )
    ownership.require_consent(board, track, why)
    if approval or board.actor.kind != OPERATOR:
        target = f"{track.id} with open deliverables" if unfinished else track.id
        grant = (
            effects.redeem(board, approval, _EFFECT, target)
            if approval
            else effects.request(board, _EFFECT, target, why)
        )
        why = f"approved as {grant.id}" + (f": {why}" if why else "")
    workflow = board.workflow
    is_an_end = workflow.on_merge in workflow.successes
    track.status = workflow.on_merge if is_an_end else workflow.successes[0]
    ownership.give(board, track, None)
    changes.save(board, track, gating.CLOSE, why=why)
