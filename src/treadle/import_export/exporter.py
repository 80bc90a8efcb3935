"""Export a project as the JSON Lines that `formats.native` reads."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from treadle.agents.actors import LAPSED, OPERATOR, RUN
from treadle.approvals import operator_requests, questions
from treadle.board import aliases, fields, history
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.import_export import message_records
from treadle.import_export.formats import native
from treadle.mail import mailboxes, messages, notices
from treadle.store.database import batched
from treadle.util import files
from treadle.util.text import iso_timestamp, map_strings

ExportLine = dict[str, Any]
_HISTORY_KEYS_BY_FIELD = {field: key for key, field in native.HISTORY_FIELDS_BY_KEY.items()}


def _format_times(value: Any) -> Any:
    """Return the value with its times in ISO 8601."""
    if isinstance(value, list):
        return [_format_times(item) for item in value]
    if isinstance(value, dict):
        return {
            key: iso_timestamp(item)
            if key in native.TIME_KEYS and isinstance(item, int)
            else _format_times(item)
            for key, item in value.items()
        }
    return value


def _history_line(entry: history.TaskHistoryEntry) -> ExportLine:
    entry.task = 0
    return {
        _HISTORY_KEYS_BY_FIELD.get(name, name): value
        for name, value in msgspec.to_builtins(entry).items()
    }


def _task_line(board: Board, task: Task) -> ExportLine:
    """Return a task's line. A run's claim is left out: it stays with the run."""
    holder = task.holder if task.holder and task.holder.kind != RUN else None
    claim: ExportLine = {"since": task.claimed_at, "lapsed": task.claim_liveness() == LAPSED}
    claim |= {n: getattr(task, n) for n in ("minutes", "repository", "touches", "exclusive")}
    return {
        "type": "task",
        **{name: getattr(task, name) for name in ("id", "title", "status", "rev", "priority")},
        "assignee": holder and holder.handle,
        "claim": holder and claim,
        "after": [task_id(num) for num in task.after],
        "parent": task_id(task.parent) if task.parent else None,
        **{name: getattr(task, name) for name in ("labels", *fields.BY_NAME)},
        fields.HIDDEN_CHECKS.name: task.hidden_checks if board.actor.id == OPERATOR else [],
        "created": task.created_at,
        "updated": task.updated_at,
        "aliases": aliases.for_task(board.db, board.project, task.num),
        "body": board.body(task),
        "history": [_history_line(entry) for entry in history.load(board, task.num)],
    }


def _message_line(
    message: messages.Message, is_open: bool, recipients: dict[str, Any]
) -> ExportLine:
    event, request = message.event, None
    if mail_request := message.request:
        acceptance = {
            "task": mail_request.task and task_id(mail_request.task),
            "accepted_by": mail_request.accepted_by,
        }
        request = acceptance | {"state": mail_request.state, "deadline": mail_request.deadline}
    return {
        "type": "message",
        "id": message.id,
        "thread": message.thread,
        "reply_to": event.data["reply_to"],
        "kind": message.kind,
        "at": event.at,
        "by": event.handle if event.actor else None,
        "to": event.data["to"].removeprefix("@") if message.to_actor else None,
        "subject": message.subject,
        "body": None if event.redacted_by else message.body,
        "is_open": is_open,
        "request": request,
        "recipients": dict(sorted(recipients.items())),
    }


def _mail_lines(board: Board) -> Iterator[ExportLine]:
    db, project, foreign_ids = board.db, board.project, set[str]()
    sql = "SELECT id, open_until FROM messages WHERE ? IN (project, to_project) ORDER BY at, seq"
    rows = db.query(sql, project)
    for batch in batched(rows):
        ids = [row["id"] for row in batch]
        states = mailboxes.delivery_states(db, ids)
        for row, message in zip(batch, messages.by_ids(db, ids), strict=True):
            line = _message_line(message, row["open_until"] > 0, states[message.id])
            if {message.project, message.to_project} != {project} or message.thread in foreign_ids:
                foreign_ids.add(message.id)
                projects = {"project": message.project, "to_project": message.to_project}
                line |= {"type": "foreign_message", **projects}
            yield line


def _notice_records(board: Board) -> Iterator[message_records.NoticeRecord]:
    for position, notice in enumerate(notices.list_active(board.db, board.project, 2**31)[::-1], 1):
        event, text = notice.event, notice.text
        yield message_records.NoticeRecord(
            id=f"N-{position}", at=event.at, by=event.handle, text=text, expires=notice.expires_at
        )


def _operator_request_line(board: Board, request: operator_requests.OperatorRequest) -> ExportLine:
    event = request.event
    return {
        "type": "petition",
        "id": request.id,
        "state": request.state,
        "at": event.at,
        "by": event.handle,
        "text": event.texts.get("question") or event.texts.get("why"),
        "options": questions.options(request),
        "blocks": [task_id(num) for num in event.data.get("blocks", [])],
        "tasks": [task_id(num) for num in questions.list_tasks(board, request)],
        "chosen": None if request.chosen is None else request.chosen + 1,
        "reply": request.reply,
        "effect": event.data.get("effect"),
        "target": event.texts.get("target"),
        "expires": request.expires_at,
    }


def _all_lines(board: Board, runs: Iterable[Mapping[str, object]]) -> Iterator[ExportLine]:
    head = {
        "type": "project",
        "format": native.FORMAT,
        "version": native.VERSION,
        "id": board.project,
    }
    yield head | {"store": board.db.id, "workflow": board.workflow.definition}
    yield from (_task_line(board, task) for task in board.iter_tasks())
    yield from _mail_lines(board)
    yield from map(msgspec.to_builtins, _notice_records(board))
    yield from (_operator_request_line(board, r) for r in operator_requests.select(board, "1 = 1"))
    yield from ({"type": "run", **run} for run in runs)
    yield {"type": "end"}


def export_lines(
    board: Board, runs: Iterable[Mapping[str, object]], mask: Callable[[str], str] | None
) -> Iterator[tuple[str, str]]:
    """Yield the type and the text of item line. Consume them inside one snapshot."""
    for line in _all_lines(board, runs):
        shown = map_strings(line, mask) if mask else line
        yield line["type"], msgspec.json.encode(_format_times(shown)).decode() + "\n"


def write_export(lines: Iterable[tuple[str, str]], path: str) -> int:
    """Write the file atomically, and return its number of tasks.

    It replaces nothing but an earlier export or an empty file.
    """
    path = os.path.realpath(path)
    if not os.path.isdir(folder := os.path.dirname(path)):
        raise BadInput("no_such_folder", f"{folder} does not exist.", "Create it first.")
    is_blank = os.path.isfile(path) and os.path.getsize(path) == 0
    if os.path.exists(path) and not (is_blank or native.is_export(path)):
        message = f"{path} exists, and is not an earlier export."
        raise Refused("file_exists", message, "Choose a new name, or remove it first.")
    data, tasks = bytearray(), 0
    for kind, text in lines:
        data += text.encode()
        tasks += kind == "task"
    files.write_atomically(path, bytes(data), 0o600)
    return tasks
