"""Resume work that a lane or the budget interrupted.

The work is neither paid for twice nor continued under an outdated plan.
"""

from msgspec.structs import replace

from treadle.board.model import Board, Task
from treadle.runs import attempts, lifecycle, model
from treadle.runs.model import GATES, Run
from treadle.runs.planning import planner
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.planner import RunOptions
from treadle.runs.planning.repo_state import RepoState
from treadle.runs.planning.target import Target
from treadle.runs.worker.worker import Worker
from treadle.util.text import normalize_newlines

_PROGRESS_FIELDS = (
    *("context", "rev", "base", "head", "tree", "branch", "pr", "gates_only"),
    *("hand_in", "hand_in_ref"),
)
"""The parts of a plan that the run's own work puts out of date."""


def find_resumable(worker: Worker, target: Target, task: Task) -> Run | None:
    """Return the task's last run, if it was interrupted and left a branch in this clone."""
    board = worker.board
    for run in filter(worker.has_commits_of, model.list_for_task(board, task.num)[-1:]):
        if not worker.owner_filter.includes(run):
            continue
        has_work = run.head != run.base and not (run.plan.read_only or planner.is_read_only(task))
        if has_work and attempts.resumable_step(board, run) and target.repository.tip(run.branch):
            return run
    return None


def _is_task_unchanged(board: Board, run: Run, plan: Plan) -> bool:
    has_same_text = (plan.title, plan.body) == (run.plan.title, normalize_newlines(run.plan.body))
    return has_same_text and not attempts.is_task_edited(board, run)


def redraft(board: Board, target: Target, task: Task, run: Run) -> tuple[Plan, RepoState]:
    """Draft a current plan for the run's branch.

    Work that only awaits its review is not sent to an agent again.
    """
    touches, exclusive = planner.choose_paths(board, task, RunOptions())
    options = RunOptions(
        branch=run.branch, touches=touches, exclusive=exclusive, gates_only=run.plan.lane is None
    )
    plan, state = planner.draft_local_plan(board, target, task, options)
    if attempts.resumable_step(board, run) == GATES and _is_task_unchanged(board, run, plan):
        return replace(plan, gates_only=True), state
    return plan, state


def resume_step(board: Board, run: Run, plan: Plan) -> str | None:
    """Return the step at which the run resumes, or None if the plan needs a new run."""
    is_same = (
        replace(plan, **{name: getattr(run.plan, name) for name in _PROGRESS_FIELDS}) == run.plan
    )
    is_current = is_same and _is_task_unchanged(board, run, plan)
    return attempts.resumable_step(board, run) if is_current else None


def transfer_round(board: Board, earlier: Run, run: Run) -> None:
    """Give the interrupted round to a new run, before the new run is fired."""
    run.baseline, run.incoming = earlier.baseline, earlier.incoming
    if run.plan.gates_only and (report := lifecycle.latest_report(board, earlier)):
        model.record_event(board, run, lifecycle.REPORT, {"round": run.round}, {"report": report})
