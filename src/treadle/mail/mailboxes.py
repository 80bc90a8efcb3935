"""Each agent's mailbox in a project: what was delivered, announced and acknowledged.

Mail crosses projects, so whatever changes it first takes `MAIL_LOCK`. A mailbox keeps its own
counts, so that hooks and paging do not slow down as mail grows.
"""

from __future__ import annotations

from treadle.agents import actors
from treadle.agents.actors import LAPSED, Actor
from treadle.platform import system
from treadle.request.context import RequestContext
from treadle.store.database import Database, placeholders
from treadle.util.text import DAY, WEEK

MAIL_LOCK = "mail"
STORED, SHOWN, ACKNOWLEDGED = DELIVERY_STATES = ("stored", "shown", "acknowledged")

_THIS_MAILBOX = "project = ? AND actor = ?"
_BACKLOG = (
    "FROM messages m WHERE to_project = ? AND open_until > 0 AND open_until > ?"
    " AND NOT (sender = ? AND m.project = to_project)"
    " AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message = m.id AND actor = ?)"
)


class Mailbox:
    """One actor's mailbox in one project, with its counts as they were when it was loaded."""

    def __init__(self, db: Database, project: str, actor: Actor) -> None:
        self.db, self.project, self.actor = db, project, actor
        self._key = (project, actor.id)
        row = db.one(f"SELECT * FROM mailboxes WHERE {_THIS_MAILBOX}", *self._key)
        self.total: int = row["total"] if row else 0
        self.unread: int = row["unread"] if row else 0
        self.last_notified: int = row["told"] if row else 0
        """The number of the last delivery that a hook has announced."""
        self.wakes: int = row["wakes"] if row else 0
        """How often mail has woken the session since a person's last prompt."""
        self.waiter: str | None = row and row["waiter"]
        """The name of the waiter that may wake the session, if any."""
        self.is_member = bool(row and row["is_member"])
        """Whether its backlog was delivered, so that it gets mail sent to the whole project."""

    def _backlog_parameters(self) -> tuple[object, ...]:
        return self.project, system.now(), self.actor.id, self.actor.id

    def backlog_size(self) -> int:
        """Count the mail for the whole project that a new agent has yet to be given."""
        if self.is_member:
            return 0
        return int(self.db.value(f"SELECT COUNT(*) {_BACKLOG}", *self._backlog_parameters()))

    def join(self, limit: int | None = None, timeout: float | None = None) -> None:
        """Give a new agent the project's open requests and the mail that nobody acknowledged.

        If there is more than `limit`, the rest comes next time. Call it outside a transaction.
        """
        if self.is_member:
            return
        db, limit = self.db, limit or 2**62
        with db.write(self.project, durable=False, timeout=timeout):
            db.lock(MAIL_LOCK)
            db.upsert("mailboxes", {"project": self.project, "actor": self.actor.id})
            last = Mailbox(db, self.project, self.actor).total
            db.run(
                "INSERT INTO deliveries (project, actor, number, message)"
                " SELECT ?, ?, ? + ROW_NUMBER() OVER (ORDER BY at, seq), id"
                f" FROM (SELECT id, at, seq {_BACKLOG} ORDER BY at, seq LIMIT ?) oldest",
                *self._key,
                last,
                *self._backlog_parameters(),
                limit,
            )
            sql = f"SELECT COUNT(*) FROM deliveries WHERE {_THIS_MAILBOX} AND number > ?"
            added = db.value(sql, *self._key, last)
            db.run(
                "UPDATE mailboxes SET total = total + ?, unread = unread + ?, is_member = ?"
                f" WHERE {_THIS_MAILBOX}",
                added,
                added,
                int(added < limit),
                *self._key,
            )

    def page(self, limit: int, offset: int, *, include_read: bool) -> list[str]:
        """Return a page of message ids, newest first."""
        return self.db.column(
            f"SELECT message FROM deliveries WHERE {_THIS_MAILBOX} "
            f"{'' if include_read else 'AND is_read = 0'}"
            " ORDER BY number DESC LIMIT ? OFFSET ?",
            *self._key,
            limit,
            offset,
        )

    def unread_after(self, number: int, limit: int = 1) -> list[str]:
        """Return the ids of the newest unread messages that came after that delivery."""
        if number >= self.total:
            return []
        sql = (
            f"SELECT message FROM deliveries WHERE {_THIS_MAILBOX} AND is_read = 0 AND number > ?"
            " AND number <= ? ORDER BY number DESC LIMIT ?"
        )
        return self.db.column(sql, *self._key, number, self.total, limit)

    def unread_among(self, ids: list[str]) -> list[str]:
        sql = (  # `|| ''`, as in `_mark`
            "SELECT message FROM deliveries WHERE project || '' = ? AND actor = ?"
            f" AND message IN {placeholders(ids)} AND is_read = 0"
        )
        unread = set(self.db.column(sql, *self._key, *ids)) if ids else set()
        return [message for message in ids if message in unread]

    def mark_notified(self) -> None:
        """Record that a hook has announced all the mail that was here when this was loaded."""
        sql = f"UPDATE mailboxes SET told = ? WHERE {_THIS_MAILBOX} AND told < ?"
        self.db.run(sql, self.total, *self._key, self.total)

    def update(self, **columns: object) -> None:
        self.db.update("mailboxes", {"project": self.project, "actor": self.actor.id}, **columns)

    def _mark(self, flag: str, ids: list[str]) -> list[str]:
        """Set a flag on these deliveries, and return the ids of those that lacked it."""
        self.db.lock(MAIL_LOCK)
        # `|| ''` disables the mailbox index, so the query looks up the messages instead.
        return self.db.column(
            f"UPDATE deliveries SET {flag} = 1 WHERE project || '' = ? AND actor = ?"
            f" AND message IN {placeholders(ids)} AND {flag} = 0 RETURNING message",
            *self._key,
            *ids,
        )

    def mark_listed(self, ids: list[str]) -> None:
        self._mark("is_listed", ids)

    def mark_read(self, ids: list[str]) -> list[str]:
        """Mark messages as read, and return the ids of those that were unread.

        New agents no longer get them, unless they are requests.
        """
        marked = self._mark("is_read", ids)
        sql = f"UPDATE mailboxes SET unread = unread - ? WHERE {_THIS_MAILBOX}"
        self.db.run(sql, len(marked), *self._key)
        self.db.run(
            f"UPDATE messages SET open_until = 0 WHERE id IN {placeholders(marked)}"
            " AND open_until != 0"
            " AND NOT EXISTS (SELECT 1 FROM requests WHERE message = messages.id)",
            *marked,
        )
        return marked


