"""Saving a task. Every change writes the row, the revision and the journal event together."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from treadle.agents.actors import Actor
from treadle.board import alerts, completion_rules, fields, readiness_index, search
from treadle.board.model import Board, Task
from treadle.errors import Refused
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import Database

SALT = "salt"
"""The key of an event's data that keeps its hash from confirming a guess at a hidden check."""
_WITH_DEPENDENTS = (
    "num IN (SELECT CAST(? AS BIGINT)"
    " UNION ALL SELECT task FROM dependencies WHERE project = ? AND blocker = ?)"
)


class TaskChange:
    """A saved change of a task's status or holder, for the layers above to act on."""

    def __init__(self, board: Board, task: Task, *, closes: bool, taken_from: Actor | None) -> None:
        self.board, self.task, self.closes, self.taken_from = board, task, closes, taken_from


class EventDetails:
    """Further data and texts for the event of a change."""

    def __init__(self, data: Mapping[str, object], texts: Mapping[str, str]) -> None:
        self.data, self.texts = data, texts


@contextmanager
def collect(db: Database) -> Iterator[list[TaskChange]]:
    """Collect the changes saved on this connection meanwhile, except `by_pipeline` ones."""
    saved: list[TaskChange] = []
    db.subscribers.append(saved.append)
    try:
        yield saved
    finally:
        db.subscribers.pop()


def _publish(board: Board, task: Task, changed: dict[str, object]) -> None:
    closes = "status" in changed and board.is_closed(task)
    taken_from = task.stored_holder if "assignee" in changed else None
    for subscriber in board.db.subscribers if closes or taken_from else ():
        subscriber(TaskChange(board, task, closes=closes, taken_from=taken_from))


def new_task(board: Board, title: str) -> Task:
    """Return a new, unsaved task. Tasks are never deleted, so no id is used twice."""
    last = board.db.value("SELECT MAX(num) FROM tasks WHERE project = ?", board.project)
    return Task.blank((last or 0) + 1, title, board.workflow.initial)


def check_revision(task: Task, expected: int | None) -> None:
    """Raise if the caller expects a revision that the task is not at."""
    if expected not in (None, task.rev):
        raise Refused(
            "stale",
            f"{task.id} is at revision {task.rev}, not {expected}: it changed since you read it.",
            f"Read it again with `treadle task show {task.id}`, then retry.",
            f'Read it again with task_show(task="{task.id}"), then retry.',
            rev=task.rev,
        )


def to_columns(state: Mapping[str, object]) -> dict[str, object]:
    """Convert a part of `Task.state` to columns of `tasks`, omitting other tables' fields."""
    columns: dict[str, object] = {}
    for name, value in state.items():
        if field := fields.BY_NAME.get(name):
            columns[field.column] = field.to_column(value)
        elif name == "touches":
            columns[name] = json.dumps(value)
        elif name == "exclusive":
            columns["is_exclusive"] = 1 if value else 0
        elif name not in ("labels", "after"):
            columns[name] = value
    return columns


def _write_row(board: Board, task: Task, changed: dict[str, object], body: str | None) -> None:
    columns = to_columns(changed)
    if body is not None:
        columns["body"] = body
    columns |= {"rev": task.rev, "updated_at": task.updated_at}
    key: dict[str, object] = {"project": board.project, "num": task.num}
    if task.stored:
        board.db.update("tasks", key, **columns)
    else:
        board.db.insert("tasks", **key, **columns, created_at=task.created_at)


def write_labels(board: Board, num: int, labels: Iterable[str]) -> None:
    board.db.run("DELETE FROM labels WHERE project = ? AND task = ?", board.project, num)
    board.db.run_many(
        "INSERT INTO labels (project, task, label) VALUES (?, ?, ?)",
        [(board.project, num, label) for label in labels],
    )


def _write_dependencies(board: Board, task: Task) -> None:
    board.db.run("DELETE FROM dependencies WHERE project = ? AND task = ?", board.project, task.num)
    board.db.run_many(
        "INSERT INTO dependencies (project, task, blocker, task_status, blocker_status)"
        " SELECT project, ?, num, ?, status FROM tasks WHERE project = ? AND num = ?",
        [(task.num, task.status, board.project, blocker) for blocker in task.after],
    )


def _write(board: Board, task: Task, changed: dict[str, object], body: str | None) -> None:
    _write_row(board, task, changed, body)
    if task.labels != task.stored.get("labels", []):
        write_labels(board, task.num, task.labels)
    if sorted(task.after) != task.stored.get("after", []):
        _write_dependencies(board, task)
    if task.stored and "status" in changed:
        for end in ("task", "blocker"):
            key: dict[str, object] = {"project": board.project, end: task.num}
            board.db.update("dependencies", key, **{f"{end}_status": task.status})
        readiness_index.update(
            board.db, board.project, _WITH_DEPENDENTS, task.num, board.project, task.num
        )
    elif not readiness_index.BUCKET_FIELDS.isdisjoint(changed):
        readiness_index.update(board.db, board.project, "num = ?", task.num)


def save(
    board: Board,
    task: Task,
    action: str,
    *,
    body: str | None = None,
    why: str | None = None,
    note: str | None = None,
    handoff: str | None = None,
    past: str | None = None,
    always: bool = False,
    evidence: list[str] | None = None,
    by_pipeline: bool = False,
    details: EventDetails | None = None,
) -> int | None:
    """Store what differs from the stored task, and alert those whom it concerns.

    Nothing is written if nothing differs, unless there is a note or `always` is set. Returns the
    number of the event, if there is one. `evidence` are the commits that prove a task merged,
    and `past` is the task's imported history, as JSON. `by_pipeline` means that Treadle
    itself is giving the task to a run, or ending that run.
    """
    state = task.state()
    changed = {k: v for k, v in state.items() if not task.stored or task.stored[k] != v}
    if not task.stored:
        body = body or ""
    elif body is not None and body == board.body(task):
        body = None
    if not (changed or note or past or always) and body is None:
        return None
    if not by_pipeline:
        completion_rules.check(board, task, action, [*changed, *["body"] * (body is not None)], why)
    task.rev += 1
    task.updated_at = system.now() if task.stored else task.created_at
    _write(board, task, changed, body)

    texts = {"title": task.title if "title" in changed else None, "body": body}
    texts |= {"why": why, "note": note, "handoff": handoff, "past": past}
    data: dict[str, object] = {
        "rev": task.rev,
        "set": {k: changed[k] for k in changed if k != "title"},
    }
    if task.stored and "status" in changed:
        data["from"] = task.stored["status"]
    if changed.get(fields.HIDDEN_CHECKS.name):
        data[SALT] = os.urandom(12).hex()
    if evidence:
        data["evidence"] = evidence
    if details:
        data |= details.data
        texts |= details.texts
    if "assignee" in changed:
        for name, actor in (("holder", task.holder), ("former", task.stored_holder)):
            if actor:
                data[name] = actor.handle
    seq = journal.append(
        board.db,
        board.project,
        board.author,
        f"task.{action}",
        data,
        {name: text for name, text in texts.items() if text is not None},
        task=task.num,
        at=task.updated_at,
    )

    if body is not None or past or "title" in changed or "labels" in changed:
        search.reindex(board, task)
    elif note:
        search.add_text(board, task, note)
    alerts.post_for_change(
        board, task, action, seq, forced=why is not None, by_pipeline=by_pipeline, note=note
    )
    if not by_pipeline:
        _publish(board, task, changed)
    task.stored, task.stored_holder = state, task.holder
    return seq
