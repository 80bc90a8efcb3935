"""The operations behind the `kanban` toolset.

Each change calls a public operation, and reads the whole task in the same transaction.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict

from treadle.agents import actors
from treadle.board import changes, history, listing, ownership
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.errors import TreadleError
from treadle.import_export.formats import kanban_history
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.tasks import tasks
from treadle.platform import system
from treadle.remote.checkouts import RemoteCheckout


class BoardInfo(TypedDict):
    """The board's project, root and workflow, and the current time."""

    project: str
    root: str | None
    workflow: dict[str, Any]
    now: int


class KanbanTask(BoardInfo):
    """One whole task, with the board's details."""

    task: tasks.TaskDetail
    history: list[dict[str, Any]]
    """The task's history, with the kanban tool's keys."""


class KanbanPage(BoardInfo, responses.Page[responses.TaskResponse]):
    """A page of tasks, with counts by status and the board's details."""

    counts: dict[str, int]
    is_empty: bool
    """Whether the board has no task at all, whatever the filter."""


def _checkout_root(board: Board) -> str | None:
    """Return the root of the caller's checkout. A hub does not reveal its own paths."""
    checkout = board.location.clone.checkout if board.location.clone else None
    if isinstance(checkout, RemoteCheckout):
        return checkout.info.root
    return checkout.root if checkout and not board.location.uses_hubs_clone else None


def _board_info(board: Board) -> BoardInfo:
    return {
        "project": board.project,
        "root": _checkout_root(board),
        "workflow": board.workflow.definition,
        "now": system.now(),
    }


def _kanban_task(board: Board, task: str) -> KanbanTask:
    past, active = history.load(board, board.get(task).num), board.workflow.active
    items = [item for step in past for item in kanban_history.to_entries(step, active)]
    return {**_board_info(board), "task": tasks.task_show.function(board, task), "history": items}


@contextmanager
def _task_state_in_errors(board: Board, task: str) -> Iterator[Task]:
    """Load a task, and add its state to any error that changing it raises."""
    found = board.get(task)
    try:
        yield found
    except TreadleError as error:
        error.details["found"] = {
            "task": found.id,
            "status": found.status,
            "assignee": found.holder.handle if found.holder else None,
            "is_mine": found.is_held_by(board.actor),
        }
        raise


@operation("read")
def card_show(board: Board, task: a.TaskId) -> KanbanTask:
    """Read a task with kanban's history, and the board's details.

    `task_show` has neither the checkout's root nor whether each change was forced.
    """
    return _kanban_task(board, task)


@operation("read")
def card_list(
    board: Board,
    *,
    status: Annotated[str | None, a.NAME] = None,
    assignee: Annotated[str | None, a.NAME] = None,
    closed: bool = True,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> KanbanPage:
    """List tasks in workflow order and then by id, and count them by status.

    `task_list` orders a status by urgency, refuses an unknown one, and has no counts or root.
    """
    workflow, task_filter = board.workflow, TaskFilter(board)
    if assignee:
        task_filter.assignee(assignee)
    counts = {
        each: task_filter.count("status = ?", each)
        for each in workflow.statuses + listing.undeclared_statuses(board)
        if status in (None, each) and (closed or each not in workflow.terminal)
    }
    found: list[Task] = []
    for each, count in counts.items():
        if len(found) < limit and offset < count:
            clause = f"{task_filter.sql} AND status = ? ORDER BY num LIMIT ? OFFSET ?"
            found += board.select(clause, *task_filter.parameters, each, limit - len(found), offset)
        offset = max(offset - count, 0)
    return {
        **_board_info(board),
        "items": responses.task_responses(board, found),
        "total": sum(counts.values()),
        "counts": counts,
        "is_empty": not board.select("1 = 1 LIMIT 1"),
    }


@operation("write")
def card_move(
    board: Board,
    task: a.TaskId,
    status: Annotated[str, a.NAME_OR_BLANK],
    *,
    expected_rev: a.Revision = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> KanbanTask:
    """Move a task. A caller who forces another's task becomes its holder, unless it closes.

    With `task_update`, the takeover and the holder in a refusal would come from a separate read,
    which another agent's claim can outdate.
    """
    workflow = board.workflow
    with _task_state_in_errors(board, task) as found:
        if status not in workflow.statuses:  # kanban reports this before a stale revision
            ownership.check_move(board, found, status)
        is_takeover = found.other_holder(board.actor) and workflow.is_protected(found.status)
        is_held_after = is_takeover and status not in workflow.terminal
        tasks.task_update.function(
            board,
            task,
            status=status,
            assignee=board.actor.handle if is_held_after else None,
            expected_rev=expected_rev,
            force=force,
            reason=reason,
        )
    return _kanban_task(board, task)


@operation("write")
def card_assign(
    board: Board,
    task: a.TaskId,
    assignee: Annotated[str | None, a.NAME] = None,
    *,
    expected_rev: a.Revision = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> KanbanTask:
    """Set or clear a task's holder. Giving it to anyone but the caller takes force.

    `task_update` gives a task to anyone freely, so that rule has to be checked in its transaction.
    """
    why = ownership.force_reason(force, reason)
    assignee = assignee and actors.validate_handle(assignee)
    with _task_state_in_errors(board, task) as found:
        changes.check_revision(found, expected_rev)  # kanban reports a stale revision first
        ownership.require_force_to_give(board, found, assignee, why)
        tasks.task_update.function(board, task, assignee=assignee or "", force=force, reason=reason)
    return _kanban_task(board, task)


@operation("write")
def card_note(
    board: Board,
    task: a.TaskId,
    text: Annotated[str, a.NOTE],
    *,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> KanbanTask:
    """Leave a note on any task, and return the task with that note as its last.

    `task_note` does not return the note, and in a later read another's may follow it.
    """
    with _task_state_in_errors(board, task):
        tasks.task_note.function(board, task, text, expected_rev=expected_rev)
    return _kanban_task(board, task)
