"""The state transitions of a run, from being queued to its final event, the receipt.

Call these inside a transaction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from treadle.agents import run_actors
from treadle.agents.actors import OPERATOR
from treadle.board import alerts, hand_ins, ownership
from treadle.board.model import Board, Task, task_id
from treadle.errors import Refused
from treadle.platform import system
from treadle.runs import model, spending, task_claim, updates
from treadle.runs.evidence import model as evidence
from treadle.runs.gates import verdicts
from treadle.runs.model import CANCELLED, MERGE, PASSED, PREPARE, QUEUED, RUNNING, Run
from treadle.runs.planning.plan import Plan
from treadle.runs.reverts import records

RECEIPT, REPORT, SENT_BACK = "run.receipt", "run.report", "run.round"
PASS_KIND, ENQUEUE, DEQUEUE = "run.pass", "run.enqueue", "run.dequeue"
SIZE_FACTS = ("files", "added", "removed")
_RECEIPT_FIELDS = ("task", "digest", "state", "reason", "base", "head", "merged", "pr", "round")


def _run_open_error(board: Board, other: Run) -> Refused:
    is_idle = other.step and not model.has_worker(board, other)
    first_step = (
        f"Resume it with `treadle work --run {other.id}`"
        if is_idle
        else f"See `treadle run show {other.id}`"
    )
    return Refused(
        "run_open",
        f"{task_id(other.task)} already has the run {other.id}, which is {other.state}.",
        f"{first_step}, or end it with `treadle run cancel {other.id}`.",
        f'See run_show(run="{other.id}").',
        run=other.id,
    )


def _is_held_by_author(board: Board, task: Task, plan: Plan) -> bool:
    """Return whether the claim is the author's, and does not stand in the way of judging its work.

    The operator may also have work judged that its author was to revise.
    """
    hand_in = hand_ins.latest_open(board, task.num) if task.holder and plan.gates_only else None
    is_authors = hand_in and hand_in.is_held_by_author(task)
    return bool(hand_in and is_authors and (hand_in.is_waiting(task) or board.actor.id == OPERATOR))


def require_task_free(board: Board, plan: Plan, branch: str | None) -> Run | None:
    """Refuse unless the caller may give the task to a new run.

    Returns the idle run that the new one would replace, if there is one.
    """
    task = board.get(plan.task)
    ownership.require_open(board, task)
    for other in model.list_open(board, "task = ?", plan.task):
        if other.branch != branch or other.state != PASSED or model.has_worker(board, other):
            raise _run_open_error(board, other)
        require_owner(board, other)
        require_not_merging(board, other)
        require_out_of_github_queue(board, other)
        return other
    if not _is_held_by_author(board, task, plan):
        ownership.require_no_other_holder(board, task, None)
    ownership.require_unblocked(task, None)
    return None


def require_owner(board: Board, run: Run) -> None:
    """Refuse unless the caller is the operator or staged the run."""
    if board.actor.id not in (OPERATOR, run.staged_by):
        message = f"Another agent started {run.id}, and only it or the operator can do this."
        raise Refused("not_yours", message, "Ask the user.")


def require_not_merging(board: Board, run: Run) -> None:
    """Refuse if the run has recorded the intent to merge."""
    if run.intent:
        waits = not model.has_worker(board, run)
        raise Refused(
            "merging",
            f"{run.id} is being merged, and the target may already have moved.",
            f"Let `treadle work --run {run.id}` find out." if waits else "Look again in a moment.",
        )


def is_in_github_queue(board: Board, run: Run) -> bool:
    """Return whether the run's pull request was in GitHub's merge queue at the last check."""
    events = model.list_events(board, run) if run.pr else []
    return [e.kind for e in events if e.kind in (ENQUEUE, DEQUEUE)][-1:] == [ENQUEUE]


def require_out_of_github_queue(board: Board, run: Run) -> None:
    """Refuse to end a run as a side effect while GitHub would still merge its work."""
    if is_in_github_queue(board, run):
        raise Refused(
            "merging",
            f"{run.id} has #{run.pr} in GitHub's merge queue, which may have merged it by now.",
            f"See `treadle run show {run.id}`, or withdraw it with `treadle run cancel {run.id}`.",
        )


def _require_no_later_hand_in(board: Board, run: Run) -> None:
    """Refuse to go on with a run whose work a hand-in has replaced."""
    hand_in, task = hand_ins.latest_open(board, run.task), task_id(run.task)
    is_later = hand_in and hand_in.seq != run.plan.hand_in and not run.plan.read_only
    if hand_in and is_later and (hand_in.work or run.plan.judges_hand_in()):
        raise Refused(
            "superseded",
            f"{task} has been handed in since {run.id}, which has the earlier work.",
            f"See `treadle task diff {task}`, and then run `treadle task accept {task}`.",
        )


def _require_current_checks(board: Board, run: Run) -> None:
    """Refuse to go on with a run that was planned with other checks than its task has now."""
    plan, task = run.plan, board.get(run.task)
    is_same = ([*plan.task_checks], [*plan.hidden_checks]) == (task.checks, task.hidden_checks)
    if not (is_same or plan.read_only or plan.reverts):
        continuing = f" --branch {run.branch}" if run.fired_at and plan.lane else ""
        raise Refused(
            "stale",
            f"The checks of {task.id} have changed since {run.id} was planned.",
            f"Start a new run with `treadle run start {task.id}{continuing}`.",
        )


def enqueue(board: Board, run: Run, step: str) -> None:
    """Queue the run for a worker. A new run, or one that had ended, claims its task."""
    if run.plan.reverts and not run.is_open():
        records.require_revertible(board, run.plan.reverts)
    elif not run.is_open():
        _require_no_later_hand_in(board, run)
        _require_current_checks(board, run)
        if earlier := require_task_free(board, run.plan, run.branch):
            end(board, earlier, CANCELLED, "superseded", f"{run.id} continues its work.")
    run.actor = run.actor or run_actors.register(board.db, board.project, run.num).id
    run.fired_at = run.fired_at or system.now()
    run.state, run.step = PASSED if step == MERGE else QUEUED, step
    run.reason = run.detail = run.ended_at = None
    release_from_worker(board, run)
    task_claim.claim(board, run)


def release_from_worker(board: Board, run: Run) -> None:
    """Take the run from its worker, and raise the epoch so that the worker cannot write."""
    run.epoch += 1
    run.workflow, run.has_turn = None, 0
    if run.actor:
        run_actors.detach(board.db, run.actor, ended=run.ended_at is not None)
    model.save(board, run)


def record_wait(board: Board, run: Run, reason: str | None, detail: str) -> None:
    """Record why the run cannot continue for now."""
    if (run.reason, run.detail) != (reason, detail):
        run.reason, run.detail = reason, detail
        model.record_event(board, run, "run.wait", {"reason": reason}, {"detail": detail})
        model.save(board, run)


def mark_passed(board: Board, run: Run, size: Mapping[str, int]) -> None:
    """Record that the run's head has passed its gates, and move its task."""
    run.state = PASSED
    model.record_event(board, run, PASS_KIND, {"commit": run.head, **size})
    task_claim.sync_status(board, run)


