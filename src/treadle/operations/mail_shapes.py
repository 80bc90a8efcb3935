"""Messages as every door returns them."""

from typing import TypedDict

from treadle.board.model import Board, task_id
from treadle.mail import mailboxes, messages
from treadle.mail.mailboxes import ACKNOWLEDGED, SHOWN, STEPS, STORED
from treadle.operations.shapes import masked
from treadle.text import timestamp


class Recipient(TypedDict):
    handle: str
    delivery: str


class Request(TypedDict):
    id: str
    state: str
    deadline: str
    accepted_by: str | None
    task: str | None


Message = TypedDict(
    "Message",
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
        "request": Request | None,
        "unread": bool,
        "delivery": str,
        "recipients": list[Recipient],
        "redacted": bool,
        "digest": str,
    },
)


def request(message: messages.Message) -> Request | None:
    if (found := message.request) is None:
        return None
    return {
        "id": message.id,
        "state": found.state,
        "deadline": timestamp(found.deadline),
        "accepted_by": found.accepted_by,
        "task": task_id(found.task) if found.task else None,
    }


def _message(
    board: Board, message: messages.Message, subject: str | None, steps: dict[str, str]
) -> Message:
    event = message.event
    mine = steps.get(board.actor.handle) if message.to_project == board.project else None
    return {
        "id": message.id,
        "kind": message.kind,
        "at": timestamp(event.at),
        "from": event.handle,
        "project": message.project,
        "to": event.data["to"],
        "subject": subject and masked(subject),
        "body": masked(message.body),
        "thread": message.thread,
        "reply_to": event.data["reply_to"],
        "request": request(message),
        "unread": mine not in (None, ACKNOWLEDGED),
        "delivery": max(steps.values(), key=STEPS.index, default=STORED),
        "recipients": [{"handle": h, "delivery": step} for h, step in sorted(steps.items())],
        "redacted": event.redacted_by is not None,
        "digest": event.digests["body"],
    }


def of(
    board: Board, ids: list[str], *, is_reading: bool = False, received: bool = False
) -> list[Message]:
    """Return these messages. If the caller `is_reading`, those new to it count as shown.

    In a list of what it `received`, how far others have got would only cost it context.
    """
    found = messages.by_ids(board.db, ids)
    subjects = messages.subjects(board.db, found)
    progress = mailboxes.progress(board.db, ids, board.actor if received else None)
    if is_reading:
        for message in found:
            steps = progress[message.id]
            if message.to_project == board.project and steps.get(board.actor.handle) == STORED:
                steps[board.actor.handle] = SHOWN
    return [_message(board, m, subjects[m.thread], progress[m.id]) for m in found]
