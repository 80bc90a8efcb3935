"""The views, which gather each page's data. A view's template is named after its function."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from treadle.errors import TreadleError
from treadle.hub.dashboard import diffs, radar_diagram, spend_chart, track_graph
from treadle.hub.dashboard.page_context import PageContext
from treadle.operations.admin import overviews
from treadle.operations.approvals import operator_decisions
from treadle.operations.core import responses
from treadle.operations.core.declare import Operation
from treadle.operations.horizon import track_responses, tracks
from treadle.operations.internal import dashboard_choices, dashboard_queries
from treadle.operations.mail import messaging, notices
from treadle.operations.memory import reading
from treadle.operations.runs import details, listing, review
from treadle.operations.tasks import agents as agent_operations
from treadle.operations.tasks import identity, tasks
from treadle.operations.tasks.radar import RadarResult

Variables = dict[str, Any]
"""The variables that a template is rendered with."""
View = Callable[[PageContext], Awaitable[Variables]]

PAGE_SIZE = 30
_NO_LIMIT = 1_000_000
_PREVIEW_LIMIT = 5
_MAX_REQUESTS = 200
_DIFF_TABS = ("diff", "changes")
_SPEND_PERIODS = (7, 30, 90)
_TARGET_LOOKUPS: dict[tuple[str, ...], Operation[..., Any]] = {
    ("merge", "failure", "run"): dashboard_choices.for_runs,
    ("review",): dashboard_choices.for_reviews,
    ("mail",): dashboard_queries.reply_addresses,
}


def _paging(page: PageContext, name: str = "from") -> dict[str, int]:
    """Return `limit` and `offset`, taking the offset from the query parameter `name`."""
    return {"limit": PAGE_SIZE, "offset": page.query_int(name)}


async def _agents_and_radar(page: PageContext, limit: int, offset: int) -> Variables:
    async def scan() -> RadarResult:
        return (await page.call(agent_operations.who, limit=0))["radar"]

    state, agents = page.state, await page.call(dashboard_queries.agent_list)
    outcome = await state.cache.get_stale_while_revalidating(
        (page.project, "radar"), scan, lambda: state.feeds.notify(page.project)
    )
    if isinstance(outcome, Exception) and not isinstance(outcome, TreadleError):
        raise outcome
    radar = outcome if isinstance(outcome, dict) else None
    return {
        "agents": responses.paginate(agents, limit, offset),
        "radar": radar,
        "radar_error": outcome if isinstance(outcome, TreadleError) else None,
        "diagram": radar_diagram.build(agents, radar["items"] if radar else []),
    }


async def _action_targets(
    page: PageContext, items: list[operator_decisions.WaitingItemResponse]
) -> dict[str, object]:
    """Map each waiting item's id to what its buttons need: its choices, or an address."""
    targets: dict[str, object] = {}
    for kinds, lookup in _TARGET_LOOKUPS.items():
        if ids := [item["id"] for item in items if item["kind"] in kinds]:
            targets |= await page.call(lookup, ids=ids)
    return targets


async def overview(page: PageContext) -> Variables:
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


async def agents(page: PageContext) -> Variables:
    """Gather the agents and the radar."""
    return await _agents_and_radar(page, **_paging(page))


async def board(page: PageContext) -> Variables:
    """Gather a page of tasks for each status, filtered by search words and label."""
    filters = {"search": page.query_text("q"), "label": page.query_text("label")}
    columns = []
    for column in await page.call(dashboard_queries.columns):
        operation = dashboard_queries.latest_tasks if column["terminal"] else tasks.task_list
        paging = _paging(page, f"from.{column['status']}")
        task_page = await page.call(operation, status=column["status"], **filters, **paging)
        columns.append({**column, **task_page})
    return {"columns": columns}


async def mail(page: PageContext) -> Variables:
    """Gather a mailbox's threads, the open conversation, notices and the directory."""
    boxes = ["all", "inbox", "sent"] if page.token.is_operator else ["inbox", "sent"]
    box = requested if (requested := page.query_text("box")) in boxes else boxes[0]
    variables: Variables = {"boxes": boxes, "box": box, "conversation": None}
    if message := page.request.path_params.get("message"):
        opened = await page.call(messaging.mail_show, message=message)
        variables["opened"], others = opened, opened["conversation"]["items"]
        variables["conversation"] = sorted([*others, opened], key=lambda item: item["at"])
        addresses = await page.call(dashboard_queries.reply_addresses, ids=[opened["id"]])
        variables["recipient"] = addresses[opened["id"]]
    if box == "all":
        variables["threads"] = await page.call(overviews.mail_threads, **_paging(page))
    else:
        box_filter = {"sent" if box == "sent" else "all": True}
        messages = await page.call(messaging.mail_inbox, **box_filter, **_paging(page))
        items = [{"id": m["id"], "messages": 1, "latest": m} for m in messages["items"]]
        variables["threads"] = {"items": items, "total": messages["total"]}
    return variables | {
        "notices": await page.call(notices.notice_list, **_paging(page, "from.notices")),
        "directory": (await page.call(messaging.mail_directory, limit=100))["items"],
    }


