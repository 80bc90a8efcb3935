"""Removing a message's words from everywhere that Treadle put them."""

from treadle.board import changes, search
from treadle.board.model import Board
from treadle.mail.messages import Message
from treadle.store import idempotency, journal

_TELLING = 8
"""Characters. A shorter line, such as a brace, may well be the task's holder's own."""


def _without(text: str, body: str) -> str:
    """The text without the body, or without those of its lines that have outlasted an edit."""
    lines = {line.strip() for line in body.splitlines() if len(line.strip()) >= _TELLING}
    if len(body) >= _TELLING or text.startswith(f"{body}\n"):
        text = text.replace(body, "")
    return "".join(line for line in text.splitlines(True) if line.strip() not in lines)


def _from_task(there: Board, number: int, message: Message) -> None:
    """The task that was filed for a request began as a copy of it. Others' words there stay."""
    task = there.get(number)
    events = journal.about(there.db, there.project, task.num)
    title = events[0].texts.get("title")
    task.title = f"Request {message.id} (redacted)" if task.title == title else task.title
    rest = _without(there.body(task), message.body).lstrip("\n")
    changes.save(there, task, "edit", body=rest, past=events[0].texts.get("past"))
    for event in events:
        body = event.texts.get("body", "")
        if event is events[0] or _without(body, message.body) != body:
            journal.redact(there.db, there.author, event)
            idempotency.blank(there.db, there.project, task.id, event.texts)
    search.index(there, task)


def redact(board: Board, message: Message) -> None:
    """The caller's transaction must hold the projects at both of its ends."""
    if message.event.redacted_by:
        return
    journal.redact(board.db, board.author, message.event)
    for project in {message.project, message.to_project}:
        idempotency.blank(board.db, project, message.id, message.event.texts)
    if message.request and message.request.task:
        _from_task(board.elsewhere(message.to_project), message.request.task, message)
