"""Rules for tasks that cannot simply be finished: tracks, and those with code or checks."""

from __future__ import annotations

from collections.abc import Collection

from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.board import fields
from treadle.board.model import Board, Task
from treadle.errors import Refused
from treadle.store import journal

CLOSE, RECONCILE = "close", "reconcile"
"""The actions by which anyone may close a track, given an approval or a merge."""


def run_id(num: int) -> str:
    return f"R-{num:04d}"


def require_merge(board: Board, task: int, run: int) -> None:
    """Record that a task was given to a run, so that only a merge can finish it."""
    board.db.upsert("gated", {"project": board.project, "task": task}, run=run)


def clear_required_merge(board: Board, task: int) -> None:
    board.db.run("DELETE FROM gated WHERE project = ? AND task = ?", board.project, task)


def gating_run(board: Board, task: int) -> int | None:
    """Return the latest run that the task was given to, if it still needs a merge."""
    sql = "SELECT run FROM gated WHERE project = ? AND task = ?"
    run: int | None = board.db.value(sql, board.project, task)
    return run


def _require_landed(board: Board, task: Task) -> None:
    from treadle.board import hand_ins  # most changes close no task

    work = hand_ins.current_work(board, task.num)
    if work and hand_ins.lacks_merge(board, work):
        if task.num in board.found_work:
            raise Refused(
                "not_merged",
                f"The commits for {task.id} are not merged ({work.describe()}).",
                f"Hand them in with `treadle release {task.id} --done`.",
                "Release it as done, which hands them in.",
            )
        raise Refused(
            "not_merged",
            f"The code that was handed in for {task.id} is not merged ({work.describe()}).",
            f"The operator merges it with `treadle task accept {task.id}`, or closes the task "
            f"without it by `treadle task move {task.id} {task.status} --force --reason TEXT`.",
            "Leave it in review, for the user to accept.",
        )


def owes_checks(board: Board, task: Task) -> bool:
    """Return whether a task has checks of its own, and no merge since it last needed work."""
    if not task.has_checks() or task.stored.get("status") in board.workflow.successes:
        return False
    for event in journal.task_events(board.db, board.project, task.num)[::-1]:
        changed = event.data["set"]
        is_reopened = "status" in changed and board.workflow.is_unfinished(changed["status"])
        if is_reopened or any(field.name in changed for field in fields.COMMANDS):
            break
        if event.kind == "task.merge":
            return False
    return True


def _require_checked(board: Board, task: Task, action: str) -> None:
    if not owes_checks(board, task):
        return
    if action == "accept":
        raise Refused(
            "checks_owed",
            f"The checks of {task.id} could not be run: it has no commit left to merge.",
            f"Run them yourself (`treadle task show {task.id}` lists them), and close it with "
            f"`treadle task accept {task.id} --force --reason TEXT`.",
        )
    raise Refused(
        "checks_owed",
        f"{task.id} has checks of its own, so only a merge that passes them can finish it.",
        f"Commit the work on a branch, and hand it in with `treadle release {task.id} --done`. "
        "The operator can close it unchecked with --force --reason TEXT.",
        "Commit the work on a branch, and release it as done, for the user to accept.",
    )


def _check_success(board: Board, task: Task, action: str, why: str | None) -> None:
    is_overridden = why and board.actor.kind == OPERATOR
    run = gating_run(board, task.num)
    if run and not is_overridden:
        raise Refused(
            "gate_owed",
            f"{task.id} was given to the run {run_id(run)}, so only a merge can finish it.",
            f"See what is owed with `treadle run show {run_id(run)}`. "
            "The operator can override that with --force --reason TEXT.",
            f'See what is owed with run_show(run="{run_id(run)}").',
            run=run_id(run),
        )
    if not (is_overridden or action == RECONCILE):
        _require_landed(board, task)
    if not is_overridden:
        _require_checked(board, task, action)
    clear_required_merge(board, task.num)


def _check_track(board: Board, task: Task, changed: Collection[str]) -> None:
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
    """Return whether the caller takes or starts a task. Taking it for review does not count."""
    workflow = board.workflow
    if not task.is_held_by(board.actor) or workflow.is_submitted(task.status):
        return False
    if "assignee" in changed:
        return True
    old_status = str(task.stored["status"])
    return workflow.is_unstarted(old_status) and not workflow.is_unstarted(task.status)


def check(board: Board, task: Task, action: str, changed: Collection[str], why: str | None) -> None:
    """Refuse a change that would bypass a gate."""
    if _is_run(board.actor) and task.stored and changed:
        raise Refused(
            "run_owns_task",
            "A run may add tasks and leave notes, but not claim, edit, move or release any.",
            "Leave your work in the files, and finish with a short report.",
        )
    if board.new_work_refusal and _is_new_work(board, task, changed):
        raise board.new_work_refusal
    if "assignee" in changed and _is_run(task.holder):
        raise Refused("not_an_agent", "A run cannot be given a task.", "Use `treadle run start`.")
    if _is_run(task.stored_holder) and any(field.name in changed for field in fields.COMMANDS):
        raise Refused(
            "run_open",
            f"{task.id} is held by a run, whose checks were fixed when it was planned.",
            "Cancel it with `treadle run cancel RUN`, change the checks, and continue its work "
            f"with `treadle run start {task.id} --branch B`.",
        )
    if action not in (CLOSE, RECONCILE):
        _check_track(board, task, changed)
    if "status" in changed and task.status in board.workflow.successes:
        _check_success(board, task, action, why)
