"""The entries that wait for somebody."""

from __future__ import annotations

from sqlite3 import Row

from treadle.agents.actors import OPERATOR, Actor
from treadle.memory import lineage
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.store.database import marks

HANDOFF, REVIEW, TICKET, PROPOSAL = KINDS = ("handoff", "review", "ticket", "proposal")


class Addressee:
    """One who goes by `names`, its own first, and by its `host`'s name in its own project."""

    def __init__(self, scope: Scope, actor: Actor, author: str | None = None) -> None:
        names = author, actor.handle, scope.standing_name(actor)
        self.names = [name.lower() for name in names if name]
        self.handle = actor.handle.lower()
        self.host = actor.caller_host
        self.is_operator = actor.kind == OPERATOR


def proposals(index: Index) -> list[tuple[Row, Row]]:
    """Each with the operator's entry that it would replace."""
    revisions = index.rows("revises IS NOT NULL AND NOT is_cold ORDER BY at")
    return [(row, old) for row in revisions if (old := lineage.opposed(index, row))]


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
        found |= {row["num"]: (PROPOSAL, row) for row, _ in proposals(index)}
    standing = [(kind, row) for kind, row in found.values() if lineage.stands(index, row)]
    return sorted(
        standing, key=lambda each: (KINDS.index(each[0]), -each[1]["at"], -each[1]["num"])
    )


def unasked(index: Index, me: Addressee) -> list[tuple[str, Row]]:
    """Of another project's, only those addressed to this very session, not to a name it shares."""
    return [
        (kind, row)
        for kind, row in find(index, me)
        if index.scope.is_told(row) or me.handle in (row["assignee"], row["reviewed"])
    ]


def is_for(me: Addressee, row: Row) -> bool:
    """Whether it was ever addressed to this caller, who may therefore close it."""
    return bool({row["assignee"], row["reviewed"]} & {*me.names, me.host} - {None})
