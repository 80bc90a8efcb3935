"""The operation `horizon_plan_gate`: have the panel review a track's plan."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated, TypedDict

from treadle.board import ownership
from treadle.board.model import Board, Task
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import prerequisites
from treadle.horizon import plan_gate, track_tree
from treadle.horizon.plan_gate import PlanReview
from treadle.operations.core import arguments as a
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.horizon import track_responses
from treadle.processes import detached
from treadle.request.context import RequestContext
from treadle.runs.planning import submit
from treadle.runs.planning.target import Target, require_clone
from treadle.runs.planning.track_requirements import PlanDocument, PlanStatus
from treadle.store.journal import Event
from treadle.util import files

_PLAN_TEXT = a.SharedText(200_000, lines=True)


class PlanGateResult(TypedDict):
    """The result of a plan review. `outcome` is None while it runs in the background."""

    track: str
    digest: str
    outcome: str | None
    scored: int
    seats: list[track_responses.SeatResponse]
    override: str | None
    reused: bool
    rounds: int
    last_round: bool
    warnings: list[str]


def _read_plan_file(executor: Executor, path: str) -> PlanDocument:
    full = executor.resolve_path(path)
    text = files.read_settings(full)
    if text is None:
        raise NotFound("no_such_file", f"There is no file {path}.", "Name the plan's file.")
    text, checkout = _PLAN_TEXT("plan", text), executor.checkout()
    if not os.path.isfile(full):
        return PlanDocument(text)  # a pipe, which cannot be read again
    # A symlink is not resolved, so that pointing it elsewhere counts as an edit.
    full = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
    relative = checkout and checkout.relative_path(full)
    if checkout and relative:
        return PlanDocument(text, checkout.root, relative)
    return PlanDocument(text, None, full)


def _require_one_source(path: str | None, text: str | None) -> None:
    if path and text:
        raise BadInput("invalid_argument", "A plan is a file or a text.", "Give only one.")


def _require_allowed_at_hub(context: RequestContext, path: str | None, *, force: bool) -> None:
    """Refuse a file path at a hub, and a review for a token-limited caller.

    The seats would be programs on the hub's machine, or the hub would have to trust the caller's
    report of their verdicts.
    """
    if context.is_at_hub and path:
        raise BadInput("invalid_argument", "A hub opens no file for you.", "Give the plan as text.")
    if not context.is_local_user and not force:
        raise Refused(
            "needs_database",
            "A panel runs only on a machine that reaches the database itself, not through a hub.",
            "Run `treadle horizon plan-gate` with TREADLE_DATABASE_URL set, or on the hub's "
            "machine. An operator's token can pass a plan with --force --reason TEXT.",
        )


def _choose_document(
    executor: Executor, board: Board, track: Task, path: str | None, text: str | None
) -> PlanDocument:
    """Return the plan from the file or the text, or else the track's last plan."""
    _require_one_source(path, text)
    if path or text:
        return _read_plan_file(executor, path) if path else PlanDocument(text or "")
    if last := PlanStatus(board, track).current():
        _PLAN_TEXT("plan", last.text)
        return last
    raise BadInput(
        "no_plan",
        f"{track.id} has no plan yet.",
        "Give one with --plan FILE, or --plan - for standard input.",
        "Give one as plan (a file) or as text.",
    )


def _build_response(
    board: Board,
    track: Task,
    document: PlanDocument,
    verdict: Event | None,
    *,
    reused: bool = False,
) -> PlanGateResult:
    status = PlanStatus(board, board.get(track.num))
    judgement = track_responses.build_judgement(board, verdict) if verdict else None
    is_outdated = judgement and status.state != judgement["outcome"]
    return {
        "track": track.id,
        "digest": document.digest,
        "outcome": judgement["outcome"] if judgement else None,
        "scored": judgement["scored"] if judgement else 0,
        "seats": judgement["seats"] if judgement else [],
        "override": judgement["override"] if judgement else None,
        "reused": reused,
        "rounds": status.rounds,
        "last_round": bool(verdict and status.rounds and verdict.data.get("is_last")),
        "warnings": ["The plan or the goal has changed since, so this verdict does not count."]
        if is_outdated
        else [],
    }


def _review_in_background(executor: Executor, board: Board, track: Task, *, again: bool) -> None:
    job = "plan-gate", board.actor.id, track.id, "again" if again else ""
    command = detached.python_command(
        "treadle.horizon.background", executor.home.folder, board.project, *job
    )
    detached.reap_in_background(
        detached.start(command, require_clone(board.location).checkout.root)
    )


@operation(
    "custom",
    "all",
    reach="both",
    writes=True,
    starts_agents=True,
    operator_arguments=("again", "force"),
)
def horizon_plan_gate(
    executor: Executor,
    track: a.TaskId,
    *,
    plan: Annotated[str | None, a.Text(4_096), "its file; by default, the last plan"] = None,
    text: Annotated[str | None, _PLAN_TEXT, "or the plan itself"] = None,
    again: Annotated[bool, "operator only: judge a plan that has a verdict"] = False,
    force: Annotated[bool, "operator only: pass it without a panel"] = False,
    reason: a.Reason = None,
    detach: a.Detach = False,
    key: a.Key = None,
) -> PlanGateResult:
    """Have the panel judge a track's plan. horizon_show gives its verdict. May cost money."""
    arguments = executor.arguments
    ownership.force_reason(force, reason)
    if executor.home.database_url is None and executor.hub_client():
        _require_one_source(plan, text)
        inline = _read_plan_file(executor, plan).text if plan else text
        return executor.forward(horizon_plan_gate, {**arguments, "plan": None, "text": inline})
    _require_allowed_at_hub(executor.context, plan, force=force)
    board = executor.board
    submit.require_caller_not_run(board)
    track_task = track_tree.get_track(board, track)
    is_detached = False

    def begin(arguments: Arguments) -> Callable[[], PlanGateResult]:
        nonlocal is_detached
        ownership.require_open(board, track_task)
        document = _choose_document(executor, board, track_task, plan, text)
        locks.enter_context(plan_gate.review_lock(board, track_task))
        if why := arguments["reason"]:
            return lambda: _build_response(
                board, track_task, document, plan_gate.override(board, track_task, document, why)
            )
        prerequisites.require_version()
        target = Target.load(board)
        for warning in target.warnings:
            executor.reporter.notify(None, f"warning: {warning}")
        review = PlanReview(board, target, track_task, document, again=again)
        review.submit()
        if is_detached := (detach or not executor.can_wait) and not review.is_decided:
            return lambda: _build_response(board, track_task, document, None)
        review.run(lambda message: executor.reporter.notify(None, message))
        return lambda: _build_response(
            board, track_task, document, review.conclude(), reused=review.is_decided
        )

    with ExitStack() as locks:
        result = executor.write(arguments, begin)
    if is_detached:
        _review_in_background(executor, board, track_task, again=again)
    return result
