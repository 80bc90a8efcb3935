"""Values that look like credentials, but that the operator has allowed into the store."""

from collections.abc import Iterable

from treadle.store import journal
from treadle.store.database import Database
from treadle.store.journal import Author

EVENT_KIND = "text.allow"


def load(db: Database) -> set[str]:
    """Return the allowed values of every project, since mail and memory cross projects."""
    rows = db.query(f"SELECT * FROM events WHERE kind = '{EVENT_KIND}'")
    return {value for row in rows for value in journal.Event(row).texts.values()}


def record(db: Database, project: str, operator: Author, values: Iterable[str]) -> None:
    """Allow these values, so that they are shown unmasked. Call it inside a transaction."""
    if (allowed := set(values)) and (new := sorted(allowed - load(db))):
        texts = {f"value{number}": value for number, value in enumerate(new, 1)}
        journal.append(db, project, operator, EVENT_KIND, {}, texts)
