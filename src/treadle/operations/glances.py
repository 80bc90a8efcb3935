"""Reads for the dashboard, which repeats them at every change. None runs git or asks GitHub.

They are in no catalogue, so no other door offers them.
"""

import os
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import Annotated

from treadle.board import piles
from treadle.board.listing import Filter
from treadle.board.model import Board
from treadle.memory import lineage
from treadle.memory.index import Index
from treadle.operations import agents, boards, memory_shapes, run_shapes, shapes
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.memory_desk import Desk
from treadle.operations.reception import Reception
from treadle.operations.site import Site
from treadle.runs import model

_CLAIMS_SHOWN = 10
_STAMP = (
    "SELECT head_seq, memory_version,"
    " (SELECT SUM(total) FROM mailboxes WHERE project = p.id) AS mail,"  # may be another's event
    " (SELECT COUNT(*) FROM footprints WHERE project = p.id) AS footprints,"
    " (SELECT COUNT(*) FROM presence WHERE project = p.id) AS present,"
    " (SELECT MAX(updated_at) FROM runs WHERE project = p.id AND ended_at IS NULL) AS runs"
    " FROM projects p WHERE id = ?"
)


def stamp(reception: Reception, project: str, memory: str | None) -> list[object]:
    """It differs whenever the project has changed, or its memory folder. It admits nobody."""
    found: list[object] = [*dict(reception.store().one(_STAMP, project) or {}).values()]
    with suppress(OSError):
        found += [os.stat(memory).st_mtime_ns] if memory else []
    return found


@operation("site", needs_project=False, uses_memory_dir=True)
def memory_folder(site: Site) -> str:
    return Desk(site).scope.folder.path


@operation("site", needs_project=False)
def latest_entries(
    site: Site, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> memory_shapes.Entries:
    """Those that still stand. `total` counts no further than one beyond this page."""
    desk = Desk(site)

    def work(index: Index) -> tuple[list[memory_shapes.Entry], int]:
        rows = index.rows("NOT is_cold ORDER BY at DESC, num DESC")
        found = list(islice((r for r in rows if lineage.stands(index, r)), offset + limit + 1))
        return memory_shapes.read(index, found[offset : offset + limit]), len(found)

    return memory_shapes.page(desk, *desk.consult(work))


class Agent(agents.Agent):
    more_claims: int


@operation("site")
def agent_list(site: Site) -> list[Agent]:
    """Each with only its first claims, since an import may give one thousands."""
    board = site.board
    with board.db.read():
        held = Counter(holder.handle for holder, _ in piles.claims(board).values())
        return [
            {**agent, "more_claims": held[agent["handle"]] - len(agent["claims"])}
            for agent in agents.everyone(board, _CLAIMS_SHOWN)
        ]


class Column(boards.Column):
    initial: bool
    failure: bool
    exits: list[str]


@operation("read")
def columns(board: Board) -> list[Column]:
    """Without their tasks, and with what the workflow says of them."""
    workflow = board.workflow
    return [
        {
            **column,
            "initial": column["status"] == workflow.initial,
            "failure": column["status"] in workflow.failures,
            "exits": workflow.exits(column["status"]),
        }
        for column in boards.board.function(board, limit=0)["columns"]
    ]


@operation("read")
def latest_tasks(
    board: Board,
    status: Annotated[str, a.NAME],
    *,
    label: Annotated[str | None, a.NAME] = None,
    search: Annotated[str | None, a.Text(200)] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[shapes.Task]:
    """The most recently changed first."""
    wanted = Filter(board).status(status)
    for narrow, value in ((wanted.label, label), (wanted.words, search)):
        if value is not None:
            narrow(value)
    clause = f"{wanted.sql} ORDER BY updated_at DESC, num DESC LIMIT ? OFFSET ?"
    found = board.select(clause, *wanted.parameters, limit, offset)
    return {"items": shapes.tasks(board, found), "total": wanted.total()}


@operation("read")
def latest_runs(
    board: Board,
    *,
    task: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[run_shapes.Run]:
    """Those that have not ended come first."""
    clause, given = ("task = ?", [board.get(task).num]) if task else ("1 = 1", [])
    order = "ORDER BY ended_at IS NOT NULL, num DESC LIMIT ? OFFSET ?"
    found = model.select(board, f"{clause} {order}", *given, limit, offset)
    count = f"SELECT COUNT(*) FROM runs WHERE project = ? AND {clause}"
    total = board.db.value(count, board.project, *given)
    return {"items": [run_shapes.run(board, each) for each in found], "total": total}


@operation("read")
def run_stamp(board: Board, run: a.RunId) -> tuple[object, ...]:
    """It differs whenever the run has changed."""
    found = model.get(board, run)
    sql = "SELECT MAX(seq) FROM run_events WHERE project = ? AND run = ?"
    latest = board.db.value(sql, board.project, found.num)
    return found.num, found.updated_at, latest, model.has_worker(board, found)
