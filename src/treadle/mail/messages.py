"""Stored messages, and who may read them."""

from __future__ import annotations

import re

from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.platform import system
from treadle.store import journal
from treadle.store.database import Database, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_SELECT = (
    "SELECT e.*, m.id, m.thread, m.to_project, m.to_actor, m.place,"
    " r.state, r.deadline, r.accepted_by, r.task AS linked_task FROM messages m"
    " JOIN events e ON e.project = m.project AND e.seq = m.seq"
    " LEFT JOIN requests r ON r.message = m.id"
)


class MailRequest:
    """The state of the request that a message makes."""

    def __init__(self, row: Row) -> None:
        self.deadline: int = row["deadline"]
        is_overdue = row["state"] == "open" and self.deadline <= system.now()
        self.state: str = "expired" if is_overdue else row["state"]
        self.accepted_by: str | None = row["accepted_by"]
        self.task: int | None = row["linked_task"]
        self.revision = 1 + bool(self.task) + (self.state not in ("open", "accepted"))
        """The number of states that it has been in."""


class Message:
    """A stored message: its row, joined with the journal event that holds its text."""

    def __init__(self, row: Row) -> None:
        self.event = event = journal.Event(row)
        self.id: str = row["id"]
        self.thread: str = row["thread"]
        self.position: int = row["place"]
        self.project = event.project
        self.to_project: str = row["to_project"]
        self.to_actor: str | None = row["to_actor"]
        self.kind: str = event.data["kind"]
        self.body = event.texts.get("body", "")
        self.subject = event.texts.get("subject")
        self.request = MailRequest(row) if row["state"] else None

    @property
    def headline(self) -> str:
        """The subject, or else the body's first line."""
        return self.subject or self.body.strip().partition("\n")[0].rstrip("\r")

    def is_from(self, board: Board) -> bool:
        """Return whether the board's actor sent it from this project.

        A handle that works in two projects is a different correspondent in each.
        """
        return (self.project, self.event.actor) == (board.project, board.actor.id)


def select(db: Database, clause: str, *parameters: object) -> list[Message]:
    """Return the messages that fit an SQL condition on `m`, its event `e` or request `r`."""
    return [Message(row) for row in db.query(f"{_SELECT} WHERE {clause}", *parameters)]


def by_ids(db: Database, ids: list[str]) -> list[Message]:
    """Return these messages, in the order given."""
    by_id = {m.id: m for m in select(db, f"m.id IN {placeholders(ids)}", *ids)} if ids else {}
    return [by_id[message_id] for message_id in ids]


def get(board: Board, reference: str) -> Message:
    """Return a message by its id. Another project's message is reported as not existing."""
    match = re.fullmatch(r"(?:m-)?([0-9a-z]{8})", reference.lower())
    if match is None:
        raise BadInput(
            "invalid_id",
            f"{reference[:80]!r} is not a message id.",
            "Ids look like m-4k7x2p9d; `treadle mail inbox --all` shows them.",
            "Ids look like m-4k7x2p9d; mail_inbox(all=true) shows them.",
        )
    for message in select(board.db, "m.id = ?", f"m-{match[1]}"):
        if board.project in (message.project, message.to_project):
            return message
    raise NotFound(
        "no_such_message",
        f"The project {board.project} is in no thread with a message m-{match[1]}.",
        "See `treadle mail inbox --all`.",
        "See mail_inbox(all=true).",
    )


def thread_ids(board: Board, thread: str) -> list[str]:
    """Return the ids of a thread's messages, in order."""
    sql = (
        "SELECT id FROM messages WHERE thread = ? AND place > 0"
        " AND ? IN (project, to_project) ORDER BY place"
    )
    return [thread, *board.db.column(sql, thread, board.project)]


def sent_page(board: Board, limit: int, offset: int) -> tuple[list[str], int]:
    """Return the ids of a page of the caller's own messages, newest first, and their total."""
    where, key = "FROM messages WHERE project = ? AND sender = ?", (board.project, board.actor.id)
    sql = f"SELECT id {where} ORDER BY seq DESC LIMIT ? OFFSET ?"
    total: int = board.db.value(f"SELECT COUNT(*) {where}", *key)
    return board.db.column(sql, *key, limit, offset), total


def correspondence(
    board: Board, after: Message | None, since: int, limit: int, *, unread: bool
) -> list[str]:
    """Return the ids of the messages that the caller received and sent, oldest first."""
    key = (board.project, board.actor.id)
    received = "SELECT message FROM deliveries WHERE project = ? AND actor = ?"
    sent = "SELECT id FROM messages WHERE project = ? AND sender = ?"
    wanted_ids = f"{received} AND is_read = 0" if unread else f"{received} UNION ALL {sent}"
    return board.db.column(
        f"SELECT id FROM messages WHERE id IN ({wanted_ids}) AND at >= ?"
        " AND (at, project, seq) > (?, ?, ?) ORDER BY at, project, seq LIMIT ?",
        *(key if unread else key * 2),
        since,
        *((after.event.at, after.project, after.event.seq) if after else (0, "", 0)),
        limit,
    )


def thread_subjects(db: Database, messages: list[Message]) -> dict[str, str | None]:
    """Return the subject of each of these messages' threads.

    Only a thread's first message stores one, so that redacting it leaves no copy.
    """
    firsts = [m for m in messages if m.id == m.thread]
    firsts += by_ids(db, list({m.thread for m in messages} - {m.id for m in firsts}))
    return {message.id: message.subject for message in firsts}
