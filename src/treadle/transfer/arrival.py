"""Storing many new tasks at once: the rows that `board.changes` would write one by one."""

from operator import attrgetter

import msgspec

from treadle.board import fields, history, search
from treadle.board.model import Board, Task, task_number
from treadle.store import journal
from treadle.store.database import marks
from treadle.transfer.records import Record, Step

_PLAIN = (
    *("num", "rev", "created_at", "updated_at", "title", "status", "priority", "parent"),
    *("claimed_at", "minutes", "repository"),
)
_plain = attrgetter(*_PLAIN, *(field.name for field in fields.SCALARS))
_COLUMNS = (
    *("project", *_PLAIN, *(field.column for field in fields.SCALARS)),
    *("assignee", "touches", "is_exclusive", "body", *(field.column for field in fields.LISTS)),
)

New = tuple[Record, Task, list[Step]]


class Names:
    """An old id that names another task here is kept behind its format, as in `kanban:T-0007`."""

    def __init__(self, board: Board, format: str) -> None:
        self._format = format
        sql = "SELECT folded FROM aliases WHERE project = ?"
        self._taken = set(board.db.column(sql, board.project))
        self.displaced: list[tuple[Record, Task, str | None]] = []
        """Those whose bare id names another, with the alias that they got instead."""

    def _take(self, alias: str) -> str | None:
        if task_number(alias) is not None or alias.lower() in self._taken:
            return None
        self._taken.add(alias.lower())
        return alias

    def give(self, record: Record, task: Task) -> list[str]:
        names = [self._take(record.id)]
        if names == [None] and task_number(record.id) != task.num:
            names = [self._take(f"{self._format}:{record.id}")]
            self.displaced.append((record, task, names[0]))
        return [name for name in (*names, *map(self._take, record.aliases)) if name]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _row(board: Board, task: Task, body: str) -> list[object]:
    holder, touches = task.holder and task.holder.id, _json(task.touches)
    row = [board.project, *_plain(task), holder, touches, int(task.exclusive), body]
    for field in fields.LISTS:
        row.append(field.to_column(getattr(task, field.name)))
    return row


def _journal(board: Board, format: str, news: list[New]) -> None:
    batch, author = journal.Batch(board.db, board.project, _json), board.author
    for record, task, past in news:
        state = task.state()
        del state["title"]
        times = {"created_at": task.created_at, "updated_at": task.updated_at}
        data = {"rev": task.rev, "set": state, "times": times, history.IMPORT: format}
        texts = {"title": task.title, "body": record.body, "past": history.packed(past)}
        batch.add(author, f"task.{history.IMPORT}", data, texts, task.num)
    batch.flush()


def store(board: Board, format: str, news: list[New], names: Names) -> None:
    """All but their dependencies, which may lead to tasks that are still to come."""
    db, project = board.db, board.project
    db.run_many(
        f"INSERT INTO tasks ({', '.join(_COLUMNS)}) VALUES {marks(_COLUMNS)}",
        [_row(board, task, record.body) for record, task, _ in news],
    )
    db.run_many(
        "INSERT INTO labels (project, task, label) VALUES (?, ?, ?)",
        [(project, task.num, label) for _, task, _ in news for label in task.labels],
    )
    given = {task.num: names.give(record, task) for record, task, _ in news}
    db.run_many(
        "INSERT INTO aliases (project, task, alias, folded) VALUES (?, ?, ?, ?)",
        [(project, num, name, name.lower()) for num in given for name in given[num]],
    )
    _journal(board, format, news)
    search.index_new(
        board,
        [
            (task, [record.body, *given[task.num], *(s.note for s in past if s.note)])
            for record, task, past in news
        ],
    )


def link(board: Board, edges: list[tuple[int, str, int]]) -> None:
    """Each is a task, its status and its blocker."""
    board.db.run_many(
        "INSERT INTO dependencies (project, task, task_status, blocker, blocker_status)"
        " SELECT project, ?, ?, num, status FROM tasks WHERE project = ? AND num = ?",
        [(task, status, board.project, blocker) for task, status, blocker in edges],
    )
