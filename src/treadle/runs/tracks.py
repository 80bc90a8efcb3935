"""What a track requires before its tasks run: no blockers, and a plan that passed."""

from collections.abc import Iterator

from treadle.board import relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.runs.track_plans import PlanStatus
from treadle.store.database import placeholders
from treadle.text import abbreviate_list

BLOCKED, PLAN_REQUIRED = "track_blocked", "plan_required"


def find_obstacles(board: Board, track: Task, needs_plan: bool) -> Iterator[Refused]:
    """Yield a refusal for each thing that keeps the track's tasks from being run."""
    if blockers := [*map(task_id, track.blockers), *track.questions]:
        yield Refused(
            BLOCKED,
            f"The track {track.id} waits for {abbreviate_list(blockers, 5)}.",
            f"See `treadle horizon show {track.id}`.",
            track=track.id,
        )
    if needs_plan and (problem := PlanStatus(board, track).why_not_passed()):
        yield Refused(
            PLAN_REQUIRED,
            f"The track {track.id} {problem}. This project runs its tasks only once one has "
            "passed.",
            f"Run `treadle horizon plan-gate {track.id} --plan FILE`.",
            track=track.id,
        )


def require_runnable(board: Board, task: Task, *, needs_plan: bool, may_close: bool) -> None:
    """Refuse a task that its tracks hold back, or a track with open deliverables.

    `may_close` is whether the run's success would close the task.
    """
    for track in relations.enclosing_tracks(board, task):
        for obstacle in find_obstacles(board, track, needs_plan):
            raise obstacle
    closed = board.workflow.terminal
    is_open = f"parent = ? AND status NOT IN {placeholders(closed)} LIMIT 1"
    if task.band and may_close and board.select(is_open, task.num, *closed):
        raise Refused(
            "deliverables_open",
            f"{task.id} is a track with open deliverables, and a merge would close it.",
            f"Run those instead: `treadle work --track {task.id}`.",
        )
