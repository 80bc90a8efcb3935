"""Operations that hand an agent's work over to a fresh session."""

from collections.abc import Iterable, Sequence
from typing import Annotated, TypedDict

from treadle.agents import actors, context_window, rotations
from treadle.agents.actors import OPERATOR, RETIRED
from treadle.board.model import Board
from treadle.errors import BadInput, NotFound, Refused
from treadle.hosts import HOSTS, treadle_commands
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.rotation import context_usage, successor_launch
from treadle.operations.tasks.identity import whoami
from treadle.platform import system
from treadle.util.text import iso_timestamp

_HANDOFF_TEXT = a.Prose(100_000, lines=True)
_NO_WINDOW_WANTED, _REPEATED_REQUEST = "none was wanted", "this request was made before"


class RotationSummary(TypedDict):
    """A rotation without its handoff text, for a caller that has already seen the text."""

    id: str
    state: str
    by: str
    at: str
    host: str
    claims: list[str]
    runs: list[str]


class RotationResponse(RotationSummary):
    """A rotation with its handoff text."""

    goal: str | None
    remaining: str | None
    steps: list[str]


class RotateResult(RotationSummary):
    """The result of `rotate`. `why_not` is the reason that no window was opened."""

    command: str
    opened: bool
    why_not: str | None


class TakeoverResult(RotationSummary):
    """The result of `rotation_accept`."""

    handle: str
    lost: list[str]


def _summary(rotation: rotations.Rotation) -> RotationSummary:
    return {
        "id": rotation.id,
        "state": rotation.state,
        "by": rotation.event.handle,
        "at": iso_timestamp(rotation.event.at),
        "host": rotation.host,
        "claims": rotation.claims,
        "runs": rotation.runs,
    }


def _rotation_response(rotation: rotations.Rotation) -> RotationResponse:
    handoff = rotation.handoff
    return {
        **_summary(rotation),
        "goal": handoff.goal and responses.mask(handoff.goal),
        "remaining": handoff.remaining and responses.mask(handoff.remaining),
        "steps": [responses.mask(step) for step in handoff.steps],
    }


def _create_rotation(
    executor: Executor, board: Board, handoff: rotations.RotationHandoff
) -> rotations.Rotation:
    from treadle.runs import model  # `context` loads this module too

    actor, checkout = actors.get(board.db, board.actor.id), board.location.checkout
    if actor.role == RETIRED or actor.session != board.actor.session:
        message = "A successor has already taken over this session's work."
        raise Refused("rotated", message, "End your turn.")
    return rotations.create(
        board.db,
        board.context,
        board.project,
        actor,
        handoff,
        host=actor.host or "",
        folder=checkout.root if checkout else executor.folder,
        claims=[task.id for task in board.own_tasks()],
        runs=[run.id for run in model.list_open(board, "owner = ?", actor.id)],
    )


def _start_arguments(rotation: RotationSummary, project: str) -> list[str]:
    return ["rotation", "start", rotation["id"], "--project", project]


def _rotate_result(base: RotationSummary, command: list[str], why_not: str | None) -> RotateResult:
    format_command = (
        system.powershell_or_bash_command if system.IS_WINDOWS else system.shell_command
    )
    return {**base, "command": format_command(command), "opened": not why_not, "why_not": why_not}


def _start_successor(
    executor: Executor, rotation: RotationSummary, project: str, *, is_new: bool, print_only: bool
) -> RotateResult:
    """Open the successor's window, unless `print_only` is set or the call is a retry."""
    command = treadle_commands.treadle_command(executor.home, *_start_arguments(rotation, project))
    if print_only or not is_new:
        return _rotate_result(rotation, command, _NO_WINDOW_WANTED if is_new else _REPEATED_REQUEST)
    why_not = successor_launch.open_window(executor, rotation["id"], rotation["host"], command)
    return _rotate_result(rotation, command, why_not)


def _store_handoff(executor: Executor) -> tuple[RotationSummary, bool]:
    """Store the handoff in the call's arguments. Also returns whether it is new."""
    board = executor.board
    context_usage.require_session(
        board.actor, "Ask the agent whose context is full to run `treadle rotate`."
    )
    if board.actor.host not in HOSTS:
        message = f"Treadle does not know how to start a session of {board.actor.host}."
        raise Refused("unknown_host", message, "Leave notes on your tasks, and release them.")
    if not executor.arguments["steps"]:
        raise BadInput(
            "invalid_argument",
            "A handoff needs at least one next step.",
            f"Run {context_window.HOW_TO_ROTATE}.",
            "Give steps, with the goal and what remains of it.",
        )
    created: list[rotations.Rotation] = []

    def write(arguments: Arguments) -> dict[str, str]:
        texts = arguments["goal"], arguments["remaining"], list(arguments["steps"])
        created.append(_create_rotation(executor, board, rotations.RotationHandoff(*texts)))
        return {"id": created[0].id}

    written = executor.write(executor.arguments, lambda arguments: lambda: write(arguments))
    rotation = _summary(rotations.get(board.db, board.project, written["id"]))
    return rotation, bool(created)


