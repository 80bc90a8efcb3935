"""Addressing and storing a message."""

from __future__ import annotations

import os

from treadle.agents import actors, presence
from treadle.agents.actors import OPERATOR, Actor
from treadle.board import ownership
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.mail import mailboxes
from treadle.mail.mailboxes import MAIL_LOCK
from treadle.mail.messages import Message
from treadle.platform import system
from treadle.projects import resolve
from treadle.store import journal
from treadle.store.database import Database
from treadle.util.text import abbreviate_list

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
NO_EXPIRY = 2**62


class MailAddress:
    """Everyone in a project, or one actor there. `warning` says why mail may be delayed."""

    def __init__(
        self, project: str, actor: Actor | None = None, warning: str | None = None
    ) -> None:
        self.project = project
        self.actor = actor
        self.warning = warning

    def __str__(self) -> str:
        return f"@{self.actor.handle}" if self.actor else f"project:{self.project}"


def _project_address(board: Board, name: str) -> MailAddress:
    visible = resolve.visible_ids(board.db, board.context)
    for project in [name] if name in visible else (p for p in visible if p.lower() == name.lower()):
        return MailAddress(project)
    raise NotFound(
        "no_such_project",
        f"There is no project {name!r}.",
        f"Choose from {abbreviate_list(visible, 20)}; `treadle mail directory` describes them.",
        f"Choose from {abbreviate_list(visible, 50)}.",
    )


def _handle_address(board: Board, handle: str) -> MailAddress:
    """Address a session in the project where it works, and a plain handle in the sender's."""
    actor = ownership.resolve_recipient(board, handle)
    projects = presence.projects_of(board.db, actor)
    if actor.session:
        project = next(filter(board.context.covers, projects), board.project)
        warning = f"The session {actor.handle} is gone, and sees this only if it is resumed."
        return MailAddress(project, actor, warning if mailboxes.is_gone(actor) else None)
    is_known = actor.id == OPERATOR or board.project in projects
    if is_known or mailboxes.Mailbox(board.db, board.project, actor).is_member:
        return MailAddress(board.project, actor)
    warning = (
        f"Nobody has worked as {actor.handle} in {board.project}; this waits until someone does."
    )
    return MailAddress(board.project, actor, warning)


def parse_address(board: Board, typed: str) -> MailAddress:
    """Parse `@HANDLE` or `project:ID`. The `@` is optional for a handle that is in use."""
    scheme, has_scheme, name = typed.partition(":")
    if has_scheme and scheme.lower() == "project":
        return _project_address(board, name.strip())
    if typed.startswith("@") or typed.lower() == OPERATOR or actors.by_handle(board.db, typed):
        return _handle_address(board, typed)
    raise BadInput(
        "invalid_address",
        f"{typed!r} is not an address.",
        "Write @HANDLE (see `treadle who`) or project:ID (see `treadle mail directory`).",
        f"Write @HANDLE (see who()) or project:ID, such as project:{board.project}.",
    )


def return_address(db: Database, project: str, actor: str) -> MailAddress:
    """Address an actor, or its project if its session has gone, so that someone gets the mail."""
    recipient = actors.by_ids(db, [actor]).get(actor)
    if recipient is None or (recipient.numbered and mailboxes.is_gone(recipient)):
        return MailAddress(project)
    return MailAddress(project, recipient)


def reply_address(board: Board, message: Message) -> MailAddress:
    """Address a reply to the sender. A reply to one's own message goes to its recipient."""
    if not message.is_from(board):
        return return_address(board.db, message.project, message.event.actor)
    if message.to_actor:
        return return_address(board.db, message.to_project, message.to_actor)
    return MailAddress(message.to_project)


def _new_id(db: Database) -> str:
    """Return an unused id. It is random, so that it reveals nothing of other projects' mail."""
    while True:
        message_id = "m-" + "".join(_ALPHABET[byte % 32] for byte in os.urandom(8))
        if db.one("SELECT 1 FROM messages WHERE id = ?", message_id) is None:
            return message_id


def send(
    board: Board,
    to: MailAddress,
    body: str,
    *,
    kind: str = "message",
    subject: str | None = None,
    reply_to: Message | None = None,
    open_until: int = NO_EXPIRY,
    author: journal.Author | None = None,
    labels: dict[str, str] | None = None,
) -> str:
    """Store and deliver a message, and return its id. `labels` can never be redacted."""
    db, author = board.db, author or board.author
    db.lock(MAIL_LOCK)
    message_id, now, position = _new_id(db), system.now(), 0
    if reply_to:
        sql = "SELECT MAX(place) FROM messages WHERE thread = ? AND place > 0"
        position = (db.value(sql, reply_to.thread) or 0) + 1
    columns = {
        "id": message_id,
        "thread": reply_to.thread if reply_to else message_id,
        "to_project": to.project,
        "to_actor": to.actor and to.actor.id,
    }
    data = columns | {"kind": kind, "to": str(to), "reply_to": reply_to and reply_to.id}
    data |= labels or {}
    texts = {"body": body} if subject is None else {"body": body, "subject": subject}
    seq = journal.append(db, board.project, author, "mail.send", data, texts, at=now)
    db.insert(
        "messages",
        **columns,
        project=board.project,
        seq=seq,
        place=position,
        at=now,
        sender=author.id,
        open_until=0 if to.actor else open_until,
    )
    recipients = [to.actor.id] if to.actor else mailboxes.members(db, to.project)
    if to.actor is None and to.project == board.project:
        recipients = [actor for actor in recipients if actor != author.id]
    mailboxes.deliver(db, message_id, to.project, recipients)
    return message_id