def send_back(board: Board, run: Run, reason: str, findings: list[str]) -> None:
    """Send the work back to the agent with findings, for another round."""
    run.round += 1
    run.last_round = max(run.last_round, run.round)
    model.record_event(
        board,
        run,
        SENT_BACK,
        {"reason": reason, "round": run.round},
        verdicts.findings_to_texts(findings),
    )
    run.state, run.step = RUNNING, PREPARE
    run.has_turn, run.intent, run.in_line_since = 0, None, None
    task_claim.sync_status(board, run)


def send_back_for_updates(board: Board, run: Run) -> bool:
    """Add a round if the agent has yet to hear what was said to it, and return whether it has."""
    reasons = {update.reason for update in updates.list_unread(board, run)}
    if reasons:
        run.last_round += 1
        send_back(board, run, alerts.REVISED if alerts.REVISED in reasons else alerts.NOTED, [])
    return bool(reasons)


def _size_at_pass(board: Board, run: Run) -> dict[str, int]:
    event = model.latest_event(board, run, PASS_KIND)
    facts = event.data if event and event.data["commit"] == run.head else {}
    return {name: facts[name] for name in SIZE_FACTS if name in facts}


def end(
    board: Board,
    run: Run,
    state: str,
    reason: str | None,
    detail: str,
    paths: list[str] | None = None,
    *,
    size: Mapping[str, int] | None = None,
    findings: Sequence[str] = (),
) -> None:
    """End the run with a receipt, and close or release its task.

    `paths` are the paths that it merged. `findings` are for the author of a hand-in that failed.
    """
    if is_in_github_queue(board, run):
        detail += f"\n#{run.pr} is still queued, and will be merged unless you remove it on GitHub."
    run.state, run.reason, run.detail, run.step = state, reason, detail, None
    run.ended_at = now = system.now()
    usage = spending.UsageTotals(spending.list_launches(board, [run.num]))
    measured = evidence.load(board, run)
    receipt = {
        **{name: getattr(run, name) for name in _RECEIPT_FIELDS},
        **(size or _size_at_pass(board, run)),
        **({"evidence": asdict(measured.counts)} if measured else {}),
        "seconds": (now - (run.fired_at or now)) // 1000,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost_usd": usage.usd,
    }
    texts = {"detail": detail} | ({"evidence": " ".join(measured.summary)} if measured else {})
    model.record_event(board, run, RECEIPT, receipt, texts)
    if findings and run.plan.judges_hand_in():
        task_claim.return_to_author(board, run, findings)
    task_claim.release(board, run, latest_report(board, run) or "", paths or [])
    release_from_worker(board, run)


def cancel_for_lost_claim(board: Board, task: Task) -> None:
    """Cancel the runs of a task that this transaction has closed or given to another."""
    for run in model.list_open(board, "task = ?", task.num):
        require_not_merging(board, run)
        require_out_of_github_queue(board, run)
        detail = f"{board.actor.handle} took {task.id} from it."
        end(board, run, CANCELLED, "claim_lost", detail)


def latest_report(board: Board, run: Run) -> str | None:
    """Return the agent's latest report, if it has given one."""
    event = model.latest_event(board, run, REPORT)
    return event.texts.get("report") if event else None
