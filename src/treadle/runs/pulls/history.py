"""What has happened to a run since its merge was last asked for."""

from treadle.board.model import Board
from treadle.runs import attempts, model
from treadle.runs.model import Run
from treadle.runs.pulls import heads
from treadle.store.journal import Event

_REQUESTS = (heads.PUSH, attempts.RECHECK, "run.approve")


def since_request(board: Board, run: Run, kind: str) -> list[Event]:
    """The events of this kind after the last push, `treadle merge` or `run recheck`."""
    found: list[Event] = []
    for event in model.events(board, run):
        if event.kind in _REQUESTS:
            found.clear()
        elif event.kind == kind:
            found.append(event)
    return found
