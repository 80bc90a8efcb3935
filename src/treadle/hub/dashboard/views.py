"""The views, which gather each page's data. A view's template is named after its function."""

from collections.abc import Awaitable, Callable
from typing import Any

from treadle.errors import TreadleError
from treadle.hub.dashboard import diffs, radar_diagram, spend_chart, track_graph
from treadle.hub.dashboard.page import Page
from treadle.operations.admin import overviews
from treadle.operations.approvals import operator_decisions
from treadle.operations.core import responses
from treadle.operations.horizon import track_responses, tracks
from treadle.operations.internal import dashboard_queries
from treadle.operations.mail import messaging, notices
from treadle.operations.memory import reading
from treadle.operations.runs import details, listing
from treadle.operations.tasks import agents as agent_operations
from treadle.operations.tasks import identity, tasks
from treadle.operations.tasks.radar import RadarResult

Variables = dict[str, Any]
"""The variables that a template is rendered with."""
View = Callable[[Page], Awaitable[Variables]]

PAGE_SIZE = 30
_NO_LIMIT = 1_000_000
_PREVIEW_LIMIT = 5
_SPEND_PERIODS = (7, 30, 90)


def _paging(page: Page, name: str = "from") -> dict[str, int]:
    """Return `limit` and `offset`, taking the offset from the query parameter `name`."""
    return {"limit": PAGE_SIZE, "offset": page.query_int(name)}


async def _agents_and_radar(page: Page, limit: int, offset: int) -> Variables:
    async def scan() -> RadarResult:
        return (await page.call(agent_operations.who, limit=0))["radar"]

    shared, agents = page.shared, await page.call(dashboard_queries.agent_list)
    outcome = await shared.cache.get_stale_while_revalidating(
        (page.project, "radar"), scan, lambda: shared.feeds.notify(page.project)
    )
    if isinstance(outcome, Exception) and not isinstance(outcome, TreadleError):
        raise outcome
    pairs = outcome if isinstance(outcome, dict) else None
    return {
        "agents": responses.paginate(agents, limit, offset),
        "radar": pairs,
        "radar_error": outcome if isinstance(outcome, TreadleError) else None,
        "diagram": radar_diagram.build(agents, pairs["items"] if pairs else []),
    }


async def _action_targets(
    page: Page, items: list[operator_decisions.WaitingItemResponse]
) -> dict[str, str]:
    """Map each waiting item's id to the commit it would merge or the address to reply to."""
    targets: dict[str, str] = {}
    lookups = {"merge": dashboard_queries.run_heads, "mail": dashboard_queries.reply_addresses}
    for kind, lookup in lookups.items():
        if ids := [item["id"] for item in items if item["kind"] == kind]:
            targets |= await page.call(lookup, ids=ids)
    return targets


async def overview(page: Page) -> Variables:
    """Gather the front page: agents, task counts, latest runs, and what is waiting."""
    variables = await _agents_and_radar(page, limit=_PREVIEW_LIMIT, offset=0)
    if page.token.is_operator:
        variables["waiting"] = await page.call(operator_decisions.waiting, **_paging(page))
        variables["targets"] = await _action_targets(page, variables["waiting"]["items"])
    else:
        variables["me"] = await page.call(identity.whoami)
    return variables | {
        "columns": await page.call(dashboard_queries.columns),
        "runs": await page.call(dashboard_queries.latest_runs, limit=_PREVIEW_LIMIT),
    }


async def agents(page: Page) -> Variables:
    """Gather the agents and the radar."""
    return await _agents_and_radar(page, **_paging(page))


async def board(page: Page) -> Variables:
    """Gather a page of tasks for each status, filtered by search words and label."""
    filters = {"search": page.query_text("q"), "label": page.query_text("label")}
    columns = []
    for column in await page.call(dashboard_queries.columns):
        operation = dashboard_queries.latest_tasks if column["terminal"] else tasks.task_list
        paging = _paging(page, f"from.{column['status']}")
        part = await page.call(operation, status=column["status"], **filters, **paging)
        columns.append({**column, **part})
    return {"columns": columns}


async def mail(page: Page) -> Variables:
    """Gather a mailbox's threads, the open conversation, notices and the directory."""
    boxes = ["all", "inbox", "sent"] if page.token.is_operator else ["inbox", "sent"]
    box = requested if (requested := page.query_text("box")) in boxes else boxes[0]
    variables: Variables = {"boxes": boxes, "box": box, "conversation": None}
    if message := page.request.path_params.get("message"):
        shown = await page.call(messaging.mail_show, message=message)
        variables["opened"], others = shown, shown["conversation"]["items"]
        variables["conversation"] = sorted([*others, shown], key=lambda each: each["at"])
        addresses = await page.call(dashboard_queries.reply_addresses, ids=[shown["id"]])
        variables["recipient"] = addresses[shown["id"]]
    if box == "all":
        variables["threads"] = await page.call(overviews.mail_threads, **_paging(page))
    else:
        which = {"sent" if box == "sent" else "all": True}
        listed = await page.call(messaging.mail_inbox, **which, **_paging(page))
        items = [{"id": m["id"], "messages": 1, "latest": m} for m in listed["items"]]
        variables["threads"] = {"items": items, "total": listed["total"]}
    return variables | {
        "notices": await page.call(notices.notice_list, **_paging(page, "from.notices")),
        "directory": (await page.call(messaging.mail_directory, limit=100))["items"],
    }


