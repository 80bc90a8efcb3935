"""What the store knows of reverts: which merges stand, and what a revert does to its task.

A revert is a run of the reverted run's task. It never holds that task, which changes only in the
transaction that records the revert's merge.
"""

from treadle.agents.actors import OPERATOR
from treadle.board import changes, completion_rules, hand_ins, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.mail import requests
from treadle.platform import system
from treadle.runs import model
from treadle.runs.model import FAILED, MERGED, Run
from treadle.store import journal
from treadle.util.text import DAY

_FAILURE_LISTED_FOR = 30 * DAY


def list_merged(board: Board, task: int) -> list[Run]:
    """Return the task's merged runs, oldest first."""
    return model.select(board, "task = ? AND state = ? ORDER BY num", task, MERGED)


def find_revert(board: Board, run: Run) -> Run | None:
    """Return the merged revert of a run, unless that has been reverted in turn."""
    reverts = [each for each in list_merged(board, run.task) if each.plan.reverts == run.num]
    return next((each for each in reverts[::-1] if not find_revert(board, each)), None)


def is_unresolved(board: Board, run: Run) -> bool:
    """Return whether a revert has failed, and has been neither dismissed nor followed by a run."""
    if not (run.plan.reverts and run.state == FAILED):
        return False
    dismissal = model.latest_event(board, run, model.DISMISS_KIND)
    is_dismissed = dismissal and dismissal.at >= (run.ended_at or 0)
    return not is_dismissed and model.list_for_task(board, run.task)[-1].num == run.num


def list_unresolved(board: Board) -> list[Run]:
    """Return the failed reverts that wait for the operator, oldest first."""
    clause = "ended_at >= ? AND state = ? AND plan NOT LIKE ? ORDER BY ended_at"
    since = system.now() - _FAILURE_LISTED_FOR
    runs = model.select(board, clause, since, FAILED, '%"reverts":null%')
    return [run for run in runs if is_unresolved(board, run)]


def require_not_revert(run: Run) -> None:
    """Refuse to open a revert to edits, with which it could never merge."""
    if run.plan.reverts:
        reverted = completion_rules.run_id(run.plan.reverts)
        raise Refused(
            "wrong_state",
            f"{run.id} is a revert, and may hold nothing but the reverse of {reverted}.",
            f"If more must change, add a task to undo {reverted} and adapt what relies on it.",
        )


def removes_work(board: Board, run: Run) -> bool:
    """Return whether a run takes its task's work out. The revert of a revert puts it back."""
    return bool(run.plan.reverts and not removes_work(board, model.get(board, run.plan.reverts)))


def choose(board: Board, reference: str) -> Run:
    """Return the run to revert. A task's id stands for its latest merge that is not a revert."""
    run = model.get(board, reference)
    if reference.strip()[0] not in "Tt":
        return run
    merged = [each for each in list_merged(board, run.task) if not each.plan.reverts]
    return merged[-1] if merged else run


def require_revertible(board: Board, num: int) -> None:
    """Refuse unless the run is merged and not reverted, and its task has no open run."""
    run = model.get(board, num)
    if run.state != MERGED:
        raise Refused(
            "not_merged",
            f"{run.id} is {run.state}, so it has no merge to revert.",
            f"See `treadle run show {run.id}`."
            if run.ended_at
            else f"To drop its work, run `treadle run cancel {run.id}`.",
        )
    if revert := find_revert(board, run):
        raise Refused(
            "already_reverted",
            f"{run.id} has already been reverted, by {revert.id}.",
            f"To undo that, run `treadle revert {revert.id}`.",
            run=revert.id,
        )
    for other in model.list_open(board, "task = ?", run.task):
        raise Refused(
            "run_open",
            f"{task_id(run.task)} has the run {other.id}, which is {other.state}.",
            f"Wait for it, or end it with `treadle run cancel {other.id}`.",
            run=other.id,
        )


def _status_after(board: Board, task: Task, *, is_removed: bool) -> str:
    """Return the task's new status. One that is cancelled, or being done again, keeps its own."""
    flow = board.workflow
    if not is_removed:
        return flow.on_merge if task.status in flow.waiting and not task.holder else task.status
    if board.is_closed(task):
        return flow.on_release if task.status in flow.successes else task.status
    is_merged = flow.statuses.index(task.status) >= flow.statuses.index(flow.on_merge)
    return flow.on_release if is_merged and flow.is_submitted(task.status) else task.status


def _find_links(board: Board, run: Run) -> tuple[str | None, int | None]:
    """Return the branch and pull request of the work that a run merged, reverted or restored."""
    if run.plan.reverts:
        return _find_links(board, model.get(board, run.plan.reverts))
    event = run.plan.judges_hand_in() and journal.get(board.db, board.project, run.plan.hand_in)
    work = hand_ins.HandIn(event, [], board.workflow).work if event else None
    return work.branch if work else run.branch, run.pr


def _update_links(board: Board, task: Task, revert: Run, *, is_removed: bool) -> None:
    """Unlink reverted work, which the next hand-in would take for the task's, or link it again."""
    branch, pr = _find_links(board, revert)
    if not is_removed:
        task.branch, task.pr = task.branch or branch, task.pr or pr
    elif not hand_ins.latest_open(board, task.num):
        task.branch = None if task.branch == branch else task.branch
        task.pr = None if task.pr == pr else task.pr


def update_task(board: Board, revert: Run) -> int | None:
    """Reopen the task of a merged revert, or close it if its work is back. Returns the event."""
    assert revert.plan.reverts is not None
    board, plan = board.as_actor(OPERATOR), revert.plan  # whose decision and reason it is
    task, is_removed = board.get(revert.task), removes_work(board, revert)
    what = f"{revert.id} reverted {completion_rules.run_id(revert.plan.reverts)}"
    effect = "took this task's work out of" if is_removed else "put this task's work back in"
    note = f"{what}, which {effect} {plan.target}. Reason: {plan.body}"
    status = _status_after(board, task, is_removed=is_removed)
    _update_links(board, task, revert, is_removed=is_removed)
    if status == task.status:
        return changes.save(board, task, "note", note=note, by_pipeline=True)
    ownership.set_holder(board, task, None)
    completion_rules.clear_required_merge(board, task.num)
    task.status = status
    seq = changes.save(board, task, "move", note=note, by_pipeline=True)
    if board.is_closed(task):
        requests.close_for_tasks(board, [task])
    return seq
