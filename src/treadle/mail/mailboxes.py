"""Each agent's mailbox in a project: what was delivered, announced and acknowledged.

Mail crosses projects, so whatever changes it first takes the lock `MAIL`. A mailbox keeps its own
counts, so that neither a hook nor a page costs more as mail piles up.
"""

from __future__ import annotations

from treadle import system
from treadle.agents import actors
from treadle.agents.actors import LAPSED, Actor
from treadle.request.context import RequestContext
from treadle.store.database import Database, marks
from treadle.text import DAY, WEEK

MAIL = "mail"
STORED, SHOWN, ACKNOWLEDGED = STEPS = ("stored", "shown", "acknowledged")

_MINE = "project = ? AND actor = ?"
_INHERITANCE = (
    "FROM messages m WHERE to_project = ? AND open_until > 0 AND open_until > ?"
    " AND NOT (sender = ? AND m.project = to_project)"
    " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message = m.id AND actor = ?)"
)


class Mailbox:
    """As it stood when this was made."""

    def __init__(self, db: Database, project: str, actor: Actor) -> None:
        self.db, self.project, self.actor = db, project, actor
        self._key = (project, actor.id)
        row = db.one(f"SELECT * FROM mailboxes WHERE {_MINE}", *self._key)
        self.total: int = row["total"] if row else 0
        self.unread: int = row["unread"] if row else 0
        self.told: int = row["told"] if row else 0
        self.wakes: int = row["wakes"] if row else 0
        self.waiter: str | None = row and row["waiter"]
        self.is_member = bool(row and row["is_member"])

    def _inheritance(self) -> tuple[object, ...]:
        return self.project, system.now(), self.actor.id, self.actor.id

    def owed(self) -> int:
        """How much mail for the whole project a newcomer has yet to be given."""
        if self.is_member:
            return 0
        return int(self.db.value(f"SELECT COUNT(*) {_INHERITANCE}", *self._inheritance()))

    def join(self, most: int | None = None, patience: float | None = None) -> None:
        """Give a newcomer the project's open requests and the mail that nobody has acknowledged.

        With more than `most` of it, the rest comes next time. Call it outside a transaction.
        """
        if self.is_member:
            return
        db, most = self.db, most or 2**62
        with db.write(self.project, durable=False, patience=patience):
            db.lock(MAIL)
            db.upsert("mailboxes", {"project": self.project, "actor": self.actor.id})
            last = Mailbox(db, self.project, self.actor).total
            db.run(
                "INSERT INTO deliveries (project, actor, number, message)"
                " SELECT ?, ?, ? + ROW_NUMBER() OVER (ORDER BY at, seq), id"
                f" FROM (SELECT id, at, seq {_INHERITANCE} ORDER BY at, seq LIMIT ?) oldest",
                *self._key,
                last,
                *self._inheritance(),
                most,
            )
            sql = f"SELECT COUNT(*) FROM deliveries WHERE {_MINE} AND number > ?"
            added = db.value(sql, *self._key, last)
            db.run(
                "UPDATE mailboxes SET total = total + ?, unread = unread + ?, is_member = ?"
                f" WHERE {_MINE}",
                added,
                added,
                int(added < most),
                *self._key,
            )

    def page(self, limit: int, offset: int, *, read_too: bool) -> list[str]:
        """Message ids, newest first."""
        return self.db.column(
            f"SELECT message FROM deliveries WHERE {_MINE} {'' if read_too else 'AND is_read = 0'}"
            " ORDER BY number DESC LIMIT ? OFFSET ?",
            *self._key,
            limit,
            offset,
        )

    def unread_after(self, number: int, most: int = 1) -> list[str]:
        """The ids of the newest unread messages that came after that delivery."""
        if number >= self.total:
            return []
        sql = (
            f"SELECT message FROM deliveries WHERE {_MINE} AND is_read = 0 AND number > ?"
            " AND number <= ? ORDER BY number DESC LIMIT ?"
        )
        return self.db.column(sql, *self._key, number, self.total, most)

    def unread_among(self, ids: list[str]) -> list[str]:
        sql = (  # `|| ''`, as in `_mark`
            "SELECT message FROM deliveries WHERE project || '' = ? AND actor = ?"
            f" AND message IN {marks(ids)} AND is_read = 0"
        )
        unread = set(self.db.column(sql, *self._key, *ids)) if ids else set()
        return [each for each in ids if each in unread]

    def mark_told(self) -> None:
        sql = f"UPDATE mailboxes SET told = ? WHERE {_MINE} AND told < ?"
        self.db.run(sql, self.total, *self._key, self.total)

    def update(self, **columns: object) -> None:
        self.db.update("mailboxes", {"project": self.project, "actor": self.actor.id}, **columns)

    def _mark(self, flag: str, ids: list[str]) -> list[str]:
        """Returns those that were not marked before."""
        self.db.lock(MAIL)
        # `|| ''`: go by the messages, not through the whole mailbox.
        return self.db.column(
            f"UPDATE deliveries SET {flag} = 1 WHERE project || '' = ? AND actor = ?"
            f" AND message IN {marks(ids)} AND {flag} = 0 RETURNING message",
            *self._key,
            *ids,
        )

    def mark_listed(self, ids: list[str]) -> None:
        self._mark("is_listed", ids)

    def mark_read(self, ids: list[str]) -> list[str]:
        """Returns those that were unread. Newcomers are spared them, unless they are requests."""
        marked = self._mark("is_read", ids)
        sql = f"UPDATE mailboxes SET unread = unread - ? WHERE {_MINE}"
        self.db.run(sql, len(marked), *self._key)
        self.db.run(
            f"UPDATE messages SET open_until = 0 WHERE id IN {marks(marked)} AND open_until != 0"
            " AND NOT EXISTS (SELECT 1 FROM requests WHERE message = messages.id)",
            *marked,
        )
        return marked


