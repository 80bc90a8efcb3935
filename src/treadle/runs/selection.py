"""The tasks that the operator has selected for `work`, and which of them it leaves alone."""

from dataclasses import dataclass

from treadle.agents import actors
from treadle.board import piles, relations
from treadle.board.listing import Filter
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.home import Home
from treadle.runs import attempts, model, planning, target
from treadle.runs.model import CANCELLED, COMPLETED
from treadle.store import journal
from treadle.store.database import marks
from treadle.text import plural, some

_FOR_A_PERSON = ("review_blocked", "review_unavailable", "out_of_scope", "credential_found")
"""Another try would cost as much and prove no more."""
_CHILDREN = "SELECT 1 FROM tasks c WHERE c.project = tasks.project AND c.parent = tasks.num"


@dataclass(frozen=True)
class Selection:
    label: str | None = None
    track: str | None = None
    all_ready: bool = False

    def __bool__(self) -> bool:
        return bool(self.label or self.track or self.all_ready)

    def require_one_repository(self, board: Board, home: Home) -> None:
        """A task does not say which of a project's repositories it is about."""
        names = target.repositories(board)
        if self.all_ready and len(names) > 1:
            raise BadInput(
                "several_repositories",
                f"The tasks of {board.project} may be about any of {some(names, 5)}.",
                f"Select those for {board.place.repository} with --label or --track.",
            )

    def _unclaimed(self, board: Board) -> Filter:
        """Not even a claim that has lapsed is selected."""
        waiting = board.workflow.waiting
        wanted = Filter(board).where(f"assignee IS NULL AND status IN {marks(waiting)}", *waiting)
        if self.label:
            wanted.label(self.label)
        if self.track:
            wanted.where(relations.BELOW, board.get(self.track).num, board.project)
        return wanted

    def filter(self, board: Board) -> Filter:
        """A parent is selected only if its open children all wait for it."""
        first = list(Filter(board).first_parents(list(piles.ready(board))))
        sql = f"band IS NULL AND (num IN {marks(first)} OR NOT EXISTS ({_CHILDREN}))"
        return self._unclaimed(board).where(sql, *first)

    def finished_parents(self, board: Board) -> Filter:
        """They are not run, and so keep the tasks after them waiting until someone closes them."""
        closed = board.workflow.terminal
        is_finished = (
            f"EXISTS ({_CHILDREN}) AND NOT EXISTS ({_CHILDREN} AND c.status NOT IN {marks(closed)})"
        )
        return self._unclaimed(board).where(is_finished, *closed)

    def labels(self, board: Board) -> list[str]:
        wanted = self.filter(board)
        tasks = f"SELECT num FROM tasks WHERE project = ? AND {wanted.sql}"
        sql = f"SELECT DISTINCT label FROM labels WHERE project = ? AND task IN ({tasks})"
        return sorted(board.db.column(sql, board.project, board.project, *wanted.parameters))


def passed_over(board: Board, task: Task, most: int, since: int) -> str | None:
    """Why `work` leaves a ready task to a person, if it does."""
    events = journal.about(board.db, board.project, task.num)
    is_a_runs_idea = actors.get(board.db, events[0].actor).kind == actors.RUN
    if is_a_runs_idea and all(event.actor != actors.OPERATOR for event in events):
        return f"{events[0].handle} added it. A note or an edit of yours lets it be taken"
    runs = [run for run in model.of_task(board, task.num) if run.fired_at]
    if not runs:
        return None
    last, failed = runs[-1], attempts.failed(board, task.num)
    if (last.ended_at or 0) >= since and last.state == CANCELLED:
        return f"{last.id} was cancelled"
    if (last.ended_at or 0) >= since and last.reason == "budget":
        return f"{last.id} used up its part of the budget"
    has_reported = last.state == COMPLETED and planning.is_read_only(task)
    if has_reported and (last.ended_at or 0) >= attempts.fresh_start(board, task.num):
        return f"{last.id} has given its report. A note or an edit of yours asks for another"
    if last in failed and last.reason in _FOR_A_PERSON:
        return f"{last.id} needs a person ({last.reason})"
    return f"{plural(len(failed), 'run')} failed" if len(failed) >= most else None
