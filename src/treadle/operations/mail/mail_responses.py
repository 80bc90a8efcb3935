"""The response types for messages, which are the same in every interface."""

from typing import TypedDict

from treadle.board.model import Board, task_id
from treadle.mail import mailboxes, messages
from treadle.mail.mailboxes import ACKNOWLEDGED, DELIVERY_STATES, SHOWN, STORED
from treadle.operations.core.responses import mask
from treadle.util.text import iso_timestamp


class Recipient(TypedDict):
    """One recipient of a message, and its delivery state."""

    handle: str
    delivery: str


class MailRequestResponse(TypedDict):
    """The state of a message that asks an agent to take on a task."""

    id: str
    state: str
    deadline: str
    accepted_by: str | None
    task: str | None


MessageResponse = TypedDict(
    "MessageResponse",
    {
        "id": str,
        "kind": str,
        "at": str,
        "from": str,
        "project": str,
        "to": str,
        "subject": str | None,
        "body": str,
        "thread": str,
        "reply_to": str | None,
        "request": MailRequestResponse | None,
        "unread": bool,
        "delivery": str,
        "recipients": list[Recipient],
        "redacted": bool,
        "digest": str,
    },
)
"""A message, with its recipients and their delivery states."""


def request_response(message: messages.Message) -> MailRequestResponse | None:
    if (request := message.request) is None:
        return None
    return {
        "id": message.id,
        "state": request.state,
        "deadline": iso_timestamp(request.deadline),
        "accepted_by": request.accepted_by,
        "task": task_id(request.task) if request.task else None,
    }


def _message_response(
    board: Board, message: messages.Message, subject: str | None, deliveries: dict[str, str]
) -> MessageResponse:
    event = message.event
    own_delivery = (
        deliveries.get(board.actor.handle) if message.to_project == board.project else None
    )
    return {
        "id": message.id,
        "kind": message.kind,
        "at": iso_timestamp(event.at),
        "from": event.handle,
        "project": message.project,
        "to": event.data["to"],
        "subject": subject and mask(subject),
        "body": mask(message.body),
        "thread": message.thread,
        "reply_to": event.data["reply_to"],
        "request": request_response(message),
        "unread": own_delivery not in (None, ACKNOWLEDGED),
        "delivery": max(deliveries.values(), key=DELIVERY_STATES.index, default=STORED),
        "recipients": [{"handle": h, "delivery": state} for h, state in sorted(deliveries.items())],
        "redacted": event.redacted_by is not None,
        "digest": event.digests["body"],
    }


def load_messages(
    board: Board, ids: list[str], *, is_reading: bool = False, received: bool = False
) -> list[MessageResponse]:
    """Return these messages. With `is_reading`, report those new to the caller as shown.

    With `received`, leave out other recipients' delivery states, to save the caller's tokens.
    """
    loaded = messages.by_ids(board.db, ids)
    subjects = messages.thread_subjects(board.db, loaded)
    states = mailboxes.delivery_states(board.db, ids, board.actor if received else None)
    if is_reading:
        for message in loaded:
            deliveries = states[message.id]
            if message.to_project == board.project and deliveries.get(board.actor.handle) == STORED:
                deliveries[board.actor.handle] = SHOWN
    return [_message_response(board, m, subjects[m.thread], states[m.id]) for m in loaded]
