"""Pins: the operator's standing rules, which reach every session and run of their project."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory import revisions
from treadle.memory.indexing import refresh
from treadle.memory.indexing.index import Index

MAX_PINS = 20
MAX_PIN_BYTES = 1_000
MAX_TOTAL_BYTES = 3_000
"""The size of all the pins of a project. With this, they fit in one prompt's hook reply."""


def is_pinned(index: Index, row: Row) -> bool:
    """Return whether the entry has a pin, and is neither retired nor superseded."""
    return bool(row["has_pin"]) and revisions.is_current(index, row)


def find_in_chain(index: Index, row: Row) -> Row | None:
    """Return the pinned entry that the operator's revision of this entry would replace."""
    if is_pinned(index, row):
        return row
    latest = revisions.find_operator_entry(index, row)
    return latest if latest and latest["has_pin"] else None


def find_all(index: Index) -> list[Row]:
    """Return the pinned entries of every project, oldest first."""
    return [row for row in index.select("has_pin ORDER BY at, num") if is_pinned(index, row)]


def find_automatic(index: Index) -> list[Row]:
    """Return the pinned entries that reach the caller, oldest first and without duplicates.

    The index may lag, so their files are checked.
    """
    rows = find_all(index)
    if rows and not refresh.refresh_rows(index, rows):
        rows = find_all(index)
    return list({row["digest"]: row for row in rows if index.scope.is_in_audience(row)}.values())


def exclude(rows: list[Row], pinned: list[Row]) -> list[Row]:
    """Return the rows that are neither one of the pinned entries nor a duplicate of one."""
    digests = {row["digest"] for row in pinned}
    return [row for row in rows if row["digest"] not in digests]
