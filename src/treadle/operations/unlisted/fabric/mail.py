"""Mail for Fabric's `com.*` tools, which address a thread's participants and read oldest first."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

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
from treadle.operations.declare import Arguments, operation
from treadle.operations.site import Site
from treadle.text import age, timestamp

_PAGE_BYTES = 13_000
_MAX_MARKED = 1_000

Id = Annotated[str | None, a.NAME]
Milliseconds = Annotated[int | None, a.Between(0, 2**47), "milliseconds since 1970"]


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


class FeedItem(mail_shapes.Message):
    format: str | None
    asks: Request | None


class Feed(TypedDict):
    """A page of mail. `after` and `offset` ask for the next: an offset continues the last body."""

    project: str
    handle: str
    at: str
    items: list[FeedItem]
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


def _new_thread_addresses(board: Board, to: Sequence[str], target: Address | None) -> list[Address]:
    """Return a new thread's addresses, the target first. The sender's project gets no copy."""
    named = {str(found): found for found in (sending.address(board, each) for each in to)}
    own = Address(board.project)
    if target and str(target) not in (*named, str(own)):
        raise _not_in_thread(target)
    others = [found for name, found in named.items() if name not in (str(own), str(target))]
    return [target, *others] if target else others or [own]


def _reply_address(board: Board, earlier: Message, target: Address | None) -> Address:
    if target and target.project not in (earlier.project, earlier.to_project):
        raise _not_in_thread(target)
    return target or sending.reply_address(board, earlier)


def _find_replied_to(board: Board, thread: str | None, reply_to: str | None) -> Message:
    found = messages.get(board, reply_to or thread or "")
    if thread and found.thread != messages.get(board, thread).thread:
        message = f"{found.id} is not in the thread {thread}."
        raise BadInput("invalid_argument", message, f"Its thread is {found.thread}.")
    return found


def _checked_deadline(given: int | None) -> int | None:
    now = system.now()
    if given is not None and not now < given <= now + requests.LONGEST_WAIT:
        hint = f"Give a time within the next {age(requests.LONGEST_WAIT)}."
        raise BadInput("invalid_argument", f"The deadline cannot be {timestamp(given)}.", hint)
    return given


def _receipt(board: Board, sent: mail.Sent) -> Receipt:
    return {
        "id": sent["id"],
        "thread": sent["thread"],
        "at": sent["at"],
        "to": sent["to"],
        "request": _request(messages.get(board, sent["id"])),
        "warning": sent["warning"],
    }


@operation("write")
def mail_post(
    board: Board,
    text: mail.Body,
    *,
    to: Annotated[Sequence[str], a.Text(120), "a new thread with each"] = (),
    subject: mail.Subject = None,
    thread: Id = None,
    reply_to: Id = None,
    kind: Literal["message", "finding", "announcement"] = "message",
    format: Literal["text/plain", "text/markdown"] | None = None,
    target: Annotated[str | None, a.Text(120), "whom it is a request to"] = None,
    capability: Annotated[str | None, a.Shared(128)] = None,
    deadline: Milliseconds = None,
    key: a.Key = None,
) -> Posted:
    """Mail several addresses in one transaction, or add to a thread."""
    if bool(to) == bool(thread or reply_to):
        message = "Mail either begins a thread with its participants, or adds to one."
        raise BadInput("invalid_argument", message, "A new thread replies to nothing.")
    asked = sending.address(board, target) if target else None
    earlier = None if to else _find_replied_to(board, thread, reply_to)
    addresses = (
        [_reply_address(board, earlier, asked)]
        if earlier
        else _new_thread_addresses(board, to, asked)
    )
    receipts = []
    for address in addresses:
        is_request = address is asked
        labels = {"format": format, "capability": capability if is_request else None}
        sent = mail.deliver(
            board,
            address,
            text,
            kind="request" if is_request else kind,
            subject=None if earlier else subject,
            reply_to=earlier,
            deadline=_checked_deadline(deadline) if is_request else None,
            labels={name: value for name, value in labels.items() if value},
        )
        receipts.append(_receipt(board, sent))
    return {"receipts": receipts, "repeated": False}


@operation("write", locks=mail.mail_cancel.locks)
def mail_withdraw(
    board: Board,
    message: mail.MessageId,
    *,
    reason: Annotated[str | None, a.Prose(300, lines=True)] = None,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> Withdrawn:
    """Withdraw a request, as `mail_cancel` does, with a reason and an expected revision."""
    requests.cancel(board, message, reason, expected_rev)
    return {"request": _request(messages.get(board, message)), "repeated": False}


def _unread(board: Board, ids: list[str]) -> list[str]:
    return Mailbox(board.db, board.project, board.actor).unread_among(ids)


def _thread_ids(board: Board, thread: str, member: Message | None) -> tuple[list[str], int]:
    """Return the ids of a thread's messages, and how many come up to and with `member`."""
    ids = messages.in_thread(board, messages.get(board, thread).thread)
    if member and member.id not in ids:
        message = f"{member.id} is not in the thread {thread}."
        raise NotFound("no_such_message", message, f"Its thread is {member.thread}.")
    return ids, ids.index(member.id) + 1 if member else 0


