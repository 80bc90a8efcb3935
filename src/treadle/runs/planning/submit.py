"""Submit a run: stage it, and then fire it. Every run starts here.

Call these inside a transaction.
"""

import re
from collections.abc import Collection

from treadle.agents.actors import RUN
from treadle.board.completion_rules import run_id
from treadle.board.model import Board
from treadle.errors import Refused
from treadle.platform import system
from treadle.runs import attempts, lane_pauses, lifecycle, model, owners
from treadle.runs.model import GATES, PREPARE, STAGED, Run
from treadle.runs.planning import plan as plans
from treadle.runs.planning import track_requirements
from treadle.runs.planning.plan import Plan
from treadle.runs.planning.repo_state import RepoState
from treadle.runs.planning.target import require_clone
from treadle.runs.reverts import records

BRANCH_PREFIX = "treadle/"
STAGE_KIND = "run.stage"


def new_branch_name(num: int, title: str, taken: Collection[str]) -> str:
    """Return a branch name for a run that clashes with none of the clone's branches."""
    words = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:32].strip("-")
    prefix = BRANCH_PREFIX.replace("/", "-") if BRANCH_PREFIX[:-1] in taken else BRANCH_PREFIX
    stem = f"{prefix}{run_id(num)}-{words}".strip("-")
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def is_run_branch(branch: str) -> bool:
    """Return whether Treadle named this branch for a run."""
    return re.match(r"treadle[/-]R-[0-9]+(-|$)", branch) is not None


def require_caller_not_run(board: Board) -> None:
    """Refuse a caller that is itself a run."""
    if board.actor.kind == RUN:
        raise Refused(
            "run_in_run",
            "A run cannot start or steer runs.",
            "Add a task, for the operator to select.",
        )


def require_fireable(board: Board, plan: Plan) -> None:
    """Refuse a plan that could not be fired now."""
    require_caller_not_run(board)
    if plan.reverts:
        records.require_revertible(board, plan.reverts)
        return
    if board.new_work_refusal and not plan.gates_only:
        raise board.new_work_refusal
    lifecycle.require_task_free(board, plan, plan.branch)
    track_requirements.require_runnable(
        board, board.get(plan.task), needs_plan=plan.needs_plan, may_close=not plan.read_only
    )
    lane_pauses.require_unpaused(board, plan.lanes())
    for other in model.list_open(board, "branch = ? AND task != ?", plan.branch or "", plan.task):
        message = f"{other.id} is already at work on {other.branch}."
        raise Refused(
            "run_open", message, f"Wait for it, or see `treadle run show {other.id}`.", run=other.id
        )
    attempts.require_below_limit(
        board, len(attempts.list_failed(board, plan.task)), plan.attempts, "failed run"
    )
    if plan.gates_only:
        attempts.require_not_rejected(board, plan.tree)


def stage(board: Board, plan: Plan, state: RepoState) -> Run:
    """Store a new run with this plan. Nothing is started or claimed."""
    num = (board.db.value("SELECT MAX(num) FROM runs WHERE project = ?", board.project) or 0) + 1
    text, now = plans.encode(plan), system.now()
    run = Run(
        project=board.project,
        num=num,
        task=plan.task,
        repository=board.location.repository,
        clone=require_clone(board.location).checkout.common_dir,
        staged_by=board.actor.id,
        digest=plans.digest(text),
        created_at=now,
        updated_at=now,
        branch=plan.branch or new_branch_name(num, plan.title, state.taken),
        base=plan.base,
        head=plan.head,
        pr=plan.pr,
        round=0 if plan.gates_only else 1,
        last_round=plan.rounds if plan.lane else 0,
        person=owners.caller_names(board)[0],
        machine=board.context.client.id(),
        pushed=plan.head if state.is_pushed else None,
        plan_unverified=int(not state.is_verified),
        plan_text=text,
    )
    board.db.insert("runs", **run.columns(), plan=text)
    model.record_event(board, run, STAGE_KIND, {"task": plan.task, "digest": run.digest})
    return run


def is_plan_intact(board: Board, run: Run) -> bool:
    """Return whether the stored plan still has the digest that the journal recorded."""
    event = model.latest_event(board, run, STAGE_KIND)
    return event is not None and event.data["digest"] == run.digest == plans.digest(run.plan_text)


def fire(board: Board, run: Run, digest: str | None = None) -> None:
    """Claim the task and queue the run, in the transaction that records its owed gates."""
    if run.state != STAGED:
        raise Refused(
            "already_fired",
            f"{run.id} is {run.state}, and only a staged run can be fired.",
            f"See `treadle run show {run.id}`, or stage a new run.",
        )
    if not is_plan_intact(board, run) or not run.digest.startswith(digest or ""):
        raise Refused(
            "digest_mismatch",
            f"{run.id} is not the plan that {'has this digest' if digest else 'was staged'}.",
            f"Look at it with `treadle run show {run.id}`, or stage it again.",
        )
    owners.require_may_fire(board.context, run)
    require_fireable(board, run.plan)
    model.record_event(board, run, "run.fire", {"digest": run.digest})
    lifecycle.enqueue(board, run, GATES if run.plan.gates_only else PREPARE)
