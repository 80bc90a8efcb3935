"""The `digest` operation: how recent work ended, with whatever needs a person first."""

from collections import Counter
from typing import Annotated, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.operations.approvals import operator_decisions
from treadle.operations.approvals.operator_decisions import WaitingItemResponse
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import run_responses
from treadle.platform import system
from treadle.runs import summary
from treadle.runs.digest import odd_rules, task_work
from treadle.runs.digest.odd_rules import Oddity
from treadle.runs.digest.task_work import TaskWork
from treadle.runs.worker.worker_sessions import WorkerSession
from treadle.util import durations
from treadle.util.text import iso_timestamp, shorten

_MAX_LINE_CHARS = 200
_MAX_WAITING_READ, _MAX_WAITING_PER_TASK, _MAX_OTHER_WAITING = 1_000, 3, 5


class OddFinding(TypedDict):
    """Something that looks odd: the rule that found it, and what that measured."""

    rule: str
    text: str


class DigestTask(TypedDict):
    """One task's runs and hand-ins, added up. Whatever is not known is None."""

    id: str
    title: str
    outcome: str
    reason: str | None
    by: str | None
    run: str | None
    runs: int
    rounds: int
    files: int | None
    added: int | None
    removed: int | None
    seconds: int | None
    cost_usd: float | None
    known_cost_usd: float
    report: str | None
    findings: list[str]
    waiting: list[WaitingItemResponse]
    odd: list[OddFinding]


class DigestTotals(TypedDict):
    """Totals over all of a digest's tasks, on any page. A task that waits is not counted as odd."""

    outcomes: dict[str, int]
    waiting: int
    odd: int
    files: int
    added: int
    removed: int
    unknown_sizes: int
    cost_usd: float | None
    known_cost_usd: float


class OtherWaiting(responses.Page[WaitingItemResponse]):
    """The first few waiting items that belong to none of a digest's tasks, and their number."""


class Digest(responses.Page[DigestTask]):
    """The result of `digest`. `waiting` and `odd` hold what belongs to none of its tasks."""

    since: str
    waiting: OtherWaiting
    odd: list[OddFinding]
    totals: DigestTotals
    work: responses.WorkerSessionResponse | None


def _line(text: str) -> str:
    """Mask untrusted text, and only then cut it, so that no part of a credential is left."""
    return shorten(responses.mask(text), _MAX_LINE_CHARS)


def _findings(found: list[Oddity]) -> list[OddFinding]:
    return [{"rule": each.rule, "text": _line(each.text)} for each in found]


def _cut(items: list[WaitingItemResponse], title: str = "") -> list[WaitingItemResponse]:
    """Cut each item's text to a line, without the title of the task that it is listed under."""

    def cut(text: str) -> str:
        lines = [line for line in text.splitlines() if line and line != title]
        return shorten("; ".join(lines), _MAX_LINE_CHARS)

    return [{**item, "text": cut(item["text"])} for item in items]


def _task_response(
    work: TaskWork, waiting: list[WaitingItemResponse], odd: list[Oddity]
) -> DigestTask:
    files, added, removed = work.size or (None, None, None)
    title = responses.mask(work.task.title)
    return {
        "id": work.task.id,
        "title": title,
        "outcome": work.outcome,
        "reason": work.run.reason if work.run else None,
        "by": work.by,
        "run": work.runs[-1].id if work.runs else None,
        "runs": len(work.runs),
        "rounds": work.rounds,
        "files": files,
        "added": added,
        "removed": removed,
        "seconds": None if work.milliseconds is None else work.milliseconds // 1000,
        "cost_usd": work.cost_usd,
        "known_cost_usd": work.usage.known_usd,
        "report": _line(work.report) if work.report else None,
        "findings": [responses.mask(text) for text in work.list_findings()],
        "waiting": _cut(waiting, title),
        "odd": _findings(odd),
    }


def _totals(works: list[TaskWork], waiting: int, odd: int) -> DigestTotals:
    sizes = [work.size for work in works if work.size]
    known_usd = round(sum(work.usage.known_usd for work in works), 6)
    return {
        "outcomes": dict(Counter(work.outcome for work in works).most_common()),
        "waiting": waiting,
        "odd": odd,
        "files": sum(size.files for size in sizes),
        "added": sum(size.added for size in sizes),
        "removed": sum(size.removed for size in sizes),
        "unknown_sizes": len(works) - len(sizes),
        "cost_usd": None if any(work.cost_usd is None for work in works) else known_usd,
        "known_cost_usd": known_usd,
    }


def _session_response(session: WorkerSession) -> responses.WorkerSessionResponse:
    return {**run_responses.build_worker_session(session), "detail": _line(session.detail)}


def _list_waiting(executor: Executor) -> responses.Page[WaitingItemResponse]:
    """List what waits for the operator. An agent sees only the items that a task shows too."""
    page = operator_decisions.waiting.function(executor, limit=_MAX_WAITING_READ)
    if executor.board.actor.kind == OPERATOR:
        return page
    items = [item for item in page["items"] if item["blocks"] or item["kind"] == "review"]
    return {"items": items, "total": len(items)}


@operation("custom", "all")
def digest(
    executor: Executor,
    *,
    since: Annotated[
        str | None, a.Text(32), "such as 12h; default: the last day, or since `work` began"
    ] = None,
    limit: a.Limit = 20,
    offset: a.Offset = 0,
) -> Digest:
    """Summarise each task's recent runs and hand-ins; first what needs a person or looks odd."""
    board = executor.board
    length = None if since is None else durations.parse_duration(since)
    with board.db.read():
        recent = summary.RunsSummary(board)
        start = recent.since if length is None else max(system.now() - length, 0)
        works = task_work.list_since(board, start)
    session = recent.worker_session
    if session and (session.stopped or start) < start:
        session = None

    pending, others = _list_waiting(executor), list[WaitingItemResponse]()
    waiting: dict[str, list[WaitingItemResponse]] = {work.task.id: [] for work in works}
    for item in pending["items"]:
        task = next((name for name in (item["id"], *item["blocks"]) if name in waiting), None)
        has_room = task and len(waiting[task]) < _MAX_WAITING_PER_TASK
        (waiting[task] if task and has_room else others).append(item)
    other_total = pending["total"] - len(pending["items"]) + len(others)

    odd = odd_rules.find(works)
    rank = {w.task.num: 0 if waiting[w.task.id] else 1 if odd[w.task.num] else 2 for w in works}
    works.sort(key=lambda work: rank[work.task.num])
    counts = Counter(rank.values())
    return {
        "items": [
            _task_response(work, waiting[work.task.id], odd[work.task.num])
            for work in works[offset : offset + limit]
        ],
        "total": len(works),
        "since": iso_timestamp(start),
        "waiting": {"items": _cut(others[:_MAX_OTHER_WAITING]), "total": other_total},
        "odd": _findings(odd_rules.for_worker(session)),
        "totals": _totals(works, counts[0], counts[1]),
        "work": _session_response(session) if session else None,
    }
