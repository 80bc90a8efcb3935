"""Requests: mail that one agent accepts as a task, and whose outcome the sender is told.

open -> accepted -> completed or failed; open -> expired; open or accepted -> cancelled.
"""

from __future__ import annotations

from treadle.agents.actors import OPERATOR
from treadle.board import allowed_secrets, changes, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.mail import messages, sending
from treadle.mail.mailboxes import MAIL_LOCK
from treadle.mail.messages import MailRequest, Message
from treadle.mail.sending import MailAddress
from treadle.platform import system
from treadle.store.database import Database, placeholders
from treadle.store.journal import Author
from treadle.util.text import WEEK, iso_timestamp, shorten

DEFAULT_WAIT, MAX_WAIT = WEEK, 52 * WEEK
_MAX_TITLE_CHARS = 120


CLOCK_AUTHOR = Author("", "the clock")  # no handle has a space
"""The journal author of what happens automatically, such as a request's expiry."""


def create(
    board: Board,
    to: MailAddress,
    body: str,
    subject: str | None,
    reply_to: Message | None,
    deadline: int,
    labels: dict[str, str] | None = None,
) -> str:
    """Send a request that can be accepted until `deadline`, and return its message id."""
    message_id = sending.send(
        board,
        to,
        body,
        kind="request",
        subject=subject,
        reply_to=reply_to,
        open_until=deadline,
        labels=labels,
    )
    projects = {"project": board.project, "to_project": to.project}
    board.db.insert("requests", message=message_id, **projects, state="open", deadline=deadline)
    return message_id


def _lock_and_get(board: Board, reference: str) -> tuple[Message, MailRequest]:
    board.db.lock(MAIL_LOCK)  # before reading, so that concurrent callers take turns
    message = messages.get(board, reference)
    if message.request is None:
        raise BadInput(
            "not_a_request",
            f"{message.id} is plain mail, not a request.",
            f"Answer it with `treadle mail reply {message.id} TEXT`.",
            f'Answer it with mail_send(reply_to="{message.id}", text=...).',
        )
    return message, message.request


def _not_open_error(message: Message, request: MailRequest) -> Refused:
    state, hint = request.state, "Nothing more is needed. A new request can be sent."
    if state == "accepted":
        outcome = f"was accepted by {request.accepted_by}, as {task_id(request.task or 0)}"
        code, hint = "already_accepted", "Leave it to them."
    elif state == "expired":
        code, outcome = "request_expired", f"expired at {iso_timestamp(request.deadline)}"
    else:
        code, outcome = "request_closed", "has failed" if state == "failed" else f"was {state}"
    return Refused(code, f"The request {message.id} {outcome}.", hint, state=state)


def _set_state(db: Database, message: Message, state: str, **columns: object) -> None:
    db.update("requests", {"message": message.id}, state=state, **columns)
    db.update("messages", {"id": message.id}, open_until=0)


def _notify_sender(board: Board, message: Message, text: str, author: Author | None = None) -> None:
    to = sending.return_address(board.db, message.project, message.event.actor)
    sending.send(board, to, text, kind="update", reply_to=message, author=author)


def _create_task(board: Board, message: Message) -> Task:
    """Create a request's task. The acceptor holds it, unless that is the operator."""
    from treadle.privacy import credentials  # hooks load this module

    # Masked before it is cut, or half of an old message's secret would no longer look like one.
    headline = credentials.mask(message.headline, lambda: allowed_secrets.load(board.db))
    title = shorten(headline, _MAX_TITLE_CHARS)
    task = changes.new_task(board, title or f"Request {message.id}")
    task.labels = ["request"]
    if board.actor.id != OPERATOR:
        ownership.set_holder(board, task, board.actor)
    origin = f"Requested by {message.event.handle} of {message.project}, in {message.id}."
    changes.save(board, task, "create", body=f"{message.body}\n\n{origin}".lstrip("\n"))
    return task


