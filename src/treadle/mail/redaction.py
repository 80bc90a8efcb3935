"""Redaction of a message's text from everywhere that Treadle copied it."""

from treadle.board import changes, search
from treadle.board.model import Board
from treadle.mail.messages import Message
from treadle.store import idempotency, journal

_MIN_DISTINCTIVE_CHARS = 8
"""A shorter line, such as a brace, may well have been written by the task's holder."""


def _remove_body(text: str, body: str) -> str:
    """Remove the body from a text, or those of its lines that remain after an edit."""
    lines = {
        line.strip() for line in body.splitlines() if len(line.strip()) >= _MIN_DISTINCTIVE_CHARS
    }
    if len(body) >= _MIN_DISTINCTIVE_CHARS or text.startswith(f"{body}\n"):
        text = text.replace(body, "")
    return "".join(line for line in text.splitlines(True) if line.strip() not in lines)


def _redact_task(board: Board, number: int, message: Message) -> None:
    """Redact a request's task, which began as a copy of the message. Other text stays."""
    task = board.get(number)
    events = journal.task_events(board.db, board.project, task.num)
    title = events[0].texts.get("title")
    task.title = f"Request {message.id} (redacted)" if task.title == title else task.title
    rest = _remove_body(board.body(task), message.body).lstrip("\n")
    changes.save(board, task, "edit", body=rest, past=events[0].texts.get("past"))
    for event in events:
        body = event.texts.get("body", "")
        if event is events[0] or _remove_body(body, message.body) != body:
            journal.redact(board.db, board.author, event)
            idempotency.blank_texts(board.db, board.project, task.id, event.texts)
    search.reindex(board, task)


def redact(board: Board, message: Message) -> None:
    """Redact a message and its copies. The transaction must lock both of its projects."""
    if message.event.redacted_by:
        return
    journal.redact(board.db, board.author, message.event)
    for project in {message.project, message.to_project}:
        idempotency.blank_texts(board.db, project, message.id, message.event.texts)
    if message.request and message.request.task:
        _redact_task(board.for_project(message.to_project), message.request.task, message)
