"""Who I am, who else is here, and what each is doing."""

import os
from contextlib import suppress
from typing import Annotated, Any, TypedDict

from treadle.agents import presence
from treadle.agents.actors import LAPSED, LIVE, OPERATOR, SILENT
from treadle.agents.presence import Presence
from treadle.board import alerts, model
from treadle.board.model import Board
from treadle.claims import footprints
from treadle.errors import Unavailable
from treadle.mail import notices
from treadle.mail.mailboxes import Mailbox
from treadle.operations import arguments as a
from treadle.operations import petition_shapes, shapes
from treadle.operations.declare import operation
from treadle.operations.notices import Notice, posted
from treadle.operations.petition_shapes import Petition
from treadle.operations.site import BRIEFLY, collect_mail
from treadle.oversight import access, petitions
from treadle.store import journal
from treadle.text import timestamp

_FILES_SHOWN = 20
_NOTICES_SHOWN = 5


class Identity(TypedDict):
    handle: str
    project: str
    kind: str
    host: str | None
    claims: list[shapes.Task]
    waiting: list[shapes.Waiting]
    unread: int | None
    notices: list[Notice]
    asked: list[Petition]
    access: str
    access_hint: str | None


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


def _look_for_mail(board: Board, folder: str, arguments: dict[str, Any]) -> None:
    if board.actor.kind != OPERATOR and not access.obstacle(board.db, board.project, board.actor):
        with suppress(Unavailable):  # what it would have been given is still counted
            collect_mail(board, BRIEFLY)


@operation("read", "treadle", prepare=_look_for_mail, who="anyone")
def whoami(board: Board) -> Identity:
    """Your handle, project and claims, and what waits for you: news, unread mail, notices."""
    db, project, actor = board.db, board.project, board.actor
    me: Identity = {
        "handle": actor.handle,
        "project": project,
        "kind": actor.kind,
        "host": actor.host,
        "claims": [],
        "waiting": [],
        "unread": None,
        "notices": [],
        "asked": [],
        "access": access.recorded(db, project, actor.host) or access.ALLOWED,
        "access_hint": None,
    }
    if obstacle := access.obstacle(db, project, actor):
        return {**me, "access_hint": str(obstacle)}
    mailbox = Mailbox(db, project, actor)
    by_others = notices.live(db, project, _NOTICES_SHOWN, "e.actor != ?", actor.id)
    asked = petitions.select(board, "state = 'open' AND p.actor = ?", actor.id)
    return {
        **me,
        "claims": shapes.tasks(board, board.mine()),
        "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
        "unread": mailbox.unread + mailbox.owed(),
        "notices": [posted(notice) for notice in by_others],
        "asked": [petition_shapes.of(board, petition) for petition in asked],
    }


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
    stage: Annotated[str, a.Prose(120)],
    *,
    note: Annotated[str | None, a.Prose(400)] = None,
    key: a.Key = None,
) -> Report:
    """Say in a few words what you are doing now. Others see it in who."""
    return _report(presence.report(board.db, board.project, board.actor, stage, note))
