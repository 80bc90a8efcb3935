"""The tasks that the operator has selected for `treadle work`, and which it skips."""

from dataclasses import dataclass

from treadle.agents import actors
from treadle.board import readiness_index, relations
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.runs import attempts, model
from treadle.runs.model import CANCELLED, COMPLETED
from treadle.runs.planning import planner, target
from treadle.store import journal
from treadle.store.database import placeholders
from treadle.util.text import abbreviate_list, plural

_REASONS_NEEDING_A_PERSON = (
    "review_blocked",
    "review_unavailable",
    "out_of_scope",
    "credential_found",
    "cannot_do",
)
"""Failures that are not retried: another run would cost as much and prove no more."""
_CHILDREN = "SELECT 1 FROM tasks c WHERE c.project = tasks.project AND c.parent = tasks.num"


@dataclass(frozen=True)
class Selection:
    """The operator's choice of tasks: by label, by track, or all that are ready."""

    label: str | None = None
    track: str | None = None
    all_ready: bool = False

    def __bool__(self) -> bool:
        return bool(self.label or self.track or self.all_ready)

    def require_one_repository(self, board: Board) -> None:
        """Refuse `--all-ready` in a project with several repositories.

        A task does not say which of them it is about.
        """
        names = target.list_repositories(board)
        if self.all_ready and len(names) > 1:
            raise BadInput(
                "several_repositories",
                f"The tasks of {board.project} may be about any of {abbreviate_list(names, 5)}.",
                f"Select those for {board.location.repository} with --label or --track.",
            )

    def _unclaimed(self, board: Board) -> TaskFilter:
        """Filter for the selected tasks that have no claim, not even an expired one."""
        waiting = board.workflow.waiting
        task_filter = TaskFilter(board).where(
            f"assignee IS NULL AND status IN {placeholders(waiting)}", *waiting
        )
        if self.label:
            task_filter.label(self.label)
        if self.track:
            task_filter.where(relations.SUBTREE_CONDITION, board.get(self.track).num, board.project)
        return task_filter

    def runnable(self, board: Board) -> TaskFilter:
        """Filter for the selected tasks that may be run.

        A parent is included only if its open children all wait for it.
        """
        parents = list(
            TaskFilter(board).blocking_parents(list(readiness_index.ready_buckets(board)))
        )
        sql = f"band IS NULL AND (num IN {placeholders(parents)} OR NOT EXISTS ({_CHILDREN}))"
        return self._unclaimed(board).where(sql, *parents)

    def finished_parents(self, board: Board) -> TaskFilter:
        """Filter for the selected parents whose children are all closed.

        They are not run, and so block the tasks after them until someone closes them.
        """
        closed = board.workflow.terminal
        is_finished = (
            f"EXISTS ({_CHILDREN}) AND NOT EXISTS ({_CHILDREN} AND c.status NOT IN "
            f"{placeholders(closed)})"
        )
        return self._unclaimed(board).where(is_finished, *closed)

    def labels(self, board: Board) -> list[str]:
        """Return the labels of the selected tasks."""
        task_filter = self.runnable(board)
        tasks = f"SELECT num FROM tasks WHERE project = ? AND {task_filter.sql}"
        sql = f"SELECT DISTINCT label FROM labels WHERE project = ? AND task IN ({tasks})"
        return sorted(board.db.column(sql, board.project, board.project, *task_filter.parameters))


def skip_reason(board: Board, task: Task, max_attempts: int, since: int) -> str | None:
    """Return why `treadle work` leaves a ready task to a person, if it does."""
    events = journal.task_events(board.db, board.project, task.num)
    was_added_by_run = actors.get(board.db, events[0].actor).kind == actors.RUN
    if was_added_by_run and all(event.actor != actors.OPERATOR for event in events):
        return f"{events[0].handle} added it. A note or an edit of yours lets it be taken"
    runs = [run for run in model.list_for_task(board, task.num) if run.fired_at]
    if not runs:
        return None
    last, failed = runs[-1], attempts.list_failed(board, task.num)
    if (last.ended_at or 0) >= since and last.state == CANCELLED:
        return f"{last.id} was cancelled"
    if (last.ended_at or 0) >= since and last.reason == "budget":
        return f"{last.id} used up its part of the budget"
    has_reported = last.state == COMPLETED and planner.is_read_only(task)
    if has_reported and (last.ended_at or 0) >= attempts.last_reset_at(board, task.num):
        return f"{last.id} has given its report. A note or an edit of yours asks for another"
    if last in failed and model.latest_event(board, last, model.DISMISS_KIND):
        return f"you dismissed {last.id}. A note or an edit of yours asks for another run"
    if last in failed and last.reason in _REASONS_NEEDING_A_PERSON:
        return f"{last.id} needs a person ({last.reason})"
    return f"{plural(len(failed), 'run')} failed" if len(failed) >= max_attempts else None
