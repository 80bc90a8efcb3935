"""Memory for Fabric's tools, which list entries newest first, superseded ones too."""

from sqlite3 import Row
from typing import Annotated

from treadle.memory import exact, lineage, recall
from treadle.memory.index import Index
from treadle.operations import arguments as a
from treadle.operations import memory_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.memory_desk import Desk
from treadle.operations.site import Site

_MATCHES = 50
_BODY = 2_000


class Fact(memory_shapes.Entry):
    stands: bool


class Facts(shapes.Page[Fact]):
    warnings: list[str]


def _rows(index: Index, query: str | None, superseded: bool) -> list[Row]:
    if query is None:
        rows = [row for row in index.rows("1") if index.scope.owns(row["project"])]
        revised = {row["revises"] for row in rows}
        doubtful = (row for row in rows if row["is_retired"] or row["ref"] in revised)
        gone = {row["num"] for row in doubtful if not (superseded or lineage.stands(index, row))}
        return [row for row in rows if row["num"] not in gone]
    rows = recall.explicit(index, recall.by_words(index, query), _MATCHES)
    if superseded:
        rows += [row for row, _ in exact.find(index, query) if not lineage.stands(index, row)]
    return rows


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_list(
    site: Site,
    query: Annotated[str | None, a.Text(1_000, lines=True)] = None,
    *,
    superseded: bool = False,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> Facts:
    """List the project's entries, or the best matches of any project's."""
    desk = Desk(site)

    def work(index: Index) -> tuple[list[Fact], int]:
        rows = sorted(_rows(index, query, superseded), key=lambda row: (-row["at"], -row["num"]))
        shown = rows[offset : offset + limit]
        memory_shapes.look_ahead(index, shown)
        items: list[Fact] = [
            {
                **entry,
                "body": entry["body"][:_BODY],
                "cut": len(entry["body"]) > _BODY,
                "stands": lineage.stands(index, row),
            }
            for row in shown
            for entry in memory_shapes.read(index, [row])
        ]
        return items, len(rows)

    items, total = desk.consult(work)
    return {"items": items, "total": total, "warnings": desk.all_warnings()}
