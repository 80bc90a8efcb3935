"""Choosing and ordering tasks. Readiness is worked out here each time, never stored."""

from __future__ import annotations

from functools import cached_property

from treadle.agents import actors
from treadle.board import search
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
        return self.where("status = ?", status)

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
        workflow = self.board.workflow
        hidden = [] if closed else workflow.terminal
        statuses = [s for s in workflow.statuses + drifted_statuses(self.board) if s not in hidden]
        if self._query:
            shown = f"status || '' IN {marks(statuses)}"  # `|| ''`: start from the matches instead
            return self.first(limit, offset, shown, *statuses), self.count(shown, *statuses)
        tasks: list[Task] = []
        total = 0
        for status in statuses:
            count = self.count("status = ?", status)
            if len(tasks) < limit and offset < total + count:
                tasks += self.first(
                    limit - len(tasks), max(offset - total, 0), "status = ?", status
                )
            total += count
        return tasks, total

    def ready(self, limit: int, offset: int = 0) -> list[Task]:
        """The tasks for which `Board.is_ready` holds, most urgent first."""
        board = self.board
        tasks = [task for task in self.held if board.is_ready(task)]
        free = f"status = ? AND assignee IS NULL AND band IS NULL AND NOT {_has_blocker(board)}"
        for status in board.workflow.waiting:
            clause = f"{self.sql} AND {free} ORDER BY priority, num LIMIT ?"
            parameters = (*self.parameters, status, *board.workflow.successes, offset + limit)
            tasks += board.select(clause, *parameters)
        return sorted(tasks, key=lambda task: (task.priority, task.num))[offset : offset + limit]

    def count_ready(self) -> int:
        """Counting all waiting tasks and subtracting is far quicker than asking of each."""
        board, waiting = self.board, self.board.workflow.waiting
        sql = (
            "SELECT COUNT(DISTINCT task) FROM dependencies"
            f" WHERE project = ? AND task_status IN {marks(waiting)}"
            f" AND blocker_status NOT IN {marks(board.workflow.successes)}"
        )
        parameters: list[object] = [board.project, *waiting, *board.workflow.successes]
        if self.sql != _EVERY_TASK:
            sql += f" AND task IN (SELECT num FROM tasks WHERE project = ? AND {self.sql})"
            parameters += [board.project, *self.parameters]
        blocked: int = board.db.value(sql, *parameters)
        asked_about = "SELECT task FROM holds WHERE project = ? AND is_open = 1"
        if board.db.one(f"{asked_about} LIMIT 1", board.project):
            clause = f"{self.sql} AND num IN ({asked_about})"
            unanswered = board.select(clause, *self.parameters, board.project)
            blocked += sum(task.status in waiting and not task.blockers for task in unanswered)
        tracks = board.select(f"band IS NOT NULL AND {self.sql}", *self.parameters)
        not_free = {task.num: task for task in (*self.held, *tracks)}.values()
        taken = sum(task.status in waiting and not task.is_blocked() for task in not_free)
        lapsed = sum(map(board.is_ready, self.held))
        return self.count(f"status IN {marks(waiting)}", *waiting) - blocked - taken + lapsed


def drifted_statuses(board: Board) -> list[str]:
    """Statuses that tasks are in and the workflow does not declare."""
    found: list[str] = []
    sql = "SELECT MIN(status) FROM tasks WHERE project = ? AND status > ?"  # one index probe each
    while status := board.db.value(sql, board.project, found[-1] if found else ""):
        found.append(status)
    return [status for status in found if status not in board.workflow.statuses]


def counts(board: Board) -> dict[str, int]:
    statuses = board.workflow.statuses + drifted_statuses(board)
    return {status: Filter(board).count("status = ?", status) for status in statuses}
