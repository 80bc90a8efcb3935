"""Response types for memory entries, and cutting lists of them to a size limit."""

import json
from sqlite3 import Row
from typing import NotRequired, TypedDict

from treadle.memory import entries, linked_files, revisions, size_budget
from treadle.memory.indexing.index import Index
from treadle.memory.scope import MemoryScope
from treadle.operations.core import responses
from treadle.operations.memory.context import MemoryContext
from treadle.util.text import abbreviate_list, iso_timestamp

_MAX_TOOL_REPLY_BYTES = 14_000
_CHARACTERS_PER_LISTED_ENTRY = 1_000
# fmt: off
_EXTRA_HEADER_KEYS = (
    "assigned_to", "customer_id", "review_of", "revises", "outcome", "closed_by",
    "training_value", "verified", "evidence", "shared_by", "all_projects", "pin_proposed_by",
)
# fmt: on


class MatchingLine(TypedDict):
    """A line of an entry's file that contains the searched text."""

    line: int
    text: str


class EntryResponse(TypedDict):
    """A memory entry, as every interface returns it."""

    id: str
    ref: str
    agent: str
    type: str
    summary: str
    body: str
    cut: bool
    at: str
    project: str | None
    status: str | None
    tags: list[str]
    files: list[str]
    stale: bool | None
    pinned: bool
    warning: str | None
    header: dict[str, str]
    file: str
    is_proposal: NotRequired[bool]
    """Only on one whole entry, and only if the operator has yet to accept its revision."""
    kind: NotRequired[str]
    matches: NotRequired[list[MatchingLine]]


class EntryPage(responses.Page[EntryResponse]):
    """A page of entries, with warnings."""

    warnings: list[str]


def build_entry(
    scope: MemoryScope, entry: entries.Entry, warning: str | None = None
) -> EntryResponse:
    """Build an entry's response, with secrets masked and its linked files checked."""
    mask, changed = responses.mask, linked_files.find_changed(scope, entry)
    warnings = [warning] if warning else []
    if entry.pin_proposer:
        warnings.append("its pin is only a proposal until the operator accepts it")
    if changed:
        warnings.append(f"may be out of date: {abbreviate_list(changed)} changed since")
    return {
        "id": entry.id,
        "ref": entry.ref,
        "agent": entry.agent,
        "type": entry.type,
        "summary": mask(entry.summary),
        "body": mask(entry.body),
        "cut": False,
        "at": iso_timestamp(entry.at),
        "project": entry.project or None,
        "status": entry.status or None,
        "tags": [mask(tag) for tag in entry.tags],
        "files": entry.paths,
        "stale": None if changed is None else bool(changed),
        "pinned": entry.has_pin and entry.status != entries.SUPERSEDED,
        "warning": "; ".join(warnings) or None,
        "header": {k: mask(text) for k in _EXTRA_HEADER_KEYS if (text := entry.header.text(k))},
        "file": entry.file,
    }


def proposal_warning(revised: str) -> str:
    return f"only a proposal: {revised} stands until the operator accepts this"


def revision_warning(index: Index, row: Row) -> str | None:
    """Return a warning if the entry is retired, superseded or only a proposal."""
    current = revisions.find_current(index, row)
    if current is None:
        return "retired"
    if current["num"] != row["num"]:
        return f"has given way to {current['ref']}"
    return (
        proposal_warning(old["ref"])
        if (old := revisions.find_proposal_target(index, row))
        else None
    )


def prefetch_fingerprints(index: Index, rows: list[Row]) -> None:
    """Load fingerprints before rows are read in parts, so a hub makes one client call."""
    scope = index.scope
    scope.context.client.prefetch(
        lambda: linked_files.prefetch(scope, [e for _, e in index.read_entries(rows)])
    )


def build_entries(index: Index, rows: list[Row]) -> list[EntryResponse]:
    prefetch_fingerprints(index, rows)
    return [
        build_entry(index.scope, entry, revision_warning(index, row))
        for row, entry in index.read_entries(rows)
    ]


def build_pending(index: Index, pending_rows: list[tuple[str, Row]]) -> list[EntryResponse]:
    prefetch_fingerprints(index, [row for _, row in pending_rows])
    return [
        {**item, "kind": kind} for kind, row in pending_rows for item in build_entries(index, [row])
    ]


def _json_size(value: object, in_bytes: bool) -> int:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode(errors="replace") if in_bytes else text)


def _cut_bodies(items: list[EntryResponse], limit: int, in_bytes: bool) -> None:
    sizes = [_json_size(item["body"], in_bytes) - 2 for item in items]
    summaries = sum(_json_size(item["summary"], in_bytes) for item in items)
    available = max(limit - _json_size(items, in_bytes) + sum(sizes), (limit - summaries) // 2)
    for item, share in zip(items, size_budget.allocate(sizes, available), strict=True):
        while (size := _json_size(item["body"], in_bytes) - 2) > share:
            item["body"], item["cut"] = item["body"][: len(item["body"]) * share // size], True


def truncate(
    memory_context: MemoryContext, items: list[EntryResponse], characters: int | None
) -> list[EntryResponse]:
    """Cut the longest bodies until the JSON fits, but leave the bodies half of the limit."""
    if characters is not None:
        _cut_bodies(items, characters, in_bytes=False)
    if memory_context.executor.tool_call:
        _cut_bodies(items, _MAX_TOOL_REPLY_BYTES, in_bytes=True)
    return items


def truncate_for_page(
    memory_context: MemoryContext, items: list[EntryResponse]
) -> list[EntryResponse]:
    """Truncate a paged list, which has room for the start of every body."""
    return truncate(
        memory_context,
        items,
        max(memory_context.scope.max_characters, _CHARACTERS_PER_LISTED_ENTRY * len(items)),
    )


def warn_of_cuts(memory_context: MemoryContext, items: list[EntryResponse]) -> None:
    if memory_context.executor.tool_call and any(item["cut"] for item in items):
        memory_context.warnings.append(
            "A cut body is longer with its ref as memory_recall's query, and whole with"
            " `treadle memory show REF`."
        )


def build_page(memory_context: MemoryContext, items: list[EntryResponse], total: int) -> EntryPage:
    warn_of_cuts(memory_context, items)
    if memory_context.executor.tool_call and any("kind" in item for item in items):
        memory_context.warnings.append("When one is done, say how with memory_write(closes=REF).")
    return {"items": items, "total": total, "warnings": memory_context.all_warnings()}