def is_gone(actor: Actor) -> bool:
    """Whether mail would probably wait for it in vain. A plain handle may be back any day."""
    if actor.session is None:
        return actor.idle() > 4 * WEEK
    if actor.ended or actor.is_running() is False:
        return True
    return actor.life() == LAPSED and actor.idle() > DAY


def risen_elsewhere(db: Database, context: RequestContext, project: str, actor: Actor) -> list[str]:
    """The other projects in which the actor has mail that no hook has told of."""
    sql = "SELECT project FROM mailboxes WHERE actor = ? AND total > told AND unread > 0"
    return [
        other for other in db.column(sql, actor.id) if other != project and context.covers(other)
    ]


def members(db: Database, project: str) -> list[str]:
    """The actors that get the project's mail. One that has gone is a newcomer if it returns."""
    clause = "id IN (SELECT actor FROM mailboxes WHERE project = ? AND is_member = 1)"
    here = []
    for actor in actors.select(db, clause, project):
        if is_gone(actor):
            db.update("mailboxes", {"project": project, "actor": actor.id}, is_member=0)
        else:
            here.append(actor.id)
    return here


def deliver(db: Database, message: str, project: str, recipients: list[str]) -> None:
    keys = [(project, actor) for actor in recipients]
    db.run_many(
        "INSERT INTO mailboxes (project, actor, total, unread) VALUES (?, ?, 1, 1)"
        " ON CONFLICT (project, actor)"
        " DO UPDATE SET total = mailboxes.total + 1, unread = mailboxes.unread + 1",
        keys,
    )
    db.run_many(
        "INSERT INTO deliveries (project, actor, number, message)"
        f" SELECT project, actor, total, ? FROM mailboxes WHERE {_MINE}",
        [(message, *key) for key in keys],
    )


def progress(db: Database, ids: list[str], only: Actor | None = None) -> dict[str, dict[str, str]]:
    """How far each of these messages has got with each of its recipients (or one), by handle."""
    found: dict[str, dict[str, str]] = {message: {} for message in ids}
    for row in db.query(  # `|| ''`, as in `Mailbox._mark`
        "SELECT message, handle, CASE WHEN is_read = 1 THEN 2"
        " WHEN is_listed = 1 OR number <= told THEN 1 ELSE 0 END AS step"
        " FROM deliveries d JOIN mailboxes b ON b.project = d.project || '' AND b.actor = d.actor"
        f" JOIN actors ON id = d.actor WHERE message IN {marks(ids)}"
        + (" AND d.actor = ?" if only else ""),
        *ids,
        *([only.id] if only else []),
    ):
        found[row["message"]][row["handle"]] = STEPS[row["step"]]
    return found