async def memory(page: Page) -> Variables:
    """Gather the latest or matching memory entries, and the open one."""
    if query := page.query_text("q"):
        entries = await page.call(reading.memory_recall, query=query, limit=20)
    else:
        entries = await page.call(dashboard_queries.latest_entries, **_paging(page))
    ref = page.query_text("entry")
    entry = await page.call(reading.memory_show, ref=ref) if ref else None
    return {"entries": entries, "entry": entry}


async def runs(page: Page) -> Variables:
    """Gather the latest runs."""
    return {"runs": await page.call(dashboard_queries.latest_runs, **_paging(page))}


async def run(page: Page) -> Variables:
    """Gather one run, with its diff if that tab is open."""
    name = page.request.path_params["run"]
    version = await page.call(dashboard_queries.run_stamp, run=name)
    shown = await page.call_cached(version, details.run_show, run=name, full=True)
    tab = requested if (requested := page.query_text("tab")) in ("diff", "history") else "log"
    variables: Variables = {"run": shown, "tab": tab, "diff": None, "diff_error": None}
    variables["head"] = shown["head"]
    if tab == "diff":
        try:
            diff = await page.call_cached(version, listing.run_diff, run=name)
            variables["diff"], variables["is_cut"] = diffs.parse(diff["diff"]), diff["cut"]
            variables["head"] = diff["head"]  # the branch may have moved between the two reads
        except TreadleError as error:
            variables["diff_error"] = error
    return variables


def _default_track(candidates: list[track_responses.Track]) -> str | None:
    """Return the id of the first track with deliverables, or else of the first track."""
    return next(
        (track["id"] for track in sorted(candidates, key=lambda t: not t["deliverables"])), None
    )


async def horizon(page: Page) -> Variables:
    """Gather the tracks, and the selected track with its graph."""
    listed = await page.call(tracks.horizon_list, **_paging(page))
    name = page.request.path_params.get("track") or _default_track(listed["items"])
    if name is None:
        return {"tracks": listed, "track": None}
    # It reads the settings from git, so it is done again only for a change to the project.
    version = await page.shared.hub.run_in_thread(
        lambda connection: dashboard_queries.project_version(connection, page.project, None)
    )
    track = await page.call_cached(version, tracks.horizon_show, track=name)
    return {"tracks": listed, "track": track, "graph": track_graph.build(track)}


async def spend(page: Page) -> Variables:
    """Gather the spending of the selected period, and its chart."""
    days = requested if (requested := page.query_int("days")) in _SPEND_PERIODS else 30
    spending = await page.call(overviews.spend, days=days)
    return {
        "periods": _SPEND_PERIODS,
        "days": days,
        "spend": spending,
        "chart": spend_chart.build(spending),
    }


VIEWS: dict[str, View] = {
    "": overview,
    "/agents": agents,
    "/board": board,
    "/mail": mail,
    "/mail/{message}": mail,
    "/memory": memory,
    "/runs": runs,
    "/runs/{run}": run,
    "/horizon": horizon,
    "/horizon/{track}": horizon,
    "/spend": spend,
}


async def _task_dialog(page: Page, name: str) -> Variables:
    """Gather the task dialog, which can be open over any page."""
    columns = await page.call(dashboard_queries.columns)
    return {
        "task": await page.call(tasks.task_show, task=name),
        "task_runs": await page.call(
            dashboard_queries.latest_runs, task=name, limit=_PREVIEW_LIMIT
        ),
        "statuses": {column["status"]: column for column in columns},
    }


async def gather_variables(page: Page, view: View) -> tuple[Variables, int]:
    """Return the variables for a view and the frame around it, and the HTTP status."""
    projects = await page.call(overviews.project_list, limit=_NO_LIMIT)
    variables: Variables = {
        "page": page,
        "page_size": PAGE_SIZE,
        "section": "runs" if view is run else view.__name__,
        "projects": [project["id"] for project in projects["items"]],
        "waiting": None,
        "task": None,
    }
    try:
        variables |= await view(page)
        if page.token.is_operator and variables["waiting"] is None:
            variables["waiting"] = await page.call(operator_decisions.waiting, limit=0)
        if name := page.query_text("task"):
            variables |= await _task_dialog(page, name)
    except TreadleError as error:
        if error.http_status() == 401:
            raise
        return variables | {"error": error}, error.http_status()
    return variables, 200
