"""The brief: all that a caller needs to pick up its work, from the board, mail and memory."""

from collections.abc import Iterable
from itertools import islice
from sqlite3 import Row
from typing import TypedDict

from treadle.board import history
from treadle.memory import pending, revisions
from treadle.memory.indexing.index import Index
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import memory_responses
from treadle.operations.memory.context import MemoryContext
from treadle.operations.memory.memory_responses import EntryResponse
from treadle.operations.tasks import boards
from treadle.platform import system
from treadle.util.text import DAY

_MAX_ITEMS = 5
_NEXT_STEPS = {
    pending.HANDOFF: "Pick up the handoff {ref}",
    pending.REVIEW: "Address the review {ref}",
    pending.TICKET: "Resolve the ticket {ref}",
    pending.PROPOSAL: "Decide on the proposal {ref}",
}


class Activity(TypedDict):
    """Recent memory entries and changes of tasks' status."""

    entries: list[EntryResponse]
    tasks: list[responses.ChangeResponse]


class Brief(TypedDict):
    """The result of `memory_brief`."""

    agent: str | None
    board: boards.ProjectStatus | None
    pending: responses.Page[EntryResponse]
    mine: Activity
    others: Activity
    next: str
    warnings: list[str]


def recent_rows(memory_context: MemoryContext, index: Index) -> tuple[list[Row], list[Row]]:
    """Return the caller's entries and others', within its audiences, newest first."""
    rows = index.select("NOT is_cold ORDER BY at DESC, num DESC")
    rows, names = [*filter(index.scope.is_in_audience, rows)], memory_context.addressee.names
    mine = [row for row in rows if row["agent"] in names]
    return mine, [row for row in rows if row["agent"] not in names]


def first_current_rows(index: Index, rows: Iterable[Row]) -> list[Row]:
    """Return the first few of the rows that are neither superseded nor retired."""
    return list(islice((row for row in rows if revisions.is_current(index, row)), _MAX_ITEMS))


def _status_changes(
    memory_context: MemoryContext,
) -> tuple[list[responses.ChangeResponse], list[responses.ChangeResponse]]:
    """Return the last day's changes of status: the caller's, and others'."""
    if memory_context.board is None:
        return [], []
    with memory_context.board.db.read():
        events = history.status_changes(memory_context.board, system.now() - DAY)
    caller = memory_context.actor.id
    mine = [event for event in events if event.actor == caller][:_MAX_ITEMS]
    others = [event for event in events if event.actor != caller][:_MAX_ITEMS]
    return (
        [responses.change_response(history.from_event(event)) for event in mine],
        [responses.change_response(history.from_event(event)) for event in others],
    )


def _next_step(board: boards.ProjectStatus | None, waiting: list[EntryResponse]) -> str:
    """Suggest the next step: unread mail or a question, then pending entries, then the board."""
    is_reply_due = board and (
        board["unread"] or any(w["reason"] == "asked" for w in board["waiting"])
    )
    if waiting and not is_reply_due:
        ref = system.shell_command([waiting[0]["ref"]])
        return f"{_NEXT_STEPS[waiting[0]['kind']].format(ref=ref)}: `treadle memory show {ref}`."
    return (
        board["next"] if board else "Nothing waits. Look a topic up: `treadle memory recall WORDS`."
    )


@operation("custom", "all", needs_project=False, uses_memory_dir=True)
def memory_brief(executor: Executor) -> Brief:
    """Show what waits on the board, in mail and in memory, who did what lately, and what next."""
    memory_context = MemoryContext(executor)

    def work(
        index: Index,
    ) -> tuple[list[EntryResponse], int, list[EntryResponse], list[EntryResponse]]:
        all_pending = pending.find_pending(index, memory_context.addressee)
        first = all_pending[:_MAX_ITEMS]
        mine, others = recent_rows(memory_context, index)
        mine, others = first_current_rows(index, mine), first_current_rows(index, others)
        memory_responses.prefetch_fingerprints(index, [*mine, *others, *(row for _, row in first)])
        waiting, build_entries = (
            memory_responses.build_pending(index, first),
            memory_responses.build_entries,
        )
        return waiting, len(all_pending), build_entries(index, mine), build_entries(index, others)

    waiting, total, mine, others = memory_context.with_index(work)
    shown = memory_responses.truncate(
        memory_context, [*waiting, *mine, *others], memory_context.scope.max_characters
    )
    memory_responses.warn_of_cuts(memory_context, shown)
    board = boards.build_status(memory_context.board, executor) if memory_context.board else None
    my_changes, their_changes = _status_changes(memory_context)
    return {
        "agent": memory_context.author_name,
        "board": board,
        "pending": {"items": waiting, "total": total},
        "mine": {"entries": mine, "tasks": my_changes},
        "others": {"entries": others, "tasks": their_changes},
        "next": _next_step(board, waiting),
        "warnings": memory_context.all_warnings(),
    }
