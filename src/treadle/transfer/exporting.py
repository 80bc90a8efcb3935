"""A project as the lines that `formats.own` reads. Produce them inside one snapshot."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from treadle import files
from treadle.agents.actors import LAPSED, RUN
from treadle.board import aliases, fields, history
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.mail import mailboxes, messages, notices
from treadle.oversight import petitions, questions
from treadle.store.database import batched
from treadle.text import map_strings, timestamp
from treadle.transfer import said
from treadle.transfer.formats import own

Line = dict[str, Any]
_KEYS = {field: key for key, field in own.RENAMED.items()}


def _written(value: Any) -> Any:
    """With ISO 8601 for its times."""
    if isinstance(value, list):
        return [_written(item) for item in value]
    if isinstance(value, dict):
        return {
            key: timestamp(each) if key in own.TIMES and isinstance(each, int) else _written(each)
            for key, each in value.items()
        }
    return value


def _step(step: history.Step) -> Line:
    step.task = 0
    return {_KEYS.get(name, name): value for name, value in msgspec.to_builtins(step).items()}


def _task(board: Board, task: Task) -> Line:
    """A run's claim stays with the run."""
    holder = task.holder if task.holder and task.holder.kind != RUN else None
    claim: Line = {"since": task.claimed_at, "lapsed": task.life() == LAPSED}
    claim |= {n: getattr(task, n) for n in ("minutes", "repository", "touches", "exclusive")}
    return {
        "type": "task",
        **{name: getattr(task, name) for name in ("id", "title", "status", "rev", "priority")},
        "assignee": holder and holder.handle,
        "claim": holder and claim,
        "after": [task_id(num) for num in task.after],
        "parent": task_id(task.parent) if task.parent else None,
        **{name: getattr(task, name) for name in ("labels", *fields.BY_NAME)},
        "created": task.created_at,
        "updated": task.updated_at,
        "aliases": aliases.of(board.db, board.project, task.num),
        "body": board.body(task),
        "history": [_step(step) for step in history.past(board, task.num)],
    }


def _message(message: messages.Message, is_open: bool, recipients: dict[str, Any]) -> Line:
    event, request = message.event, None
    if asked := message.request:
        facts = {"task": asked.task and task_id(asked.task), "accepted_by": asked.accepted_by}
        request = facts | {"state": asked.state, "deadline": asked.deadline}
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


def _mail(board: Board) -> Iterator[Line]:
    db, here, foreign = board.db, board.project, set[str]()
    sql = "SELECT id, open_until FROM messages WHERE ? IN (project, to_project) ORDER BY at, seq"
    rows = db.query(sql, here)
    for some in batched(rows):
        ids = [row["id"] for row in some]
        progress = mailboxes.progress(db, ids)
        for row, message in zip(some, messages.by_ids(db, ids), strict=True):
            line = _message(message, row["open_until"] > 0, progress[message.id])
            if {message.project, message.to_project} != {here} or message.thread in foreign:
                foreign.add(message.id)
                ends = {"project": message.project, "to_project": message.to_project}
                line |= {"type": "foreign_message", **ends}
            yield line


def _notices(board: Board) -> Iterator[said.Notice]:
    for place, notice in enumerate(notices.live(board.db, board.project, 2**31)[::-1], 1):
        event, text = notice.event, notice.text
        yield said.Notice(
            id=f"N-{place}", at=event.at, by=event.handle, text=text, expires=notice.expires_at
        )


def _petition(petition: petitions.Petition) -> Line:
    event = petition.event
    return {
        "type": "petition",
        "id": petition.id,
        "state": petition.state,
        "at": event.at,
        "by": event.handle,
        "text": event.texts.get("question") or event.texts.get("why"),
        "options": questions.options(petition),
        "blocks": [task_id(num) for num in event.data.get("blocks", [])],
        "chosen": None if petition.chosen is None else petition.chosen + 1,
        "reply": petition.reply,
        "effect": event.data.get("effect"),
        "target": event.texts.get("target"),
        "expires": petition.expires_at,
    }


def _lines(board: Board, runs: Iterable[Mapping[str, object]]) -> Iterator[Line]:
    head = {"type": "project", "format": own.FORMAT, "version": own.VERSION, "id": board.project}
    yield head | {"store": board.db.id, "workflow": board.workflow.definition}
    yield from (_task(board, task) for task in board.every_task())
    yield from _mail(board)
    yield from map(msgspec.to_builtins, _notices(board))
    yield from map(_petition, petitions.select(board, "1 = 1"))
    yield from ({"type": "run", **run} for run in runs)
    yield {"type": "end"}


def texts(
    board: Board, runs: Iterable[Mapping[str, object]], mask: Callable[[str], str] | None
) -> Iterator[tuple[str, str]]:
    """The type and the text of each line."""
    for line in _lines(board, runs):
        shown = map_strings(line, mask) if mask else line
        yield line["type"], msgspec.json.encode(_written(shown)).decode() + "\n"


def save(found: Iterable[tuple[str, str]], path: str) -> int:
    """Write the file whole or not at all, over nothing but an earlier export. Counts its tasks."""
    path = os.path.realpath(path)
    if not os.path.isdir(folder := os.path.dirname(path)):
        raise BadInput("no_such_folder", f"{folder} does not exist.", "Create it first.")
    is_blank = os.path.isfile(path) and os.path.getsize(path) == 0
    if os.path.exists(path) and not (is_blank or own.is_export(path)):
        message = f"{path} exists, and is not an earlier export."
        raise Refused("file_exists", message, "Choose a new name, or remove it first.")
    data, tasks = bytearray(), 0
    for kind, text in found:
        data += text.encode()
        tasks += kind == "task"
    files.replace(path, bytes(data), 0o600)
    return tasks
