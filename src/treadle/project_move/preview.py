"""Preview what a move would send, for the person who decides. Call inside one snapshot."""

from collections.abc import Iterator

from treadle.board import allowed_secrets
from treadle.board.model import task_id
from treadle.errors import Refused
from treadle.privacy import credentials
from treadle.privacy.findings import MARKER
from treadle.project_move import archive
from treadle.project_move.tables import OWN_MAIL_SQL
from treadle.store import journal
from treadle.store.database import Database

_COUNTED = {
    "tasks": "tasks WHERE project = ?",
    "tracks": "tasks WHERE project = ? AND band IS NOT NULL",
    "events": "events WHERE project = ?",
    "messages": f"({OWN_MAIL_SQL}) own",
    "notices": "notices WHERE project = ?",
    "questions": "petitions WHERE project = ?",
    "runs": "runs WHERE project = ?",
    "verdicts": "verdicts WHERE project = ?",
    "plans": "track_plans WHERE project = ?",
    "rotations": "rotations WHERE project = ?",
}
_OTHER_TEXT_COLUMNS = (
    ("clones", "main", "config_text", "the settings of {}"),
    ("clones", "main", "workflow_text", "the workflow of {}"),
    ("runs", "num", "plan", "the plan of run {}"),
    ("runs", "num", "detail", "the outcome of run {}"),
)


def counts(db: Database, project: str) -> dict[str, int]:
    return {
        what: db.value(f"SELECT COUNT(*) FROM {rows}", project) for what, rows in _COUNTED.items()
    }


def count_mail_left(db: Database, project: str) -> tuple[int, int]:
    """Count the messages that stay behind, in shared threads, and those still open or unread."""
    left = f"FROM messages WHERE ? IN (project, to_project) AND id NOT IN ({OWN_MAIL_SQL})"
    is_open = (
        "id IN (SELECT message FROM requests WHERE state IN ('open', 'accepted')) OR"
        " (to_project = ? AND open_until > 0) OR"
        " id IN (SELECT message FROM deliveries WHERE project = ? AND is_read = 0)"
    )
    return (
        db.value(f"SELECT COUNT(*) {left}", project, project),
        db.value(f"SELECT COUNT(*) {left} AND ({is_open})", *[project] * 4),
    )


def _all_texts(db: Database, project: str) -> Iterator[tuple[str, str]]:
    sql = "SELECT * FROM events WHERE project = ? AND texts IS NOT NULL ORDER BY seq"
    for row in archive.select_rows(db, sql, project):
        try:
            event = journal.Event(row)
        except journal.CORRUPT_ROW_ERRORS:
            raise archive.invalid_archive_error(f"event {row['seq']} cannot be read") from None
        subject = task_id(event.task) if event.task else event.kind
        for name, text in event.texts.items():
            yield f"the {name} of {subject} (event {event.seq})", text
    for table, key, column, where in _OTHER_TEXT_COLUMNS:
        for row in db.query(f"SELECT {key}, {column} FROM {table} WHERE project = ?", project):
            yield where.format(row[key]), row[column] or ""


def find_credentials(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """Yield where text looks like a credential, and of which kind.

    Earlier versions of a text count.
    """
    allowed = sorted(allowed_secrets.load(db), key=len, reverse=True)
    for where, text in _all_texts(db, project):
        for value in allowed:
            text = text.replace(value, MARKER)
        try:
            credentials.require_none(where, text)
        except Refused as refusal:
            yield where, str(refusal.details["kind"])
