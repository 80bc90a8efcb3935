"""Values that look like credentials, and that the operator has let into the store all the same."""

from collections.abc import Iterable

from treadle.store import journal
from treadle.store.database import Database
from treadle.store.journal import Author

KIND = "text.allow"


def allowed(db: Database) -> set[str]:
    """Those of every project, since mail and memory cross projects."""
    rows = db.query(f"SELECT * FROM events WHERE kind = '{KIND}'")
    return {value for row in rows for value in journal.Event(row).texts.values()}


def record(db: Database, project: str, operator: Author, values: Iterable[str]) -> None:
    """Have these values shown as written from now on. Call it inside a transaction."""
    if (given := set(values)) and (new := sorted(given - allowed(db))):
        texts = {f"value{number}": value for number, value in enumerate(new, 1)}
        journal.append(db, project, operator, KIND, {}, texts)