def _rotate_at_hub(executor: Executor, **arguments: object) -> RotateResult:
    """Store the handoff. A hub opens no window, and names none of its own paths."""
    rotation, is_new = _store_handoff(executor)
    command = ["treadle", *_start_arguments(rotation, executor.board.project)]
    return _rotate_result(rotation, command, _NO_WINDOW_WANTED if is_new else _REPEATED_REQUEST)


def _locks_for_rotate(board: Board, arguments: Arguments) -> list[str]:
    return [rotation.event.project for rotation in rotations.list_waiting(board.db, board.actor)]


@operation(
    "custom", "all", reach="both", writes=True, locks=_locks_for_rotate, at_hub=_rotate_at_hub
)
def rotate(
    executor: Executor,
    *,
    goal: Annotated[
        str | None, _HANDOFF_TEXT, "in full; by default that of your last rotation"
    ] = None,
    remaining: Annotated[str | None, _HANDOFF_TEXT, "what is left of it"] = None,
    steps: Annotated[Sequence[str], _HANDOFF_TEXT, "what to do next, in order"] = (),
    print_only: Annotated[bool, "open no tmux window"] = False,
    key: a.Key = None,
) -> RotateResult:
    """Store a handoff and start a fresh session, which takes over your claims, mail and runs."""
    if hub_client := executor.hub_client():
        stored = executor.forward(rotate, {**executor.arguments, "print_only": True})
        project = hub_client.binding.project or executor.forward(whoami, {})["project"]
        is_new = stored["why_not"] == _NO_WINDOW_WANTED or not key
        return _start_successor(executor, stored, project, is_new=is_new, print_only=print_only)
    rotation, is_new = _store_handoff(executor)
    return _start_successor(
        executor, rotation, executor.board.project, is_new=is_new, print_only=print_only
    )


@operation("read", "all")
def rotation_list(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[RotationResponse]:
    """List the project's rotations, newest first."""
    db, clause = board.db, "r.project = ? ORDER BY num DESC LIMIT ? OFFSET ?"
    return {
        "items": [
            _rotation_response(r)
            for r in rotations.select(db, clause, board.project, limit, offset)
        ],
        "total": db.value("SELECT COUNT(*) FROM rotations WHERE project = ?", board.project),
    }


@operation("read", "all")
def rotation_show(
    board: Board, id: Annotated[str | None, a.NAME, "your latest by default"] = None
) -> RotationResponse:
    """Read a rotation's handoff, and whether its successor took over."""
    db = board.db
    if id is not None:
        return _rotation_response(rotations.get(db, board.project, id))
    if rotation := rotations.latest_for_session(db, board.actor):
        return _rotation_response(rotation)
    message = "This session has written no handoff, and has accepted none."
    raise NotFound("no_such_rotation", message, "Name one from `treadle rotation list`.")


def _locks_for_accept(board: Board, arguments: Arguments) -> Iterable[str]:
    from treadle.hooks.rotation import takeover

    return takeover.projects_to_lock(board, arguments["token"])


@operation("write", "all", locks=_locks_for_accept)
def rotation_accept(
    board: Board, token: Annotated[str, a.NAME], *, key: a.Key = None
) -> TakeoverResult:
    """Take over as a successor whose hooks did not do so. The token is in your first prompt."""
    from treadle.hooks.rotation import takeover

    rotation, lost = takeover.take_over(board, token)
    return {**_summary(rotation), "handle": board.actor.handle, "lost": [task.id for task in lost]}


@operation("write", "all")
def rotation_cancel(board: Board, id: a.RotationId, *, key: a.Key = None) -> RotationSummary:
    """Cancel a waiting rotation. Its agent keeps its work."""
    rotation = rotations.get(board.db, board.project, id)
    if board.actor.id not in (OPERATOR, rotation.event.actor):
        message = f"Only {rotation.event.handle} or the operator can cancel {rotation.id}."
        raise Refused("not_yours", message, "Ask the user.")
    rotations.close(board.db, board.context, rotation, board.actor, rotations.CANCELLED)
    return _summary(rotation)
