"""Mail for a caller that thinks in threads and their participants, and reads oldest first."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypedDict

import msgspec

from treadle import system
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.mail import messages, requests, sending, upkeep
from treadle.mail.mailboxes import Mailbox
from treadle.mail.messages import Message
from treadle.mail.sending import Address
from treadle.operations import arguments as a
from treadle.operations import mail, mail_shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.store import departures
from treadle.text import age, timestamp

_PAGE_BYTES = 13_000
_MOST_MARKED = 1_000

Id = Annotated[str | None, a.NAME]
Moment = Annotated[int | None, a.Between(0, 2**47), "milliseconds since 1970"]


class Request(mail_shapes.Request):
    target: str
    capability: str | None
    revision: int


class Receipt(TypedDict):
    id: str
    thread: str
    at: str
    to: str
    request: Request | None
    warning: str | None


class Posted(TypedDict):
    receipts: list[Receipt]
    repeated: bool


class Withdrawn(TypedDict):
    request: Request | None
    repeated: bool


class Letter(mail_shapes.Message):
    format: str | None
    asks: Request | None


class Feed(TypedDict):
    """`after` and `offset` ask for the next page. With an offset, the last body is unfinished."""

    project: str
    handle: str
    at: str
    items: list[Letter]
    after: str | None
    offset: int


class Marked(TypedDict):
    at: str
    marked: int
    already: int
    more: bool


def _request(message: Message) -> Request | None:
    if not (message.request and (shown := mail_shapes.request(message))):
        return None
    return {
        **shown,
        "target": message.to_project,
        "capability": message.event.data.get("capability"),
        "revision": message.request.revision,
    }


def _not_in_thread(target: Address) -> Refused:
    message = f"The request's target, {target}, takes no part in the thread."
    return Refused("not_participant", message, "Begin a new thread with it.")


def _opening(board: Board, to: Sequence[str], target: Address | None) -> list[Address]:
    """The target comes first. The sender's project takes part anyway, so it gets no copy."""
    named = {str(found): found for found in (sending.address(board, each) for each in to)}
    own = Address(board.project)
    if target and str(target) not in (*named, str(own)):
        raise _not_in_thread(target)
    others = [found for name, found in named.items() if name not in (str(own), str(target))]
    return [target, *others] if target else others or [own]


def _answering(board: Board, earlier: Message, target: Address | None) -> Address:
    if target and target.project not in (earlier.project, earlier.to_project):
        raise _not_in_thread(target)
    return target or sending.reply_address(board, earlier)


def _earlier(board: Board, thread: str | None, reply_to: str | None) -> Message:
    found = messages.get(board, reply_to or thread or "")
    if thread and found.thread != messages.get(board, thread).thread:
        message = f"{found.id} is not in the thread {thread}."
        raise BadInput("invalid_argument", message, f"Its thread is {found.thread}.")
    return found


def _deadline(given: int | None) -> int:
    now = system.now()
    if given is not None and not now < given <= now + requests.LONGEST_WAIT:
        hint = f"Give a time within the next {age(requests.LONGEST_WAIT)}."
        raise BadInput("invalid_argument", f"The deadline cannot be {timestamp(given)}.", hint)
    return given or now + requests.USUAL_WAIT


def _receipt(board: Board, made: str, address: Address) -> Receipt:
    sent = mail.as_sent(board, made, address)
    return {
        "id": made,
        "thread": sent["thread"],
        "at": sent["at"],
        "to": sent["to"],
        "request": _request(messages.get(board, made)),
        "warning": sent["warning"],
    }


@operation("write")
def mail_post(
    board: Board,
    text: mail.Body,
    *,
    to: Annotated[Sequence[str], a.Text(120), "a new thread with each"] = (),
    subject: Annotated[str | None, a.Prose(200)] = None,
    thread: Id = None,
    reply_to: Id = None,
    kind: Literal["message", "finding", "announcement"] = "message",
    format: Literal["text/plain", "text/markdown"] | None = None,
    target: Annotated[str | None, a.Text(120), "whom it is a request to"] = None,
    capability: Annotated[str | None, a.Shared(128)] = None,
    deadline: Moment = None,
    key: a.Key = None,
) -> Posted:
    """Mail several addresses at once, or add to a thread."""
    if bool(to) == bool(thread or reply_to):
        message = "Mail either begins a thread with its participants, or adds to one."
        raise BadInput("invalid_argument", message, "A new thread replies to nothing.")
    asked = sending.address(board, target) if target else None
    earlier = None if to else _earlier(board, thread, reply_to)
    addresses = [_answering(board, earlier, asked)] if earlier else _opening(board, to, asked)
    subject, labels = None if earlier else subject, {"format": str(format)} if format else {}
    receipts = []
    for address in addresses:
        departures.require_open(board.db, address.project)
        if address is asked:
            wanted = labels | ({"capability": capability} if capability else {})
            due = _deadline(deadline)
            made = requests.make(board, address, text, subject, earlier, due, wanted)
        else:
            made = sending.send(
                board, address, text, kind=kind, subject=subject, reply_to=earlier, labels=labels
            )
        receipts.append(_receipt(board, made, address))
    return {"receipts": receipts, "repeated": False}


