"""Which parents may be handed out: the work of a parent is in its open children."""

from __future__ import annotations

from treadle.board.model import Board
from treadle.store.database import batched, marks

Condition = tuple[str, list[object]]
"""SQL about a row of `tasks`, and its parameters."""


def _open_children(board: Board) -> Condition:
    closed = board.workflow.terminal
    sql = "SELECT 1 FROM tasks c WHERE c.project = tasks.project AND c.parent = tasks.num"
    return f"{sql} AND c.status NOT IN {marks(closed)}", list(closed)


def _any(query: str) -> str:
    """Like EXISTS, which PostgreSQL would answer for the whole board before it looks at a task."""
    return f"({query} LIMIT 1) IS NOT NULL"


def has_no_open_child(board: Board) -> Condition:
    children, closed = _open_children(board)
    return f"NOT {_any(children)}", closed


def may_come_first(board: Board) -> Condition:
    """A cheap test that every parent passes for which `comes_first` holds.

    Some task depends on it, and each of its open children has a dependency or children.
    """
    children, closed = _open_children(board)
    edges = "SELECT 1 FROM dependencies d WHERE d.project"
    dependents = f"{edges} = tasks.project AND d.blocker = tasks.num"
    blockers = f"{edges} = c.project AND d.task = c.num AND d.blocker_status NOT IN {marks(closed)}"
    below = "SELECT 1 FROM tasks g WHERE g.project = c.project AND g.parent = c.num"
    free = f"{children} AND NOT {_any(blockers)} AND NOT {_any(below)}"
    sql = f"CASE WHEN {_any(dependents)} THEN {_any(children)} AND NOT {_any(free)} END"
    return sql, closed * 3


def _reached(board: Board, start: int, *queries: str) -> set[int]:
    """The open tasks that the queries lead to, step by step. Each gives a `num` and a `status`."""
    found, last = set[int](), {start}
    while last:
        rows = [
            row
            for some in batched(sorted(last))
            for sql in queries
            for row in board.db.query(f"{sql} IN {marks(some)}", board.project, *some)
        ]
        last = {row["num"] for row in rows if row["status"] not in board.workflow.terminal} - found
        found |= last
    return found


def comes_first(board: Board, parent: int) -> bool:
    """Whether all the open tasks below a parent wait for it, so that skipping it would deadlock.

    A task waits for its dependencies and for its children, and so for whatever they wait for.
    """
    below = _reached(board, parent, "SELECT num, status FROM tasks WHERE project = ? AND parent")
    return below <= _reached(
        board,
        parent,
        "SELECT task AS num, task_status AS status FROM dependencies WHERE project = ? AND blocker",
        "SELECT p.num, p.status FROM tasks c JOIN tasks p ON p.project = c.project"
        " AND p.num = c.parent WHERE c.project = ? AND c.num",
    )
