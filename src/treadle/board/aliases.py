"""The ids that imported tasks had before, which go on naming them."""

from __future__ import annotations

from treadle.store.database import Database


def find(db: Database, project: str, alias: str) -> int | None:
    sql = "SELECT task FROM aliases WHERE project = ? AND folded = ?"
    num: int | None = db.value(sql, project, alias.strip().lower())
    return num


def exist(db: Database, project: str) -> bool:
    return db.one("SELECT 1 FROM aliases WHERE project = ? LIMIT 1", project) is not None


def of(db: Database, project: str, task: int) -> list[str]:
    sql = "SELECT alias FROM aliases WHERE project = ? AND task = ?"
    return sorted(db.column(sql, project, task), key=lambda alias: (len(alias), alias))
