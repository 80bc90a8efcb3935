"""An entry of memory as every door returns it, and lists of them within the budget."""

import json
from sqlite3 import Row
from typing import NotRequired, TypedDict

from treadle.memory import budget, entries, lineage, ties
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.operations import shapes
from treadle.operations.memory_desk import Desk
from treadle.text import some, timestamp

PROPOSAL = "only a proposal"
_BYTES_IN_A_TOOL_REPLY = 14_000
_LISTED = 1_000
# fmt: off
_FURTHER_KEYS = (
    "assigned_to", "customer_id", "review_of", "revises", "outcome", "closed_by",
    "training_value", "verified", "evidence", "shared_by", "all_projects",
)
# fmt: on


class MatchingLine(TypedDict):
    line: int
    text: str


class Entry(TypedDict):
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
    warning: str | None
    header: dict[str, str]
    file: str
    kind: NotRequired[str]
    matches: NotRequired[list[MatchingLine]]


class Entries(shapes.Page[Entry]):
    warnings: list[str]


def of(scope: Scope, entry: entries.Entry, standing: str | None = None) -> Entry:
    masked, changed = shapes.masked, ties.changed(scope, entry)
    doubts = [standing] if standing else []
    if changed:
        doubts.append(f"may be out of date: {some(changed)} changed since")
    return {
        "id": entry.id,
        "ref": entry.ref,
        "agent": entry.agent,
        "type": entry.type,
        "summary": masked(entry.summary),
        "body": masked(entry.body),
        "cut": False,
        "at": timestamp(entry.at),
        "project": entry.project or None,
        "status": entry.status or None,
        "tags": [masked(tag) for tag in entry.tags],
        "files": entry.paths,
        "stale": None if changed is None else bool(changed),
        "warning": "; ".join(doubts) or None,
        "header": {k: masked(text) for k in _FURTHER_KEYS if (text := entry.header.text(k))},
        "file": entry.file,
    }


def proposal(revised: str) -> str:
    return f"{PROPOSAL}: {revised} stands until the operator accepts this"


def standing(index: Index, row: Row) -> str | None:
    """What a reader should know of its place in a line of revisions."""
    now = lineage.current(index, row)
    if now is None:
        return "retired"
    if now["num"] != row["num"]:
        return f"has given way to {now['ref']}"
    return proposal(old["ref"]) if (old := lineage.opposed(index, row)) else None


def look_ahead(index: Index, rows: list[Row]) -> None:
    """Before reading them in several parts, so that a hub has one question for its caller."""
    scope = index.scope
    scope.context.client.prefetch(lambda: ties.look_ahead(scope, [e for _, e in index.read(rows)]))


def read(index: Index, rows: list[Row]) -> list[Entry]:
    look_ahead(index, rows)
    return [of(index.scope, entry, standing(index, row)) for row, entry in index.read(rows)]


def waiting(index: Index, found: list[tuple[str, Row]]) -> list[Entry]:
    look_ahead(index, [row for _, row in found])
    return [{**item, "kind": kind} for kind, row in found for item in read(index, [row])]


def _size(value: object, in_bytes: bool) -> int:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return len(text.encode(errors="replace") if in_bytes else text)


def _cut(items: list[Entry], room: int, in_bytes: bool) -> None:
    sizes = [_size(item["body"], in_bytes) - 2 for item in items]
    summaries = sum(_size(item["summary"], in_bytes) for item in items)
    left = max(room - _size(items, in_bytes) + sum(sizes), (room - summaries) // 2)
    for item, share in zip(items, budget.shares(sizes, left), strict=True):
        while (size := _size(item["body"], in_bytes) - 2) > share:
            item["body"], item["cut"] = item["body"][: len(item["body"]) * share // size], True


def within(desk: Desk, items: list[Entry], characters: int | None) -> list[Entry]:
    """Cuts the longest bodies until all of the JSON fits, but leaves them half of the room."""
    if characters is not None:
        _cut(items, characters, in_bytes=False)
    if desk.site.tool_call:
        _cut(items, _BYTES_IN_A_TOOL_REPLY, in_bytes=True)
    return items


def listed(desk: Desk, items: list[Entry]) -> list[Entry]:
    """For a list that is paged, and so has room for the start of every body."""
    return within(desk, items, max(desk.scope.max_characters, _LISTED * len(items)))


def warn_of_cuts(desk: Desk, items: list[Entry]) -> None:
    if desk.site.tool_call and any(item["cut"] for item in items):
        desk.warnings.append(
            "A cut body is longer with its ref as memory_recall's query, and whole with"
            " `treadle memory show REF`."
        )


def page(desk: Desk, items: list[Entry], total: int) -> Entries:
    warn_of_cuts(desk, items)
    if desk.site.tool_call and any("kind" in item for item in items):
        desk.warnings.append("When one is done, say how with memory_write(closes=REF).")
    return {"items": items, "total": total, "warnings": desk.all_warnings()}
