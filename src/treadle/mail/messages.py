"""Stored messages, and who may read them."""

from __future__ import annotations

import re

from treadle import system
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound
from treadle.store import journal
from treadle.store.database import Database, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_SELECT = (
    "SELECT e.*, m.id, m.thread, m.to_project, m.to_actor, m.place,"
    " r.state, r.deadline, r.accepted_by, r.task AS linked_task FROM messages m"
    " JOIN events e ON e.project = m.project AND e.seq = m.seq"
    " LEFT JOIN requests r ON r.message = m.id"
)


class Request:
    def __init__(self, row: Row) -> None:
        self.deadline: int = row["deadline"]
        is_overdue = row["state"] == "open" and self.deadline <= system.now()
        self.state: str = "expired" if is_overdue else row["state"]
        self.accepted_by: str | None = row["accepted_by"]
        self.task: int | None = row["linked_task"]
        self.revision = 1 + bool(self.task) + (self.state not in ("open", "accepted"))
        """How many states it has been in."""


class Message:
    def __init__(self, row: Row) -> None:
        self.event = event = journal.Event(row)
        self.id: str = row["id"]
        self.thread: str = row["thread"]
        self.place: int = row["place"]
        self.project = event.project
        self.to_project: str = row["to_project"]
        self.to_actor: str | None = row["to_actor"]
        self.kind: str = event.data["kind"]
        self.body = event.texts.get("body", "")
        self.subject = event.texts.get("subject")
        self.request = Request(row) if row["state"] else None

    @property
    def headline(self) -> str:
        return self.subject or self.body.strip().partition("\n")[0].rstrip("\r")

    def is_from(self, board: Board) -> bool:
        """A handle that works in two projects is a different correspondent in each."""
        return (self.project, self.event.actor) == (board.project, board.actor.id)


def select(db: Database, clause: str, *parameters: object) -> list[Message]:
    return [Message(row) for row in db.query(f"{_SELECT} WHERE {clause}", *parameters)]


def by_ids(db: Database, ids: list[str]) -> list[Message]:
    """In the order given."""
    found = {m.id: m for m in select(db, f"m.id IN {marks(ids)}", *ids)} if ids else {}
    return [found[each] for each in ids]


def get(board: Board, reference: str) -> Message:
    """Another project's message is as unknown as one that was never sent."""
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


def in_thread(board: Board, thread: str) -> list[str]:
    """The ids of a thread's messages, in order."""
    sql = (
        "SELECT id FROM messages WHERE thread = ? AND place > 0"
        " AND ? IN (project, to_project) ORDER BY place"
    )
    return [thread, *board.db.column(sql, thread, board.project)]


def sent(board: Board, limit: int, offset: int) -> tuple[list[str], int]:
    """The ids of a page of the caller's own messages, newest first, and how many there are."""
    where, key = "FROM messages WHERE project = ? AND sender = ?", (board.project, board.actor.id)
    sql = f"SELECT id {where} ORDER BY seq DESC LIMIT ? OFFSET ?"
    total: int = board.db.value(f"SELECT COUNT(*) {where}", *key)
    return board.db.column(sql, *key, limit, offset), total


def correspondence(
    board: Board, after: Message | None, since: int, limit: int, *, unread: bool
) -> list[str]:
    """The ids of what the caller got and sent, oldest first."""
    me = (board.project, board.actor.id)
    got = "SELECT message FROM deliveries WHERE project = ? AND actor = ?"
    own = "SELECT id FROM messages WHERE project = ? AND sender = ?"
    among = f"{got} AND is_read = 0" if unread else f"{got} UNION ALL {own}"
    return board.db.column(
        f"SELECT id FROM messages WHERE id IN ({among}) AND at >= ?"
        " AND (at, project, seq) > (?, ?, ?) ORDER BY at, project, seq LIMIT ?",
        *(me if unread else me * 2),
        since,
        *((after.event.at, after.project, after.event.seq) if after else (0, "", 0)),
        limit,
    )


def subjects(db: Database, found: list[Message]) -> dict[str, str | None]:
    """By thread. Only a first message stores one, so that redacting it leaves no copy."""
    firsts = [m for m in found if m.id == m.thread]
    firsts += by_ids(db, list({m.thread for m in found} - {m.id for m in firsts}))
    return {message.id: message.subject for message in firsts}
