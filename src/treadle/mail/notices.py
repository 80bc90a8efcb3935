"""Notices: short updates for a whole project, which expire."""

from __future__ import annotations

from treadle.platform import system
from treadle.store import journal
from treadle.store.database import Database
from treadle.store.journal import Author

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


class Notice:
    """A notice's text and expiry, with the journal event that posted it."""

    def __init__(self, row: Row) -> None:
        self.event = journal.Event(row)
        self.expires_at: int = row["expires_at"]
        self.text = self.event.texts.get("notice", "")


def post(db: Database, project: str, author: Author, text: str, lifetime: int) -> Notice:
    """Post a notice that lasts `lifetime` milliseconds, and delete the expired ones."""
    now = system.now()
    db.run("DELETE FROM notices WHERE project = ? AND expires_at <= ?", project, now)
    data = {"expires_at": now + lifetime}
    seq = journal.append(db, project, author, "notice.post", data, {"notice": text}, at=now)
    db.insert("notices", project=project, seq=seq, **data)
    sql = "SELECT *, ? AS expires_at FROM events WHERE project = ? AND seq = ?"
    return Notice(db.one(sql, now + lifetime, project, seq))


def list_active(
    db: Database, project: str, limit: int, clause: str = "1 = 1", *parameters: object
) -> list[Notice]:
    """Return the newest unexpired notices that fit an SQL condition on `n` and its event `e`."""
    # CROSS JOIN and `+ 0` make the query scan from the newest notice instead of sorting them all.
    sql = (
        "SELECT e.*, expires_at FROM notices n CROSS JOIN events e"
        " WHERE n.project = ? AND expires_at + 0 > ? AND e.project = n.project AND e.seq = n.seq"
        f" AND {clause} ORDER BY n.seq DESC LIMIT ?"
    )
    return [Notice(row) for row in db.query(sql, project, system.now(), *parameters, limit)]


def count_active(db: Database, project: str) -> int:
    sql = "SELECT COUNT(*) FROM notices WHERE project = ? AND expires_at > ?"
    return int(db.value(sql, project, system.now()))
