"""Who holds what and until when, in shapes small enough to list."""

from typing import Any, TypedDict

from treadle import system
from treadle.agents import actors, neighbours
from treadle.board import alerts, piles
from treadle.board.listing import Filter
from treadle.board.model import Board, Task
from treadle.claims import related
from treadle.operations import agents, claims, identity, shapes
from treadle.operations import arguments as a
from treadle.operations.declare import operation
from treadle.projects import resolve
from treadle.text import MINUTE, timestamp

_SHOWN = 20


class Brief(TypedDict):
    id: str
    title: str
    status: str
    priority: int
    source: str | None


class Lease(TypedDict):
    task: Brief
    holder: str
    host: str | None
    you: bool
    life: str | None
    since: str
    until: str | None
    seen: str
    touches: list[str]


class Holding(Lease):
    related: list[claims.Related]
    asked_for: bool


class Session(TypedDict):
    handle: str
    host: str | None
    you: bool
    life: str
    idle_seconds: int
    branch: str | None
    report: agents.Report | None


class Survey(TypedDict):
    project: str
    handle: str
    at: str
    claims: shapes.Page[Holding]
    sessions: shapes.Page[Session]
    ready: shapes.Page[Brief]
    waiting: list[shapes.Waiting]


class Bearings(identity.Identity):
    repositories: list[str]
    repository: str | None


def brief(task: Task) -> Brief:
    return {
        "id": task.id,
        "title": shapes.masked(task.title),
        "status": task.status,
        "priority": task.priority,
        "source": task.source and shapes.masked(task.source),
    }


def lease(board: Board, task: Task) -> Lease:
    holder = task.holder
    assert holder is not None
    seen = system.now() - holder.idle()
    minutes = task.minutes or (actors.LEASE_MINUTES if holder.kind == "session" else None)
    return {
        "task": brief(task),
        "holder": holder.handle,
        "host": holder.host,
        "you": task.is_held_by(board.actor),
        "life": task.life(),
        "since": timestamp(task.claimed_at or 0),
        "until": timestamp(seen + minutes * MINUTE) if minutes else None,
        "seen": timestamp(seen),
        "touches": task.touches,
    }


def _holding(board: Board, task: Task) -> Holding:
    assert task.holder is not None
    return {
        **lease(board, task),
        "related": claims.warned_of(related.find(board.as_actor(task.holder.id), task)),
        "asked_for": bool(alerts.askers(board, task)),
    }


def _session(agent: agents.Agent) -> Session:
    return {
        "handle": agent["handle"],
        "host": agent["host"],
        "you": agent["you"],
        "life": agent["life"],
        "idle_seconds": agent["idle_seconds"],
        "branch": agent["branch"],
        "report": agent["report"],
    }


def _held(board: Board) -> list[int]:
    claims = piles.claims(board)
    return sorted(claims, key=lambda num: claims[num][0].id != board.actor.id)


def _bury(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    neighbours.bury(board.db)


@operation("read", prepare=_bury)
def lease_list(board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0) -> shapes.Page[Lease]:
    """The claims, the caller's first."""
    held = _held(board)
    items = [lease(board, task) for task in board.numbered(held[offset : offset + limit])]
    return {"items": items, "total": len(held)}


@operation("read", prepare=_bury)
def work_survey(board: Board) -> Survey:
    """The first claims, agents and ready tasks, and the caller's news."""
    held, everyone, wanted = _held(board), agents.everyone(board), Filter(board)
    return {
        "project": board.project,
        "handle": board.actor.handle,
        "at": timestamp(system.now()),
        "claims": {
            "items": [_holding(board, task) for task in board.numbered(held[:_SHOWN])],
            "total": len(held),
        },
        "sessions": shapes.page([_session(agent) for agent in everyone], _SHOWN, 0),
        "ready": {"items": list(map(brief, wanted.ready(_SHOWN))), "total": wanted.count_ready()},
        "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
    }


@operation("read", prepare=identity.whoami.prepare, who="anyone")
def work_bearings(board: Board) -> Bearings:
    """As `whoami`, with the names of the project's repositories, and of the caller's."""
    me = identity.whoami.function(board)
    names = [] if me["access_hint"] else resolve.repositories(board.db, board.project)
    return {**me, "repositories": names, "repository": board.place.repository}
