"""The actions that people take on a run: merge, revise, recheck, take over, cancel, dismiss.

Call these inside a transaction. `tip` is the tip of the run's branch, read before the transaction.
"""

from treadle.agents.actors import OPERATOR
from treadle.board import alerts, changes, completion_rules, hand_ins
from treadle.board.model import Board, task_id
from treadle.errors import Refused
from treadle.platform import system
from treadle.runs import attempts, lane_pauses, lifecycle, model, pausing
from treadle.runs.evidence import model as evidence
from treadle.runs.gates import required
from treadle.runs.model import (
    AGENT,
    CANCELLED,
    FAILED,
    GATES,
    MEASURE,
    MERGE,
    MERGED,
    PASSED,
    PREPARE,
    PUBLISH,
    WAITING,
    Run,
)
from treadle.runs.planning import submit
from treadle.runs.reverts import records
from treadle.util.text import abbreviate_list


def _require_owner(board: Board, run: Run) -> None:
    submit.require_caller_not_run(board)
    lifecycle.require_owner(board, run)


def _hint_for_state(run: Run) -> str:
    if run.state == WAITING and run.detail:
        return " ".join(run.detail.split())
    return f"See `treadle run show {run.id}`."


def _require_idle(board: Board, run: Run, verb: str) -> None:
    """Refuse unless the run has passed or ended without success, and has no worker."""
    is_idle = run.ended_at is not None or (run.state == PASSED and not model.has_worker(board, run))
    if run.has_succeeded() or run.fired_at is None or not is_idle:
        raise Refused(
            "wrong_state",
            f"{run.id} is {run.state}, so it cannot be {verb} now.",
            _hint_for_state(run),
        )


def _require_change(run: Run, tip: str) -> None:
    if run.plan.read_only or tip == run.base:
        raise Refused(
            "nothing_to_merge",
            f"{run.id} has no change to merge.",
            f"Send it back with `treadle run revise {run.id} TEXT`.",
        )


def _tell(board: Board, run: Run, comment: str) -> None:
    """Give the run's agent a comment, at its next tool call or in its next prompt."""
    changes.save(board, board.get(run.task), hand_ins.REVISE, note=comment, by_pipeline=True)


def require_revisable(board: Board, run: Run) -> None:
    """Refuse unless the caller may send the run back to its agent now."""
    _require_owner(board, run)
    records.require_not_revert(run)
    if not run.is_open() or run.step == PUBLISH:
        _require_idle(board, run, "sent back")
    lifecycle.require_not_merging(board, run)
    if run.plan.lane is None:
        task = task_id(run.task)
        raise Refused(
            "no_lane",
            f"{run.id} only judges a branch, and has no agent to send it to.",
            f"Send it to its author with `treadle task revise {task} TEXT`."
            if run.plan.hand_in
            else f"Start one with `treadle run start {task} --branch {run.branch} --lane LANE`.",
        )
    attempts.require_below_limit(board, run.round, run.plan.rounds * run.plan.attempts, "round")
    if not run.is_at_work():
        lane_pauses.require_unpaused(board, run.plan.lanes())


def revise(board: Board, run: Run, comment: str) -> None:
    """Pass a comment to a run that is at work, or else queue one more round with it."""
    require_revisable(board, run)
    if run.is_at_work():
        _tell(board, run, comment)
    else:
        lifecycle.send_back(board, run, alerts.REVISED, [comment])
        lifecycle.enqueue(board, run, PREPARE)


def take_over(board: Board, run: Run) -> None:
    """Stop a run, and have it wait while the operator works in its checkout."""
    if run.reason == model.TAKEN_OVER:
        return
    if run.has_succeeded() or run.plan.read_only or run.fired_at is None:
        state = "read-only" if run.plan.read_only else run.state
        message = f"{run.id} is {state}, and has no work to take over."
        raise Refused("wrong_state", message, f"See `treadle run show {run.id}`.")
    lifecycle.require_not_merging(board, run)
    lifecycle.require_out_of_github_queue(board, run)
    is_in_round = run.step in (PREPARE, AGENT, MEASURE) or run.state == WAITING
    if run.ended_at:
        lifecycle.enqueue(board, run, GATES)  # which claims its task again
    detail = f"The operator has its checkout. Give it back with `treadle run resume {run.id}`."
    pausing.pause(board, run, model.TAKEN_OVER, detail, is_in_round=is_in_round)


def require_taken_over(run: Run) -> None:
    if run.reason != model.TAKEN_OVER:
        raise Refused(
            "wrong_state",
            f"{run.id} is {run.state}, and nobody has taken it over.",
            _hint_for_state(run),
        )


def was_taken_in_round(board: Board, run: Run) -> bool:
    """Return whether the run's agent had not finished when the run was taken over."""
    pause = model.latest_event(board, run, model.PAUSE_KIND)
    return bool(pause and pause.data["is_in_round"])


