"""Redact the rows of tables, and erase the old bytes from the engine's files."""

import json
from collections.abc import Iterator
from contextlib import suppress

from treadle.errors import Unavailable
from treadle.privacy.redactor import Redactor, ValueRedactor
from treadle.store import journal
from treadle.store.database import Database
from treadle.util.text import map_strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_PRIMARY_KEYS = {
    "results": ("actor", "operation", "key"),
    "parked": ("actor", "task"),
    "runs": ("num",),
    "run_logs": ("run",),
    "run_diffs": ("run",),
}
_COPY_COLUMNS = (
    ("results", "result"),
    ("parked", "claim"),
    ("runs", "detail"),
    ("run_logs", "tail"),
    ("run_diffs", "patch"),
    ("run_diffs", "since_approval"),
)
"""Columns that repeat a text, and that nothing is derived from."""
_JSON_COLUMNS = ("result", "claim")


def candidate_rows(
    db: Database, table: str, project: str, prefilter: str, *columns: str
) -> Iterator["Row"]:
    """Yield a project's rows that may have the substring in one of the columns."""
    condition = " OR ".join(f"{column} LIKE ?" for column in columns)
    sql = f"SELECT * FROM {table} WHERE project = ? AND ({condition})"
    for rows in db.batches(sql, project, *[f"%{prefilter}%"] * len(columns)):
        yield from rows


def redact_copies(db: Database, project: str, redactor: Redactor) -> list[str]:
    """Redact the columns that repeat a text, and return the tables that changed."""
    changed = []
    for table, column in _COPY_COLUMNS:
        for row in candidate_rows(db, table, project, redactor.prefilter, column):
            text = (
                redactor.redact_json(row[column])
                if column in _JSON_COLUMNS
                else redactor(row[column])
            )
            if text != row[column]:
                key = {name: row[name] for name in ("project", *_PRIMARY_KEYS[table])}
                changed.append((table, key, {column: text}))
    for table, key, values in changed:
        db.update(table, key, **values)
    return sorted({table for table, _, _ in changed})


def _cell_has_value(cell: object, redactor: Redactor) -> bool:
    if not isinstance(cell, str) or redactor.prefilter not in (cell := cell.lower()):
        return False
    with suppress(*journal.CORRUPT_ROW_ERRORS):
        if cell.startswith(("{", "[")):
            return bool(map_strings(parsed := json.loads(cell), redactor) != parsed)
    return redactor.would_change(cell)


def find_remaining(db: Database, value: str) -> Iterator[tuple[str | None, str]]:
    """Yield the project, if any, and `table.column` of each cell with the value in any case."""
    redactor = ValueRedactor(value.lower())  # as in a branch that was named after a title
    for table in sorted(set(db.tables()) - {"search"}):
        for rows in db.batches(f"SELECT * FROM {table}"):
            for row in map(dict, rows):
                columns = (name for name, cell in row.items() if _cell_has_value(cell, redactor))
                yield from ((row.get("project"), f"{table}.{name}") for name in columns)


def compact(db: Database) -> bool:
    """Rewrite the engine's files, outside any transaction. False if that could not be finished."""
    try:
        return db.compact(("events", "tasks", "labels", "search", "memory_files", *_PRIMARY_KEYS))
    except Unavailable:
        return False
