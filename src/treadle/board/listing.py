"""Filtering and ordering of tasks, and the choice of the next one.

Readiness is worked out each time, from the buckets of the readiness index.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from treadle.agents import actors
from treadle.board import readiness_index, search
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.store.database import batched, placeholders

_Condition = tuple[str, list[object]]
"""SQL about a row of `tasks`, and its parameters."""


def _open_children(board: Board) -> _Condition:
    closed = board.workflow.terminal
    sql = "SELECT 1 FROM tasks c WHERE c.project = tasks.project AND c.parent = tasks.num"
    return f"{sql} AND c.status NOT IN {placeholders(closed)}", list(closed)


def _exists(query: str) -> str:
    """Return a substitute for EXISTS, which PostgreSQL would evaluate for the whole board first."""
    return f"({query} LIMIT 1) IS NOT NULL"


def _has_no_open_child(board: Board) -> _Condition:
    """Return the condition for a task with no open child. A parent's work is in its children."""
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
    grandchildren = "SELECT 1 FROM tasks g WHERE g.project = c.project AND g.parent = c.num"
    free = f"{children} AND NOT {_exists(blockers)} AND NOT {_exists(grandchildren)}"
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


_EVERY_TASK = "1 = 1"
_NO_LIMIT = 2**31 - 1
_LAST = _NO_LIMIT, _NO_LIMIT
"""A priority and a number that sort after every task's."""

TaskPage = tuple[list[Task], int]
"""One page of tasks, and how many there are in all."""


