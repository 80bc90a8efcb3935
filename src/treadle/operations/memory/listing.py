"""The operation that lists memory entries, newest first."""

from collections.abc import Iterator
from sqlite3 import Row
from typing import Annotated

from treadle.memory import audience, lookup, pins, revisions
from treadle.memory.indexing.index import Index
from treadle.memory.search import recall
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.memory import memory_responses
from treadle.operations.memory.context import MemoryContext

_MAX_MATCHES = 50
_MAX_BODY_LENGTH = 2_000


class ListedEntry(memory_responses.EntryResponse):
    """A memory entry. `stands` is false once it has been superseded or retired."""

    stands: bool


class EntryList(responses.Page[ListedEntry]):
    """A page of listed entries, with any warnings."""

    warnings: list[str]


def _stored_rows(index: Index, *, superseded: bool, all_projects: bool) -> Iterator[Row]:
    rows = index.select("1")
    revised = {row["revises"] for row in rows}
    for row in rows:
        is_own = row["audience"] == audience.ALL or index.scope.is_own_project(row["project"])
        may_be_old = not superseded and (row["is_retired"] or row["ref"] in revised)
        if (all_projects or is_own) and (not may_be_old or revisions.is_current(index, row)):
            yield row


def _matching_rows(index: Index, query: str, *, superseded: bool) -> Iterator[Row]:
    yield from recall.recall_explicit(index, recall.lexical_search(index, query), _MAX_MATCHES)
    if superseded:
        exact = lookup.find_exact_text(index, query)
        yield from (row for row, _ in exact if not revisions.is_current(index, row))


def _build_items(index: Index, rows: list[Row]) -> list[ListedEntry]:
    memory_responses.prefetch_fingerprints(index, rows)
    return [
        {
            **entry,
            "body": entry["body"][:_MAX_BODY_LENGTH],
            "cut": len(entry["body"]) > _MAX_BODY_LENGTH,
            "stands": revisions.is_current(index, row),
        }
        for row in rows
        for entry in memory_responses.build_entries(index, [row])
    ]


@operation("custom", "all", needs_project=False, uses_memory_dir=True)
def memory_list(
    executor: Executor,
    query: Annotated[
        str | None, a.Text(1_000, lines=True), "only its best matches, from any project"
    ] = None,
    *,
    type: Annotated[str | None, a.NAME] = None,
    pinned: Annotated[bool, "only the operator's pinned rules"] = False,
    all_projects: Annotated[bool, "other projects' entries too"] = False,
    superseded: Annotated[bool, "revised and retired entries too"] = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> EntryList:
    """List this project's entries, newest first."""
    memory_context = MemoryContext(executor)

    def read(index: Index) -> tuple[list[ListedEntry], int]:
        if query is None:
            found = _stored_rows(index, superseded=superseded, all_projects=all_projects)
        else:
            found = _matching_rows(index, query, superseded=superseded)
        rows = [row for row in found if type is None or row["type"] == type.lower()]
        if pinned:
            rows = [row for row in rows if pins.is_pinned(index, row)]
            rows = [row for row in rows if all_projects or index.scope.is_in_audience(row)]
        rows.sort(key=lambda row: (-row["at"], -row["num"]))
        return _build_items(index, rows[offset : offset + limit]), len(rows)

    items, total = memory_context.with_index(read)
    return {"items": items, "total": total, "warnings": memory_context.all_warnings()}
