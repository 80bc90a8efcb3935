"""What a move would send, for the person who decides on it. Call these inside one snapshot."""

from collections.abc import Iterator

from treadle.board import false_alarms
from treadle.board.model import task_id
from treadle.errors import Refused
from treadle.moving import parcel
from treadle.moving.tables import OWN_MAIL
from treadle.privacy import credentials
from treadle.privacy.findings import MARKER
from treadle.store import journal
from treadle.store.database import Database

_COUNTED = {
    "tasks": "tasks WHERE project = ?",
    "tracks": "tasks WHERE project = ? AND band IS NOT NULL",
    "events": "events WHERE project = ?",
    "messages": f"({OWN_MAIL}) own",
    "notices": "notices WHERE project = ?",
    "questions": "petitions WHERE project = ?",
    "runs": "runs WHERE project = ?",
    "verdicts": "verdicts WHERE project = ?",
    "plans": "track_plans WHERE project = ?",
    "rotations": "rotations WHERE project = ?",
}
_KEPT_TEXTS = (
    ("clones", "main", "config_text", "the settings of {}"),
    ("clones", "main", "workflow_text", "the workflow of {}"),
    ("runs", "num", "plan", "the plan of run {}"),
    ("runs", "num", "detail", "the outcome of run {}"),
)


def counts(db: Database, project: str) -> dict[str, int]:
    return {
        what: db.value(f"SELECT COUNT(*) FROM {rows}", project) for what, rows in _COUNTED.items()
    }


def mail_left(db: Database, project: str) -> tuple[int, int]:
    """How many messages stay with other projects' threads; and how many of them await someone."""
    left = f"FROM messages WHERE ? IN (project, to_project) AND id NOT IN ({OWN_MAIL})"
    is_open = (
        "id IN (SELECT message FROM requests WHERE state IN ('open', 'accepted')) OR"
        " (to_project = ? AND open_until > 0) OR"
        " id IN (SELECT message FROM deliveries WHERE project = ? AND is_read = 0)"
    )
    return (
        db.value(f"SELECT COUNT(*) {left}", project, project),
        db.value(f"SELECT COUNT(*) {left} AND ({is_open})", *[project] * 4),
    )


def _texts(db: Database, project: str) -> Iterator[tuple[str, str]]:
    sql = "SELECT * FROM events WHERE project = ? AND texts IS NOT NULL ORDER BY seq"
    for row in parcel.select(db, sql, project):
        try:
            event = journal.Event(row)
        except journal.UNREADABLE:
            raise parcel.invalid(f"event {row['seq']} cannot be read") from None
        about = task_id(event.task) if event.task else event.kind
        for name, text in event.texts.items():
            yield f"the {name} of {about} (event {event.seq})", text
    for table, key, column, where in _KEPT_TEXTS:
        for row in db.query(f"SELECT {key}, {column} FROM {table} WHERE project = ?", project):
            yield where.format(row[key]), row[column] or ""


def credentials_in(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """Where text looks like a credential, and of which kind. Earlier versions of a text count."""
    allowed = sorted(false_alarms.allowed(db), key=len, reverse=True)
    for where, text in _texts(db, project):
        for value in allowed:
            text = text.replace(value, MARKER)
        try:
            credentials.require_none(where, text)
        except Refused as found:
            yield where, str(found.details["kind"])
