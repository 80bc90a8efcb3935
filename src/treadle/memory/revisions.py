"""Revision chains: which entry supersedes which.

This is computed on demand, so no old file is changed. Revisions supersede an entry, except that the
operator's latest entry in a chain stays current until it is retired. Until then, whatever agents
add to that chain is only a proposal.
"""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory.indexing.index import Index


def _direct_revisions(index: Index, row: Row) -> list[Row]:
    return index.select("revises = ? AND ref != revises ORDER BY at DESC, num DESC", row["ref"])


def _chain_from(index: Index, row: Row) -> list[Row]:
    """Return the entry and all its descendants, each before its revisions, newest first."""
    chain: dict[int, Row] = {}
    stack = [row]
    while stack:
        row = stack.pop()
        if row["num"] not in chain:
            chain[row["num"]] = row
            stack += reversed(_direct_revisions(index, row))
    return list(chain.values())


def _find_root(index: Index, row: Row) -> Row:
    seen = set()
    while row["revises"] and row["num"] not in seen:
        seen.add(row["num"])
        row = next(iter(index.select("ref = ?", row["revises"])), row)
    return row


def _latest_by_operator(index: Index, chain: list[Row]) -> Row | None:
    for row in chain:
        if row["by_operator"] and not row["is_retired"]:
            later = _chain_from(index, row)[1:]
            if not any(other["by_operator"] for other in later):
                return row
    return None


def _leaves(chain: list[Row]) -> list[Row]:
    revised = {row["revises"] for row in chain if row["revises"] != row["ref"]}
    return [row for row in chain if row["ref"] not in revised]


def find_current(index: Index, row: Row) -> Row | None:
    """Return the entry or the one that supersedes it; None if its chain is retired."""
    chain = _chain_from(index, row)
    # Files edited by hand can revise each other in a circle, which must not hide them all.
    leaves = _leaves(chain) or sorted(chain, key=lambda other: (-other["at"], -other["num"]))
    return _latest_by_operator(index, chain) or next(
        (end for end in leaves if not end["is_retired"]), None
    )


def find_current_many(index: Index, nums: list[int]) -> dict[int, Row | None]:
    """Return `find_current` for each entry. Most have no revision, and need no more queries."""
    sql = """
        SELECT *, is_retired OR EXISTS (SELECT 1 FROM entries WHERE revises = own.ref) AS may_be_old
        FROM entries AS own WHERE reason IS NULL AND num IN (SELECT value FROM json_each(?))
    """
    rows = index.db.execute(sql, [str(nums)]).fetchall()
    return {row["num"]: find_current(index, row) if row["may_be_old"] else row for row in rows}


def is_current(index: Index, row: Row) -> bool:
    return (latest := find_current(index, row)) is not None and latest["num"] == row["num"]


def find_operator_entry(index: Index, row: Row) -> Row | None:
    """Return the operator's current entry anywhere in this entry's chain."""
    return _latest_by_operator(index, _chain_from(index, _find_root(index, row)))


def find_proposal_target(index: Index, row: Row) -> Row | None:
    """Return the operator's entry that this one proposes to replace, if it is a proposal."""
    if row["by_operator"] or not row["revises"] or not is_current(index, row):
        return None
    return find_operator_entry(index, row)


def find_competing(index: Index, row: Row) -> list[Row]:
    """Return the other current entries of this entry's chain, with the operator's last."""
    others = [
        other for other in _chain_from(index, _find_root(index, row)) if other["num"] != row["num"]
    ]
    return sorted(
        (r for r in others if is_current(index, r)), key=lambda other: other["by_operator"]
    )
