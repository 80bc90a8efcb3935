"""A run's claim on its task: taking it, moving the task, and releasing it.

Call these inside a transaction.
"""

from collections.abc import Sequence

from treadle.agents import actors
from treadle.board import alerts, changes, completion_rules, fields, hand_ins, ownership, review
from treadle.board.model import Board, Task
from treadle.claims import claiming, path_claims
from treadle.mail import requests
from treadle.runs.model import COMPLETED, MERGED, PASSED, Run
from treadle.runs.reverts import records
from treadle.util.text import truncate

_MAX_HANDOFF_CHARS = 4_000
_MAX_PATHS = 1_000


def _save(board: Board, task: Task, action: str, **texts: str | None) -> int | None:
    why, note, handoff = (texts.get(name) for name in ("why", "note", "handoff"))
    return changes.save(board, task, action, why=why, note=note, handoff=handoff, by_pipeline=True)


def _held_task(board: Board, run: Run) -> Task | None:
    """Return the run's task, if the run still holds it."""
    task = board.get(run.task)
    return task if task.holder and task.holder.id == run.actor else None


def _status_for(board: Board, run: Run, task: Task) -> str:
    """Return the task status that matches the run's state.

    Where `on_done` would close it, a task that still owes a merge stays claimed.
    """
    workflow = board.workflow
    if run.state == MERGED:
        return workflow.on_merge
    if run.plan.judges_hand_in():
        is_in_review = workflow.is_submitted(task.status)
        return task.status if is_in_review else hand_ins.review_status(workflow)
    if run.state in (PASSED, COMPLETED):
        would_close = workflow.on_done in workflow.terminal and completion_rules.gating_run(
            board, run.task
        )
        if not would_close:
            return workflow.on_done
    return workflow.on_release if run.ended_at else workflow.on_claim


def claim(board: Board, run: Run) -> None:
    """Claim the task for the run.

    Paths that the caller had declared go with the claim, so they are never unguarded.
    """
    assert run.actor is not None
    if run.plan.reverts:  # its task stays as it is until the revert has merged
        return
    task, actor, why = board.get(run.task), actors.get(board.db, run.actor), None
    paths = task.repository, task.touches, task.exclusive
    is_held_by_caller = task.is_held_by(board.actor)
    if task.claim_liveness() == actors.LAPSED and not (is_held_by_caller or task.is_held_by(actor)):
        why = "the claim had lapsed"
    ownership.set_holder(board, task, actor)
    if is_held_by_caller and paths[1] == list(run.plan.touches):
        task.repository, task.touches, task.exclusive = paths
    if not run.plan.read_only:
        completion_rules.require_merge(board, task.num, run.num)
    task.status = _status_for(board, run, task)
    _save(board, task, "claim", why=why)
    if board.actor.kind != actors.OPERATOR:
        alerts.watch(board.db, board.project, task.num, board.actor.id)


def reserve_paths(board: Board, run: Run) -> None:
    """Declare the plan's paths on the run's claim.

    Raises `Refused` while another agent's exclusive claim overlaps them.
    """
    if run.plan.touches and (task := _held_task(board, run)):
        task.repository, task.touches = run.repository, list(run.plan.touches)
        task.exclusive = run.plan.exclusive
        claiming.reserve(board, task, by_pipeline=True)
        _save(board, task, "claim")


def sync_status(board: Board, run: Run) -> None:
    """Move the task to the status that matches the run's state."""
    if task := _held_task(board, run):
        task.status = _status_for(board, run, task)
        _save(board, task, "move")


def _alert_overlapping_claims(board: Board, task: Task, seq: int, paths: list[str]) -> None:
    """Alert the agents whose claims cover any of the merged paths."""
    claims = path_claims.others_path_claims(board)
    holders = {
        other.holder for path in paths[:_MAX_PATHS] for other in path_claims.claims_on(claims, path)
    }
    recipients = [holder.id for holder in holders if holder and holder.kind != actors.RUN]
    alerts.post(board, task, seq, dict.fromkeys(recipients, "merged"))


def return_to_author(board: Board, run: Run, findings: Sequence[str]) -> None:
    """Send the task of a run that has failed back to whoever handed its work in."""
    if task := _held_task(board, run):
        task.pr = run.pr or task.pr
        reason = "\n".join([f"It failed a gate in {run.id} ({run.reason}).", *findings])
        review.send_back(board, task, truncate(reason, fields.MAX_NOTE), by_pipeline=True)


def release(board: Board, run: Run, report: str, paths: list[str]) -> None:
    """Release the task of a run that has ended. `paths` are the paths that it merged."""
    is_merged, task = run.state == MERGED, _held_task(board, run)
    if run.plan.reverts:
        if is_merged and (seq := records.update_task(board, run)):
            _alert_overlapping_claims(board, board.get(run.task), seq, paths)
        return
    is_hand_in = run.plan.judges_hand_in() and hand_ins.unmerged_work(board, run.task)
    if is_merged or is_hand_in:  # which keeps the task from closing by itself
        completion_rules.clear_required_merge(board, run.task)
    if task is None:
        return
    if report and run.has_succeeded():
        _save(board, task, "handoff", note=report[:_MAX_HANDOFF_CHARS], handoff="report")
    task.status, task.pr = _status_for(board, run, task), run.pr or task.pr
    task.branch = run.branch if is_merged and not is_hand_in else task.branch
    ownership.set_holder(board, task, None)
    outcome = f"{run.id} {run.state}" + (f": {run.reason}" if run.reason else "")
    if seq := _save(board, task, "merge" if is_merged else "release", why=outcome):
        _alert_overlapping_claims(board, task, seq, paths)
    if board.is_closed(task):
        requests.close_for_tasks(board, [task])
