"""Queries that tell the dashboard which actions a run or a task in review allows.

They run no git, and only choose the buttons: each operation still applies its own rules.
"""

from typing import TypedDict

from treadle.board import completion_rules, hand_ins
from treadle.board.model import Board, Task
from treadle.operations.core.declare import operation
from treadle.operations.internal.dashboard_queries import Ids
from treadle.runs import model, updates
from treadle.runs.hand_in import accepting, collecting
from treadle.runs.model import FAILED, PASSED, WAITING, Run
from treadle.runs.reverts import records


class RunChoices(TypedDict):
    """What the operator can do with a run."""

    id: str
    task: str
    reason: str | None
    head: str
    """The commit that its gates judged, even if its branch has moved since."""
    changed_since_approval: bool
    is_current: bool
    """False once its task is closed, or the hand-in that it judged has been replaced."""
    is_at_work: bool
    goes_back_to: str | None
    """`agent`, the `author` of its hand-in, or None if it has neither."""
    can_dismiss: bool
    requests: list[str]
    """The open questions and effect requests that it waits for."""


def _run_choices(board: Board, run: Run) -> RunChoices:
    task, is_hand_in = board.get(run.task), run.plan.judges_hand_in()
    hand_in = hand_ins.latest_open(board, task.num) if is_hand_in else None
    is_replaced = is_hand_in and not (hand_in and hand_in.seq == run.plan.hand_in)
    is_current = not (board.is_closed(task) or is_replaced)
    if run.plan.reverts:
        is_current = not records.find_revert(board, model.get(board, run.plan.reverts))
    recipient = "agent" if run.plan.lane else "author" if is_hand_in else None
    requests = updates.list_requests(board, run) if run.state == WAITING else []
    is_gating = completion_rules.gating_run(board, task.num) == run.num
    return {
        "id": run.id,
        "task": task.id,
        "reason": run.reason,
        "head": run.head,
        "changed_since_approval": run.has_changed_since_approval(),
        "is_current": is_current,
        "is_at_work": run.is_at_work(),
        "goes_back_to": recipient if is_current else None,
        "can_dismiss": (run.state == FAILED and is_gating) or records.is_unresolved(board, run),
        "requests": [request.id for request in requests if request.state == "open"],
    }


@operation("read")
def for_runs(board: Board, ids: Ids) -> dict[str, RunChoices]:
    """Return what the operator can do with each run."""
    return {id: _run_choices(board, model.get(board, id)) for id in ids}


class ReviewChoices(TypedDict):
    """What accepting a task would take."""

    task: str
    has_code: bool
    head: str | None
    """The commit under review. None without code, or if only git can say."""
    run: str | None
    """The run that has its work now."""
    is_hand_in: bool
    """False if the work is that of a run's agent."""
    is_busy: bool
    """Whether its run is going through the gates or the merge queue."""
    changed_since_approval: bool
    is_returned: bool
    is_all_uncommitted: bool
    needs_clone: bool
    """Whether its code needs a merge, and the hub has no clone to plan that in."""


def _review_choices(board: Board, task: Task) -> ReviewChoices | None:
    hand_in = hand_ins.latest_open(board, task.num)
    is_submitted = board.workflow.is_submitted(task.status)
    if board.is_closed(task) or not (is_submitted or hand_in):
        return None
    run = accepting.find_run(board, task, hand_in)
    run = run if run and accepting.has_change_to_merge(run) else None
    if run and run.plan.lane and run.is_at_work():
        return None
    work = hand_in.work if hand_in and not run else None
    needs_merge = work.needs_merge if work else bool(task.branch and not run)
    return {
        "task": task.id,
        "has_code": bool(run or work or task.branch),
        "head": run.head if run else work.commit if work else None,
        "run": run.id if run else None,
        "is_hand_in": run is None or run.plan.judges_hand_in(),
        "is_busy": bool(run and run.is_open() and (run.state != PASSED or run.step)),
        "changed_since_approval": bool(run and run.has_changed_since_approval()),
        "is_returned": not (is_submitted or (hand_in and hand_in.is_waiting(task))),
        "is_all_uncommitted": bool(work and needs_merge and not work.has_commits),
        "needs_clone": needs_merge and not collecting.has_repository(board),
    }


@operation("read")
def for_reviews(board: Board, ids: Ids) -> dict[str, ReviewChoices | None]:
    """Return what accepting each task would take, or None if it has no work to review."""
    return {id: _review_choices(board, board.get(id)) for id in ids}
