"""Find the traps that have been recorded for files."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory import audience
from treadle.memory.indexing import refresh
from treadle.memory.indexing.index import Index
from treadle.memory.scope import MemoryScope
from treadle.store.database import placeholders


def _applies(scope: MemoryScope, row: Row) -> bool:
    if row["audience"] == audience.ALL:
        return True
    return scope.has_files_of(row["project"], row["repository"]) and scope.is_in_audience(row)


def _indexed_traps(index: Index, paths: list[str]) -> list[Row]:
    """Return the traps on these paths or their folders, most specific and newest first."""
    parts = [path.split("/") for path in paths]
    wanted = {"/".join(names[:count]) or "." for names in parts for count in range(len(names) + 1)}
    sql = (
        f"SELECT * FROM traps JOIN entries USING (num) WHERE path IN {placeholders(wanted)}"
        " ORDER BY length(path) DESC, at DESC"
    )
    rows = index.db.execute(sql, [*wanted]).fetchall()
    return [row for row in rows if _applies(index.scope, row)]


def find_for_paths(index: Index, paths: list[str]) -> list[Row]:
    """Return the current traps on these paths, without duplicates."""
    rows = _indexed_traps(index, paths)
    if not rows:
        return []
    from treadle.memory import revisions  # imported late, since most files have no trap

    if not refresh.refresh_rows(index, rows):
        rows = _indexed_traps(index, paths)
    distinct: dict[str, Row] = {}
    for row in rows:
        if revisions.is_current(index, row):
            distinct.setdefault(row["digest"], row)
    return list(distinct.values())
