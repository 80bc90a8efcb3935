"""Who I am, who else is here, and what each is doing."""

import os
from typing import Annotated, Any, TypedDict

from treadle.agents import presence
from treadle.agents.actors import LAPSED, LIVE, SILENT
from treadle.agents.presence import Presence
from treadle.board import alerts, model
from treadle.board.model import Board
from treadle.claims import footprints
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.store import journal
from treadle.text import timestamp

_FILES_SHOWN = 20


class Identity(TypedDict):
    handle: str
    project: str
    kind: str
    host: str | None
    claims: list[shapes.Task]
    waiting: list[shapes.Waiting]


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


@operation("read", "treadle")
def whoami(board: Board) -> Identity:
    """Your handle, project and claims, and what waits for you."""
    return {
        "handle": board.actor.handle,
        "project": board.project,
        "kind": board.actor.kind,
        "host": board.actor.host,
        "claims": shapes.tasks(board, board.mine()),
        "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
    }


def _report(event: journal.Event) -> Report:
    return {
        "at": timestamp(event.at),
        "stage": event.texts["stage"],
        "note": event.texts.get("note"),
    }


def _turn(event: journal.Event) -> Turn:
    return {
        "at": timestamp(event.at),
        "head": event.data["head"],
        "files_changed": event.data["files_changed"],
        "lines_added": event.data["lines_added"],
        "lines_removed": event.data["lines_removed"],
    }


def _life(there: Presence, tasks: list[model.Task]) -> str:
    """A claim with a longer lease, or with none, keeps its holder in the picture."""
    lives = [there.actor.life(), *(task.life() for task in tasks)]
    return next(life for life in (LIVE, SILENT, LAPSED) if life in lives)


def _agent(board: Board, there: Presence, tasks: list[model.Task], files: list[str]) -> Agent:
    report = journal.get(board.db, board.project, there.stage_seq)
    turn = journal.get(board.db, board.project, there.turn_seq)
    return {
        "handle": there.actor.handle,
        "host": there.actor.host,
        "you": there.actor.id == board.actor.id,
        "life": _life(there, tasks),
        "idle_seconds": there.actor.idle() // 1000,
        "worktree": there.worktree and os.path.basename(there.worktree),
        "branch": there.branch,
        "claims": shapes.tasks(board, tasks),
        "files": files[:_FILES_SHOWN],
        "files_total": len(files),
        "report": _report(report) if report else None,
        "turn": _turn(turn) if turn else None,
    }


def everyone(board: Board) -> list[Agent]:
    """Those who have not lapsed, and those who still hold a task or have uncommitted edits."""
    people = {there.actor.id: there for there in presence.everyone(board.db, board.project)}
    tasks: dict[str, list[model.Task]] = {}
    files: dict[str, list[str]] = {}
    traces = []
    for task in board.held():
        assert task.holder is not None
        tasks.setdefault(task.holder.id, []).append(task)
        traces.append(task.holder)
    for footprint in footprints.select(board.db, board.project):
        files.setdefault(footprint.actor.id, []).append(footprint.path)
        traces.append(footprint.actor)
    for actor in traces:
        if actor.id not in people:
            people[actor.id] = presence.get(board.db, board.project, actor)
    agents = [_agent(board, p, tasks.get(i, []), files.get(i, [])) for i, p in people.items()]
    return sorted(
        agents, key=lambda agent: (agent["life"] == LAPSED, not agent["claims"], agent["handle"])
    )


def _confirm_footprints(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    footprints.confirmed(board.db, board.project, footprints.select(board.db, board.project))


@operation("read", "treadle", prepare=_confirm_footprints)
def who(board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0) -> shapes.Page[Agent]:
    """The agents here: what each holds, and the files it has edited and not committed."""
    return shapes.page(everyone(board), limit, offset)


@operation("write", "treadle")
def report(
    board: Board,
    stage: Annotated[str, a.Text(120)],
    *,
    note: Annotated[str | None, a.Text(400)] = None,
    key: a.Key = None,
) -> Report:
    """Say in a few words what you are doing now. Others see it in who."""
    return _report(presence.report(board.db, board.project, board.actor, stage, note))
