"""Addressing and storing a message."""

from __future__ import annotations

import os

from treadle import system
from treadle.agents import actors, presence
from treadle.agents.actors import OPERATOR, Actor
from treadle.board import ownership
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.mail import mailboxes
from treadle.mail.mailboxes import MAIL
from treadle.mail.messages import Message
from treadle.projects import resolve
from treadle.store import journal
from treadle.store.database import Database
from treadle.text import some

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
FOR_EVER = 2**62


class Address:
    """Everyone in a project, or one actor there. `doubt` says why it may not arrive soon."""

    def __init__(self, project: str, actor: Actor | None = None, doubt: str | None = None) -> None:
        self.project = project
        self.actor = actor
        self.doubt = doubt

    def __str__(self) -> str:
        return f"@{self.actor.handle}" if self.actor else f"project:{self.project}"


def _of_project(board: Board, name: str) -> Address:
    known = resolve.ids(board.db, board.context)
    for project in [name] if name in known else (p for p in known if p.lower() == name.lower()):
        return Address(project)
    raise NotFound(
        "no_such_project",
        f"There is no project {name!r}.",
        f"Choose from {some(known, 20)}; `treadle mail directory` describes them.",
        f"Choose from {some(known, 50)}.",
    )


def _of_handle(board: Board, handle: str) -> Address:
    """A session is reached in the project where it works; a plain handle, in the sender's."""
    actor = ownership.recipient(board, handle)
    projects = presence.projects_of(board.db, actor)
    if actor.session:
        project = next(filter(board.context.covers, projects), board.project)
        doubt = f"The session {actor.handle} is gone, and sees this only if it is resumed."
        return Address(project, actor, doubt if mailboxes.is_gone(actor) else None)
    is_known = actor.id == OPERATOR or board.project in projects
    if is_known or mailboxes.Mailbox(board.db, board.project, actor).is_member:
        return Address(board.project, actor)
    doubt = (
        f"Nobody has worked as {actor.handle} in {board.project}; this waits until someone does."
    )
    return Address(board.project, actor, doubt)


def address(board: Board, typed: str) -> Address:
    """`@HANDLE` or `project:ID`. A bare name will do for a handle that is in use."""
    scheme, has_scheme, name = typed.partition(":")
    if has_scheme and scheme.lower() == "project":
        return _of_project(board, name.strip())
    if typed.startswith("@") or typed.lower() == OPERATOR or actors.by_handle(board.db, typed):
        return _of_handle(board, typed)
    raise BadInput(
        "invalid_address",
        f"{typed!r} is not an address.",
        "Write @HANDLE (see `treadle who`) or project:ID (see `treadle mail directory`).",
        f"Write @HANDLE (see who()) or project:ID, such as project:{board.project}.",
    )


def back_to(db: Database, project: str, actor: str) -> Address:
    """What is meant for a session that has gone goes to its project, so that someone gets it."""
    found = actors.by_ids(db, [actor]).get(actor)
    if found is None or (found.numbered and mailboxes.is_gone(found)):
        return Address(project)
    return Address(project, found)


def reply_address(board: Board, message: Message) -> Address:
    """A reply is for the sender. A reply to one's own message goes where that went."""
    if not message.is_from(board):
        return back_to(board.db, message.project, message.event.actor)
    if message.to_actor:
        return back_to(board.db, message.to_project, message.to_actor)
    return Address(message.to_project)


def _new_id(db: Database) -> str:
    """Random, so that it says nothing of other projects' mail."""
    while True:
        made = "m-" + "".join(_ALPHABET[byte % 32] for byte in os.urandom(8))
        if db.one("SELECT 1 FROM messages WHERE id = ?", made) is None:
            return made


def send(
    board: Board,
    to: Address,
    body: str,
    *,
    kind: str = "message",
    subject: str | None = None,
    reply_to: Message | None = None,
    open_until: int = FOR_EVER,
    author: journal.Author | None = None,
    labels: dict[str, str] | None = None,
) -> str:
    """Store a message and deliver it. Returns its id. `labels` can never be redacted."""
    db, author = board.db, author or board.author
    db.lock(MAIL)
    made, now, place = _new_id(db), system.now(), 0
    if reply_to:
        sql = "SELECT MAX(place) FROM messages WHERE thread = ? AND place > 0"
        place = (db.value(sql, reply_to.thread) or 0) + 1
    facts = {
        "id": made,
        "thread": reply_to.thread if reply_to else made,
        "to_project": to.project,
        "to_actor": to.actor and to.actor.id,
    }
    data = facts | {"kind": kind, "to": str(to), "reply_to": reply_to and reply_to.id}
    data |= labels or {}
    texts = {"body": body} if subject is None else {"body": body, "subject": subject}
    seq = journal.append(db, board.project, author, "mail.send", data, texts, at=now)
    db.insert(
        "messages",
        **facts,
        project=board.project,
        seq=seq,
        place=place,
        at=now,
        sender=author.id,
        open_until=0 if to.actor else open_until,
    )
    recipients = [to.actor.id] if to.actor else mailboxes.members(db, to.project)
    if to.actor is None and to.project == board.project:
        recipients = [actor for actor in recipients if actor != author.id]
    mailboxes.deliver(db, made, to.project, recipients)
    return made
