"""Operations that list a project's agents, and report what one is doing."""

import os
from collections.abc import Iterable
from typing import Annotated, TypedDict

from treadle.agents import dead_sessions, presence
from treadle.agents.actors import LAPSED, LIVE, SILENT, Actor
from treadle.agents.presence import Presence
from treadle.board import readiness_index
from treadle.board.model import Board
from treadle.claims import footprints
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.tasks import radar
from treadle.store import journal
from treadle.util.text import iso_timestamp

_MAX_FILES_SHOWN = 20
_MAX_OVERLAPS_SHOWN = 20


class StageReport(TypedDict):
    """An agent's latest report of what it is doing."""

    at: str
    stage: str
    note: str | None


class TurnSummary(TypedDict):
    """The changes in an agent's checkout at the end of its last turn."""

    at: str
    head: str | None
    files_changed: int
    lines_added: int
    lines_removed: int


class ContextWindowUse(TypedDict):
    """The usage of an agent's context window."""

    tokens: int
    window: int | None
    band: str


class AgentResponse(TypedDict):
    """An agent, with its claims, edits and last report."""

    handle: str
    host: str | None
    you: bool
    life: str
    idle_seconds: int
    worktree: str | None
    branch: str | None
    claims: list[responses.TaskResponse]
    files: list[str]
    files_total: int
    report: StageReport | None
    turn: TurnSummary | None
    context: ContextWindowUse | None


class WhoResult(responses.Page[AgentResponse]):
    """The result of `who`: a page of agents, with the radar's overlaps."""

    radar: radar.RadarResult


def _report_response(event: journal.Event) -> StageReport:
    return {
        "at": iso_timestamp(event.at),
        "stage": responses.mask(event.texts["stage"]),
        "note": responses.mask(event.texts["note"]) if "note" in event.texts else None,
    }


def _turn_response(event: journal.Event) -> TurnSummary:
    return {
        "at": iso_timestamp(event.at),
        "head": event.data["head"],
        "files_changed": event.data["files_changed"],
        "lines_added": event.data["lines_added"],
        "lines_removed": event.data["lines_removed"],
    }


def _liveness(agent: Presence, claim_lives: Iterable[str]) -> str:
    """Return the best liveness among an agent and its claims: live, silent, then lapsed.

    A claim with a longer lease, or with none, keeps its holder from expiring.
    """
    lives = {agent.actor.liveness(), *claim_lives}
    return next(life for life in (LIVE, SILENT, LAPSED) if life in lives)


def _context_window_use(board: Board, actor: Actor) -> ContextWindowUse | None:
    if actor.transcript is None:
        return None
    from treadle.agents import context_window

    reading = context_window.measure_session(
        board.context, actor, board.settings, may_call_client=False
    )
    tokens = reading.usage.tokens
    return {"tokens": tokens, "window": reading.window, "band": reading.band} if tokens else None


def _agent_response(
    board: Board,
    agent: Presence,
    held: dict[int, str],
    files: list[str],
    max_claims: int | None,
) -> AgentResponse:
    """Build one agent's response. `held` maps its tasks' numbers to their claims' liveness."""
    report = journal.get(board.db, board.project, agent.stage_seq)
    turn = journal.get(board.db, board.project, agent.turn_seq)
    return {
        "handle": agent.actor.handle,
        "host": agent.actor.host,
        "you": agent.actor.id == board.actor.id,
        "life": _liveness(agent, held.values()),
        "idle_seconds": agent.actor.idle_time() // 1000,
        "worktree": agent.worktree and os.path.basename(agent.worktree),
        "branch": agent.branch,
        "claims": responses.task_responses(board, board.get_many([*held][:max_claims])),
        "files": files[:_MAX_FILES_SHOWN],
        "files_total": len(files),
        "report": _report_response(report) if report else None,
        "turn": _turn_response(turn) if turn else None,
        "context": _context_window_use(board, agent.actor),
    }


def list_agents(board: Board, max_claims: int | None = None) -> list[AgentResponse]:
    """List the agents that have not expired, hold a task or have uncommitted edits."""
    presences = {each.actor.id: each for each in presence.list_active(board.db, board.project)}
    held: dict[str, dict[int, str]] = {}
    files: dict[str, list[str]] = {}
    with_work = []
    for num, (holder, life) in readiness_index.holders_by_task(board).items():
        held.setdefault(holder.id, {})[num] = life
        with_work.append(holder)
    for footprint in footprints.select(board.db, board.project):
        files.setdefault(footprint.actor.id, []).append(footprint.path)
        with_work.append(footprint.actor)
    for actor in with_work:
        if actor.id not in presences:
            presences[actor.id] = presence.get(board.db, board.project, actor)
    agents = [
        _agent_response(board, p, held.get(i, {}), files.get(i, []), max_claims)
        for i, p in presences.items()
    ]
    return sorted(
        agents, key=lambda agent: (agent["life"] == LAPSED, not agent["claims"], agent["handle"])
    )


@operation("custom", "treadle")
def who(executor: Executor, *, limit: a.Limit = 50, offset: a.Offset = 0) -> WhoResult:
    """List the agents here, their claims and edits, and whose changes would conflict."""
    board = executor.board
    dead_sessions.reap_dead_sessions(board.db, executor.context)
    edits = footprints.select(board.db, board.project)
    footprints.confirm(board.db, executor.context, board.project, edits)
    overlaps = radar.find_overlaps(board)
    with board.db.read():
        agents = responses.paginate(list_agents(board, None if limit else 1), limit, offset)
    return {**agents, "radar": {**overlaps, "items": overlaps["items"][:_MAX_OVERLAPS_SHOWN]}}


@operation("write", "treadle", adds_only=True)
def report(
    board: Board,
    stage: Annotated[str, a.Prose(120)],
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> StageReport:
    """Say in a few words what you are doing now. Others see it in who."""
    return _report_response(
        presence.report(board.db, board.context, board.project, board.actor, stage, note)
    )
