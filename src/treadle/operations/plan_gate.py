"""Putting a track's plan before the panel."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated, TypedDict

from treadle import files
from treadle.board import ownership
from treadle.board.model import Board, Task
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import usability
from treadle.horizon import plan_gate, trees
from treadle.horizon.plan_gate import Sitting
from treadle.operations import arguments as a
from treadle.operations import horizon_shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.site import Site
from treadle.processes import detached
from treadle.request.context import RequestContext
from treadle.runs import door
from treadle.runs.target import Target, clone_of
from treadle.runs.track_plans import Document, Standing
from treadle.store.journal import Event

_PLAN = a.Shared(200_000, lines=True)


class Gated(TypedDict):
    """`outcome` is None while a panel in the background has yet to decide."""

    track: str
    digest: str
    outcome: str | None
    scored: int
    seats: list[horizon_shapes.Seat]
    override: str | None
    reused: bool
    rounds: int
    last_round: bool
    warnings: list[str]


def _from_file(site: Site, path: str) -> Document:
    full = site.path(path)
    text = files.read_settings(full)
    if text is None:
        raise NotFound("no_such_file", f"There is no file {path}.", "Name the plan's file.")
    text, checkout = _PLAN("plan", text), site.checkout()
    if not os.path.isfile(full):
        return Document(text)  # a pipe, which cannot be read again
    # A link is kept as one, so that pointing it elsewhere is an edit.
    full = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
    inside = checkout and checkout.relative(full)
    return (
        Document(text, checkout.root, inside) if checkout and inside else Document(text, None, full)
    )


def _require_one(path: str | None, text: str | None) -> None:
    if path and text:
        raise BadInput("invalid_argument", "A plan is a file or a text.", "Give only one.")


def _require_safe_at_hub(context: RequestContext, path: str | None, *, force: bool) -> None:
    """Its seats would be programs on the hub's machine, or a caller's word for what they said."""
    if context.is_at_hub and path:
        raise BadInput("invalid_argument", "A hub opens no file for you.", "Give the plan as text.")
    if not context.is_local_user and not force:
        raise Refused(
            "needs_database",
            "A panel sits only on a machine that reaches the database itself, not through a hub.",
            "Run `treadle horizon plan-gate` with TREADLE_DATABASE_URL set, or on the hub's "
            "machine. An operator's token can pass a plan with --force --reason TEXT.",
        )


def _document(
    site: Site, board: Board, track: Task, path: str | None, text: str | None
) -> Document:
    _require_one(path, text)
    if path or text:
        return _from_file(site, path) if path else Document(text or "")
    if last := Standing(board, track).document():
        _PLAN("plan", last.text)
        return last
    raise BadInput(
        "no_plan",
        f"{track.id} has no plan yet.",
        "Give one with --plan FILE, or --plan - for standard input.",
        "Give one as plan (a file) or as text.",
    )


def _gated(
    board: Board, track: Task, document: Document, verdict: Event | None, *, reused: bool = False
) -> Gated:
    standing = Standing(board, board.get(track.num))
    judged = horizon_shapes.judgement(board, verdict) if verdict else None
    is_void = judged and standing.state != judged["outcome"]
    return {
        "track": track.id,
        "digest": document.digest,
        "outcome": judged["outcome"] if judged else None,
        "scored": judged["scored"] if judged else 0,
        "seats": judged["seats"] if judged else [],
        "override": judged["override"] if judged else None,
        "reused": reused,
        "rounds": standing.rounds,
        "last_round": bool(verdict and standing.rounds and verdict.data.get("is_last")),
        "warnings": ["The plan or the goal has changed since, so this verdict does not count."]
        if is_void
        else [],
    }


def _leave_to_background(site: Site, board: Board, track: Task, *, again: bool) -> None:
    job = "plan-gate", board.actor.id, track.id, "again" if again else ""
    command = detached.python("treadle.horizon.background", site.home.folder, board.project, *job)
    detached.forget(detached.start(command, clone_of(board.place).checkout.root))


@operation(
    "site",
    "all",
    reach="both",
    writes=True,
    starts_agents=True,
    operator_arguments=("again", "force"),
)
def horizon_plan_gate(
    site: Site,
    track: a.TaskId,
    *,
    plan: Annotated[str | None, a.Text(4_096), "its file; by default, the last plan"] = None,
    text: Annotated[str | None, _PLAN, "or the plan itself"] = None,
    again: Annotated[bool, "operator only: judge a plan that has a verdict"] = False,
    force: Annotated[bool, "operator only: pass it without a panel"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> Gated:
    """Have the panel judge a track's plan. horizon_show gives its verdict. May cost money."""
    arguments = site.arguments
    ownership.override(force, reason)
    if site.home.database_url is None and site.link():
        _require_one(plan, text)
        inline = _from_file(site, plan).text if plan else text
        return site.forward(horizon_plan_gate, {**arguments, "plan": None, "text": inline})
    _require_safe_at_hub(site.context, plan, force=force)
    board = site.board
    door.require_no_run(board)
    found = trees.get(board, track)
    is_left = False

    def begin(arguments: Arguments) -> Callable[[], Gated]:
        nonlocal is_left
        ownership.require_open(board, found)
        document = _document(site, board, found, plan, text)
        turn.enter_context(plan_gate.alone(board, found))
        if why := arguments["reason"]:
            return lambda: _gated(
                board, found, document, plan_gate.override(board, found, document, why)
            )
        usability.require_version()
        target = Target.of(board)
        for warning in target.warnings:
            site.watcher.say(None, f"warning: {warning}")
        sitting = Sitting(board, target, found, document, again=again)
        sitting.open()
        if is_left := (detach or not site.can_wait) and not sitting.is_settled:
            return lambda: _gated(board, found, document, None)
        sitting.sit(lambda words: site.watcher.say(None, words))
        return lambda: _gated(board, found, document, sitting.conclude(), reused=sitting.is_settled)

    with ExitStack() as turn:
        result = site.write(arguments, begin)
    if is_left:
        _leave_to_background(site, board, found, again=again)
    return result
