"""Work that a lane or a budget cut short: it is not paid for twice, nor done to an old plan."""

from msgspec.structs import replace

from treadle.board.model import Board, Task
from treadle.runs import attempts, lifecycle, model, planning
from treadle.runs.grounds import Grounds
from treadle.runs.model import GATES, Run
from treadle.runs.plan import Plan
from treadle.runs.planning import Wishes
from treadle.runs.target import Target
from treadle.runs.worker import Worker
from treadle.text import with_lf

_PROGRESS = ("context", "base", "head", "tree", "branch", "pr", "gates_only")
"""The parts of a plan that the run's own work puts out of date."""


def interrupted(worker: Worker, target: Target, task: Task) -> Run | None:
    """The task's last run, if it was cut short and left a branch here to go on with."""
    board = worker.board
    for run in filter(worker.is_here, model.of_task(board, task.num)[-1:]):
        if not worker.patrons.include(run):
            continue
        has_work = run.head != run.base and not (run.plan.read_only or planning.is_read_only(task))
        if has_work and attempts.cut_short_at(board, run) and target.repository.tip(run.branch):
            return run
    return None


def _asks_the_same(board: Board, run: Run, plan: Plan) -> bool:
    is_as_it_was = (plan.title, plan.body) == (run.plan.title, with_lf(run.plan.body))
    return is_as_it_was and not attempts.is_reworded(board, run)


def redraft(board: Board, target: Target, task: Task, run: Run) -> tuple[Plan, Grounds]:
    """Today's plan for the run's branch. Work that only awaits its review goes to no agent."""
    touches, exclusive = planning.paths_of(board, task, Wishes())
    wishes = Wishes(
        branch=run.branch, touches=touches, exclusive=exclusive, gates_only=run.plan.lane is None
    )
    plan, found = planning.draft_here(board, target, task, wishes)
    if attempts.cut_short_at(board, run) == GATES and _asks_the_same(board, run, plan):
        return replace(plan, gates_only=True), found
    return plan, found


def step_of(board: Board, run: Run, plan: Plan) -> str | None:
    """From which the run itself can go on, unless today's plan needs a new one."""
    is_same = replace(plan, **{name: getattr(run.plan, name) for name in _PROGRESS}) == run.plan
    is_current = is_same and _asks_the_same(board, run, plan)
    return attempts.cut_short_at(board, run) if is_current else None


def hand_over(board: Board, earlier: Run, run: Run) -> None:
    """A new run, before it is fired, takes up the round that was cut short."""
    run.baseline, run.incoming = earlier.baseline, earlier.incoming
    if run.plan.gates_only and (report := lifecycle.report(board, earlier)):
        model.record(board, run, lifecycle.REPORT, {"round": run.round}, {"report": report})
