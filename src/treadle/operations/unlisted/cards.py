"""The board for the kanban toolset: each change returns its whole task, as it left it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict

from treadle import system
from treadle.agents import actors
from treadle.board import changes, editing, listing, ownership
from treadle.board.editing import Edit
from treadle.board.listing import Filter
from treadle.board.model import Board, Task
from treadle.errors import TreadleError
from treadle.operations import arguments as a
from treadle.operations import shapes, tasks
from treadle.operations.declare import operation
from treadle.remote import visits
from treadle.remote.checkouts import Described


class Setting(TypedDict):
    project: str
    root: str | None
    workflow: dict[str, Any]
    now: int


class Card(Setting):
    task: tasks.TaskDetail
    history: list[dict[str, Any]]
    """In the kanban tool's terms."""


class Cards(Setting, shapes.Page[shapes.Task]):
    counts: dict[str, int]
    is_empty: bool
    """Of the board, whatever was asked for."""


def _root(board: Board) -> str | None:
    """Of the caller's checkout. A hub keeps its own paths to itself."""
    checkout = board.place.clone.checkout if board.place.clone else None
    if isinstance(checkout, Described):
        return checkout.facts.root
    return checkout.root if checkout and not visits.current() else None


def _setting(board: Board) -> Setting:
    return {
        "project": board.project,
        "root": _root(board),
        "workflow": board.workflow.definition,
        "now": system.now(),
    }


def _card(board: Board, task: str) -> Card:
    from treadle.board import history
    from treadle.transfer.formats import kanban_history

    past, active = history.past(board, board.get(task).num), board.workflow.active
    items = [item for step in past for item in kanban_history.items(step, active)]
    return {**_setting(board), "task": tasks.task_show.function(board, task), "history": items}


@contextmanager
def _changing(board: Board, task: str) -> Iterator[Task]:
    """A refusal says how the task stood."""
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
def card_setting(board: Board) -> Setting:
    """Which board this is."""
    return _setting(board)


@operation("read")
def card_show(board: Board, task: a.TaskId) -> Card:
    """One task, whole."""
    return _card(board, task)


@operation("read")
def card_list(
    board: Board,
    *,
    status: Annotated[str | None, a.NAME] = None,
    assignee: Annotated[str | None, a.NAME] = None,
    closed: bool = True,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> Cards:
    """Tasks in workflow order and then by id, and how many of them each status has."""
    workflow, wanted = board.workflow, Filter(board)
    if assignee:
        wanted.assignee(assignee)
    counts = {
        each: wanted.count("status = ?", each)
        for each in workflow.statuses + listing.drifted_statuses(board)
        if status in (None, each) and (closed or each not in workflow.terminal)
    }
    found: list[Task] = []
    for each, count in counts.items():
        if len(found) < limit and offset < count:
            clause = f"{wanted.sql} AND status = ? ORDER BY num LIMIT ? OFFSET ?"
            found += board.select(clause, *wanted.parameters, each, limit - len(found), offset)
        offset = max(offset - count, 0)
    return {
        **_setting(board),
        "items": shapes.tasks(board, found),
        "total": sum(counts.values()),
        "counts": counts,
        "is_empty": not board.select("1 = 1 LIMIT 1"),
    }


@operation("write")
def card_add(
    board: Board,
    title: Annotated[str, a.TITLE],
    body: Annotated[str | None, a.BODY] = None,
    key: a.Key = None,
) -> Card:
    """Add a task."""
    return _card(board, tasks.task_add.function(board, title, body=body)["id"])


@operation("write")
def card_move(
    board: Board,
    task: a.TaskId,
    status: Annotated[str, a.NAME_OR_NONE],
    *,
    expected_rev: a.Revision = None,
    force: bool = False,
    reason: a.Reason = None,
    key: a.Key = None,
) -> Card:
    """Move a task. Whoever forces it out of another's hands keeps it, unless that closes it."""
    workflow = board.workflow
    with _changing(board, task) as found:
        if status not in workflow.statuses:  # said before a stale revision is
            ownership.check_move(board, found, status)
        is_taken = found.rival(board.actor) and workflow.is_in_hand(found.status)
        tasks.task_update.function(
            board,
            task,
            status=status,
            assignee=board.actor.handle if is_taken and status not in workflow.terminal else None,
            expected_rev=expected_rev,
            force=force,
            reason=reason,
        )
    return _card(board, task)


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
) -> Card:
    """Set or clear a task's holder. Giving it to anyone but the caller takes force."""
    why, assignee = ownership.override(force, reason), assignee and actors.checked_handle(assignee)
    with _changing(board, task) as found:
        changes.check_revision(found, expected_rev)
        ownership.require_force_to_give(board, found, assignee, why)
        editing.update(board, found, Edit(assignee=assignee or ""), why)
    return _card(board, task)


@operation("write")
def card_note(
    board: Board,
    task: a.TaskId,
    text: Annotated[str, a.NOTE],
    *,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> Card:
    """Leave a note on any task."""
    with _changing(board, task):
        tasks.task_note.function(board, task, text, expected_rev=expected_rev)
    return _card(board, task)
