"""The operations behind the `memory` toolset, which imitates the icarus memory plugin."""

import os
from collections.abc import Sequence
from sqlite3 import Row
from typing import Annotated, Literal, TypedDict

from treadle.memory import entries, lookup, pending
from treadle.memory.header import HeaderValue
from treadle.memory.indexing.index import Index
from treadle.memory.search import recall
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import adding, briefing, memory_responses, reading
from treadle.operations.memory.adding import OptionalRef
from treadle.operations.memory.context import MemoryContext
from treadle.operations.memory.memory_responses import EntryResponse
from treadle.projects.config import MAX_RECALLED

_EXTRA_HEADER_KEYS = ("platform", "tier", "session_id", "source_tool", "source_hash")
_DIGEST_TYPES = (entries.REVIEW, "dialogue", "decision")
_MAX_PER_KIND = 3
_MAX_SCANNED = 1_000


class WrittenEntry(TypedDict):
    """A new entry and the path of its file."""

    entry: EntryResponse
    path: str


class RankedEntries(TypedDict):
    """Recalled entries, best first, with their scores."""

    items: list[EntryResponse]
    scores: dict[str, float]
    """The scores, by file name."""
    warnings: list[str]


class PendingEntries(responses.Page[EntryResponse]):
    """A page of pending entries, with counts by kind."""

    counts: dict[str, int]


class MemoryBrief(TypedDict):
    """Pending entries, and the latest entries of the caller and of others."""

    waiting: PendingEntries
    mine: list[EntryResponse]
    others: list[EntryResponse]


def _read_entries(index: Index, rows: list[Row]) -> list[EntryResponse]:
    """Read the rows' entries, adding the header keys that only icarus shows."""
    memory_responses.prefetch_fingerprints(index, rows)
    items = []
    for row, entry in index.read_entries(rows):
        item = memory_responses.build_entry(
            index.scope, entry, memory_responses.revision_warning(index, row)
        )
        item["header"] |= {
            k: responses.mask(t) for k in _EXTRA_HEADER_KEYS if (t := entry.header.text(k))
        }
        items.append(item)
    return items


def _read_headers(index: Index, rows: list[Row]) -> list[EntryResponse]:
    return [{**item, "body": ""} for item in _read_entries(index, rows)]


@operation("custom", needs_project=False, uses_memory_dir=True, writes=True)
def memory_file(
    executor: Executor,
    content: Annotated[str, a.Prose(200_000, lines=True)],
    *,
    type: Annotated[str, a.NAME],
    summary: Annotated[str, a.Prose(500)],
    tags: Annotated[Sequence[str], a.SharedText(64)] = (),
    status: Annotated[str | None, a.SharedText(64)] = None,
    outcome: Annotated[str | None, a.Prose(1_000)] = None,
    review_of: OptionalRef = None,
    revises: OptionalRef = None,
    closes: OptionalRef = None,
    customer_id: Annotated[str | None, a.SharedText(100)] = None,
    assigned_to: Annotated[str | None, a.NAME] = None,
    training_value: Literal["high", "normal", "low"] | None = None,
    verified: Literal["true", "false"] | None = None,
    evidence: Annotated[str | None, a.Prose(1_000)] = None,
    source_tool: Annotated[str | None, a.SharedText(100)] = None,
    artifact_paths: Annotated[Sequence[str], a.Prose(1_000)] = (),
    key: a.Key = None,
) -> WrittenEntry:
    """Add an entry. Paths that are not files of the project are recorded only as text.

    `memory_write` refuses those paths, lacks four of the header keys, and returns no path.
    """
    memory_context = MemoryContext(executor, writes=True)
    prose: dict[str, object] = {
        "content": content,
        "summary": summary,
        "outcome": outcome,
        "evidence": evidence,
    }
    header_values = {
        "type": type,
        "status": status and status.lower(),
        "review_of": review_of,
        "revises": revises,
        "closes": closes,
        "customer_id": customer_id,
        "assigned_to": assigned_to,
        "training_value": training_value,
        "verified": verified,
        "source_tool": source_tool,
    }
    fields: dict[str, HeaderValue] = {name: value or "" for name, value in header_values.items()}
    fields["tags"] = list(tags)
    project_files, prose["artifact_paths"] = adding.partition_paths(memory_context, artifact_paths)
    entry = adding.write_entry(memory_context, prose, fields, project_files, key)
    folder = memory_context.scope.folder
    is_hidden = memory_context.scope.is_shared or folder.label != folder.path
    return {"entry": entry, "path": os.path.join("" if is_hidden else folder.path, entry["file"])}


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_ranked(
    executor: Executor,
    query: Annotated[str, a.Text(1_000_000, lines=True)],
    *,
    limit: Annotated[int | None, a.Between(0, MAX_RECALLED)] = None,
    agent: Annotated[str | None, a.NAME] = None,
    project: Annotated[str | None, a.NAME] = None,
) -> RankedEntries:
    """Recall entries with their scores, favouring those of this agent and of this project.

    `memory_recall` has no scores, and cannot favour an agent or a project.
    """
    memory_context = MemoryContext(executor)
    count = memory_context.scope.max_results if limit is None else limit
    favoured = {"agent": agent, "project": project}

    def read(index: Index) -> tuple[list[EntryResponse], dict[str, float]]:
        if exact := lookup.find_by_full_ref(index, query):
            items = _read_entries(index, exact[:count])
            return memory_responses.truncate(memory_context, items, None), {}
        search = reading.build_search(memory_context, index, query)
        scored = recall.recall_with_boosts(index, search, count, favoured)
        items = _read_entries(index, [row for _, row in scored])
        scores = {entries.display_name(row["name"]): score for score, row in scored}
        max_characters = memory_context.scope.max_characters
        return memory_responses.truncate(memory_context, items, max_characters), scores

    items, scores = memory_context.with_index(read)
    return {"items": items, "scores": scores, "warnings": memory_context.all_warnings()}