def is_gone(actor: Actor) -> bool:
    """Return whether the actor will probably never read its mail.

    A plain handle may return at any time, so its limit is longer.
    """
    if actor.session is None:
        return actor.idle_time() > 4 * WEEK
    if actor.ended or actor.is_running() is False:
        return True
    return actor.liveness() == LAPSED and actor.idle_time() > DAY


def other_projects_with_new_mail(
    db: Database, context: RequestContext, project: str, actor: Actor
) -> list[str]:
    """Return the other projects in which the actor has mail that no hook has announced."""
    sql = "SELECT project FROM mailboxes WHERE actor = ? AND total > told AND unread > 0"
    return [
        other for other in db.column(sql, actor.id) if other != project and context.covers(other)
    ]


def members(db: Database, project: str) -> list[str]:
    """Return the actors that get the project's mail.

    One that has gone is dropped, and counts as new if it returns.
    """
    clause = "id IN (SELECT actor FROM mailboxes WHERE project = ? AND is_member = 1)"
    active = []
    for actor in actors.select(db, clause, project):
        if is_gone(actor):
            db.update("mailboxes", {"project": project, "actor": actor.id}, is_member=0)
        else:
            active.append(actor.id)
    return active


def deliver(db: Database, message: str, project: str, recipients: list[str]) -> None:
    """Put a message in each recipient's mailbox in this project."""
    keys = [(project, actor) for actor in recipients]
    db.run_many(
        "INSERT INTO mailboxes (project, actor, total, unread) VALUES (?, ?, 1, 1)"
        " ON CONFLICT (project, actor)"
        " DO UPDATE SET total = mailboxes.total + 1, unread = mailboxes.unread + 1",
        keys,
    )
    db.run_many(
        "INSERT INTO deliveries (project, actor, number, message)"
        f" SELECT project, actor, total, ? FROM mailboxes WHERE {_THIS_MAILBOX}",
        [(message, *key) for key in keys],
    )


def delivery_states(
    db: Database, ids: list[str], only: Actor | None = None
) -> dict[str, dict[str, str]]:
    """Return each message's delivery state for each recipient (or `only` one), by handle."""
    states: dict[str, dict[str, str]] = {message: {} for message in ids}
    for row in db.query(  # `|| ''`, as in `Mailbox._mark`
        "SELECT message, handle, CASE WHEN is_read = 1 THEN 2"
        " WHEN is_listed = 1 OR number <= told THEN 1 ELSE 0 END AS step"
        " FROM deliveries d JOIN mailboxes b ON b.project = d.project || '' AND b.actor = d.actor"
        f" JOIN actors ON id = d.actor WHERE message IN {placeholders(ids)}"
        + (" AND d.actor = ?" if only else ""),
        *ids,
        *([only.id] if only else []),
    ):
        states[row["message"]][row["handle"]] = DELIVERY_STATES[row["step"]]
    return states
