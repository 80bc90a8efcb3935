"""The response types for runs, and the functions that build them."""

from treadle.agents import actors
from treadle.board.model import Board, task_id
from treadle.operations.core import responses
from treadle.operations.core.responses import RunsOverview, UsageResponse, WorkerSessionResponse
from treadle.runs import model, spending, summary
from treadle.util.text import iso_timestamp


class Run(UsageResponse):
    """A run, as operations return it."""

    id: str
    task: str
    title: str
    state: str
    reason: str | None
    detail: str | None
    branch: str
    base: str
    head: str
    merge_commit: str | None
    pr: int | None
    lane: str | None
    round: int
    rounds: int
    digest: str
    by: str
    owner: str | None
    has_worker: bool
    needs_worker: bool
    created: str
    ended: str | None


def build_usage(totals: spending.UsageTotals) -> UsageResponse:
    return {
        "input_tokens": totals.input_tokens,
        "output_tokens": totals.output_tokens,
        "cost_usd": totals.usd,
        "known_cost_usd": totals.known_usd,
    }


def build_run(board: Board, found: model.Run) -> Run:
    plan, has_worker = found.plan, model.has_worker(board, found)
    return {
        "id": found.id,
        "task": task_id(found.task),
        "title": plan.title,
        "state": found.state,
        "reason": found.reason,
        "detail": found.detail and responses.mask(found.detail),
        "branch": found.branch,
        "base": found.base,
        "head": found.head,
        "merge_commit": found.merged,
        "pr": found.pr,
        "lane": plan.lane.name if plan.lane else None,
        "round": found.round,
        "rounds": found.last_round,
        "digest": found.digest,
        "by": actors.get(board.db, found.staged_by).handle,
        "owner": found.person,
        "has_worker": has_worker,
        "needs_worker": found.step is not None and not has_worker,
        "created": iso_timestamp(found.created_at),
        "ended": iso_timestamp(found.ended_at) if found.ended_at else None,
        **build_usage(spending.UsageTotals(spending.list_launches(board, [found.num]))),
    }


def build_overview(board: Board) -> RunsOverview:
    """Build the summary of recent runs and of the latest worker session."""
    found = summary.RunsSummary(board)
    work: WorkerSessionResponse | None = None
    if session := found.worker_session:
        stopped = iso_timestamp(session.stopped) if session.stopped else None
        work = {
            "began": iso_timestamp(session.began),
            "stopped": stopped,
            "reason": session.reason,
            "detail": session.detail,
            "spent_usd": session.spent,
        }
    return {
        "since": iso_timestamp(found.since),
        "states": dict(found.states),
        "reasons": dict(found.reasons),
        "disk_bytes": summary.disk_usage(board),
        "work": work,
        **build_usage(found.usage),
    }