def _ids_after(
    board: Board, thread: str | None, after: Message | None, since: int, limit: int, unread: bool
) -> list[str]:
    if thread is None:
        return messages.correspondence(board, after, since, limit, unread=unread)
    ids, seen = _thread_ids(board, thread, after)
    ids = ids[seen:]
    if since:
        ids = [found.id for found in messages.by_ids(board.db, ids) if found.event.at >= since]
    return (_unread(board, ids) if unread else ids)[:limit]


def _size(item: FeedItem) -> int:
    return len(msgspec.json.encode(item))


def _fill(page: Feed, items: list[FeedItem], offset: int) -> None:
    """Add whole messages to the page while they fit, or as much of the first as does."""
    room = _PAGE_BYTES
    for item in items:
        if page["items"] and _size(item) > room:
            return
        page["items"].append(item)
        if _size(item) > room:
            while (size := _size(item)) > room:
                item["body"] = item["body"][: len(item["body"]) * room // size - 1]
            page["offset"] = offset + len(item["body"])
            return
        room -= _size(item)


@operation("site", on_shown=mail.mark_shown)
def mail_feed(
    site: Site,
    *,
    thread: Id = None,
    unread: bool = False,
    since: Milliseconds = None,
    after: Id = None,
    offset: Annotated[a.Offset, "go on with the body of `after` from here"] = 0,
    limit: Annotated[int, a.Between(1, mail.MAX_PAGE)] = 50,
) -> Feed:
    """List the caller's mail or a thread, oldest first, in pages that fit a tool's reply."""
    with mail.reading(site) as board:
        last = messages.get(board, after) if after else None
        ids = [last.id] if last and offset else []
        ids += _ids_after(board, thread, last, since or 0, limit + 1, unread)
        found = messages.by_ids(board.db, ids[:limit])
        shown = mail_shapes.of(board, ids[:limit], is_reading=True, received=True)
    items: list[FeedItem] = [
        {**each, "format": message.event.data.get("format"), "asks": _request(message)}
        for each, message in zip(shown, found, strict=True)
    ]
    for first in items[:1] if last else ():
        first["body"] = first["body"][offset:]
    page: Feed = {
        "project": board.project,
        "handle": board.actor.handle,
        "at": timestamp(system.now()),
        "items": [],
        "after": None,
        "offset": 0,
    }
    _fill(page, items, offset if last else 0)
    if page["offset"] or len(page["items"]) < len(ids):
        page["after"] = page["items"][-1]["id"]
    return page


def _collect(board: Board, folder: str, arguments: Arguments) -> None:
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
    """Mark mail as read, as `mail_ack` does, but count others' mail as read already."""
    named = list(dict.fromkeys(messages.get(board, each).id for each in ids))
    if thread and up_to:
        members, count = _thread_ids(board, thread, messages.get(board, up_to))
        named = members[:count]
    unread = _unread(board, named)
    marked = mail.mark_read(board, unread[:_MAX_MARKED]) if unread else []
    return {
        "at": timestamp(system.now()),
        "marked": len(marked),
        "already": len(named) - len(unread),
        "more": len(unread) > _MAX_MARKED,
    }
