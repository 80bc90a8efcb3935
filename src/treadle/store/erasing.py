"""Redacting the rows of tables, and leaving nothing of the old ones in the engine's files."""

import json
from collections.abc import Iterator
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.privacy.redactor import Redactor, ValueRedactor
from treadle.store import journal
from treadle.store.database import Database
from treadle.text import map_strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_KEYS = {
    "results": ("actor", "operation", "key"),
    "parked": ("actor", "task"),
    "runs": ("num",),
    "run_logs": ("run",),
    "run_diffs": ("run",),
}
_COPIES = (
    ("results", "result"),
    ("parked", "claim"),
    ("runs", "detail"),
    ("run_logs", "tail"),
    ("run_diffs", "patch"),
)
"""Columns that repeat a text, and that nothing is derived from."""
_JSON = ("result", "claim")


def rows_with(db: Database, table: str, project: str, clue: str, *columns: str) -> Iterator["Row"]:
    """A project's rows that may have the clue in one of the columns."""
    holds = " OR ".join(f"{column} LIKE ?" for column in columns)
    sql = f"SELECT * FROM {table} WHERE project = ? AND ({holds})"
    for rows in db.batches(sql, project, *[f"%{clue}%"] * len(columns)):
        yield from rows


def redact_copies(db: Database, project: str, redact: Redactor) -> list[str]:
    """Returns the tables that it changed."""
    changed = []
    for table, column in _COPIES:
        for row in rows_with(db, table, project, redact.clue, column):
            text = redact.in_json(row[column]) if column in _JSON else redact(row[column])
            if text != row[column]:
                key = {name: row[name] for name in ("project", *_KEYS[table])}
                changed.append((table, key, {column: text}))
    for table, key, values in changed:
        db.update(table, key, **values)
    return sorted({table for table, _, _ in changed})


def _holds(cell: object, redact: Redactor) -> bool:
    if not isinstance(cell, str) or redact.clue not in (cell := cell.lower()):
        return False
    with suppress(*journal.UNREADABLE):
        if cell.startswith(("{", "[")):
            return bool(map_strings(parsed := json.loads(cell), redact) != parsed)
    return redact.changes(cell)


def remains(db: Database, value: str) -> Iterator[tuple[str | None, str]]:
    """The project, if any, and the `table.column` of each cell that has the value in any case."""
    redact = ValueRedactor(value.lower())  # as in a branch that was named after a title
    for table in sorted(set(db.tables()) - {"search"}):
        for rows in db.batches(f"SELECT * FROM {table}"):
            for row in map(dict, rows):
                found = (name for name, cell in row.items() if _holds(cell, redact))
                yield from ((row.get("project"), f"{table}.{name}") for name in found)


def compact(db: Database) -> bool:
    """Rewrite the engine's files, outside any transaction. False if that could not be finished."""
    try:
        return db.compact(("events", "tasks", "labels", "search", "memory_files", *_KEYS))
    except Unavailable:
        return False
