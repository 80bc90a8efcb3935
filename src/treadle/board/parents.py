"""Which parents may be handed out: the work of a parent is in its open children."""

from __future__ import annotations

from treadle.board.model import Board
from treadle.store.database import batched, placeholders

_Condition = tuple[str, list[object]]
"""SQL about a row of `tasks`, and its parameters."""


def _open_children(board: Board) -> _Condition:
    closed = board.workflow.terminal
    sql = "SELECT 1 FROM tasks c WHERE c.project = tasks.project AND c.parent = tasks.num"
    return f"{sql} AND c.status NOT IN {placeholders(closed)}", list(closed)


def _exists(query: str) -> str:
    """Return SQL like EXISTS, which PostgreSQL would evaluate for the whole board first."""
    return f"({query} LIMIT 1) IS NOT NULL"


def _has_no_open_child(board: Board) -> _Condition:
    """Return the condition for a task with no open child. A parent's work is in those."""
    children, closed = _open_children(board)
    return f"NOT {_exists(children)}", closed


def _may_block_children(board: Board) -> _Condition:
    """Return a cheap condition that holds wherever `_blocks_children` does.

    Some task depends on the parent, and each of its open children has a dependency or children.
    """
    children, closed = _open_children(board)
    edges = "SELECT 1 FROM dependencies d WHERE d.project"
    dependents = f"{edges} = tasks.project AND d.blocker = tasks.num"
    blockers = (
        f"{edges} = c.project AND d.task = c.num AND d.blocker_status NOT IN {placeholders(closed)}"
    )
    below = "SELECT 1 FROM tasks g WHERE g.project = c.project AND g.parent = c.num"
    free = f"{children} AND NOT {_exists(blockers)} AND NOT {_exists(below)}"
    sql = f"CASE WHEN {_exists(dependents)} THEN {_exists(children)} AND NOT {_exists(free)} END"
    return sql, closed * 3


def _reachable(board: Board, start: int, *queries: str) -> set[int]:
    """Return the open tasks that the queries lead to. Each gives a `num` and a `status`."""
    found, last = set[int](), {start}
    while last:
        rows = [
            row
            for batch in batched(sorted(last))
            for sql in queries
            for row in board.db.query(f"{sql} IN {placeholders(batch)}", board.project, *batch)
        ]
        last = {row["num"] for row in rows if row["status"] not in board.workflow.terminal} - found
        found |= last
    return found


def _blocks_children(board: Board, parent: int) -> bool:
    """Return whether all open tasks below a parent wait for it, so that it must go first.

    Skipping it would deadlock. A task waits for its dependencies and for its children, and so for
    whatever they wait for.
    """
    below = _reachable(board, parent, "SELECT num, status FROM tasks WHERE project = ? AND parent")
    return below <= _reachable(
        board,
        parent,
        "SELECT task AS num, task_status AS status FROM dependencies WHERE project = ? AND blocker",
        "SELECT p.num, p.status FROM tasks c JOIN tasks p ON p.project = c.project"
        " AND p.num = c.parent WHERE c.project = ? AND c.num",
    )
