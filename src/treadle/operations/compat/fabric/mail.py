"""Mail for Fabric's `com.*` tools, which address a thread's participants and read oldest first."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

import msgspec

from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.mail import messages, requests, sending
from treadle.mail.mailboxes import Mailbox
from treadle.mail.messages import Message
from treadle.mail.sending import MailAddress
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.mail import mail_responses, messaging
from treadle.platform import system
from treadle.util.text import format_duration, iso_timestamp

_PAGE_BYTES = 13_000
_MAX_MARKED = 1_000

OptionalId = Annotated[str | None, a.NAME]
Milliseconds = Annotated[int | None, a.Between(0, 2**47), "milliseconds since 1970"]


class FabricRequest(mail_responses.MailRequestResponse):
    """A mail request, with the target, capability and revision that Fabric shows."""

    target: str
    capability: str | None
    revision: int


class MessageReceipt(TypedDict):
    """The receipt for one message to one address."""

    id: str
    thread: str
    at: str
    to: str
    request: FabricRequest | None
    warning: str | None


class PostResult(TypedDict):
    """The result of `mail_post`: a receipt for each address."""

    receipts: list[MessageReceipt]
    repeated: bool


class WithdrawResult(TypedDict):
    """The result of `mail_withdraw`."""

    request: FabricRequest | None
    repeated: bool


class FeedItem(mail_responses.MessageResponse):
    """A message with its format. If it is a request, `asks` has the request's details."""

    format: str | None
    asks: FabricRequest | None


class Feed(TypedDict):
    """A page of mail.

    `after` and `offset` request the next page. A non-zero offset continues the last body.
    """

    project: str
    handle: str
    at: str
    items: list[FeedItem]
    after: str | None
    offset: int


class MarkResult(TypedDict):
    """The result of `mail_mark`: how many were marked, and how many were read already."""

    at: str
    marked: int
    already: int
    more: bool


def _describe_request(message: Message) -> FabricRequest | None:
    if not (message.request and (response := mail_responses.request_response(message))):
        return None
    return {
        **response,
        "target": message.to_project,
        "capability": message.event.data.get("capability"),
        "revision": message.request.revision,
    }


def _not_in_thread(target: MailAddress) -> Refused:
    message = f"The request's target, {target}, takes no part in the thread."
    return Refused("not_participant", message, "Begin a new thread with it.")


def _new_thread_addresses(
    board: Board, to: Sequence[str], target: MailAddress | None
) -> list[MailAddress]:
    """Return a new thread's addresses, the target first. The sender's project gets no copy."""
    named = {str(addr): addr for addr in (sending.parse_address(board, each) for each in to)}
    sender = MailAddress(board.project)
    if target and str(target) not in (*named, str(sender)):
        raise _not_in_thread(target)
    others = [addr for name, addr in named.items() if name not in (str(sender), str(target))]
    return [target, *others] if target else others or [sender]


def _reply_address(board: Board, replied_to: Message, target: MailAddress | None) -> MailAddress:
    if target and target.project not in (replied_to.project, replied_to.to_project):
        raise _not_in_thread(target)
    return target or sending.reply_address(board, replied_to)


def _find_replied_to(board: Board, thread: str | None, reply_to: str | None) -> Message:
    replied_to = messages.get(board, reply_to or thread or "")
    if thread and replied_to.thread != messages.get(board, thread).thread:
        message = f"{replied_to.id} is not in the thread {thread}."
        raise BadInput("invalid_argument", message, f"Its thread is {replied_to.thread}.")
    return replied_to


def _checked_deadline(due: int | None) -> int | None:
    now = system.now()
    if due is not None and not now < due <= now + requests.MAX_WAIT:
        hint = f"Give a time within the next {format_duration(requests.MAX_WAIT)}."
        raise BadInput("invalid_argument", f"The deadline cannot be {iso_timestamp(due)}.", hint)
    return due


def _receipt(board: Board, sent: messaging.SentMessage) -> MessageReceipt:
    return {
        "id": sent["id"],
        "thread": sent["thread"],
        "at": sent["at"],
        "to": sent["to"],
        "request": _describe_request(messages.get(board, sent["id"])),
        "warning": sent["warning"],
    }


@operation("write")
def mail_post(
    board: Board,
    text: messaging.Body,
    *,
    to: Annotated[Sequence[str], a.Text(120), "a new thread with each"] = (),
    subject: messaging.Subject = None,
    thread: OptionalId = None,
    reply_to: OptionalId = None,
    kind: Literal["message", "finding", "announcement"] = "message",
    format: Literal["text/plain", "text/markdown"] | None = None,
    target: Annotated[str | None, a.Text(120), "whom it is a request to"] = None,
    capability: Annotated[str | None, a.SharedText(128)] = None,
    deadline: Milliseconds = None,
    key: a.Key = None,
) -> PostResult:
    """Mail several addresses in one transaction, or add to a thread.

    `mail_send` takes one address and no format, capability or other kind, and has no `repeated`.
    """
    if bool(to) == bool(thread or reply_to):
        message = "Mail either begins a thread with its participants, or adds to one."
        raise BadInput("invalid_argument", message, "A new thread replies to nothing.")
    target_address = sending.parse_address(board, target) if target else None
    replied_to = None if to else _find_replied_to(board, thread, reply_to)
    addresses = (
        [_reply_address(board, replied_to, target_address)]
        if replied_to
        else _new_thread_addresses(board, to, target_address)
    )
    receipts = []
    for address in addresses:
        is_request = address is target_address
        labels = {"format": format, "capability": capability if is_request else None}
        sent = messaging.deliver(
            board,
            address,
            text,
            kind="request" if is_request else kind,
            subject=None if replied_to else subject,
            reply_to=replied_to,
            deadline=_checked_deadline(deadline) if is_request else None,
            labels={name: value for name, value in labels.items() if value},
        )
        receipts.append(_receipt(board, sent))
    return {"receipts": receipts, "repeated": False}


