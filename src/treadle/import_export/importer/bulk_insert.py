"""Insert many new tasks at once: the rows that `board.changes` writes one by one."""

from operator import attrgetter

import msgspec

from treadle.board import fields, history, search
from treadle.board.history import TaskHistoryEntry
from treadle.board.model import Board, Task, task_number
from treadle.import_export.records import TaskRecord
from treadle.store import journal
from treadle.store.database import placeholders

_PLAIN_COLUMNS = (
    *("num", "rev", "created_at", "updated_at", "title", "status", "priority", "parent"),
    *("claimed_at", "minutes", "repository"),
)
_plain_values = attrgetter(*_PLAIN_COLUMNS, *(field.name for field in fields.SCALARS))
_COLUMNS = (
    *("project", *_PLAIN_COLUMNS, *(field.column for field in fields.SCALARS)),
    *("assignee", "touches", "is_exclusive", "body", *(field.column for field in fields.LISTS)),
)

NewTask = tuple[TaskRecord, Task, list[TaskHistoryEntry]]


class AliasAllocator:
    """Gives imported tasks their old ids as aliases.

    An old id that names another task here gets its format as a prefix, as in `kanban:T-0007`.
    """

    def __init__(self, board: Board, format: str) -> None:
        self._format = format
        sql = "SELECT folded FROM aliases WHERE project = ?"
        self._taken = set(board.db.column(sql, board.project))
        self.displaced: list[tuple[TaskRecord, Task, str | None]] = []
        """The records whose bare id names another task, each with the alias it got instead."""

    def _reserve(self, alias: str) -> str | None:
        if task_number(alias) is not None or alias.lower() in self._taken:
            return None
        self._taken.add(alias.lower())
        return alias

    def allocate(self, record: TaskRecord, task: Task) -> list[str]:
        names = [self._reserve(record.id)]
        if names == [None] and task_number(record.id) != task.num:
            names = [self._reserve(f"{self._format}:{record.id}")]
            self.displaced.append((record, task, names[0]))
        return [name for name in (*names, *map(self._reserve, record.aliases)) if name]


def _to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _task_row(board: Board, task: Task, body: str) -> list[object]:
    holder, touches = task.holder and task.holder.id, _to_json(task.touches)
    row = [board.project, *_plain_values(task), holder, touches, int(task.exclusive), body]
    for field in fields.LISTS:
        row.append(field.to_column(getattr(task, field.name)))
    return row


def _append_events(board: Board, format: str, new_tasks: list[NewTask]) -> None:
    batch, author = journal.Batch(board.db, board.project, _to_json), board.author
    for record, task, task_history in new_tasks:
        state = task.state()
        del state["title"]
        times = {"created_at": task.created_at, "updated_at": task.updated_at}
        data = {"rev": task.rev, "set": state, "times": times, history.IMPORT: format}
        texts = {"title": task.title, "body": record.body, "past": history.encode(task_history)}
        batch.add(author, f"task.{history.IMPORT}", data, texts, task.num)
    batch.flush()


def insert_tasks(
    board: Board, format: str, new_tasks: list[NewTask], allocator: AliasAllocator
) -> None:
    """Insert tasks with their labels, aliases, events and search words.

    Dependencies are left out, since they may lead to tasks that are not inserted yet.
    """
    db, project = board.db, board.project
    db.run_many(
        f"INSERT INTO tasks ({', '.join(_COLUMNS)}) VALUES {placeholders(_COLUMNS)}",
        [_task_row(board, task, record.body) for record, task, _ in new_tasks],
    )
    db.run_many(
        "INSERT INTO labels (project, task, label) VALUES (?, ?, ?)",
        [(project, task.num, label) for _, task, _ in new_tasks for label in task.labels],
    )
    aliases = {task.num: allocator.allocate(record, task) for record, task, _ in new_tasks}
    db.run_many(
        "INSERT INTO aliases (project, task, alias, folded) VALUES (?, ?, ?, ?)",
        [(project, num, name, name.lower()) for num in aliases for name in aliases[num]],
    )
    _append_events(board, format, new_tasks)
    search.index_new(
        board,
        [
            (task, [record.body, *aliases[task.num], *(e.note for e in task_history if e.note)])
            for record, task, task_history in new_tasks
        ],
    )


def insert_dependencies(board: Board, edges: list[tuple[int, str, int]]) -> None:
    """Insert dependencies, each given as (task, its status, its blocker)."""
    board.db.run_many(
        "INSERT INTO dependencies (project, task, task_status, blocker, blocker_status)"
        " SELECT project, ?, ?, num, status FROM tasks WHERE project = ? AND num = ?",
        [(task, status, board.project, blocker) for task, status, blocker in edges],
    )
