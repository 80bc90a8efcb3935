"""Tasks that an agent's word cannot finish: those that were given to a run, and tracks."""

from __future__ import annotations

from collections.abc import Collection

from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.board.model import Board, Task
from treadle.errors import Refused

CLOSE, RECONCILE = "close", "reconcile"
"""The actions by which anyone may close a track, having shown an approval or a merge."""


def run_id(num: int) -> str:
    return f"R-{num:04d}"


def owe(board: Board, task: int, run: int) -> None:
    board.db.upsert("gated", {"project": board.project, "task": task}, run=run)


def discharge(board: Board, task: int) -> None:
    board.db.run("DELETE FROM gated WHERE project = ? AND task = ?", board.project, task)


def owed_by(board: Board, task: int) -> int | None:
    """The latest run that the task was given to, unless that is settled."""
    sql = "SELECT run FROM gated WHERE project = ? AND task = ?"
    run: int | None = board.db.value(sql, board.project, task)
    return run


def _allow_success(board: Board, task: Task, why: str | None) -> None:
    run = owed_by(board, task.num)
    if run and not (why and board.actor.kind == OPERATOR):
        raise Refused(
            "gate_owed",
            f"{task.id} was given to the run {run_id(run)}, so only a merge can finish it.",
            f"See what is owed with `treadle run show {run_id(run)}`. "
            "The operator can override that with --force --reason TEXT.",
            f'See what is owed with run_show(run="{run_id(run)}").',
            run=run_id(run),
        )
    discharge(board, task.num)


def _guard_track(board: Board, task: Task, changed: Collection[str]) -> None:
    if board.actor.kind == OPERATOR or not task.stored.get("band"):
        return
    if task.band is None:
        message = f"Only the operator can turn the track {task.id} back into a plain task."
        raise Refused("operator_only", message, "Ask the user.")
    if "status" in changed and board.is_closed(task):
        raise Refused(
            "track_needs_approval",
            f"{task.id} is a track, which only a merge or the operator's word can close.",
            f"Run `treadle horizon reconcile {task.id} --apply` once its work is merged, "
            f"or ask with `treadle horizon close {task.id}`.",
        )


def _is_run(actor: Actor | None) -> bool:
    return actor is not None and actor.kind == RUN


def _is_new_work(board: Board, task: Task, changed: Collection[str]) -> bool:
    """Whether the caller takes a task or starts one of its own. To take it for review is not."""
    workflow = board.workflow
    if not task.is_held_by(board.actor) or workflow.is_handed_in(task.status):
        return False
    if "assignee" in changed:
        return True
    was = str(task.stored["status"])
    return workflow.is_unstarted(was) and not workflow.is_unstarted(task.status)


def check(board: Board, task: Task, action: str, changed: Collection[str], why: str | None) -> None:
    """Refuse a change that would go round a gate."""
    if _is_run(board.actor) and task.stored and changed:
        raise Refused(
            "run_owns_task",
            "A run may add tasks and leave notes, but not claim, edit, move or release any.",
            "Leave your work in the files, and finish with a short report.",
        )
    if board.bar_to_new_work and _is_new_work(board, task, changed):
        raise board.bar_to_new_work
    if "assignee" in changed and _is_run(task.holder):
        raise Refused("not_an_agent", "A run cannot be given a task.", "Use `treadle run start`.")
    if action not in (CLOSE, RECONCILE):
        _guard_track(board, task, changed)
    if "status" in changed and task.status in board.workflow.successes:
        _allow_success(board, task, why)
