"""The traps that have been recorded for files."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory import audience, upkeep
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.store.database import marks


def _applies(scope: Scope, row: Row) -> bool:
    if row["audience"] == audience.ALL:
        return True
    return scope.holds(row["project"], row["repository"]) and scope.is_told(row)


def _recorded(index: Index, paths: list[str]) -> list[Row]:
    """A trap may name a folder. Those for the file itself come first, and then the newest."""
    parts = [path.split("/") for path in paths]
    wanted = {"/".join(names[:count]) or "." for names in parts for count in range(len(names) + 1)}
    sql = (
        f"SELECT * FROM traps JOIN entries USING (num) WHERE path IN {marks(wanted)}"
        " ORDER BY length(path) DESC, at DESC"
    )
    rows = index.db.execute(sql, [*wanted]).fetchall()
    return [row for row in rows if _applies(index.scope, row)]


def at(index: Index, paths: list[str]) -> list[Row]:
    rows = _recorded(index, paths)
    if not rows:
        return []
    from treadle.memory import lineage  # most edits meet no trap

    if not upkeep.confirm(index, rows):
        rows = _recorded(index, paths)
    distinct: dict[str, Row] = {}
    for row in rows:
        if lineage.stands(index, row):
            distinct.setdefault(row["digest"], row)
    return list(distinct.values())
