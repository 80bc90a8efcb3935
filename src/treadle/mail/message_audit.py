"""The audit of a project's mail against its journal."""

from collections.abc import Iterator

from treadle.store import journal, moved_projects
from treadle.store.database import Database

_COPIED = ("id", "thread", "to_project", "to_actor")


def _was_left_by_move(db: Database, event: journal.Event, moved_at: int) -> bool:
    """Return whether a move to a hub left this message behind, as it does cross-project threads."""
    data = event.data
    first_message = db.one(
        "SELECT 1 FROM messages WHERE id = ? AND project = ?", data["thread"], event.project
    )
    joins_a_left_thread = data["thread"] != data["id"] and first_message is None
    return event.seq < moved_at and (data["to_project"] != event.project or joins_a_left_thread)


def find_problems(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """Yield a code and a message for each message or mailbox that does not match its records."""
    sql = "SELECT MAX(seq) FROM events WHERE project = ? AND kind = ?"
    moved_at = db.value(sql, project, moved_projects.MOVE_EVENT) or 0
    for rows in db.batches(
        "SELECT e.*, m.id, m.thread, m.to_project, m.to_actor, m.sender FROM events e"
        " LEFT JOIN messages m ON m.project = e.project AND m.seq = e.seq"
        " WHERE e.project = ? AND e.kind = 'mail.send'",
        project,
    ):
        for row in rows:
            try:
                data = (event := journal.Event(row)).data
                agrees = row["sender"] == row["actor"] and all(row[k] == data[k] for k in _COPIED)
                agrees = agrees or (row["id"] is None and _was_left_by_move(db, event, moved_at))
            except journal.CORRUPT_ROW_ERRORS:
                continue  # the journal's own check reports it
            if not agrees:
                yield "mail_mismatch", f"The message {data['id']} is gone, or not as it was sent."
    deliveries = "FROM deliveries d WHERE d.project = b.project AND d.actor = b.actor"
    for handle in db.column(
        "SELECT handle FROM mailboxes b JOIN actors ON id = b.actor WHERE project = ?"
        f" AND (total != (SELECT COUNT(*) {deliveries})"
        f" OR unread != (SELECT COUNT(*) {deliveries} AND is_read = 0))",
        project,
    ):
        yield "mail_mismatch", f"The mailbox of {handle} does not hold what it has counted."