class TaskFilter:
    """A query builder: conditions on `tasks`, all of which must hold."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.sql = _EVERY_TASK
        self.parameters: list[object] = []
        self._in_title: list[object] | None = None
        """In a search, replacements for the first `parameters` that match titles only."""
        self._status: str | None = None

    def where(self, sql: str, *parameters: object) -> TaskFilter:
        self.sql += f" AND {sql}"
        self.parameters += parameters
        return self

    def assignee(self, handle: str) -> TaskFilter:
        actor = actors.by_handle(self.board.db, actors.validate_handle(handle))
        return self.where("assignee = ?", actor.id if actor else "")

    def label(self, label: str) -> TaskFilter:
        sql = "num IN (SELECT task FROM labels WHERE project = ? AND label = ?)"
        return self.where(sql, self.board.project, label)

    def status(self, status: str) -> TaskFilter:
        declared = self.board.workflow.statuses
        if status not in declared and status not in undeclared_statuses(self.board):
            hint = f"Choose from: {', '.join(declared)}."
            raise BadInput("unknown_status", f"The workflow has no status {status!r}.", hint)
        self._status = status
        return self.where("status = ?", status)

    def _is_status_only(self) -> bool:
        """Return whether it filters by nothing but status, so the readiness index has its count."""
        return self.sql == _EVERY_TASK + (" AND status = ?" if self._status else "")

    def matching(self, text: str) -> TaskFilter:
        """Keep the tasks that a full-text search for `text` finds."""
        query = search.TaskSearch(self.board, text)
        sql, parameters = query.condition()
        self._in_title = [*self.parameters, *query.condition(in_title=True)[1]]
        return self.where(sql, *parameters)

    def blocked(self) -> TaskFilter:
        """Keep the open tasks that wait for another task, or for an answer."""
        buckets = readiness_index.blocked_buckets(self.board)
        return self.where(f"pile IN {placeholders(buckets)}", *buckets)

    def count(self, sql: str = "1 = 1", *parameters: object) -> int:
        sql = f"SELECT COUNT(*) FROM tasks WHERE project = ? AND {self.sql} AND {sql}"
        return int(self.board.db.value(sql, self.board.project, *self.parameters, *parameters))

    def total(self) -> int:
        """Count the matching tasks, from the readiness index where that is possible."""
        if self._status and self._is_status_only():
            return count_by_status(self.board)[self._status]
        return self.count()

    def _most_urgent(self, limit: int, sql: str, *parameters: object) -> list[tuple[int, int]]:
        """Return the priority and number of the most urgent tasks.

        `parameters` are for the filter's conditions, and then for `sql`.
        """
        rows = self.board.db.query(
            f"SELECT priority, num FROM tasks WHERE project = ? AND {self.sql} AND {sql}"
            " ORDER BY priority, num LIMIT ?",
            self.board.project,
            *parameters,
            limit,
        )
        return [(row["priority"], row["num"]) for row in rows]

    def _load_page(self, ranked: list[tuple[int, int]], limit: int, offset: int) -> list[Task]:
        return self.board.get_many([num for _, num in ranked[offset : offset + limit]])

    def first(self, limit: int, offset: int, sql: str = "1 = 1", *parameters: object) -> list[Task]:
        """Return the most urgent tasks that also fit `sql`. Matches in titles come first."""
        if self._in_title is None:
            clause = f"{self.sql} AND {sql} ORDER BY priority, num LIMIT ? OFFSET ?"
            return self.board.select(clause, *self.parameters, *parameters, limit, offset)
        end, later_parameters = offset + limit, self.parameters[len(self._in_title) :]
        ranked = self._most_urgent(end, sql, *self._in_title, *later_parameters, *parameters)
        if len(ranked) < end:
            all_matches = self._most_urgent(end, sql, *self.parameters, *parameters)
            ranked = list(dict.fromkeys(ranked + all_matches))
        return self._load_page(ranked, limit, offset)

    def page(self, limit: int, offset: int, *, closed: bool) -> TaskPage:
        """Return a page in workflow order, then by urgency. A search is in order of relevance."""
        sizes = count_by_status(self.board)
        hidden = [] if closed else self.board.workflow.terminal
        statuses = [s for s in sizes if sizes[s] and s not in hidden and self._status in (None, s)]
        if self._in_title is not None:
            # `|| ''` disables the status index, so the query starts from the matches.
            shown = f"status || '' IN {placeholders(statuses)}"
            matches = self.first(limit, offset, shown, *statuses)
            is_last = 0 < len(matches) < limit
            return matches, offset + len(matches) if is_last else self.count(shown, *statuses)
        sizes = sizes if self._is_status_only() else self._counts()
        tasks: list[Task] = []
        total = 0
        for status in statuses:
            count = sizes.get(status, 0)
            if count and len(tasks) < limit and offset < total + count:
                tasks += self.first(
                    limit - len(tasks), max(offset - total, 0), "status = ?", status
                )
            total += count
        return tasks, total

    def _counts(self) -> dict[str, int]:
        rows = self.board.db.query(
            f"SELECT status || '' AS name, COUNT(*) AS size FROM tasks"
            f" WHERE project = ? AND {self.sql} GROUP BY name",
            self.board.project,
            *self.parameters,
        )
        return {row["name"]: row["size"] for row in rows}

    @cached_property
    def _ready_buckets(self) -> dict[str, int]:
        return readiness_index.ready_buckets(self.board)

    def ready(self, limit: int, offset: int = 0) -> list[Task]:
        """Return the tasks for which `Board.is_ready` holds, most urgent first."""
        return self._load_page(
            self._most_urgent_in(list(self._ready_buckets), offset + limit), limit, offset
        )

    def _most_urgent_in(
        self, buckets: list[str], limit: int, sql: str = "1 = 1", *parameters: object
    ) -> list[tuple[int, int]]:
        """Return `_most_urgent` among the tasks of these buckets."""
        # Each bucket is in order already, but a filter is better applied only once.
        groups = [[name] for name in buckets] if self.sql == _EVERY_TASK else [buckets]
        ranked: list[tuple[int, int]] = []
        for group in groups:
            clause = f"pile IN {placeholders(group)} AND {sql}"
            ranked += self._most_urgent(limit, clause, *self.parameters, *group, *parameters)
        return sorted(ranked)[:limit]

    def blocking_parents(
        self, buckets: list[str], before: tuple[int, int] = _LAST
    ) -> Iterator[int]:
        """Yield the parents in these buckets that all their open children wait for.

        The most urgent comes first.
        """
        sql, parameters = _may_block_children(self.board)
        sql = f"(priority, num) < (?, ?) AND {sql}"
        ranked = self._most_urgent_in(buckets, _NO_LIMIT, sql, *before, *parameters)
        return (num for _, num in ranked if _blocks_children(self.board, num))

    def next_in(self, buckets: list[str]) -> Task | None:
        """Return the most urgent task in these buckets, skipping parents that need not go first."""
        sql, parameters = _has_no_open_child(self.board)
        ranked = self._most_urgent_in(buckets, 1, sql, *parameters)
        num = next(self.blocking_parents(buckets, *ranked), ranked[0][1] if ranked else None)
        return self.board.get(num) if num else None

    def count_ready(self) -> int:
        if self.sql == _EVERY_TASK:
            return sum(self._ready_buckets.values())
        return self.count(f"pile IN {placeholders(self._ready_buckets)}", *self._ready_buckets)


def count_by_status(board: Board) -> dict[str, int]:
    """Count the tasks in each of the workflow's statuses, and then in any others."""
    counts = sorted(readiness_index.count_by_status(board).items())
    return dict.fromkeys(board.workflow.statuses, 0) | dict(counts)


def undeclared_statuses(board: Board) -> list[str]:
    """Return the statuses that tasks are in and the workflow does not declare."""
    return [status for status in count_by_status(board) if status not in board.workflow.statuses]