def accept(board: Board, reference: str) -> Task:
    """Accept an open request as a new task, and notify its sender."""
    message, request = _lock_and_get(board, reference)
    is_for_me = (
        message.to_actor == board.actor.id if message.to_actor else not message.is_from(board)
    )
    if message.to_project != board.project or not is_for_me:
        raise Refused(
            "not_recipient",
            f"The request {message.id} is for {message.event.data['to']} to accept, not you.",
            "Wait for them: the sender is told when it is accepted.",
        )
    if request.state != "open":
        raise _not_open_error(message, request)
    task = _create_task(board, message)
    _set_state(board.db, message, "accepted", accepted_by=board.actor.handle, task=task.num)
    _notify_sender(board, message, f"Accepted {message.id} as {task.id} in {board.project}.")
    return task


def _cancel_task(recipient_board: Board, task: Task, message: Message) -> None:
    """Close a cancelled request's task if nobody has begun it. Otherwise only add a note."""
    workflow = recipient_board.workflow
    failure_statuses = [
        status for status in workflow.next_statuses(task.status) if status in workflow.failures
    ]
    if workflow.is_unstarted(task.status) and failure_statuses:
        task.status = failure_statuses[0]
        ownership.set_holder(recipient_board, task, None)
    action = "move" if recipient_board.is_closed(task) else "note"
    changes.save(recipient_board, task, action, note=f"The request {message.id} was cancelled.")


def cancel(
    board: Board, reference: str, why: str | None = None, revision: int | None = None
) -> None:
    """Cancel a request, and notify its recipient.

    The caller's transaction must also lock the project that the request went to.
    """
    message, request = _lock_and_get(board, reference)
    if message.project != board.project or board.actor.id not in (message.event.actor, OPERATOR):
        raise Refused(
            "not_sender",
            f"Only {message.event.handle}, or the operator in {message.project}, can cancel "
            f"{message.id}.",
            f"To decline it, say so with `treadle mail reply {message.id} TEXT`.",
            f'To decline it, say so with mail_send(reply_to="{message.id}", text=...).',
        )
    if revision not in (None, request.revision):
        raise Refused(
            "stale",
            f"The request {message.id} is at revision {request.revision}, not {revision}.",
            "Read it again, then retry.",
        )
    if request.state not in ("open", "accepted"):
        raise _not_open_error(message, request)
    _set_state(board.db, message, "cancelled")
    recipient = message.to_actor
    text = f"The request {message.id} is cancelled."
    if request.task:
        recipient_board = board.for_project(message.to_project)
        task = recipient_board.get(request.task)
        recipient = task.holder.id if task.holder else None
        text += f" {task.id} is no longer needed."
        _cancel_task(recipient_board, task, message)
    to = MailAddress(message.to_project)
    if recipient:
        to = sending.return_address(board.db, message.to_project, recipient)
    text += f"\n\n{why}" if why else ""
    # Agents that join later never see the request, so they do not need this update.
    sending.send(board, to, text, kind="update", reply_to=message, open_until=0)


def close_for_tasks(board: Board, tasks: list[Task]) -> None:
    """Complete or fail the requests behind these tasks, which this transaction has closed."""
    closed = {task.num: task for task in tasks}
    clause = f"r.to_project = ? AND r.task IN {placeholders(closed)} AND r.state = 'accepted'"
    # Any other writer of these requests needs this project's lock, which we hold.
    for message in messages.select(board.db, clause, board.project, *closed):
        assert message.request is not None
        task = closed[message.request.task or 0]
        state = "completed" if task.status in board.workflow.successes else "failed"
        board.db.lock(MAIL_LOCK)
        _set_state(board.db, message, state)
        text = f"The request {message.id} {state}: {task.id} in {board.project} is {task.status}."
        _notify_sender(board, message, text)


def expire(board: Board, timeout: float | None) -> None:
    """Expire the project's overdue requests, and notify their senders.

    Call it outside a transaction.
    """
    db = board.db
    with db.write(board.project, timeout=timeout):
        db.lock(MAIL_LOCK)
        overdue = "r.project = ? AND r.state = 'open' AND r.deadline <= ? LIMIT 100"
        for message in messages.select(db, overdue, board.project, system.now()):
            _set_state(db, message, "expired")
            text = f"The request {message.id} expired: nobody accepted it by its deadline."
            _notify_sender(board, message, text, CLOCK_AUTHOR)
