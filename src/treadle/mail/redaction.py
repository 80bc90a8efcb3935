"""Removing a message's words from everywhere that Treadle put them."""

from treadle.board import changes, search
from treadle.board.model import Board
from treadle.mail.messages import Message
from treadle.store import idempotency, journal


def _from_task(there: Board, number: int, message: Message) -> None:
    """The task that was filed for a request began as a copy of it."""
    task = there.get(number)
    created = journal.about(there.db, there.project, task.num)[0]
    title, body = created.texts.get("title"), created.texts.get("body")
    # What the task says now is saved afresh, so that replaying it needs no text that is gone.
    task.title = f"Request {message.id} (redacted)" if task.title == title else task.title
    changes.save(there, task, "edit", body="" if there.body(task) == body else None)
    journal.redact(there.db, there.actor, created)
    search.index(there, task)
    idempotency.blank(there.db, there.project, task.id, created.texts)


def redact(board: Board, message: Message) -> None:
    """The caller's transaction must hold the projects at both of its ends."""
    if message.event.redacted_by:
        return
    journal.redact(board.db, board.actor, message.event)
    for project in {message.project, message.to_project}:
        idempotency.blank(board.db, project, message.id, message.event.texts)
    if message.request and message.request.task:
        _from_task(board.elsewhere(message.to_project), message.request.task, message)
