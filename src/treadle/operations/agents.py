"""Who is here, and what each is doing."""

import os
from collections.abc import Iterable
from typing import Annotated, TypedDict

from treadle.agents import neighbours, presence
from treadle.agents.actors import LAPSED, LIVE, SILENT, Actor
from treadle.agents.presence import Presence
from treadle.board import piles
from treadle.board.model import Board
from treadle.claims import footprints
from treadle.operations import arguments as a
from treadle.operations import radar, shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.store import journal
from treadle.text import timestamp

_FILES_SHOWN = 20
_PAIRS_SHOWN = 20


class Report(TypedDict):
    at: str
    stage: str
    note: str | None


class Turn(TypedDict):
    at: str
    head: str | None
    files_changed: int
    lines_added: int
    lines_removed: int


class ContextUsed(TypedDict):
    tokens: int
    window: int | None
    band: str


class Agent(TypedDict):
    handle: str
    host: str | None
    you: bool
    life: str
    idle_seconds: int
    worktree: str | None
    branch: str | None
    claims: list[shapes.Task]
    files: list[str]
    files_total: int
    report: Report | None
    turn: Turn | None
    context: ContextUsed | None


class Company(shapes.Page[Agent]):
    radar: radar.Radar


def _report(event: journal.Event) -> Report:
    return {
        "at": timestamp(event.at),
        "stage": shapes.masked(event.texts["stage"]),
        "note": shapes.masked(event.texts["note"]) if "note" in event.texts else None,
    }


def _turn(event: journal.Event) -> Turn:
    return {
        "at": timestamp(event.at),
        "head": event.data["head"],
        "files_changed": event.data["files_changed"],
        "lines_added": event.data["lines_added"],
        "lines_removed": event.data["lines_removed"],
    }


def _life(there: Presence, of_claims: Iterable[str]) -> str:
    """A claim with a longer lease, or with none, keeps its holder in the picture."""
    lives = {there.actor.life(), *of_claims}
    return next(life for life in (LIVE, SILENT, LAPSED) if life in lives)


def _context(board: Board, actor: Actor) -> ContextUsed | None:
    if actor.transcript is None:
        return None
    from treadle.agents import context

    reading = context.of_session(board.context, actor, board.settings, may_ask=False)
    tokens = reading.usage.tokens
    return {"tokens": tokens, "window": reading.window, "band": reading.band} if tokens else None


def _agent(
    board: Board, there: Presence, held: dict[int, str], files: list[str], most: int | None
) -> Agent:
    """`held` has the life of each of its claims, by the task's number."""
    report = journal.get(board.db, board.project, there.stage_seq)
    turn = journal.get(board.db, board.project, there.turn_seq)
    return {
        "handle": there.actor.handle,
        "host": there.actor.host,
        "you": there.actor.id == board.actor.id,
        "life": _life(there, held.values()),
        "idle_seconds": there.actor.idle() // 1000,
        "worktree": there.worktree and os.path.basename(there.worktree),
        "branch": there.branch,
        "claims": shapes.tasks(board, board.numbered([*held][:most])),
        "files": files[:_FILES_SHOWN],
        "files_total": len(files),
        "report": _report(report) if report else None,
        "turn": _turn(turn) if turn else None,
        "context": _context(board, there.actor),
    }


def everyone(board: Board, most_claims: int | None = None) -> list[Agent]:
    """Those who have not lapsed, and those who still hold a task or have uncommitted edits."""
    people = {there.actor.id: there for there in presence.everyone(board.db, board.project)}
    held: dict[str, dict[int, str]] = {}
    files: dict[str, list[str]] = {}
    traces = []
    for num, (holder, life) in piles.claims(board).items():
        held.setdefault(holder.id, {})[num] = life
        traces.append(holder)
    for footprint in footprints.select(board.db, board.project):
        files.setdefault(footprint.actor.id, []).append(footprint.path)
        traces.append(footprint.actor)
    for actor in traces:
        if actor.id not in people:
            people[actor.id] = presence.get(board.db, board.project, actor)
    agents = [
        _agent(board, p, held.get(i, {}), files.get(i, []), most_claims) for i, p in people.items()
    ]
    return sorted(
        agents, key=lambda agent: (agent["life"] == LAPSED, not agent["claims"], agent["handle"])
    )


@operation("site", "treadle")
def who(site: Site, *, limit: a.Limit = 50, offset: a.Offset = 0) -> Company:
    """The agents here: what each holds and has edited, and whose changes would conflict."""
    board = site.board
    neighbours.bury(board.db, site.context)
    footprints.confirmed(
        board.db, site.context, board.project, footprints.select(board.db, board.project)
    )
    found = radar.overlaps(board)
    with board.db.read():
        agents = shapes.page(everyone(board, None if limit else 1), limit, offset)
    return {**agents, "radar": {**found, "items": found["items"][:_PAIRS_SHOWN]}}


@operation("write", "treadle", adds_only=True)
def report(
    board: Board,
    stage: Annotated[str, a.Prose(120)],
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> Report:
    """Say in a few words what you are doing now. Others see it in who."""
    return _report(
        presence.report(board.db, board.context, board.project, board.actor, stage, note)
    )
