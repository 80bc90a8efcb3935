"""Queries for the dashboard, which repeats them at every change.

None runs git or calls GitHub. They are not in the registry, so no other interface offers them.
"""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Annotated

from treadle.board import readiness_index
from treadle.board.listing import TaskFilter
from treadle.board.model import Board
from treadle.mail import messages, sending
from treadle.memory import revisions
from treadle.memory.indexing.index import Index
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.core.hub_executor import HubCaller, HubConnection
from treadle.operations.memory import memory_responses
from treadle.operations.memory.context import MemoryContext
from treadle.operations.runs import run_responses
from treadle.operations.tasks import agents, boards
from treadle.runs import model

_MAX_CLAIMS_SHOWN = 10
_VERSION_QUERY = (
    "SELECT head_seq, memory_version,"
    " (SELECT SUM(total) FROM mailboxes WHERE project = p.id) AS mail,"  # even from other projects
    " (SELECT COUNT(*) FROM footprints WHERE project = p.id) AS footprints,"
    " (SELECT COUNT(*) FROM presence WHERE project = p.id) AS present,"
    " (SELECT MAX(updated_at) FROM runs WHERE project = p.id AND ended_at IS NULL) AS runs"
    " FROM projects p WHERE id = ?"
)


def project_version(connection: HubConnection, project: str, memory: str | None) -> list[object]:
    """Return a value that changes whenever the project or its memory folder does.

    It does not authenticate the caller.
    """
    with connection.store_for(HubCaller()) as db:
        version: list[object] = [*dict(db.one(_VERSION_QUERY, project) or {}).values()]
    with suppress(OSError):
        version += [os.stat(memory).st_mtime_ns] if memory else []
    return version


@operation("custom", needs_project=False, uses_memory_dir=True)
def memory_folder(executor: Executor) -> str:
    """Return the path of the caller's memory folder."""
    return MemoryContext(executor).scope.folder.path


@operation("custom", needs_project=False)
def latest_entries(
    executor: Executor, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> memory_responses.EntryPage:
    """List the newest active memory entries. `total` counts only to one beyond this page."""
    memory_context = MemoryContext(executor)

    def read(index: Index) -> tuple[list[memory_responses.EntryResponse], int]:
        rows = index.select("NOT is_cold ORDER BY at DESC, num DESC")
        current = list(
            islice((r for r in rows if revisions.is_current(index, r)), offset + limit + 1)
        )
        return memory_responses.build_entries(index, current[offset : offset + limit]), len(current)

    return memory_responses.build_page(memory_context, *memory_context.with_index(read))


class DashboardAgent(agents.AgentResponse):
    """An agent, with the number of its claims that were left out."""

    more_claims: int


@operation("custom")
def agent_list(executor: Executor) -> list[DashboardAgent]:
    """List the agents, each with only its first claims: an import may give one thousands."""
    board = executor.board
    with board.db.read():
        held = Counter(
            holder.handle for holder, _ in readiness_index.holders_by_task(board).values()
        )
        return [
            {**agent, "more_claims": held[agent["handle"]] - len(agent["claims"])}
            for agent in agents.list_agents(board, _MAX_CLAIMS_SHOWN)
        ]


class DashboardColumn(boards.Column):
    """A board column, with its role in the workflow."""

    initial: bool
    failure: bool
    in_review: bool
    accepts: bool
    """Whether accepting a task moves it here."""
    exits: list[str]


@operation("read")
def columns(board: Board) -> list[DashboardColumn]:
    """List the board's columns without their tasks, and with their roles in the workflow."""
    workflow = board.workflow
    return [
        {
            **column,
            "initial": column["status"] == workflow.initial,
            "failure": column["status"] in workflow.failures,
            "in_review": workflow.is_review(column["status"]),
            "accepts": column["status"] == workflow.on_merge,
            "exits": workflow.next_statuses(column["status"]),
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
) -> responses.Page[responses.TaskResponse]:
    """List the tasks in a status, the most recently changed first."""
    task_filter = TaskFilter(board).status(status)
    for narrow, value in ((task_filter.label, label), (task_filter.matching, search)):
        if value is not None:
            narrow(value)
    clause = f"{task_filter.sql} ORDER BY updated_at DESC, num DESC LIMIT ? OFFSET ?"
    tasks = board.select(clause, *task_filter.parameters, limit, offset)
    return {"items": responses.task_responses(board, tasks), "total": task_filter.total()}


@operation("read")
def latest_runs(
    board: Board,
    *,
    task: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[run_responses.RunResponse]:
    """List runs, newest first, with those that have not ended before the rest."""
    clause, parameters = ("task = ?", [board.get(task).num]) if task else ("1 = 1", [])
    order = "ORDER BY ended_at IS NOT NULL, num DESC LIMIT ? OFFSET ?"
    runs = model.select(board, f"{clause} {order}", *parameters, limit, offset)
    count = f"SELECT COUNT(*) FROM runs WHERE project = ? AND {clause}"
    total = board.db.value(count, board.project, *parameters)
    return {"items": [run_responses.build_run(board, run) for run in runs], "total": total}


@operation("read")
def run_stamp(board: Board, run: a.RunId) -> tuple[object, ...]:
    """Return a value that changes whenever the run does."""
    current = model.get(board, run)
    sql = "SELECT MAX(seq) FROM run_events WHERE project = ? AND run = ?"
    latest = board.db.value(sql, board.project, current.num)
    task_rev = board.get(current.task).rev  # a comment for its agent is an event of the task
    return current.num, current.updated_at, latest, task_rev, model.has_worker(board, current)


Ids = Annotated[Sequence[str], a.NAME]


@operation("read")
def reply_addresses(board: Board, ids: Ids) -> dict[str, str]:
    """Return where a reply to each message would go, for the page to show."""
    return {id: str(sending.reply_address(board, messages.get(board, id))) for id in ids}
