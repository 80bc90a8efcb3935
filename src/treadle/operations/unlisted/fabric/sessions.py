"""The caller, the other sessions and their phases, for Fabric's tools."""

from typing import Annotated, Literal, TypedDict, get_args

from treadle import system
from treadle.agents import presence
from treadle.board import alerts
from treadle.board.listing import Filter
from treadle.board.model import Board, Task
from treadle.claims import related
from treadle.operations import agents, claims, identity, shapes
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.operations.unlisted.fabric.claims import Lease, held_task_numbers, lease, reap_sessions
from treadle.projects import resolve
from treadle.store import journal
from treadle.text import timestamp

Phase = Literal["reading", "working", "waiting", "verifying", "blocked"]
STALLED = ("waiting", "blocked")
_MAX_LISTED = 20


class LeaseDetail(Lease):
    related: list[claims.Related]
    asked_for: bool


class WorkOverview(TypedDict):
    project: str
    handle: str
    at: str
    claims: shapes.Page[LeaseDetail]
    sessions: shapes.Page[agents.Agent]
    ready: shapes.Page[shapes.Task]
    waiting: list[shapes.Waiting]


class IdentityWithRepositories(identity.Identity):
    repositories: list[str]
    repository: str | None


class PhaseReceipt(TypedDict):
    seq: int | None


def _lease_detail(board: Board, task: Task) -> LeaseDetail:
    assert task.holder is not None
    return {
        **lease(board, task),
        "related": claims.warned_of(related.find(board.as_actor(task.holder.id), task)),
        "asked_for": bool(alerts.askers(board, task)),
    }


@operation("read", prepare=reap_sessions)
def work_survey(board: Board) -> WorkOverview:
    """List the first claims, agents and ready tasks, and the caller's alerts, in one snapshot."""
    held, wanted = held_task_numbers(board), Filter(board)
    return {
        "project": board.project,
        "handle": board.actor.handle,
        "at": timestamp(system.now()),
        "claims": {
            "items": [_lease_detail(board, task) for task in board.numbered(held[:_MAX_LISTED])],
            "total": len(held),
        },
        "sessions": shapes.page(agents.everyone(board, 1), _MAX_LISTED, 0),
        "ready": {
            "items": shapes.tasks(board, wanted.ready(_MAX_LISTED)),
            "total": wanted.count_ready(),
        },
        "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
    }


@operation("read", prepare=identity.whoami.prepare, who="anyone")
def work_bearings(board: Board) -> IdentityWithRepositories:
    """Call `whoami`, and add the names of the project's repositories and of the caller's."""
    me = identity.whoami.function(board)
    names = [] if me["access_hint"] else resolve.repositories(board.db, board.project)
    return {**me, "repositories": names, "repository": board.place.repository}


@operation("write")
def report_phase(
    board: Board,
    phase: Phase,
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> PhaseReceipt:
    """Record a phase as `report` does, unless it repeats the last or would replace a stage."""
    db, project, actor = board.db, board.project, board.actor
    last = journal.get(db, project, presence.get(db, project, actor).stage_seq)
    if last:
        stage = last.texts.get("stage")
        says_less = not (note or phase in STALLED or stage in get_args(Phase))
        if says_less or (stage, last.texts.get("note")) == (phase, note):
            return {"seq": last.seq}
    return {"seq": presence.report(db, board.context, project, actor, phase, note).seq}
