"""Which entry has given way to which. It is worked out when asked, so no old file is changed."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory.index import Index


def is_protected(row: Row) -> bool:
    """An agent's revision of the operator's entry counts only once that has been retired."""
    return bool(row["by_operator"] and not row["is_retired"])


def _successors(index: Index, row: Row) -> list[Row]:
    revisions = index.rows("revises = ? AND ref != revises ORDER BY at DESC, num DESC", row["ref"])
    return [each for each in revisions if each["by_operator"] or not is_protected(row)]


def stands(index: Index, row: Row) -> bool:
    return (now := current(index, row)) is not None and now["num"] == row["num"]


def current(index: Index, row: Row) -> Row | None:
    """The entry itself, or the last in its line. None if that was retired with no successor."""
    seen: dict[int, Row] = {}
    ahead, looped = [row], False
    while ahead:
        row = ahead.pop()
        if row["num"] in seen:
            looped = True
            continue
        seen[row["num"]] = row
        successors = _successors(index, row)
        if not successors and not row["is_retired"]:
            return row
        ahead += reversed(successors)
    # Files edited by hand can revise each other in a circle, which must not hide them all.
    left = [each for each in seen.values() if looped and not each["is_retired"]]
    return max(left, key=lambda each: (each["at"], each["num"]), default=None)


def is_proposal(index: Index, row: Row) -> bool:
    """Whether an agent revises an entry of the operator's that still stands."""
    if row["by_operator"] or not row["revises"]:
        return False
    return any(stands(index, old) for old in index.rows("ref = ? AND by_operator", row["revises"]))
