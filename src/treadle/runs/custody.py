"""A task while a run holds it. Call these inside a transaction."""

from treadle.agents import actors
from treadle.board import alerts, changes, gating, ownership
from treadle.board.model import Board, Task
from treadle.claims import claiming, guard
from treadle.mail import requests
from treadle.runs.model import COMPLETED, MERGED, PASSED, Run

_HANDOFF = 4_000
_MOST_PATHS = 1_000


def _save(board: Board, task: Task, action: str, **texts: str | None) -> int | None:
    return changes.save(board, task, action, always=False, evidence=None, by_pipeline=True, **texts)


def _own_task(board: Board, run: Run) -> Task | None:
    task = board.get(run.task)
    return task if task.holder and task.holder.id == run.actor else None


def _status_for(board: Board, run: Run) -> str:
    """Where `on_done` closes a task, one that still owes a merge stays in hand."""
    workflow = board.workflow
    if run.state == MERGED:
        return workflow.on_merge
    if run.state in (PASSED, COMPLETED):
        would_close = workflow.on_done in workflow.terminal and gating.owed_by(board, run.task)
        if not would_close:
            return workflow.on_done
    return workflow.on_release if run.ended_at else workflow.on_claim


def take(board: Board, run: Run) -> None:
    """The caller's own paths go along, so that they are never unguarded in between."""
    assert run.actor is not None
    task, actor, why = board.get(run.task), actors.get(board.db, run.actor), None
    paths = task.repository, task.touches, task.exclusive
    is_callers = task.is_held_by(board.actor)
    if task.holder and not (is_callers or task.is_held_by(actor)):
        why = "the claim had lapsed"
    ownership.give(board, task, actor)
    if is_callers and paths[1] == list(run.plan.touches):
        task.repository, task.touches, task.exclusive = paths
    if not run.plan.read_only:
        gating.owe(board, task.num, run.num)
    task.status = _status_for(board, run)
    _save(board, task, "claim", why=why)
    if board.actor.kind != actors.OPERATOR:
        alerts.watch(board.db, board.project, task.num, board.actor.id)


def reserve_paths(board: Board, run: Run) -> None:
    """Raises `Refused` while another's exclusive claim overlaps them."""
    if run.plan.touches and (task := _own_task(board, run)):
        task.repository, task.touches = run.repository, list(run.plan.touches)
        task.exclusive = run.plan.exclusive
        claiming.reserve(board, task, by_pipeline=True)
        _save(board, task, "claim")


def follow(board: Board, run: Run) -> None:
    """Move the task to where the run's state says."""
    if task := _own_task(board, run):
        task.status = _status_for(board, run)
        _save(board, task, "move")


def _announce(board: Board, task: Task, seq: int, paths: list[str]) -> None:
    claims = guard.declared_by_others(board)
    holders = {
        other.holder for path in paths[:_MOST_PATHS] for other in guard.covering(claims, path)
    }
    people = [holder.id for holder in holders if holder and holder.kind != actors.RUN]
    alerts.post(board, task, seq, dict.fromkeys(people, "merged"))


def give_up(board: Board, run: Run, report: str, paths: list[str]) -> None:
    """For a run that has ended. `paths` are those that it merged."""
    is_merged, task = run.state == MERGED, _own_task(board, run)
    if is_merged:
        gating.discharge(board, run.task)
    if task is None:
        return
    if report and run.has_succeeded():
        _save(board, task, "handoff", note=report[:_HANDOFF], handoff="report")
    task.status, task.pr = _status_for(board, run), run.pr or task.pr
    task.branch = run.branch if is_merged else task.branch
    ownership.give(board, task, None)
    outcome = f"{run.id} {run.state}" + (f": {run.reason}" if run.reason else "")
    if seq := _save(board, task, "merge" if is_merged else "release", why=outcome):
        _announce(board, task, seq, paths)
    if board.is_closed(task):
        requests.settle(board, [task])