def give_back(board: Board, run: Run, comment: str | None, *, gates_only: bool) -> None:
    """Resume a run that was taken over: with its agent if that has more to do, or at the gates."""
    require_taken_over(run)
    is_in_round = was_taken_in_round(board, run) and not gates_only
    if comment and is_in_round:
        _tell(board, run, comment)
    elif comment:
        lifecycle.send_back(board, run, alerts.REVISED, [comment])
    needs_agent = comment or is_in_round
    needs_agent = needs_agent or (not gates_only and lifecycle.send_back_for_updates(board, run))
    pausing.resume(board, run, PREPARE if needs_agent else GATES)


def dismiss(board: Board, run: Run) -> None:
    """Take a failed run off the operator's list, and free its task of its gates."""
    if run.state != FAILED:
        message = f"{run.id} is {run.state}, and only a failed run can be dismissed."
        hint = f"End it with `treadle run cancel {run.id}`."
        raise Refused("wrong_state", message, "Nothing is needed." if run.ended_at else hint)
    model.record_event(board, run, model.DISMISS_KIND, {})
    if completion_rules.gating_run(board, run.task) == run.num:
        completion_rules.clear_required_merge(board, run.task)


def recheck(board: Board, run: Run, tip: str, tree: str | None) -> None:
    """Queue the gates that the branch owes as it is now.

    Without `tree`, the worker checks that a reviewer has not already rejected these files.
    """
    _require_owner(board, run)
    _require_idle(board, run, "checked again")
    lifecycle.require_not_merging(board, run)
    _require_change(run, tip)
    if tree:
        attempts.require_not_rejected(board, tree)
    rechecks = sum(event.kind == model.RECHECK_KIND for event in model.list_events(board, run))
    attempts.require_below_limit(board, rechecks, run.plan.rounds * run.plan.attempts, "recheck")
    unseen: dict[str, object] = {} if tree else {"unseen": run.round}
    model.record_event(board, run, model.RECHECK_KIND, {"commit": tip} | unseen)
    run.head = tip
    lifecycle.enqueue(board, run, GATES)


def require_head(run: Run, tip: str, expected: str) -> None:
    """Refuse unless the commit to merge, or already merged, is the expected one."""
    head = run.head if run.intent or run.state == MERGED else tip
    if not head.startswith(expected):
        raise Refused(
            "head_moved",
            f"{run.id} is at {head[:10]}, not at {expected[:10]}.",
            f"Read `treadle run diff {run.id}`, and name that commit.",
            head=head,
        )


def approve(board: Board, run: Run, why: str | None) -> None:
    """Record that the operator wants the run's head merged. `why` overrides its gates."""
    run.approved, run.in_line_since = run.head, system.now()
    if why is not None:
        required.override(board, run, why)
    facts: dict[str, object] = {"commit": run.head, "base": run.base}
    if keys := evidence.list_keys(board, run):
        facts[evidence.ACCEPTED_FINDINGS] = keys
    model.record_event(board, run, model.APPROVE_KIND, facts)


def merge(board: Board, run: Run, tip: str, why: str | None) -> None:
    """Request the merge of exactly this commit.

    `why` is the reason for overriding the gates that it has not passed.
    """
    if run.state == MERGED or (
        run.state == PASSED and model.has_worker(board, run) and run.step == MERGE
    ):
        return
    _require_idle(board, run, "merged")
    _require_change(run, tip)
    owed = [gate.name for gate in required.owed_gates(board, run, tip)]
    if why is None and not run.intent and (owed or run.state != PASSED):
        cause = (
            f"owes {abbreviate_list(owed, 6)} on {tip[:10]}"
            if owed
            else f"is {run.state} ({run.reason})"
        )
        raise Refused(
            "gate_owed",
            f"{run.id} {cause}.",
            f"Run `treadle run recheck {run.id}`, "
            "or override the gates with --force --reason TEXT.",
            owed=owed,
        )
    run.head = run.head if run.intent else tip
    approve(board, run, why)
    is_ready = run.intent or (run.state == PASSED and not owed)
    lifecycle.enqueue(board, run, MERGE if is_ready and run.step != PUBLISH else GATES)


def require_cancellable(board: Board, run: Run) -> None:
    """Refuse unless the caller may cancel the run now."""
    _require_owner(board, run)
    if run.ended_at is not None:
        raise Refused(
            "wrong_state",
            f"{run.id} has already ended: it is {run.state}.",
            f"To take it off your list, run `treadle run dismiss {run.id}`."
            if run.state == FAILED
            else f"See `treadle run show {run.id}`.",
        )
    lifecycle.require_not_merging(board, run)


def cancel(board: Board, run: Run, why: str | None, withdrawal: str) -> None:
    """Cancel the run. When the operator does it, the task no longer owes its gates.

    `withdrawal` describes what was done about its pull request on GitHub.
    """
    require_cancellable(board, run)
    if run.fired_at and board.actor.kind == OPERATOR:
        completion_rules.clear_required_merge(board, run.task)
    detail = why or f"{board.actor.handle} cancelled it."
    lifecycle.end(board, run, CANCELLED, "by_request", f"{detail}\n{withdrawal}".rstrip())
