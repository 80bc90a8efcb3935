"""Handing an agent's work on to a fresh session."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypedDict

from treadle import system
from treadle.agents import actors, rotations
from treadle.agents import context as bands
from treadle.agents.actors import OPERATOR, RETIRED
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.hosts import HOSTS, launch
from treadle.operations import arguments as a
from treadle.operations import rotation_context, rotation_starting, shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.identity import whoami
from treadle.operations.site import Site
from treadle.text import timestamp

_WORDS = a.Prose(100_000, lines=True)
_UNWANTED, _REPEATED = "none was wanted", "this request was made before"


class Summary(TypedDict):
    """Without the handoff's words, for a caller whose context already holds them."""

    id: str
    state: str
    by: str
    at: str
    host: str
    claims: list[str]
    runs: list[str]


class Rotation(Summary):
    goal: str | None
    remaining: str | None
    steps: list[str]


class Rotated(Summary):
    command: str
    opened: bool
    why_not: str | None


class TakenOver(Summary):
    handle: str
    lost: list[str]


def _summary(found: rotations.Rotation) -> Summary:
    return {
        "id": found.id,
        "state": found.state,
        "by": found.event.handle,
        "at": timestamp(found.event.at),
        "host": found.host,
        "claims": found.claims,
        "runs": found.runs,
    }


def _shape(found: rotations.Rotation) -> Rotation:
    handoff = found.handoff
    return {
        **_summary(found),
        "goal": handoff.goal and shapes.masked(handoff.goal),
        "remaining": handoff.remaining and shapes.masked(handoff.remaining),
        "steps": [shapes.masked(step) for step in handoff.steps],
    }


def _begin(site: Site, board: Board, handoff: rotations.Handoff) -> rotations.Rotation:
    from treadle.runs import model

    actor, checkout = actors.get(board.db, board.actor.id), board.place.checkout
    if actor.role == RETIRED or actor.session != board.actor.session:
        message = "A successor has already taken over this session's work."
        raise Refused("rotated", message, "End your turn.")
    return rotations.begin(
        board.db,
        board.context,
        board.project,
        actor,
        handoff,
        host=actor.host or "",
        folder=checkout.root if checkout else site.folder,
        claims=[task.id for task in board.mine()],
        runs=[run.id for run in model.unfinished(board, "owner = ?", actor.id)],
    )


def _start_words(found: Summary, project: str) -> list[str]:
    return ["rotation", "start", found["id"], "--project", project]


def _rotated(found: Summary, command: list[str], why_not: str | None) -> Rotated:
    spelled = system.powershell_or_bash_command if system.IS_WINDOWS else system.shell_command
    return {**found, "command": spelled(command), "opened": not why_not, "why_not": why_not}


def _started(
    site: Site, found: Summary, project: str, *, is_new: bool, print_only: bool
) -> Rotated:
    command = launch.command(site.home, *_start_words(found, project))
    if print_only or not is_new:
        return _rotated(found, command, _UNWANTED if is_new else _REPEATED)
    why_not = rotation_starting.open_window(site, found["id"], found["host"], command)
    return _rotated(found, command, why_not)


def _store_handoff(site: Site) -> tuple[Summary, bool]:
    """Store the handoff in the call's arguments. Also returns whether it is new."""
    board = site.board
    rotation_context.require_session(
        board.actor, "Ask the agent whose context is full to run `treadle rotate`."
    )
    if board.actor.host not in HOSTS:
        message = f"Treadle does not know how to start a session of {board.actor.host}."
        raise Refused("unknown_host", message, "Leave notes on your tasks, and release them.")
    if not site.arguments["steps"]:
        raise BadInput(
            "invalid_argument",
            "A handoff needs at least one next step.",
            f"Run {bands.HOW_TO_ROTATE}.",
            "Give steps, with the goal and what remains of it.",
        )
    begun: list[rotations.Rotation] = []

    def write(arguments: Arguments) -> dict[str, str]:
        texts = arguments["goal"], arguments["remaining"], list(arguments["steps"])
        begun.append(_begin(site, board, rotations.Handoff(*texts)))
        return {"id": begun[0].id}

    written = site.write(site.arguments, lambda arguments: lambda: write(arguments))
    found = _summary(rotations.get(board.db, board.project, written["id"]))
    return found, bool(begun)