def _group_pending(
    memory_context: MemoryContext, index: Index, customer: str | None
) -> dict[str, list[Row]]:
    """Group pending entries as icarus does: a ticket from another agent is a handoff."""
    kinds: dict[str, list[Row]] = {k: [] for k in (pending.HANDOFF, pending.REVIEW, pending.TICKET)}
    for kind, row in sorted(
        pending.find_pending(index, memory_context.addressee), key=lambda pair: -pair[1]["at"]
    ):
        if customer and kind != pending.REVIEW and row["customer"] != customer.lower():
            continue
        if kind == pending.TICKET and row["agent"] not in memory_context.addressee.names[:1]:
            kind = pending.HANDOFF
        if kind in kinds:
            kinds[kind].append(row)
    return kinds


def _pending_page(
    index: Index, kinds: dict[str, list[Row]], shown: list[tuple[str, Row]]
) -> PendingEntries:
    memory_responses.prefetch_fingerprints(index, [row for _, row in shown])
    counts = {kind: len(rows) for kind, rows in kinds.items()}
    return {
        "items": [
            {**item, "kind": kind} for kind, row in shown for item in _read_headers(index, [row])
        ],
        "total": sum(counts.values()),
        "counts": counts,
    }


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_waiting(
    executor: Executor,
    *,
    customer: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> PendingEntries:
    """List the headers of the caller's pending entries, a kind at a time.

    `memory_pending` groups and filters differently, and lacks icarus's header keys.
    """
    memory_context = MemoryContext(executor)

    def read(index: Index) -> PendingEntries:
        kinds = _group_pending(memory_context, index, customer)
        all_rows = [(kind, row) for kind, rows in kinds.items() for row in rows]
        return _pending_page(index, kinds, all_rows[offset : offset + limit])

    return memory_context.with_index(read)


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_digest(executor: Executor) -> MemoryBrief:
    """List a few pending entries of each kind, the caller's latest, and others' decisions.

    `memory_brief` groups pending entries differently, and does not filter others' entries by type.
    """
    memory_context = MemoryContext(executor)

    def read(index: Index) -> MemoryBrief:
        kinds = _group_pending(memory_context, index, None)
        first = [(kind, row) for kind, rows in kinds.items() for row in rows[:_MAX_PER_KIND]]
        mine, others = briefing.recent_rows(memory_context, index)
        mine = briefing.first_current_rows(index, mine)
        scanned = (pair for row in others[:_MAX_SCANNED] for pair in index.read_entries([row]))
        others = briefing.first_current_rows(
            index, (row for row, e in scanned if e.type in _DIGEST_TYPES)
        )
        memory_responses.prefetch_fingerprints(index, [*mine, *others, *(row for _, row in first)])
        return {
            "waiting": _pending_page(index, kinds, first),
            "mine": _read_headers(index, mine),
            "others": _read_headers(index, others),
        }

    return memory_context.with_index(read)
