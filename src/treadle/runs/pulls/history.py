"""What has happened to a run since its merge was last asked for."""

from treadle.board.model import Board
from treadle.runs import attempts, model
from treadle.runs.model import Run
from treadle.runs.pulls import heads
from treadle.store.journal import Event

_MERGE_REQUEST_KINDS = (heads.PUSH_KIND, attempts.RECHECK, "run.approve")


def events_since_request(board: Board, run: Run, kind: str) -> list[Event]:
    """Return the events of a kind since the last push, `treadle merge` or `run recheck`."""
    found: list[Event] = []
    for event in model.list_events(board, run):
        if event.kind in _MERGE_REQUEST_KINDS:
            found.clear()
        elif event.kind == kind:
            found.append(event)
    return found
