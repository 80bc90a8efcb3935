"""Which entry has given way to which. It is worked out when asked, so no old file is changed.

An entry gives way to its revisions, except that the operator's last word in a line stands until it
is retired. Until then, all that agents add to that line is only proposed.
"""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory.index import Index


def _revisions(index: Index, row: Row) -> list[Row]:
    return index.rows("revises = ? AND ref != revises ORDER BY at DESC, num DESC", row["ref"])


def _line(index: Index, row: Row) -> list[Row]:
    """The entry and all that comes of it, each before its revisions, and of those the newest."""
    found: dict[int, Row] = {}
    ahead = [row]
    while ahead:
        row = ahead.pop()
        if row["num"] not in found:
            found[row["num"]] = row
            ahead += reversed(_revisions(index, row))
    return list(found.values())


def _first(index: Index, row: Row) -> Row:
    seen = set()
    while row["revises"] and row["num"] not in seen:
        seen.add(row["num"])
        row = next(iter(index.rows("ref = ?", row["revises"])), row)
    return row


def _last_word(index: Index, line: list[Row]) -> Row | None:
    for row in line:
        if row["by_operator"] and not row["is_retired"]:
            later = _line(index, row)[1:]
            if not any(each["by_operator"] for each in later):
                return row
    return None


def _ends(line: list[Row]) -> list[Row]:
    revised = {row["revises"] for row in line if row["revises"] != row["ref"]}
    return [row for row in line if row["ref"] not in revised]


def current(index: Index, row: Row) -> Row | None:
    """The entry itself, or the one that stands for it. None if its line has been retired."""
    line = _line(index, row)
    # Files edited by hand can revise each other in a circle, which must not hide them all.
    ends = _ends(line) or sorted(line, key=lambda each: (-each["at"], -each["num"]))
    return _last_word(index, line) or next((end for end in ends if not end["is_retired"]), None)


def current_of(index: Index, nums: list[int]) -> dict[int, Row | None]:
    """`current` of each of these entries. Most have no revision, and take no further query."""
    sql = """
        SELECT *, is_retired OR EXISTS (SELECT 1 FROM entries WHERE revises = own.ref) AS may_yield
        FROM entries AS own WHERE reason IS NULL AND num IN (SELECT value FROM json_each(?))
    """
    rows = index.db.execute(sql, [str(nums)]).fetchall()
    return {row["num"]: current(index, row) if row["may_yield"] else row for row in rows}


def stands(index: Index, row: Row) -> bool:
    return (now := current(index, row)) is not None and now["num"] == row["num"]


def last_word(index: Index, row: Row) -> Row | None:
    """The operator's entry that stands anywhere in this one's line."""
    return _last_word(index, _line(index, _first(index, row)))


def opposed(index: Index, row: Row) -> Row | None:
    """The operator's entry that this one proposes to replace, if it is a proposal."""
    if row["by_operator"] or not row["revises"] or not stands(index, row):
        return None
    return last_word(index, row)


def rivals(index: Index, row: Row) -> list[Row]:
    """All else that stands in this one's line, the operator's last."""
    others = [each for each in _line(index, _first(index, row)) if each["num"] != row["num"]]
    return sorted((r for r in others if stands(index, r)), key=lambda each: each["by_operator"])