async def memory(page: PageContext) -> Variables:
    """Gather the latest or matching memory entries, and the open one."""
    if query := page.query_text("q"):
        entries = await page.call(reading.memory_recall, query=query, limit=20)
    else:
        entries = await page.call(dashboard_queries.latest_entries, **_paging(page))
    ref = page.query_text("entry")
    entry = await page.call(reading.memory_show, ref=ref) if ref else None
    return {"entries": entries, "entry": entry}


async def runs(page: PageContext) -> Variables:
    """Gather the latest runs."""
    return {"runs": await page.call(dashboard_queries.latest_runs, **_paging(page))}


async def _load_diff(read: Awaitable[Mapping[str, Any]]) -> Variables:
    """Return a diff with its text parsed as `files`, or else the `error` in reading it."""
    try:
        diff = await read
    except TreadleError as error:
        return {"error": error}
    return {**diff, "files": diffs.parse(diff["diff"]), "error": None}


async def run(page: PageContext) -> Variables:
    """Gather one run, with the questions that it waits for, and its diff if that tab is open."""
    run_id = page.request.path_params["run"]
    version = await page.call(dashboard_queries.run_stamp, run=run_id)
    detail = await page.call_cached(version, details.run_show, run=run_id, full=True)
    choices = (await page.call(dashboard_choices.for_runs, ids=[run_id]))[run_id]
    tab = requested if (requested := page.query_text("tab")) in (*_DIFF_TABS, "history") else "log"
    variables: Variables = {"run": detail, "choices": choices, "tab": tab, "requests": []}
    variables["head"] = detail["head"]
    if tab in _DIFF_TABS:
        variables["diff"] = diff = await _load_diff(
            page.call_cached(version, listing.run_diff, run=run_id, since_approval=tab == "changes")
        )
        variables["head"] = diff.get("head", detail["head"])  # the branch may have moved meanwhile
    if choices["requests"] and page.token.is_operator:
        waiting = await page.call(operator_decisions.waiting, limit=_MAX_REQUESTS)
        variables["waiting"] = waiting
        variables["requests"] = [i for i in waiting["items"] if i["id"] in choices["requests"]]
    return variables


def _default_track(candidates: list[track_responses.TrackResponse]) -> str | None:
    """Return the id of the first track with deliverables, or else of the first track."""
    return next(
        (track["id"] for track in sorted(candidates, key=lambda t: not t["deliverables"])), None
    )


async def horizon(page: PageContext) -> Variables:
    """Gather the tracks, and the selected track with its graph."""
    track_page = await page.call(tracks.horizon_list, **_paging(page))
    track_id = page.request.path_params.get("track") or _default_track(track_page["items"])
    if track_id is None:
        return {"tracks": track_page, "track": None}
    # `horizon_show` reads the settings from git, so cache its result by the project's version.
    version = await page.state.hub.run_in_thread(
        lambda connection: dashboard_queries.project_version(connection, page.project, None)
    )
    track = await page.call_cached(version, tracks.horizon_show, track=track_id)
    return {"tracks": track_page, "track": track, "graph": track_graph.build(track)}


async def spend(page: PageContext) -> Variables:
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


async def _task_dialog(page: PageContext, task_id: str) -> Variables:
    """Gather the task dialog, which can be open over any page."""
    columns = await page.call(dashboard_queries.columns)
    task = await page.call(tasks.task_show, task=task_id)
    choices = (await page.call(dashboard_choices.for_reviews, ids=[task_id]))[task_id]
    diff = None
    if choices and choices["has_code"]:
        version = task["rev"], choices["head"]
        diff = await _load_diff(page.call_cached(version, review.task_diff, task=task_id))
    return {
        "task": task,
        "review": choices,
        "task_diff": diff,
        "task_runs": await page.call(
            dashboard_queries.latest_runs, task=task_id, limit=_PREVIEW_LIMIT
        ),
        "statuses": {column["status"]: column for column in columns},
    }


async def gather_variables(page: PageContext, view: View) -> tuple[Variables, int]:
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
        if task_id := page.query_text("task"):
            variables |= await _task_dialog(page, task_id)
    except TreadleError as error:
        if error.http_status() == 401:
            raise
        return variables | {"error": error}, error.http_status()
    return variables, 200