def _rotate_at_hub(site: Site, **arguments: object) -> Rotated:
    """Store the handoff. A hub opens no window, and names none of its own paths."""
    found, is_new = _store_handoff(site)
    command = ["treadle", *_start_words(found, site.board.project)]
    return _rotated(found, command, _UNWANTED if is_new else _REPEATED)


def _projects_of_waiting(board: Board, arguments: Arguments) -> list[str]:
    return [each.event.project for each in rotations.waiting(board.db, board.actor)]


@operation(
    "site", "all", reach="both", writes=True, locks=_projects_of_waiting, at_hub=_rotate_at_hub
)
def rotate(
    site: Site,
    *,
    goal: Annotated[str | None, _WORDS, "in full; by default that of your last rotation"] = None,
    remaining: Annotated[str | None, _WORDS, "what is left of it"] = None,
    steps: Annotated[Sequence[str], _WORDS, "what to do next, in order"] = (),
    print_only: Annotated[bool, "open no tmux window"] = False,
    key: a.Key = None,
) -> Rotated:
    """Store a handoff and start a fresh session, which takes over your claims, mail and runs."""
    if link := site.link():
        stored = site.forward(rotate, {**site.arguments, "print_only": True})
        project = link.binding.project or site.forward(whoami, {})["project"]
        is_new = stored["why_not"] == _UNWANTED or not key
        return _started(site, stored, project, is_new=is_new, print_only=print_only)
    found, is_new = _store_handoff(site)
    return _started(site, found, site.board.project, is_new=is_new, print_only=print_only)


@operation("read", "all")
def rotation_list(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> shapes.Page[Rotation]:
    """The project's rotations, newest first."""
    db, clause = board.db, "r.project = ? ORDER BY num DESC LIMIT ? OFFSET ?"
    return {
        "items": [_shape(r) for r in rotations.select(db, clause, board.project, limit, offset)],
        "total": db.value("SELECT COUNT(*) FROM rotations WHERE project = ?", board.project),
    }


@operation("read", "all")
def rotation_show(
    board: Board, id: Annotated[str | None, a.NAME, "your latest by default"] = None
) -> Rotation:
    """A rotation's whole handoff, and whether its successor has come."""
    db = board.db
    if id is not None:
        return _shape(rotations.get(db, board.project, id))
    if found := rotations.of_session(db, board.actor):
        return _shape(found)
    message = "This session has written no handoff, and has taken over by none."
    raise NotFound("no_such_rotation", message, "Name one from `treadle rotation list`.")


def _hold_projects(board: Board, arguments: Arguments) -> Iterable[str]:
    from treadle.sessions import succession

    return succession.projects_to_hold(board, arguments["token"])


@operation("write", "all", locks=_hold_projects)
def rotation_accept(board: Board, token: Annotated[str, a.NAME], *, key: a.Key = None) -> TakenOver:
    """Take over as a successor whose hooks did not do so. The token is in your first prompt."""
    from treadle.sessions import succession

    found, lost = succession.take_over(board, token)
    return {**_summary(found), "handle": board.actor.handle, "lost": [task.id for task in lost]}


@operation("write", "all")
def rotation_cancel(board: Board, id: a.RotationId, *, key: a.Key = None) -> Summary:
    """Call off a rotation that waits. Its agent keeps all that it has."""
    found = rotations.get(board.db, board.project, id)
    if board.actor.id not in (OPERATOR, found.event.actor):
        message = f"Only {found.event.handle} or the operator can cancel {found.id}."
        raise Refused("not_yours", message, "Ask the user.")
    rotations.close(board.db, board.context, found, board.actor, rotations.CANCELLED)
    return _summary(found)
