"""Pending entries: the handoffs, reviews, tickets and proposals that await somebody."""

from __future__ import annotations

from sqlite3 import Row

from treadle.agents.actors import OPERATOR, Actor
from treadle.memory import revisions
from treadle.memory.indexing.index import Index
from treadle.memory.scope import MemoryScope
from treadle.store.database import placeholders

HANDOFF, REVIEW, TICKET, PROPOSAL = KINDS = ("handoff", "review", "ticket", "proposal")


class Addressee:
    """The names by which entries can be addressed to a caller.

    `names` starts with the caller's own name. `host` counts only within the caller's project.
    """

    def __init__(self, scope: MemoryScope, actor: Actor, author: str | None = None) -> None:
        names = author, actor.handle, scope.default_author(actor)
        self.names = [name.lower() for name in names if name]
        self.handle = actor.handle.lower()
        self.host = actor.caller_host
        self.is_operator = actor.kind == OPERATOR


def find_proposals(index: Index) -> list[tuple[Row, Row]]:
    """Return each proposal with the operator's entry that it would replace."""
    revising_rows = index.select("revises IS NOT NULL AND NOT is_cold ORDER BY at")
    return [
        (row, old) for row in revising_rows if (old := revisions.find_proposal_target(index, row))
    ]


def find_proposed_pins(index: Index) -> list[Row]:
    """Return the entries that agents propose to pin, except those in `find_proposals`."""
    return [
        row
        for row in index.select("pin_proposer IS NOT NULL AND NOT is_cold ORDER BY at")
        if revisions.is_current(index, row) and not revisions.find_proposal_target(index, row)
    ]


def find_pending(index: Index, addressee: Addressee) -> list[tuple[str, Row]]:
    """Return the caller's pending entries, each with its kind.

    Handoffs come first, then reviews, tickets and proposals, each newest first.
    """
    names = [*addressee.names, addressee.host]
    pending_by_num: dict[int, tuple[str, Row]] = {}
    for column in ("assignee", "reviewed"):
        for row in index.select(f"{column} IN {placeholders(names)} AND is_active", *names):
            is_for_host = row[column] not in addressee.names
            if is_for_host and not index.scope.is_own_project(row["project"]):
                continue
            if column == "assignee" and not row["is_open"]:
                continue
            if column == "assignee" and row["customer"]:
                pending_by_num[row["num"]] = TICKET, row
            elif row["agent"] not in addressee.names[:1]:
                pending_by_num[row["num"]] = HANDOFF if column == "assignee" else REVIEW, row
    if addressee.is_operator:
        pending_by_num |= {row["num"]: (PROPOSAL, row) for row, _ in find_proposals(index)}
        pending_by_num |= {row["num"]: (PROPOSAL, row) for row in find_proposed_pins(index)}
    current = [
        (kind, row) for kind, row in pending_by_num.values() if revisions.is_current(index, row)
    ]
    return sorted(current, key=lambda pair: (KINDS.index(pair[0]), -pair[1]["at"], -pair[1]["num"]))


def find_automatic(index: Index, addressee: Addressee) -> list[tuple[str, Row]]:
    """Return the pending entries that a hook may show automatically.

    Another project's entry must be addressed to this very session, not to a name that it shares.
    """
    return [
        (kind, row)
        for kind, row in find_pending(index, addressee)
        if index.scope.is_in_audience(row) or addressee.handle in (row["assignee"], row["reviewed"])
    ]


def is_addressed_to(addressee: Addressee, row: Row) -> bool:
    """Return whether the entry was ever addressed to this caller, who may then close it."""
    return bool({row["assignee"], row["reviewed"]} & {*addressee.names, addressee.host} - {None})
