"""Requests: mail that one agent accepts as a task, and whose end the sender hears of.

open -> accepted -> completed or failed; open -> expired; open or accepted -> cancelled.
"""

from __future__ import annotations

from treadle import system
from treadle.agents.actors import OPERATOR
from treadle.board import changes, false_alarms, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput, Refused
from treadle.mail import messages, sending
from treadle.mail.mailboxes import MAIL
from treadle.mail.messages import Message, Request
from treadle.mail.sending import Address
from treadle.store.database import Database, marks
from treadle.store.journal import Author
from treadle.text import WEEK, shortened, timestamp

USUAL_WAIT, LONGEST_WAIT = WEEK, 52 * WEEK
_LONGEST_TITLE = 120


CLOCK = Author("", "the clock")  # no handle has a space
"""The author of what happens by itself."""


def make(
    board: Board,
    to: Address,
    body: str,
    subject: str | None,
    reply_to: Message | None,
    deadline: int,
    labels: dict[str, str] | None = None,
) -> str:
    made = sending.send(
        board,
        to,
        body,
        kind="request",
        subject=subject,
        reply_to=reply_to,
        open_until=deadline,
        labels=labels,
    )
    ends = {"project": board.project, "to_project": to.project}
    board.db.insert("requests", message=made, **ends, state="open", deadline=deadline)
    return made


def _get(board: Board, reference: str) -> tuple[Message, Request]:
    board.db.lock(MAIL)  # first, so that of two who race, the second sees what the first did
    message = messages.get(board, reference)
    if message.request is None:
        raise BadInput(
            "not_a_request",
            f"{message.id} is plain mail, not a request.",
            f"Answer it with `treadle mail reply {message.id} TEXT`.",
            f'Answer it with mail_send(reply_to="{message.id}", text=...).',
        )
    return message, message.request


def _settled(message: Message, request: Request) -> Refused:
    state, hint = request.state, "Nothing more is needed. A new request can be sent."
    if state == "accepted":
        what = f"was accepted by {request.accepted_by}, as {task_id(request.task or 0)}"
        code, hint = "already_accepted", "Leave it to them."
    elif state == "expired":
        code, what = "request_expired", f"expired at {timestamp(request.deadline)}"
    else:
        code, what = "request_closed", "has failed" if state == "failed" else f"was {state}"
    return Refused(code, f"The request {message.id} {what}.", hint, state=state)


def _move(db: Database, message: Message, state: str, **facts: object) -> None:
    db.update("requests", {"message": message.id}, state=state, **facts)
    db.update("messages", {"id": message.id}, open_until=0)


def _tell_sender(board: Board, message: Message, text: str, author: Author | None = None) -> None:
    to = sending.back_to(board.db, message.project, message.event.actor)
    sending.send(board, to, text, kind="update", reply_to=message, author=author)


def _file(board: Board, message: Message) -> Task:
    """The task is the acceptor's to start. The operator's is left for any agent."""
    from treadle.privacy import credentials  # hooks load this module

    # Masked before it is cut, or half of an old message's secret would no longer look like one.
    headline = credentials.mask(message.headline, lambda: false_alarms.allowed(board.db))
    title = shortened(headline, _LONGEST_TITLE)
    task = changes.create(board, title or f"Request {message.id}")
    task.labels = ["request"]
    if board.actor.id != OPERATOR:
        ownership.give(board, task, board.actor)
    origin = f"Requested by {message.event.handle} of {message.project}, in {message.id}."
    changes.save(board, task, "create", body=f"{message.body}\n\n{origin}".lstrip("\n"))
    return task


def accept(board: Board, reference: str) -> Task:
    message, request = _get(board, reference)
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
        raise _settled(message, request)
    task = _file(board, message)
    _move(board.db, message, "accepted", accepted_by=board.actor.handle, task=task.num)
    _tell_sender(board, message, f"Accepted {message.id} as {task.id} in {board.project}.")
    return task


def _call_off(there: Board, task: Task, message: Message) -> None:
    """A task that nobody has begun is closed. One under way is its holder's to stop."""
    workflow = there.workflow
    endings = [status for status in workflow.exits(task.status) if status in workflow.failures]
    if workflow.is_unstarted(task.status) and endings:
        task.status = endings[0]
        ownership.give(there, task, None)
    action = "move" if there.is_closed(task) else "note"
    changes.save(there, task, action, note=f"The request {message.id} was cancelled.")


def cancel(
    board: Board, reference: str, why: str | None = None, revision: int | None = None
) -> None:
    """The caller's transaction must also hold the project that the request went to."""
    message, request = _get(board, reference)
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
        raise _settled(message, request)
    _move(board.db, message, "cancelled")
    told = message.to_actor
    text = f"The request {message.id} is cancelled."
    if request.task:
        there = board.elsewhere(message.to_project)
        task = there.get(request.task)
        told = task.holder.id if task.holder else None
        text += f" {task.id} is no longer needed."
        _call_off(there, task, message)
    to = (
        sending.back_to(board.db, message.to_project, told) if told else Address(message.to_project)
    )
    text += f"\n\n{why}" if why else ""
    # Whoever comes later never sees the request, and needs no word of its end.
    sending.send(board, to, text, kind="update", reply_to=message, open_until=0)


def settle(board: Board, tasks: list[Task]) -> None:
    """Complete or fail the requests behind these tasks, which this transaction has closed."""
    closed = {task.num: task for task in tasks}
    clause = f"r.to_project = ? AND r.task IN {marks(closed)} AND r.state = 'accepted'"
    # Whoever else could change these holds this project, as we do.
    for message in messages.select(board.db, clause, board.project, *closed):
        assert message.request is not None
        task = closed[message.request.task or 0]
        state = "completed" if task.status in board.workflow.successes else "failed"
        board.db.lock(MAIL)
        _move(board.db, message, state)
        text = f"The request {message.id} {state}: {task.id} in {board.project} is {task.status}."
        _tell_sender(board, message, text)


def expire(board: Board, patience: float | None) -> None:
    """Tell the project's senders of deadlines that have passed. Call it outside a transaction."""
    db = board.db
    with db.write(board.project, patience=patience):
        db.lock(MAIL)
        overdue = "r.project = ? AND r.state = 'open' AND r.deadline <= ? LIMIT 100"
        for message in messages.select(db, overdue, board.project, system.now()):
            _move(db, message, "expired")
            text = f"The request {message.id} expired: nobody accepted it by its deadline."
            _tell_sender(board, message, text, CLOCK)
