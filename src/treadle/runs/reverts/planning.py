"""Plan a revert, and find the tasks that were built on the run that it undoes."""

from typing import TypedDict

from msgspec.structs import replace

from treadle.board import relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.runs import model, steering
from treadle.runs.model import MERGED, Run
from treadle.runs.planning import planner, repo_state, submit
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.repo_state import RepoState
from treadle.runs.planning.target import require_clone
from treadle.runs.provenance import landings
from treadle.runs.reverts import records, reversal
from treadle.runs.reverts.reversal import RevertSurvey
from treadle.util.text import abbreviate_list

DEFAULT_REASON = "The operator gave no reason."
_MAX_LATER_RUNS = 1_000
_DEPENDENTS = (
    "num IN (WITH RECURSIVE later(num) AS (SELECT CAST(? AS BIGINT) UNION SELECT d.task"
    " FROM dependencies d JOIN later ON d.blocker = later.num WHERE d.project = ?)"
    " SELECT num FROM later) AND num != ?"
)


class BuiltOn(TypedDict):
    """A task that `depends` on the reverted one, or whose later `runs` changed the same `files`."""

    task: str
    title: str
    status: str
    depends: bool
    runs: list[str]
    files: list[str]


def load_state(board: Board, run: Run) -> RepoState:
    """Read the caller's target, which must be in the run's repository."""
    require_clone(board.location)
    if run.repository != board.location.repository:
        message = f"{run.id} was merged in the repository {run.repository}."
        raise Refused("wrong_clone", message, "Run this in a clone of that.")
    request: repo_state.RepoStateRequest = {
        "task": task_id(run.task),
        "branch": None,
        "pr": None,
        "merges": [],
        "is_operator": True,
    }
    return repo_state.load_for_caller(board, request)


def survey(board: Board, run: Run, state: RepoState) -> RevertSurvey:
    """Try the revert in the caller's clone. Call it outside a transaction."""
    rows = board.db.query(
        "SELECT num, base, head, merged FROM runs WHERE project = ? AND state = ? AND num != ?"
        " AND repository = ? AND ended_at >= ? ORDER BY ended_at DESC LIMIT ?",
        *(board.project, MERGED, run.num, run.repository, run.created_at, _MAX_LATER_RUNS),
    )
    return board.context.client.call(
        reversal.survey_revert,
        require_clone(board.location).checkout,
        {**landings.describe(board, run), "target": state.target},
        tip=state.head,
        later=[(row["num"], row["base"], row["head"], row["merged"]) for row in rows],
    )


def _has_work(board: Board, task: Task) -> bool:
    """Return whether a task is started or done."""
    if board.is_closed(task):
        return task.status in board.workflow.successes
    return bool(task.holder) or not board.workflow.is_unstarted(task.status)


def list_built_on(board: Board, run: Run, found: RevertSurvey) -> list[BuiltOn]:
    """Return the tasks that were built on a run, by number."""
    dependents = board.select(_DEPENDENTS, run.task, board.project, run.task)
    started = {task.num for task in dependents if _has_work(board, task)}
    runs = [(model.get(board, num), paths) for num, paths in sorted(found["overlaps"])]
    runs = [e for e in runs if not (e[0].plan.reverts or records.find_revert(board, e[0]))]
    return [
        {
            "task": task.id,
            "title": task.title,
            "status": task.status,
            "depends": task.num in started,
            "runs": [later.id for later, _ in own],
            "files": [*dict.fromkeys(path for _, paths in own for path in paths)],
        }
        for task in board.get_many(sorted(started | {later.task for later, _ in runs}))
        for own in [[each for each in runs if each[0].task == task.num]]
    ]


def warn_of_closed_parents(board: Board, run: Run) -> list[str]:
    """Return a warning for each task above the run's that would stay done without its work."""
    parents = relations.ancestors(board, board.get(run.task))
    return [
        f"{task_id(run.task)} is part of {parent.id}, which stays {parent.status}. "
        f"To reopen that too, run `treadle task move {parent.id} {board.workflow.on_release}`."
        for parent in parents
        if parent.status in board.workflow.successes and not records.removes_work(board, run)
    ]


def suggest_next_step(reverted: str, causes: list[BuiltOn]) -> str:
    """Return what to do about a revert that conflicts or fails, perhaps because of these tasks."""
    by_task = f"add a task to undo {reverted} and adapt the code that relies on it"
    if runs := sorted((run for cause in causes for run in cause["runs"]), reverse=True):
        return (
            f"Revert the later work first, starting with `treadle revert {runs[0]}`, or {by_task}."
        )
    if causes:
        first = causes[-1]["task"]
        return f"If {first} relies on it, run `treadle revert {first}` first. Or {by_task}."
    return f"{by_task[0].upper()}{by_task[1:]}."


def require_clean(run: Run, state: RepoState, found: RevertSurvey, built_on: list[BuiltOn]) -> None:
    """Refuse a revert that conflicts, or that would change nothing."""
    if conflicts := found["conflicts"]:
        causes = [each for each in built_on if not {*each["files"]}.isdisjoint(conflicts)]
        who = abbreviate_list([each["task"] for each in causes], 10) or "commits of no run"
        raise Refused(
            "conflict",
            f"The revert of {run.id} conflicts with {state.target} in "
            f"{abbreviate_list(conflicts, 10)}, changed since by {who}. Nothing was changed.",
            suggest_next_step(run.id, causes),
            files=conflicts,
            built_on=built_on,
        )
    if found["is_undone"]:
        raise Refused(
            "already_reverted",
            f"The change of {run.id} has already been undone in {state.target}.",
            f"To reopen its task, run `treadle task move {task_id(run.task)} STATUS`.",
        )


def draft(board: Board, run: Run, state: RepoState, reason: str | None) -> Plan:
    """Draft a plan at the target's tip, on which its worker makes the reverse commit."""
    # On a blank task, so that none of the task's own checks, labels and hand-ins apply.
    title = f"Revert {run.id} of {task_id(run.task)}: {board.get(run.task).title}"
    blank = Task.blank(0, title, board.workflow.initial)
    plan = planner.draft_plan(board, state, blank, planner.RunOptions(gates_only=True))
    body = reason or DEFAULT_REASON
    return replace(plan, task=run.task, reverts=run.num, body=body, reviewers=(), context="")


def start(board: Board, plan: Plan, state: RepoState) -> Run:
    """Stage and fire an approved revert. Call it inside a transaction."""
    run = submit.stage(board, plan, state)
    steering.approve(board, run, None)
    submit.fire(board, run)
    return run
