"""The entries that wait for somebody."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory import lineage
from treadle.memory.index import Index
from treadle.store.database import marks

HANDOFF, REVIEW, TICKET, PROPOSAL = KINDS = ("handoff", "review", "ticket", "proposal")


class Addressee:
    """One who goes by `names`, and also answers to its `host`'s name in its own project."""

    def __init__(self, *names: str | None, host: str | None, is_operator: bool = False) -> None:
        self.names = [name.lower() for name in names if name]
        self.host = host
        self.is_operator = is_operator


def proposals(index: Index) -> list[Row]:
    revisions = index.rows("revises IS NOT NULL AND is_active ORDER BY at")
    return [r for r in revisions if lineage.is_proposal(index, r) and lineage.stands(index, r)]


def find(index: Index, me: Addressee) -> list[tuple[str, Row]]:
    """Each with its kind: handoffs first, then reviews, tickets and proposals, newest first."""
    names = [*me.names, me.host]
    found: dict[int, tuple[str, Row]] = {}
    for column in ("assignee", "reviewed"):
        for row in index.rows(f"{column} IN {marks(names)} AND is_active", *names):
            if row[column] not in me.names and not index.scope.owns(row["project"]):
                continue
            if column == "assignee" and not row["is_open"]:
                continue
            if column == "assignee" and row["customer"]:
                found[row["num"]] = TICKET, row
            elif row["agent"] not in me.names[:1]:
                found[row["num"]] = HANDOFF if column == "assignee" else REVIEW, row
    if me.is_operator:
        found |= {row["num"]: (PROPOSAL, row) for row in proposals(index)}
    standing = [(kind, row) for kind, row in found.values() if lineage.stands(index, row)]
    return sorted(
        standing, key=lambda each: (KINDS.index(each[0]), -each[1]["at"], -each[1]["num"])
    )


def is_for(me: Addressee, row: Row) -> bool:
    """Whether it was ever addressed to this caller, who may therefore close it."""
    return bool({row["assignee"], row["reviewed"]} & {*me.names, me.host} - {None})
