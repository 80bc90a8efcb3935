"""Identity, an overview of the work, and phase reports, for Fabric's tools."""

from typing import Annotated, Literal, TypedDict, get_args

from treadle.agents import presence
from treadle.board import alerts
from treadle.board.listing import TaskFilter
from treadle.board.model import Board, Task
from treadle.claims import related_work
from treadle.operations.compat.fabric.claims import (
    Lease,
    describe_lease,
    held_task_numbers,
    reap_sessions,
)
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.tasks import agents, claims, identity
from treadle.platform import system
from treadle.projects import resolve
from treadle.store import journal
from treadle.util.text import iso_timestamp

Phase = Literal["reading", "working", "waiting", "verifying", "blocked"]
STALLED_PHASES = ("waiting", "blocked")
_MAX_LISTED = 20


class LeaseDetail(Lease):
    """A lease, with related work and whether anyone has asked for the task."""

    related: list[claims.RelatedWorkResponse]
    asked_for: bool


class WorkOverview(TypedDict):
    """The result of `work_survey`."""

    project: str
    handle: str
    at: str
    claims: responses.Page[LeaseDetail]
    sessions: responses.Page[agents.AgentResponse]
    ready: responses.Page[responses.TaskResponse]
    waiting: list[responses.AlertResponse]


class IdentityWithRepositories(identity.Identity):
    """The caller's identity, with the project's repositories and the caller's own."""

    repositories: list[str]
    repository: str | None


class PhaseReceipt(TypedDict):
    """The journal position of the report that is now current."""

    seq: int | None


def _lease_detail(board: Board, task: Task) -> LeaseDetail:
    assert task.holder is not None
    return {
        **describe_lease(board, task),
        "related": claims.related_responses(
            related_work.find(board.as_actor(task.holder.id), task)
        ),
        "asked_for": bool(alerts.handover_requesters(board, task)),
    }


@operation("read", prepare=reap_sessions)
def work_survey(board: Board) -> WorkOverview:
    """List the first claims, agents and ready tasks, and the caller's alerts, in one snapshot."""
    held, task_filter = held_task_numbers(board), TaskFilter(board)
    return {
        "project": board.project,
        "handle": board.actor.handle,
        "at": iso_timestamp(system.now()),
        "claims": {
            "items": [_lease_detail(board, task) for task in board.get_many(held[:_MAX_LISTED])],
            "total": len(held),
        },
        "sessions": responses.paginate(agents.list_agents(board, 1), _MAX_LISTED, 0),
        "ready": {
            "items": responses.task_responses(board, task_filter.ready(_MAX_LISTED)),
            "total": task_filter.count_ready(),
        },
        "waiting": [responses.alert_response(alert) for alert in alerts.list_pending(board)],
    }


@operation("read", prepare=identity.whoami.prepare, who="anyone")
def work_bearings(board: Board) -> IdentityWithRepositories:
    """Call `whoami`, and add the names of the project's repositories and of the caller's."""
    me = identity.whoami.function(board)
    names = [] if me["access_hint"] else resolve.repositories(board.db, board.project)
    return {**me, "repositories": names, "repository": board.location.repository}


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
        would_replace_stage = not (note or phase in STALLED_PHASES or stage in get_args(Phase))
        if would_replace_stage or (stage, last.texts.get("note")) == (phase, note):
            return {"seq": last.seq}
    return {"seq": presence.report(db, board.context, project, actor, phase, note).seq}
