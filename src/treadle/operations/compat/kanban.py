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
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.tasks import tasks, work_lookup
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
    entries, active = history.load(board, board.get(task).num), board.workflow.active
    items = [item for entry in entries for item in kanban_history.to_history_items(entry, active)]
    return {**_board_info(board), "task": tasks.task_show.function(board, task), "history": items}


@contextmanager
def _task_state_in_errors(board: Board, task: str) -> Iterator[Task]:
    """Load a task, and add its state to any error that changing it raises."""
    current = board.get(task)
    try:
        yield current
    except TreadleError as error:
        error.details["found"] = {
            "task": current.id,
            "status": current.status,
            "assignee": current.holder.handle if current.holder else None,
            "is_mine": current.is_held_by(board.actor),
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
        name: task_filter.count("status = ?", name)
        for name in workflow.statuses + listing.undeclared_statuses(board)
        if status in (None, name) and (closed or name not in workflow.terminal)
    }
    page: list[Task] = []
    for name, count in counts.items():
        if len(page) < limit and offset < count:
            clause = f"{task_filter.sql} AND status = ? ORDER BY num LIMIT ? OFFSET ?"
            page += board.select(clause, *task_filter.parameters, name, limit - len(page), offset)
        offset = max(offset - count, 0)
    return {
        **_board_info(board),
        "items": responses.task_responses(board, page),
        "total": sum(counts.values()),
        "counts": counts,
        "is_empty": not board.select("1 = 1 LIMIT 1"),
    }


def _find_work(board: Board, folder: str, arguments: Arguments) -> None:
    work_lookup.before_move(board, board.get(arguments["task"]), arguments["status"])


@operation("write", prepare=_find_work)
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
    """Move a task. Forcing a move of another's task takes it over, unless the move closes it.

    `task_update` would need a separate read to decide on the takeover, or to name the holder in a
    refusal, and another agent could claim the task in between.
    """
    workflow = board.workflow
    with _task_state_in_errors(board, task) as current:
        if status not in workflow.statuses:  # kanban reports this before a stale revision
            ownership.check_move(board, current, status)
        is_takeover = current.other_holder(board.actor) and workflow.is_protected(current.status)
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
    """Set or clear a task's holder. Giving it to anyone but the caller needs `force`.

    `task_update` gives a task to anyone freely, so that rule has to be checked in its transaction.
    """
    why = ownership.force_reason(force, reason)
    assignee = assignee and actors.validate_handle(assignee)
    with _task_state_in_errors(board, task) as current:
        changes.check_revision(current, expected_rev)  # kanban reports a stale revision first
        ownership.require_force_to_give(board, current, assignee, why)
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

    `task_note` does not return the note, and by a later read another agent may have added one.
    """
    with _task_state_in_errors(board, task):
        tasks.task_note.function(board, task, text, expected_rev=expected_rev)
    return _kanban_task(board, task)
