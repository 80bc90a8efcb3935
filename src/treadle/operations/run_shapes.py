"""What operations say of a run."""

from treadle.agents import actors
from treadle.board.model import Board, task_id
from treadle.operations import shapes
from treadle.operations.shapes import RunsOverview, Shift, Usage
from treadle.runs import model, spending, summary
from treadle.text import timestamp


class Run(Usage):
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


def usage(used: spending.Usage) -> Usage:
    return {
        "input_tokens": used.input_tokens,
        "output_tokens": used.output_tokens,
        "cost_usd": used.usd,
        "known_cost_usd": used.known_usd,
    }


def run(board: Board, found: model.Run) -> Run:
    plan, has_worker = found.plan, model.has_worker(board, found)
    return {
        "id": found.id,
        "task": task_id(found.task),
        "title": plan.title,
        "state": found.state,
        "reason": found.reason,
        "detail": found.detail and shapes.masked(found.detail),
        "branch": found.branch,
        "base": found.base,
        "head": found.head,
        "merge_commit": found.merged,
        "pr": found.pr,
        "lane": plan.lane.name if plan.lane else None,
        "round": found.round,
        "rounds": found.last_round,
        "digest": found.digest,
        "by": actors.get(board.db, found.owner).handle,
        "owner": found.person,
        "has_worker": has_worker,
        "needs_worker": found.step is not None and not has_worker,
        "created": timestamp(found.created_at),
        "ended": timestamp(found.ended_at) if found.ended_at else None,
        **usage(spending.Usage(spending.launches(board, [found.num]))),
    }


def overview(board: Board) -> RunsOverview:
    found = summary.Summary(board)
    work: Shift | None = None
    if shift := found.shift:
        stopped = timestamp(shift.stopped) if shift.stopped else None
        work = {
            "began": timestamp(shift.began),
            "stopped": stopped,
            "reason": shift.reason,
            "detail": shift.detail,
            "spent_usd": shift.spent,
        }
    return {
        "since": timestamp(found.since),
        "states": dict(found.states),
        "reasons": dict(found.reasons),
        "disk_bytes": summary.disk(board),
        "work": work,
        **usage(found.usage),
    }
