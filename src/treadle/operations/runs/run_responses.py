"""The response types for runs, and the functions that build them."""

from treadle.agents import actors
from treadle.board.model import Board, task_id
from treadle.operations.core import responses
from treadle.operations.core.responses import RunsOverview, UsageResponse, WorkerSessionResponse
from treadle.runs import model, spending, summary, updates
from treadle.runs.worker.worker_sessions import WorkerSession
from treadle.util.text import iso_timestamp


class RunResponse(UsageResponse):
    """A run. `unread` counts the notes, comments and answers that its agent has yet to get."""

    id: str
    task: str
    title: str
    state: str
    reason: str | None
    detail: str | None
    branch: str
    base: str
    head: str
    approved: str | None
    changed_since_approval: bool
    merge_commit: str | None
    pr: int | None
    lane: str | None
    is_hand_in: bool
    round: int
    rounds: int
    digest: str
    by: str
    owner: str | None
    has_worker: bool
    needs_worker: bool
    unread: int
    created: str
    ended: str | None


def build_usage(totals: spending.UsageTotals) -> UsageResponse:
    return {
        "input_tokens": totals.input_tokens,
        "output_tokens": totals.output_tokens,
        "cost_usd": totals.usd,
        "known_cost_usd": totals.known_usd,
    }


def build_run(board: Board, run: model.Run) -> RunResponse:
    plan, has_worker = run.plan, model.has_worker(board, run)
    return {
        "id": run.id,
        "task": task_id(run.task),
        "title": plan.title,
        "state": run.state,
        "reason": run.reason,
        "detail": run.detail and responses.mask(run.detail),
        "branch": run.branch,
        "base": run.base,
        "head": run.head,
        "approved": run.approved,
        "changed_since_approval": run.has_changed_since_approval(),
        "merge_commit": run.merged,
        "pr": run.pr,
        "lane": plan.lane.name if plan.lane else None,
        "is_hand_in": plan.judges_hand_in(),
        "round": run.round,
        "rounds": run.last_round,
        "digest": run.digest,
        "by": actors.get(board.db, run.staged_by).handle,
        "owner": run.person,
        "has_worker": has_worker,
        "needs_worker": run.step is not None and not has_worker,
        "unread": len(updates.list_unread(board, run)) if run.is_open() else 0,
        "created": iso_timestamp(run.created_at),
        "ended": iso_timestamp(run.ended_at) if run.ended_at else None,
        **build_usage(spending.UsageTotals(spending.list_launches(board, [run.num]))),
    }


def build_worker_session(session: WorkerSession) -> WorkerSessionResponse:
    return {
        "began": iso_timestamp(session.began),
        "stopped": iso_timestamp(session.stopped) if session.stopped else None,
        "reason": session.reason,
        "detail": session.detail,
        "spent_usd": session.spent,
    }


def build_overview(board: Board) -> RunsOverview:
    """Build the summary of recent runs and of the latest worker session."""
    recent = summary.RunsSummary(board)
    return {
        "since": iso_timestamp(recent.since),
        "states": dict(recent.states),
        "reasons": dict(recent.reasons),
        "disk_bytes": summary.disk_usage(board),
        "work": build_worker_session(recent.worker_session) if recent.worker_session else None,
        **build_usage(recent.usage),
    }