@operation("write", prepare=mail.mail_cancel.prepare)
def mail_withdraw(
    board: Board,
    message: mail.MessageId,
    *,
    reason: Annotated[str | None, a.Prose(300, lines=True)] = None,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> Withdrawn:
    """As `mail_cancel`, saying why."""
    requests.cancel(board, message, reason, expected_rev)
    return {"request": _request(messages.get(board, message)), "repeated": False}


def _unread(board: Board, ids: list[str]) -> list[str]:
    return Mailbox(board.db, board.project, board.actor).unread_among(ids)


def _in_thread(board: Board, thread: str, member: Message | None) -> tuple[list[str], int]:
    """The ids of its messages, and how many come up to and with that one."""
    ids = messages.in_thread(board, messages.get(board, thread).thread)
    if member and member.id not in ids:
        message = f"{member.id} is not in the thread {thread}."
        raise NotFound("no_such_message", message, f"Its thread is {member.thread}.")
    return ids, ids.index(member.id) + 1 if member else 0


def _ahead(
    board: Board, thread: str | None, after: Message | None, since: int, most: int, unread: bool
) -> list[str]:
    if thread is None:
        return messages.correspondence(board, after, since, most, unread=unread)
    ids, seen = _in_thread(board, thread, after)
    ids = ids[seen:]
    if since:
        ids = [found.id for found in messages.by_ids(board.db, ids) if found.event.at >= since]
    return (_unread(board, ids) if unread else ids)[:most]


def _size(letter: Letter) -> int:
    return len(msgspec.json.encode(letter))


def _fill(page: Feed, letters: list[Letter], offset: int) -> None:
    """Whole letters while they fit, or as much of the first as does."""
    room = _PAGE_BYTES
    for letter in letters:
        if page["items"] and _size(letter) > room:
            return
        page["items"].append(letter)
        if _size(letter) > room:
            while (size := _size(letter)) > room:
                letter["body"] = letter["body"][: len(letter["body"]) * room // size - 1]
            page["offset"] = offset + len(letter["body"])
            return
        room -= _size(letter)


@operation("site")
def mail_feed(
    site: Site,
    *,
    thread: Id = None,
    unread: bool = False,
    since: Moment = None,
    after: Id = None,
    offset: Annotated[a.Offset, "go on with the body of `after` from here"] = 0,
    limit: Annotated[int, a.Between(1, mail.MAX_PAGE)] = 50,
) -> Feed:
    """What the caller got and sent, or a thread, in pages that a tool's reply can hold."""
    with mail.reading(site) as (board, newly_shown):
        last = messages.get(board, after) if after else None
        ids = [last.id] if last and offset else []
        ids += _ahead(board, thread, last, since or 0, limit + 1, unread)
        found = messages.by_ids(board.db, ids[:limit])
        shown = mail_shapes.of(board, ids[:limit], newly_shown, received=True)
    letters: list[Letter] = [
        {**each, "format": message.event.data.get("format"), "asks": _request(message)}
        for each, message in zip(shown, found, strict=True)
    ]
    for first in letters[:1] if last else ():
        first["body"] = first["body"][offset:]
    page: Feed = {
        "project": board.project,
        "handle": board.actor.handle,
        "at": timestamp(system.now()),
        "items": [],
        "after": None,
        "offset": 0,
    }
    _fill(page, letters, offset if last else 0)
    if page["offset"] or len(page["items"]) < len(ids):
        page["after"] = page["items"][-1]["id"]
    return page


def _collect(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    upkeep.collect(board)


@operation("write", prepare=_collect)
def mail_mark(
    board: Board,
    ids: Annotated[Sequence[str], a.NAME] = (),
    *,
    thread: Id = None,
    up_to: Id = None,
    key: a.Key = None,
) -> Marked:
    """As `mail_ack`, but what was never the caller's to read counts as read already."""
    named = list(dict.fromkeys(messages.get(board, each).id for each in ids))
    if thread and up_to:
        members, count = _in_thread(board, thread, messages.get(board, up_to))
        named = members[:count]
    unread = _unread(board, named)
    marked = mail.mark_read(board, unread[:_MOST_MARKED]) if unread else []
    return {
        "at": timestamp(system.now()),
        "marked": len(marked),
        "already": len(named) - len(unread),
        "more": len(unread) > _MOST_MARKED,
    }
