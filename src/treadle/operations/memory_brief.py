"""The brief: all that a caller needs to pick up its work, from the board, mail and memory."""

from collections.abc import Iterable
from itertools import islice
from sqlite3 import Row
from typing import TypedDict

from treadle import system
from treadle.board import history
from treadle.memory import lineage, pending
from treadle.memory.index import Index
from treadle.operations import boards, memory_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.memory_desk import Desk
from treadle.operations.memory_shapes import Entry
from treadle.operations.site import Site
from treadle.text import DAY

_SHOWN = 5
_STEPS = {
    pending.HANDOFF: "Pick up the handoff {ref}",
    pending.REVIEW: "Address the review {ref}",
    pending.TICKET: "Resolve the ticket {ref}",
    pending.PROPOSAL: "Decide on the proposal {ref}",
}


class Activity(TypedDict):
    entries: list[Entry]
    tasks: list[shapes.Change]


class Brief(TypedDict):
    agent: str | None
    board: boards.Status | None
    pending: shapes.Page[Entry]
    mine: Activity
    others: Activity
    next: str
    warnings: list[str]


def recent(desk: Desk, index: Index) -> tuple[list[Row], list[Row]]:
    """The caller's entries and others', of those that may come unasked, newest first."""
    rows = [*filter(desk.scope.is_told, index.rows("NOT is_cold ORDER BY at DESC, num DESC"))]
    mine = [row for row in rows if row["agent"] in desk.me.names]
    return mine, [row for row in rows if row["agent"] not in desk.me.names]


def latest(index: Index, rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if lineage.stands(index, row)), _SHOWN))


def _moves(desk: Desk) -> tuple[list[shapes.Change], list[shapes.Change]]:
    """The last day's changes of status: the caller's, and others'."""
    if desk.board is None:
        return [], []
    with desk.board.db.read():
        events = history.status_changes(desk.board, system.now() - DAY)
    mine = [history.step_of(event) for event in events if event.actor == desk.actor.id]
    others = [history.step_of(event) for event in events if event.actor != desk.actor.id]
    return [*map(shapes.change, mine[:_SHOWN])], [*map(shapes.change, others[:_SHOWN])]


def _next(board: boards.Status | None, waiting: list[Entry]) -> str:
    """Whoever waits for an answer comes first, then what was handed over, then the board."""
    is_pressed = board and (
        board["unread"] or any(w["reason"] == "asked" for w in board["waiting"])
    )
    if waiting and not is_pressed:
        ref = system.shell_command([waiting[0]["ref"]])
        return f"{_STEPS[waiting[0]['kind']].format(ref=ref)}: `treadle memory show {ref}`."
    return (
        board["next"] if board else "Nothing waits. Look a topic up: `treadle memory recall WORDS`."
    )


@operation("site", "all", needs_project=False, uses_memory_dir=True)
def memory_brief(site: Site) -> Brief:
    """What waits on the board, in mail and in memory; who did what lately; and what to do next."""
    desk = Desk(site)

    def work(index: Index) -> tuple[list[Entry], int, list[Entry], list[Entry]]:
        found, (mine, others) = pending.find(index, desk.me), recent(desk, index)
        mine, others, first = latest(index, mine), latest(index, others), found[:_SHOWN]
        memory_shapes.look_ahead(index, [*mine, *others, *(row for _, row in first)])
        waiting, read = memory_shapes.waiting(index, first), memory_shapes.read
        return waiting, len(found), read(index, mine), read(index, others)

    waiting, total, mine, others = desk.consult(work)
    shown = memory_shapes.within(desk, [*waiting, *mine, *others], desk.scope.max_characters)
    memory_shapes.warn_of_cuts(desk, shown)
    board = boards.status_of(desk.board, site) if desk.board else None
    my_moves, their_moves = _moves(desk)
    return {
        "agent": desk.name,
        "board": board,
        "pending": {"items": waiting, "total": total},
        "mine": {"entries": mine, "tasks": my_moves},
        "others": {"entries": others, "tasks": their_moves},
        "next": _next(board, waiting),
        "warnings": desk.all_warnings(),
    }
