"""The operations behind the `memory` toolset, which shows every header key that icarus has."""

import os
from collections.abc import Sequence
from sqlite3 import Row
from typing import Annotated, Literal, TypedDict

from treadle.agents import actors
from treadle.memory import entries, pending, recall
from treadle.memory.header import Value
from treadle.memory.index import Index
from treadle.operations import arguments as a
from treadle.operations import memory, memory_adding, memory_brief, memory_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.memory_adding import OptionalRef
from treadle.operations.memory_desk import Desk
from treadle.operations.memory_shapes import Entry
from treadle.operations.site import Site
from treadle.projects.config import MAX_RECALLED

_OTHER_KEYS = ("platform", "tier", "session_id", "source_tool", "source_hash")
_DIGEST_TYPES = (entries.REVIEW, "dialogue", "decision")
_MAX_OF_A_KIND = 3
_MAX_SCANNED = 1_000


class WrittenEntry(TypedDict):
    entry: Entry
    path: str


class RankedEntries(TypedDict):
    items: list[Entry]
    scores: dict[str, float]
    """By file."""
    warnings: list[str]


class PendingEntries(shapes.Page[Entry]):
    counts: dict[str, int]


class Digest(TypedDict):
    waiting: PendingEntries
    mine: list[Entry]
    others: list[Entry]


def _read(index: Index, rows: list[Row]) -> list[Entry]:
    memory_shapes.look_ahead(index, rows)
    items = []
    for row, entry in index.read(rows):
        item = memory_shapes.of(index.scope, entry, memory_shapes.standing(index, row))
        item["header"] |= {k: shapes.masked(t) for k in _OTHER_KEYS if (t := entry.header.text(k))}
        items.append(item)
    return items


def _headers(index: Index, rows: list[Row]) -> list[Entry]:
    return [{**item, "body": ""} for item in _read(index, rows)]


@operation("site", needs_project=False, uses_memory_dir=True, writes=True)
def memory_file(
    site: Site,
    content: Annotated[str, a.Prose(200_000, lines=True)],
    *,
    type: Annotated[str, a.NAME],
    summary: Annotated[str, a.Prose(500)],
    tags: Annotated[Sequence[str], a.Shared(64)] = (),
    status: Annotated[str | None, a.Shared(64)] = None,
    outcome: Annotated[str | None, a.Prose(1_000)] = None,
    review_of: OptionalRef = None,
    revises: OptionalRef = None,
    closes: OptionalRef = None,
    customer_id: Annotated[str | None, a.Shared(100)] = None,
    assigned_to: Annotated[str | None, a.NAME] = None,
    training_value: Literal["high", "normal", "low"] | None = None,
    verified: Literal["true", "false"] | None = None,
    evidence: Annotated[str | None, a.Prose(1_000)] = None,
    source_tool: Annotated[str | None, a.Shared(100)] = None,
    artifact_paths: Annotated[Sequence[str], a.Prose(1_000)] = (),
    key: a.Key = None,
) -> WrittenEntry:
    """Add an entry. Those of its paths that are no files of the project are only named."""
    desk = Desk(site, writes=True)
    prose: dict[str, object] = {
        "content": content,
        "summary": summary,
        "outcome": outcome,
        "evidence": evidence,
    }
    words = {
        "type": type.lower(),
        "status": status and status.lower(),
        "review_of": review_of,
        "revises": revises,
        "closes": closes,
        "customer_id": customer_id,
        "assigned_to": assigned_to and actors.checked_handle(assigned_to),
        "training_value": training_value,
        "verified": verified,
        "source_tool": source_tool,
    }
    fields: dict[str, Value] = {name: value or "" for name, value in words.items()}
    fields["tags"] = list(dict.fromkeys(tags))
    tied, prose["artifact_paths"] = memory_adding.sorted_paths(desk, artifact_paths)
    entry = memory_adding.write(desk, prose, fields, tied, key)
    folder = desk.scope.folder
    is_hidden = desk.scope.is_shared or folder.label != folder.path
    return {"entry": entry, "path": os.path.join("" if is_hidden else folder.path, entry["file"])}


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_ranked(
    site: Site,
    query: Annotated[str, a.Text(1_000_000, lines=True)],
    *,
    limit: Annotated[int | None, a.Between(0, MAX_RECALLED)] = None,
    agent: Annotated[str | None, a.NAME] = None,
    project: Annotated[str | None, a.NAME] = None,
) -> RankedEntries:
    """Recall entries with their scores, favouring those of this agent and of this project."""
    desk = Desk(site)
    count = desk.scope.max_results if limit is None else limit
    favoured = {"agent": agent, "project": project}

    def work(index: Index) -> tuple[list[Entry], dict[str, float]]:
        if named := index.rows("ref = ?", query.strip().lower()):
            return memory_shapes.within(desk, _read(index, named[:count]), None), {}
        found = recall.scored(index, memory.with_meaning(desk, index, query), count, favoured)
        items = _read(index, [row for _, row in found])
        scores = {entries.shown(row["name"]): score for score, row in found}
        return memory_shapes.within(desk, items, desk.scope.max_characters), scores

    items, scores = desk.consult(work)
    return {"items": items, "scores": scores, "warnings": desk.all_warnings()}


def _by_kind(desk: Desk, index: Index, customer: str | None) -> dict[str, list[Row]]:
    """Group pending entries as icarus does: a ticket that another has written is a handoff."""
    kinds: dict[str, list[Row]] = {k: [] for k in (pending.HANDOFF, pending.REVIEW, pending.TICKET)}
    for kind, row in sorted(pending.find(index, desk.me), key=lambda each: -each[1]["at"]):
        if customer and kind != pending.REVIEW and row["customer"] != customer.lower():
            continue
        if kind == pending.TICKET and row["agent"] not in desk.me.names[:1]:
            kind = pending.HANDOFF
        if kind in kinds:
            kinds[kind].append(row)
    return kinds


def _pending_page(
    index: Index, kinds: dict[str, list[Row]], shown: list[tuple[str, Row]]
) -> PendingEntries:
    memory_shapes.look_ahead(index, [row for _, row in shown])
    counts = {kind: len(rows) for kind, rows in kinds.items()}
    return {
        "items": [{**item, "kind": kind} for kind, row in shown for item in _headers(index, [row])],
        "total": sum(counts.values()),
        "counts": counts,
    }


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_waiting(
    site: Site,
    *,
    customer: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> PendingEntries:
    """List the headers of the caller's pending entries, a kind at a time."""
    desk = Desk(site)

    def work(index: Index) -> PendingEntries:
        kinds = _by_kind(desk, index, customer)
        found = [(kind, row) for kind, rows in kinds.items() for row in rows]
        return _pending_page(index, kinds, found[offset : offset + limit])

    return desk.consult(work)


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_digest(site: Site) -> Digest:
    """List a few pending entries of each kind, the caller's latest, and others' decisions."""
    desk = Desk(site)

    def work(index: Index) -> Digest:
        kinds = _by_kind(desk, index, None)
        first = [(kind, row) for kind, rows in kinds.items() for row in rows[:_MAX_OF_A_KIND]]
        mine, others = memory_brief.recent(desk, index)
        mine = memory_brief.latest(index, mine)
        read = (each for row in others[:_MAX_SCANNED] for each in index.read([row]))
        others = memory_brief.latest(index, (row for row, e in read if e.type in _DIGEST_TYPES))
        memory_shapes.look_ahead(index, [*mine, *others, *(row for _, row in first)])
        return {
            "waiting": _pending_page(index, kinds, first),
            "mine": _headers(index, mine),
            "others": _headers(index, others),
        }

    return desk.consult(work)
