"""Choosing and ordering tasks. Readiness is worked out each time, pile by pile."""

from __future__ import annotations

from functools import cached_property

from treadle.agents import actors
from treadle.board import piles, search
from treadle.board.model import Board, Task
from treadle.errors import BadInput
from treadle.store.database import marks

_EVERY_TASK = "1 = 1"

Page = tuple[list[Task], int]
"""Some tasks, and how many there are in all."""


def _has_blocker(board: Board) -> str:
    """A condition on `tasks`, whose parameters are the workflow's successes."""
    return (
        "(EXISTS (SELECT 1 FROM dependencies d"
        " WHERE d.project = tasks.project AND d.task = tasks.num"
        f" AND blocker_status NOT IN {marks(board.workflow.successes)})"
        " OR EXISTS (SELECT 1 FROM holds h"
        " WHERE h.project = tasks.project AND h.task = tasks.num AND is_open = 1))"
    )


class Filter:
    """Conditions on `tasks`, all of which must hold."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.sql = _EVERY_TASK
        self.parameters: list[object] = []
        self._query: search.Query | None = None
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
        self._query = search.Query(self.board, text)
        sql, parameters = self._query.condition()
        return self.where(sql, *parameters)

    def blocked(self) -> Filter:
        """Open tasks that wait for another, or for an answer."""
        workflow = self.board.workflow
        sql = f"status NOT IN {marks(workflow.terminal)} AND {_has_blocker(self.board)}"
        return self.where(sql, *workflow.terminal, *workflow.successes)

    @cached_property
    def held(self) -> list[Task]:
        """The open tasks that have a holder. Read once, so narrow the filter first."""
        return self.board.held(self.sql, *self.parameters)

    def count(self, sql: str = "1 = 1", *parameters: object) -> int:
        sql = f"SELECT COUNT(*) FROM tasks WHERE project = ? AND {self.sql} AND {sql}"
        return int(self.board.db.value(sql, self.board.project, *self.parameters, *parameters))

    def total(self) -> int:
        if self._status and self._is_by_status():
            return counts(self.board)[self._status]
        return self.count()

    def first(self, limit: int, offset: int, sql: str = "1 = 1", *parameters: object) -> list[Task]:
        """The most urgent tasks that also meet this condition. Matches in titles come first."""
        order, ranking = "priority, num", list[object]()
        if self._query:
            in_title, ranking = self._query.condition(in_title=True)
            order = f"CASE WHEN {in_title} THEN 0 ELSE 1 END, {order}"
        clause = f"{self.sql} AND {sql} ORDER BY {order} LIMIT ? OFFSET ?"
        return self.board.select(clause, *self.parameters, *parameters, *ranking, limit, offset)

    def page(self, limit: int, offset: int, *, closed: bool) -> Page:
        """In workflow order, then by urgency. A search is in order of relevance instead."""
        sizes = counts(self.board)
        hidden = [] if closed else self.board.workflow.terminal
        statuses = [s for s in sizes if sizes[s] and s not in hidden and self._status in (None, s)]
        if self._query:
            shown = f"status || '' IN {marks(statuses)}"  # `|| ''`: start from the matches instead
            return self.first(limit, offset, shown, *statuses), self.count(shown, *statuses)
        tasks: list[Task] = []
        total = 0
        for status in statuses:
            count = sizes[status] if self._is_by_status() else self.count("status = ?", status)
            if len(tasks) < limit and offset < total + count:
                tasks += self.first(
                    limit - len(tasks), max(offset - total, 0), "status = ?", status
                )
            total += count
        return tasks, total

    @cached_property
    def _ready_piles(self) -> dict[str, int]:
        return piles.ready(self.board)

    def ready(self, limit: int, offset: int = 0) -> list[Task]:
        """The tasks for which `Board.is_ready` holds, most urgent first."""
        return self.first_of(list(self._ready_piles), limit, offset)

    def first_of(self, names: list[str], limit: int, offset: int = 0) -> list[Task]:
        """The most urgent tasks in these piles."""
        board = self.board
        # Each pile is in order already, but a filter is better applied only once.
        groups = [[name] for name in names] if self.sql == _EVERY_TASK else [names]
        found = sorted(
            (row["priority"], row["num"])
            for group in groups
            for row in board.db.query(
                f"SELECT priority, num FROM tasks WHERE project = ? AND {self.sql}"
                f" AND pile IN {marks(group)} ORDER BY priority, num LIMIT ?",
                board.project,
                *self.parameters,
                *group,
                offset + limit,
            )
        )
        return board.numbered([num for _, num in found[offset : offset + limit]])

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
