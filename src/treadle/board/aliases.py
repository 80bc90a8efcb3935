"""Aliases: the ids that imported tasks had before, which still name them."""

from __future__ import annotations

from treadle.store.database import Database


def find_task(db: Database, project: str, alias: str) -> int | None:
    sql = "SELECT task FROM aliases WHERE project = ? AND folded = ?"
    num: int | None = db.value(sql, project, alias.strip().lower())
    return num


def has_any(db: Database, project: str) -> bool:
    return db.one("SELECT 1 FROM aliases WHERE project = ? LIMIT 1", project) is not None


def for_task(db: Database, project: str, task: int) -> list[str]:
    """Return a task's aliases, shortest first."""
    sql = "SELECT alias FROM aliases WHERE project = ? AND task = ?"
    return sorted(db.column(sql, project, task), key=lambda alias: (len(alias), alias))
