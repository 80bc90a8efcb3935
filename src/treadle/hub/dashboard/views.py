"""What each page shows. A view's template has its name."""

from collections.abc import Awaitable, Callable
from typing import Any

from treadle.errors import TreadleError
from treadle.hub.dashboard import chart, diffs, graph, radar
from treadle.hub.dashboard.page import Page
from treadle.operations import (
    action_targets,
    glances,
    horizon_shapes,
    identity,
    notices,
    oversight,
    overviews,
    run_details,
    shapes,
    tasks,
)
from treadle.operations import agents as agent_operations
from treadle.operations import horizon as tracks
from treadle.operations import mail as mail_operations
from treadle.operations import memory as memory_operations
from treadle.operations import runs as run_operations
from treadle.operations.radar import Radar

Facts = dict[str, Any]
View = Callable[[Page], Awaitable[Facts]]

PAGE = 30
_ALL = 1_000_000
_AT_A_GLANCE = 5
_PERIODS = (7, 30, 90)


def _window(page: Page, name: str = "from") -> dict[str, int]:
    return {"limit": PAGE, "offset": page.number(name)}


async def _company(page: Page, limit: int, offset: int) -> Facts:
    async def scan() -> Radar:
        return (await page.call(agent_operations.who, limit=0))["radar"]

    shared, agents = page.shared, await page.call(glances.agent_list)
    found = await shared.sparing.meanwhile(
        (page.project, "radar"), scan, lambda: shared.feeds.announce(page.project)
    )
    if isinstance(found, Exception) and not isinstance(found, TreadleError):
        raise found
    pairs = found if isinstance(found, dict) else None
    return {
        "agents": shapes.page(agents, limit, offset),
        "radar": pairs,
        "radar_error": found if isinstance(found, TreadleError) else None,
        "picture": radar.picture(agents, pairs["items"] if pairs else []),
    }


async def _targets(page: Page, needs: list[oversight.Need]) -> dict[str, str]:
    """By each need's id, the commit that it would merge or the address that it would reply to."""
    found: dict[str, str] = {}
    lookups = {"merge": action_targets.run_heads, "mail": action_targets.reply_addresses}
    for kind, lookup in lookups.items():
        if ids := [need["id"] for need in needs if need["kind"] == kind]:
            found |= await page.call(lookup, ids=ids)
    return found


async def overview(page: Page) -> Facts:
    found = await _company(page, limit=_AT_A_GLANCE, offset=0)
    if page.token.is_operator:
        found["waiting"] = await page.call(oversight.waiting, **_window(page))
        found["targets"] = await _targets(page, found["waiting"]["items"])
    else:
        found["me"] = await page.call(identity.whoami)
    return found | {
        "columns": await page.call(glances.columns),
        "runs": await page.call(glances.latest_runs, limit=_AT_A_GLANCE),
    }


async def agents(page: Page) -> Facts:
    return await _company(page, **_window(page))


async def board(page: Page) -> Facts:
    wanted = {"search": page.asked("q"), "label": page.asked("label")}
    columns = []
    for column in await page.call(glances.columns):
        listing = glances.latest_tasks if column["terminal"] else tasks.task_list
        window = _window(page, f"from.{column['status']}")
        part = await page.call(listing, status=column["status"], **wanted, **window)
        columns.append({**column, **part})
    return {"columns": columns}


async def mail(page: Page) -> Facts:
    boxes = ["all", "inbox", "sent"] if page.token.is_operator else ["inbox", "sent"]
    box = asked if (asked := page.asked("box")) in boxes else boxes[0]
    found: Facts = {"boxes": boxes, "box": box, "conversation": None}
    if message := page.request.path_params.get("message"):
        shown = await page.call(mail_operations.mail_show, message=message)
        found["opened"], others = shown, shown["conversation"]["items"]
        found["conversation"] = sorted([*others, shown], key=lambda each: each["at"])
        addresses = await page.call(action_targets.reply_addresses, ids=[shown["id"]])
        found["recipient"] = addresses[shown["id"]]
    if box == "all":
        found["threads"] = await page.call(overviews.mail_threads, **_window(page))
    else:
        which = {"sent" if box == "sent" else "all": True}
        listed = await page.call(mail_operations.mail_inbox, **which, **_window(page))
        items = [{"id": m["id"], "messages": 1, "latest": m} for m in listed["items"]]
        found["threads"] = {"items": items, "total": listed["total"]}
    return found | {
        "notices": await page.call(notices.notice_list, **_window(page, "from.notices")),
        "directory": (await page.call(mail_operations.mail_directory, limit=100))["items"],
    }


