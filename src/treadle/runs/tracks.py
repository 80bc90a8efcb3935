"""What the tracks over a task ask of it before it may be run."""

from collections.abc import Iterator

from treadle.board import relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.runs.track_plans import Standing
from treadle.store.database import marks
from treadle.text import some

BLOCKED, PLAN_REQUIRED = "track_blocked", "plan_required"


def obstacles(board: Board, track: Task, needs_plan: bool) -> Iterator[Refused]:
    """All that keeps the track's tasks from being run."""
    if before := [*map(task_id, track.blockers), *track.questions]:
        yield Refused(
            BLOCKED,
            f"The track {track.id} waits for {some(before, 5)}.",
            f"See `treadle horizon show {track.id}`.",
            track=track.id,
        )
    if needs_plan and (lack := Standing(board, track).lack()):
        yield Refused(
            PLAN_REQUIRED,
            f"The track {track.id} {lack}. This project runs its tasks only once one has passed.",
            f"Run `treadle horizon plan-gate {track.id} --plan FILE`.",
            track=track.id,
        )


def require_clear(board: Board, task: Task, *, needs_plan: bool, may_close: bool) -> None:
    """`may_close` is whether the run's success would close the task."""
    for track in relations.tracks_over(board, task):
        for obstacle in obstacles(board, track, needs_plan):
            raise obstacle
    closed = board.workflow.terminal
    is_open = f"parent = ? AND status NOT IN {marks(closed)} LIMIT 1"
    if task.band and may_close and board.select(is_open, task.num, *closed):
        raise Refused(
            "deliverables_open",
            f"{task.id} is a track with open deliverables, and a merge would close it.",
            f"Run those instead: `treadle work --track {task.id}`.",
        )
