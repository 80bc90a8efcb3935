"""The one way in: a run is staged, and then fired. Call these inside a transaction."""

import re
from collections.abc import Collection

from treadle import system
from treadle.agents.actors import RUN
from treadle.board.gating import run_id
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.runs import attempts, lifecycle, model, owners, spending, tracks
from treadle.runs import plan as plans
from treadle.runs.grounds import Grounds
from treadle.runs.model import GATES, PREPARE, STAGED, Run
from treadle.runs.plan import Plan
from treadle.runs.target import clone_of

PREFIX = "treadle/"
_STAGING = "run.stage"


def own_branch(num: int, title: str, taken: Collection[str]) -> str:
    """A name that none of the clone's branches has, or stands in the way of."""
    words = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:32].strip("-")
    prefix = PREFIX.replace("/", "-") if PREFIX[:-1] in taken else PREFIX
    stem = f"{prefix}{run_id(num)}-{words}".strip("-")
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def is_own(branch: str) -> bool:
    return re.match(r"treadle[/-]R-[0-9]+(-|$)", branch) is not None


def require_no_run(board: Board) -> None:
    if board.actor.kind == RUN:
        raise Refused(
            "run_in_run",
            "A run cannot start or steer runs.",
            "Add a task, for the operator to select.",
        )


def admit(board: Board, plan: Plan) -> None:
    """Refuse what could not be fired now."""
    require_no_run(board)
    if board.bar_to_new_work and not plan.gates_only:
        raise board.bar_to_new_work
    lifecycle.require_free(board, plan.task, plan.branch)
    tracks.require_clear(
        board, board.get(plan.task), needs_plan=plan.needs_plan, may_close=not plan.read_only
    )
    spending.require_unpaused(board, [lane.name for lane in plan.lanes()])
    for other in model.unfinished(board, "branch = ? AND task != ?", plan.branch or "", plan.task):
        message = f"{other.id} is already at work on {other.branch}."
        raise Refused(
            "run_open", message, f"Wait for it, or see `treadle run show {other.id}`.", run=other.id
        )
    attempts.require_left(
        board, len(attempts.failed(board, plan.task)), plan.attempts, "failed run"
    )
    if plan.gates_only:
        attempts.require_unjudged(board, plan.tree)


def stage(board: Board, plan: Plan, grounds: Grounds) -> Run:
    """It starts nothing, and claims nothing."""
    num = (board.db.value("SELECT MAX(num) FROM runs WHERE project = ?", board.project) or 0) + 1
    text, now = plans.encode(plan), system.now()
    run = Run(
        project=board.project,
        num=num,
        task=plan.task,
        repository=board.place.repository,
        clone=clone_of(board.place).checkout.common,
        owner=board.actor.id,
        digest=plans.digest(text),
        created_at=now,
        updated_at=now,
        branch=plan.branch or own_branch(num, plan.title, grounds.taken),
        base=plan.base,
        head=plan.head,
        pr=plan.pr,
        round=0 if plan.gates_only else 1,
        last_round=plan.rounds if plan.lane else 0,
        person=owners.of_caller(board)[0],
        machine=board.context.client.id(),
        pushed=plan.head if grounds.is_pushed else None,
        is_hearsay=int(not grounds.is_verified),
        plan_text=text,
    )
    board.db.insert("runs", **run.columns(), plan=text)
    model.record(board, run, _STAGING, {"task": plan.task, "digest": run.digest})
    return run


def is_as_staged(board: Board, run: Run) -> bool:
    event = model.latest(board, run, _STAGING)
    return event is not None and event.data["digest"] == run.digest == plans.digest(run.plan_text)


def fire(board: Board, run: Run, digest: str | None = None) -> None:
    """Claim the task and queue the run, in one transaction with the gates that it owes."""
    if run.state != STAGED:
        raise Refused(
            "already_fired",
            f"{run.id} is {run.state}, and only a staged run can be fired.",
            f"See `treadle run show {run.id}`, or stage a new run.",
        )
    if not is_as_staged(board, run) or not run.digest.startswith(digest or ""):
        raise Refused(
            "digest_mismatch",
            f"{run.id} is not the plan that {'has this digest' if digest else 'was staged'}.",
            f"Look at it with `treadle run show {run.id}`, or stage it again.",
        )
    owners.require_may_fire(board.context, run)
    admit(board, run.plan)
    model.record(board, run, "run.fire", {"digest": run.digest})
    lifecycle.queue(board, run, GATES if run.plan.gates_only else PREPARE)