async def memory(page: Page) -> Facts:
    if query := page.asked("q"):
        entries = await page.call(memory_operations.memory_recall, query=query, limit=20)
    else:
        entries = await page.call(glances.latest_entries, **_window(page))
    ref = page.asked("entry")
    entry = await page.call(memory_operations.memory_show, ref=ref) if ref else None
    return {"entries": entries, "entry": entry}


async def runs(page: Page) -> Facts:
    return {"runs": await page.call(glances.latest_runs, **_window(page))}


async def run(page: Page) -> Facts:
    name = page.request.path_params["run"]
    version = await page.call(glances.run_stamp, run=name)
    found = await page.call_sparingly(version, run_details.run_show, run=name, full=True)
    tab = asked if (asked := page.asked("tab")) in ("diff", "history") else "log"
    facts: Facts = {"run": found, "tab": tab, "diff": None, "diff_error": None}
    facts["head"] = found["head"]
    if tab == "diff":
        try:
            diff = await page.call_sparingly(version, run_operations.run_diff, run=name)
            facts["diff"], facts["is_cut"] = diffs.parse(diff["diff"]), diff["cut"]
            facts["head"] = diff["head"]  # the branch may have moved between the two reads
        except TreadleError as error:
            facts["diff_error"] = error
    return facts


def _first_with_work(found: list[horizon_shapes.Track]) -> str | None:
    return next((track["id"] for track in sorted(found, key=lambda t: not t["deliverables"])), None)


async def horizon(page: Page) -> Facts:
    listed = await page.call(tracks.horizon_list, **_window(page))
    name = page.request.path_params.get("track") or _first_with_work(listed["items"])
    if name is None:
        return {"tracks": listed, "track": None}
    # It reads the settings from git, so it is done again only for a change to the project.
    version = await page.shared.hub.work(lambda r: glances.stamp(r, page.project, None))
    track = await page.call_sparingly(version, tracks.horizon_show, track=name)
    return {"tracks": listed, "track": track, "graph": graph.of(track)}


async def spend(page: Page) -> Facts:
    days = asked if (asked := page.number("days")) in _PERIODS else 30
    found = await page.call(overviews.spend, days=days)
    return {"periods": _PERIODS, "days": days, "spend": found, "chart": chart.of(found)}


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


async def _task(page: Page, name: str) -> Facts:
    """Any page can have a task open over it."""
    columns = await page.call(glances.columns)
    return {
        "task": await page.call(tasks.task_show, task=name),
        "task_runs": await page.call(glances.latest_runs, task=name, limit=_AT_A_GLANCE),
        "statuses": {column["status"]: column for column in columns},
    }


async def facts(page: Page, view: View) -> tuple[Facts, int]:
    """For the view and the frame around it, with the HTTP status."""
    projects = await page.call(overviews.project_list, limit=_ALL)
    found: Facts = {
        "page": page,
        "page_size": PAGE,
        "section": "runs" if view is run else view.__name__,
        "projects": [project["id"] for project in projects["items"]],
        "waiting": None,
        "task": None,
    }
    try:
        found |= await view(page)
        if page.token.is_operator and found["waiting"] is None:
            found["waiting"] = await page.call(oversight.waiting, limit=0)
        if name := page.asked("task"):
            found |= await _task(page, name)
    except TreadleError as error:
        if error.http_status() == 401:
            raise
        return found | {"error": error}, error.http_status()
    return found, 200
