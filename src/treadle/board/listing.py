"""Choosing and ordering tasks. Readiness is worked out each time, pile by pile."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from treadle.agents import actors
from treadle.board import parents, piles, search
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.store.database import marks

_EVERY_TASK = "1 = 1"
_ALL = 2**31 - 1
_LAST = _ALL, _ALL
"""A priority and a number that follow every task's."""

Page = tuple[list[Task], int]
"""Some tasks, and how many there are in all."""


class Filter:
    """Conditions on `tasks`, all of which must hold."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.sql = _EVERY_TASK
        self.parameters: list[object] = []
        self._in_title: list[object] | None = None
        """In a search, the first parameters as they would be for a search of titles alone."""
        self._status: str | None = None

    def where(self, sql: str, *parameters: object) -> Filter:
        self.sql += f" AND {sql}"
        self.parameters += parameters
        return self

    def assignee(self, handle: str) -> Filter:
        actor = actors.by_handle(self.board.db, actors.checked_handle(handle))
        return self.where("assignee = ?", actor.id if actor else "")

    def label(self, label: str) -> Filter:
        sql = "num IN (SELECT task FROM labels WHERE project = ? AND label = ?)"
        return self.where(sql, self.board.project, label)

    def status(self, status: str) -> Filter:
        declared = self.board.workflow.statuses
        if status not in declared and status not in drifted_statuses(self.board):
            hint = f"Choose from: {', '.join(declared)}."
            raise BadInput("unknown_status", f"The workflow has no status {status!r}.", hint)
        self._status = status
        return self.where("status = ?", status)

    def _is_by_status(self) -> bool:
        """Whether it asks for nothing else, so that the piles can count for it."""
        return self.sql == _EVERY_TASK + (" AND status = ?" if self._status else "")

    def words(self, text: str) -> Filter:
        query = search.Query(self.board, text)
        sql, parameters = query.condition()
        self._in_title = [*self.parameters, *query.condition(in_title=True)[1]]
        return self.where(sql, *parameters)

    def blocked(self) -> Filter:
        """Open tasks that wait for another, or for an answer."""
        names = piles.blocked(self.board)
        return self.where(f"pile IN {marks(names)}", *names)

    def count(self, sql: str = "1 = 1", *parameters: object) -> int:
        sql = f"SELECT COUNT(*) FROM tasks WHERE project = ? AND {self.sql} AND {sql}"
        return int(self.board.db.value(sql, self.board.project, *self.parameters, *parameters))

    def total(self) -> int:
        if self._status and self._is_by_status():
            return counts(self.board)[self._status]
        return self.count()

    def _urgent(self, most: int, sql: str, *parameters: object) -> list[tuple[int, int]]:
        """Priorities and numbers. `parameters` are for our conditions, and then for `sql`."""
        rows = self.board.db.query(
            f"SELECT priority, num FROM tasks WHERE project = ? AND {self.sql} AND {sql}"
            " ORDER BY priority, num LIMIT ?",
            self.board.project,
            *parameters,
            most,
        )
        return [(row["priority"], row["num"]) for row in rows]

    def _tasks(self, found: list[tuple[int, int]], limit: int, offset: int) -> list[Task]:
        return self.board.numbered([num for _, num in found[offset : offset + limit]])

    def first(self, limit: int, offset: int, sql: str = "1 = 1", *parameters: object) -> list[Task]:
        """The most urgent tasks that also meet this condition. Matches in titles come first."""
        if self._in_title is None:
            clause = f"{self.sql} AND {sql} ORDER BY priority, num LIMIT ? OFFSET ?"
            return self.board.select(clause, *self.parameters, *parameters, limit, offset)
        most, later = offset + limit, self.parameters[len(self._in_title) :]
        found = self._urgent(most, sql, *self._in_title, *later, *parameters)
        if len(found) < most:
            anywhere = self._urgent(most, sql, *self.parameters, *parameters)
            found = list(dict.fromkeys(found + anywhere))
        return self._tasks(found, limit, offset)

    def page(self, limit: int, offset: int, *, closed: bool) -> Page:
        """In workflow order, then by urgency. A search is in order of relevance instead."""
        sizes = counts(self.board)
        hidden = [] if closed else self.board.workflow.terminal
        statuses = [s for s in sizes if sizes[s] and s not in hidden and self._status in (None, s)]
        if self._in_title is not None:
            shown = f"status || '' IN {marks(statuses)}"  # `|| ''`: start from the matches instead
            found = self.first(limit, offset, shown, *statuses)
            is_last = 0 < len(found) < limit
            return found, offset + len(found) if is_last else self.count(shown, *statuses)
        sizes = sizes if self._is_by_status() else self._counts()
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
    def _ready_piles(self) -> dict[str, int]:
        return piles.ready(self.board)

    def ready(self, limit: int, offset: int = 0) -> list[Task]:
        """The tasks for which `Board.is_ready` holds, most urgent first."""
        return self._tasks(self._in_piles(list(self._ready_piles), offset + limit), limit, offset)

    def _in_piles(
        self, names: list[str], most: int, sql: str = "1 = 1", *parameters: object
    ) -> list[tuple[int, int]]:
        """As `_urgent`, among the tasks of these piles."""
        # Each pile is in order already, but a filter is better applied only once.
        groups = [[name] for name in names] if self.sql == _EVERY_TASK else [names]
        found: list[tuple[int, int]] = []
        for some in groups:
            clause = f"pile IN {marks(some)} AND {sql}"
            found += self._urgent(most, clause, *self.parameters, *some, *parameters)
        return sorted(found)[:most]

    def first_parents(self, names: list[str], before: tuple[int, int] = _LAST) -> Iterator[int]:
        """The parents in these piles that all their open children wait for, most urgent first."""
        sql, parameters = parents.may_come_first(self.board)
        sql = f"(priority, num) < (?, ?) AND {sql}"
        found = self._in_piles(names, _ALL, sql, *before, *parameters)
        return (num for _, num in found if parents.comes_first(self.board, num))

    def next_of(self, names: list[str]) -> Task | None:
        """The most urgent task in these piles, but no parent whose open children come first."""
        sql, parameters = parents.has_no_open_child(self.board)
        found = self._in_piles(names, 1, sql, *parameters)
        num = next(self.first_parents(names, *found), found[0][1] if found else None)
        return self.board.get(num) if num else None

    def count_ready(self) -> int:
        if self.sql == _EVERY_TASK:
            return sum(self._ready_piles.values())
        return self.count(f"pile IN {marks(self._ready_piles)}", *self._ready_piles)


def counts(board: Board) -> dict[str, int]:
    """For the workflow's statuses, and then for any others that tasks are in."""
    found = sorted(piles.by_status(board).items())
    return dict.fromkeys(board.workflow.statuses, 0) | dict(found)


def drifted_statuses(board: Board) -> list[str]:
    """Statuses that tasks are in and the workflow does not declare."""
    return [status for status in counts(board) if status not in board.workflow.statuses]