@operation("write", locks=messaging.mail_cancel.locks)
def mail_withdraw(
    board: Board,
    message: messaging.MessageId,
    *,
    reason: Annotated[str | None, a.Prose(300, lines=True)] = None,
    expected_rev: a.Revision = None,
    key: a.Key = None,
) -> WithdrawResult:
    """Withdraw a request. `mail_cancel` takes no reason or revision, and has no `repeated`."""
    requests.cancel(board, message, reason, expected_rev)
    return {"request": _describe_request(messages.get(board, message)), "repeated": False}


def _filter_unread(board: Board, ids: list[str]) -> list[str]:
    return Mailbox(board.db, board.project, board.actor).unread_among(ids)


def _thread_ids(board: Board, thread: str, member: Message | None) -> tuple[list[str], int]:
    """Return the ids of a thread's messages, and their count up to and including `member`."""
    ids = messages.thread_ids(board, messages.get(board, thread).thread)
    if member and member.id not in ids:
        message = f"{member.id} is not in the thread {thread}."
        raise NotFound("no_such_message", message, f"Its thread is {member.thread}.")
    return ids, ids.index(member.id) + 1 if member else 0


def _ids_after(
    board: Board, thread: str | None, after: Message | None, since: int, limit: int, unread: bool
) -> list[str]:
    if thread is None:
        return messages.correspondence(board, after, since, limit, unread=unread)
    ids, position = _thread_ids(board, thread, after)
    ids = ids[position:]
    if since:
        ids = [m.id for m in messages.by_ids(board.db, ids) if m.event.at >= since]
    return (_filter_unread(board, ids) if unread else ids)[:limit]


def _json_size(item: FeedItem) -> int:
    return len(msgspec.json.encode(item))


def _fill_page(page: Feed, items: list[FeedItem], offset: int) -> None:
    """Add whole messages to the page while they fit, or as much of the first as does."""
    remaining = _PAGE_BYTES
    for item in items:
        if page["items"] and _json_size(item) > remaining:
            return
        page["items"].append(item)
        if _json_size(item) > remaining:
            while (size := _json_size(item)) > remaining:
                item["body"] = item["body"][: len(item["body"]) * remaining // size - 1]
            page["offset"] = offset + len(item["body"])
            return
        remaining -= _json_size(item)


@operation("custom", on_shown=messaging.mark_shown)
def mail_feed(
    executor: Executor,
    *,
    thread: OptionalId = None,
    unread: bool = False,
    since: Milliseconds = None,
    after: OptionalId = None,
    offset: Annotated[a.Offset, "go on with the body of `after` from here"] = 0,
    limit: Annotated[int, a.Between(1, messaging.MAX_PAGE)] = 50,
) -> Feed:
    """List the caller's mail or a thread, oldest first, in pages that fit a tool's reply.

    `mail_inbox` lists sent and received mail separately, newest first, by an offset that shifts as
    mail arrives. It gives no format, capability or revision.
    """
    with messaging.open_for_reading(executor) as board:
        last = messages.get(board, after) if after else None
        ids = [last.id] if last and offset else []
        ids += _ids_after(board, thread, last, since or 0, limit + 1, unread)
        stored = messages.by_ids(board.db, ids[:limit])
        loaded = mail_responses.load_messages(board, ids[:limit], is_reading=True, received=True)
    items: list[FeedItem] = [
        {**item, "format": message.event.data.get("format"), "asks": _describe_request(message)}
        for item, message in zip(loaded, stored, strict=True)
    ]
    for first in items[:1] if last else ():
        first["body"] = first["body"][offset:]
    page: Feed = {
        "project": board.project,
        "handle": board.actor.handle,
        "at": iso_timestamp(system.now()),
        "items": [],
        "after": None,
        "offset": 0,
    }
    _fill_page(page, items, offset if last else 0)
    if page["offset"] or len(page["items"]) < len(ids):
        page["after"] = page["items"][-1]["id"]
    return page


@operation("write", prepare=messaging.deliver_waiting_mail)
def mail_mark(
    board: Board,
    ids: Annotated[Sequence[str], a.NAME] = (),
    *,
    thread: OptionalId = None,
    up_to: OptionalId = None,
    key: a.Key = None,
) -> MarkResult:
    """Mark mail as read, and count what was read already or is not the caller's.

    `mail_ack` refuses others' mail, takes no thread, and does not report which were unread.
    """
    selected = list(dict.fromkeys(messages.get(board, id).id for id in ids))
    if thread and up_to:
        members, count = _thread_ids(board, thread, messages.get(board, up_to))
        selected = members[:count]
    unread = _filter_unread(board, selected)
    marked = messaging.mark_read(board, unread[:_MAX_MARKED]) if unread else []
    return {
        "at": iso_timestamp(system.now()),
        "marked": len(marked),
        "already": len(selected) - len(unread),
        "more": len(unread) > _MAX_MARKED,
    }
