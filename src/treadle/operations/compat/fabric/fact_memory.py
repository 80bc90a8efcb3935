"""The operation that lists memory entries for Fabric's tools, newest first."""

from sqlite3 import Row
from typing import Annotated

from treadle.memory import lookup, revisions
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


class Fact(memory_responses.EntryResponse):
    """A memory entry. `stands` is false once it has been superseded."""

    stands: bool


class FactPage(responses.Page[Fact]):
    """A page of facts, with any warnings."""

    warnings: list[str]


def _find_rows(index: Index, query: str | None, superseded: bool) -> list[Row]:
    """Return the index rows of the project's entries, or of a query's matches."""
    if query is None:
        rows = [row for row in index.select("1") if index.scope.is_own_project(row["project"])]
        revised = {row["revises"] for row in rows}
        maybe_superseded = (row for row in rows if row["is_retired"] or row["ref"] in revised)
        excluded = {
            row["num"]
            for row in maybe_superseded
            if not (superseded or revisions.is_current(index, row))
        }
        return [row for row in rows if row["num"] not in excluded]
    rows = recall.recall_explicit(index, recall.lexical_search(index, query), _MAX_MATCHES)
    if superseded:
        rows += [
            row
            for row, _ in lookup.find_exact_text(index, query)
            if not revisions.is_current(index, row)
        ]
    return rows


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_list(
    executor: Executor,
    query: Annotated[str | None, a.Text(1_000, lines=True)] = None,
    *,
    superseded: bool = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> FactPage:
    """List the project's entries, or a query's best matches from any project.

    `memory_recall` needs a query, and neither lists superseded entries nor sorts by time.
    """
    memory_context = MemoryContext(executor)

    def read(index: Index) -> tuple[list[Fact], int]:
        rows = sorted(
            _find_rows(index, query, superseded), key=lambda row: (-row["at"], -row["num"])
        )
        shown = rows[offset : offset + limit]
        memory_responses.prefetch_fingerprints(index, shown)
        items: list[Fact] = [
            {
                **entry,
                "body": entry["body"][:_MAX_BODY_LENGTH],
                "cut": len(entry["body"]) > _MAX_BODY_LENGTH,
                "stands": revisions.is_current(index, row),
            }
            for row in shown
            for entry in memory_responses.build_entries(index, [row])
        ]
        return items, len(rows)

    items, total = memory_context.with_index(read)
    return {"items": items, "total": total, "warnings": memory_context.all_warnings()}
