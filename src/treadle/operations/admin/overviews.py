"""Overview operations: the list of projects, a project's mail threads, and its spending."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, NamedTuple, TypedDict

from treadle.board.model import Board
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.operations.mail import mail_responses
from treadle.platform import system
from treadle.projects import resolve
from treadle.store import journal
from treadle.util.text import DAY, iso_timestamp

_MAX_THREADS = 100


class ProjectSummary(TypedDict):
    """A project in `project_list`."""

    id: str


class MailThread(TypedDict):
    """A mail thread, with its latest message."""

    id: str
    messages: int
    latest: mail_responses.MessageResponse


class DailySpend(TypedDict):
    """One lane's cost on one day. `unpriced` counts the launches that reported no cost."""

    day: str
    lane: str
    launches: int
    unpriced: int
    known_cost_usd: float


class SpendResult(TypedDict):
    """The result of `spend`."""

    days: list[str]
    items: list[DailySpend]


class _Cost(NamedTuple):
    """The cost of one launch, or of one seat's launches in a plan review."""

    at: int
    lane: str
    launches: int
    usd: float | None


@operation("custom", who="anyone", needs_project=False)
def project_list(
    executor: Executor, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[ProjectSummary]:
    """List the projects that the caller may see, oldest first."""
    db = executor.store()
    projects: list[ProjectSummary] = [
        {"id": project} for project in (resolve.visible_ids(db, executor.context) if db else [])
    ]
    return responses.paginate(projects, limit, offset)


@operation("read", who="operator")
def mail_threads(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[MailThread]:
    """List all of the project's mail threads, whoever they are between, the latest first."""
    db, from_clause = board.db, "FROM messages WHERE ? IN (project, to_project)"
    rows = db.query(
        f"SELECT thread, COUNT(*) AS messages {from_clause} GROUP BY thread"
        " ORDER BY MAX(at) DESC, thread LIMIT ? OFFSET ?",
        board.project,
        min(limit, _MAX_THREADS),
        offset,
    )
    last = f"SELECT id {from_clause} AND thread = ? AND place > 0 ORDER BY place DESC LIMIT 1"
    ids = [db.value(last, board.project, row["thread"]) or row["thread"] for row in rows]
    items: list[MailThread] = [
        {"id": row["thread"], "messages": row["messages"], "latest": message}
        for row, message in zip(rows, mail_responses.load_messages(board, ids), strict=True)
    ]
    total = db.value(f"SELECT COUNT(DISTINCT thread) {from_clause}", board.project)
    return {"items": items, "total": total}


def _costs(board: Board, since: int) -> Iterator[_Cost]:
    db, project = board.db, board.project
    sql = "SELECT at, lane, microdollars FROM launches WHERE project = ? AND at >= ?"
    for row in db.query(sql, project, since):
        usd = None if row["microdollars"] is None else row["microdollars"] / 1e6
        yield _Cost(row["at"], row["lane"], 1, usd)
    # A plan review belongs to no run, so each seat's verdict records its cost.
    plan_verdicts = (
        "task IS NULL AND at >= ? AND seq IN (SELECT seq FROM verdicts WHERE project = ?)"
    )
    for event in journal.select(db, project, plan_verdicts, since, project):
        if event.data.get("tries"):
            yield _Cost(event.at, event.data["gate"], event.data["tries"], event.data["cost_usd"])


def _day(at: int) -> str:
    return iso_timestamp(at).partition("T")[0]


@operation("read")
def spend(
    board: Board, *, days: Annotated[int, a.Between(1, 366), "up to today"] = 30
) -> SpendResult:
    """Show what runs and plan panels have cost, by day (in UTC) and lane."""
    since = (system.now() // DAY - days + 1) * DAY
    groups: dict[tuple[str, str], list[_Cost]] = defaultdict(list)
    for cost in _costs(board, since):
        groups[_day(cost.at), cost.lane].append(cost)
    items: list[DailySpend] = [
        {
            "day": day,
            "lane": lane,
            "launches": sum(cost.launches for cost in costs),
            "unpriced": sum(cost.launches for cost in costs if cost.usd is None),
            "known_cost_usd": round(sum(cost.usd or 0 for cost in costs), 6),
        }
        for (day, lane), costs in sorted(groups.items())
    ]
    return {"days": [_day(since + number * DAY) for number in range(days)], "items": items}
