"""Views of the whole board. Apart from `board_init`, none of them writes."""

import os
from collections.abc import Iterable
from typing import Annotated, Any, TypedDict

from treadle import durations, system
from treadle.agents import actors, presence
from treadle.board import alerts, listing, piles, validation, workflow_source
from treadle.board.listing import Filter
from treadle.board.model import Board
from treadle.board.workflow import DEFAULT
from treadle.errors import BadInput
from treadle.mail.mailboxes import Mailbox
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.text import plural, timestamp


class Column(shapes.Page[shapes.Task]):
    status: str
    label: str
    active: bool
    terminal: bool
    drifted: bool


class BoardView(TypedDict):
    project: str
    workflow: str
    columns: list[Column]
    total: int


class Validation(TypedDict):
    ok: bool
    problems: list[shapes.Finding]
    warnings: list[shapes.Finding]
    workflow: dict[str, Any] | None


class Written(TypedDict):
    path: str


class Standup(TypedDict):
    since: str
    handle: str | None
    finished: shapes.Page[shapes.Change]
    in_progress: shapes.Page[shapes.Task]
    blocked: shapes.Page[shapes.Task]
    ready: shapes.Page[shapes.Task]
    titles: dict[str, str]


class Status(TypedDict):
    project: str
    handle: str
    paused: bool
    counts: dict[str, int]
    ready: int
    agents: list[str]
    claims: list[shapes.Task]
    waiting: list[shapes.Waiting]
    unread: int
    runs: shapes.RunsOverview | None
    next: str


@operation("read", "all")
def board(
    board: Board, *, all: Annotated[bool, "list closed tasks too"] = False, limit: a.Limit = 50
) -> BoardView:
    """Every status with its tasks, up to `limit` each."""
    workflow = board.workflow
    columns: list[Column] = []
    for status, total in listing.counts(board).items():
        is_shown = total and (all or status not in workflow.terminal)
        found = Filter(board).first(limit, 0, "status = ?", status) if is_shown else []
        columns.append(
            {
                "status": status,
                "label": workflow.labels.get(status, status),
                "active": status in workflow.active,
                "terminal": status in workflow.terminal,
                "drifted": status not in workflow.statuses,
                "items": shapes.tasks(board, found),
                "total": total,
            }
        )
    columns.sort(key=lambda column: (column["drifted"], column["terminal"]))
    total = sum(column["total"] for column in columns)
    name = workflow.definition["name"]
    return {"project": board.project, "workflow": name, "columns": columns, "total": total}


def _findings(found: Iterable[tuple[str, str | None, str]]) -> list[shapes.Finding]:
    return [{"code": code, "task": task, "message": message} for code, task, message in found]


@operation("site", "all", needs_project=False)
def board_validate(site: Site, *, stale: a.Duration = "24h") -> Validation:
    """Check the workflow and the tasks. Claims held for longer than `stale` are reported."""
    stale_after = durations.milliseconds(stale)
    try:
        board = site.board
    except BadInput as error:
        listed = error.details.get("problems")
        if not isinstance(listed, list):
            raise
        broken: list[shapes.Finding] = [
            {"code": error.code, "task": None, "message": m} for m in listed
        ]
        return {"ok": False, "problems": broken, "warnings": [], "workflow": None}
    with board.db.read():
        problems = _findings(validation.problems(board))
        warnings = _findings(validation.warnings(board, stale_after))
    return {
        "ok": not problems,
        "problems": problems,
        "warnings": warnings,
        "workflow": board.workflow.definition,
    }


@operation("site", reach="machine", who="anyone", needs_project=False, in_run="sandbox")
def board_validate_folder(
    site: Site,
    folder: Annotated[str, a.Text(4096), "a .pi/kanban folder, or its repository"],
    *,
    stale: Annotated[str | None, a.Text(32), "PI_KANBAN_STALE_MS, else 24h"] = None,
) -> Validation:
    """Check a `.pi/kanban` folder where it is, and change nothing. It needs no project."""
    from treadle.transfer.formats import kanban_checks

    stale = stale or os.environ.get("PI_KANBAN_STALE_MS", "").strip() or "24h"
    path = os.path.abspath(site.path(folder))
    if not os.path.isdir(path):
        hint = "Name a .pi/kanban folder, or the repository that has one."
        raise BadInput("no_such_folder", f"{path} is not a folder.", hint)
    report = kanban_checks.Report(path, durations.milliseconds(stale))
    return {
        "ok": not report.problems,
        "problems": _findings(report.problems),
        "warnings": _findings(report.warnings),
        "workflow": report.definition,
    }


@operation("site", reach="machine")
def board_init(site: Site) -> Written:
    """Write the workflow in force to `.treadle/workflow.yaml` in the main checkout, to edit."""
    if site.link() and (checkout := site.checkout()):
        definition = site.forward(board_validate, {})["workflow"] or DEFAULT
        return {"path": workflow_source.write_template(checkout.main(), definition)}
    board = site.board
    if board.place.clone is None:
        raise BadInput(
            "not_a_repository",
            f"This folder is not part of the project {board.project}.",
            "Run it in one of the project's repositories.",
        )
    main = board.place.clone.main
    return {"path": workflow_source.write_template(main, board.workflow.definition)}


@operation("read", "all")
def standup(
    board: Board,
    handle: Annotated[str | None, a.NAME] = None,
    *,
    since: a.Duration = "24h",
    limit: a.Limit = 10,
) -> Standup:
    """What was finished lately and what is in progress, blocked or ready, for all or for one."""
    from treadle.board import history  # slow to load

    workflow = board.workflow
    start = max(system.now() - durations.milliseconds(since), 0)
    name = handle and actors.checked_handle(handle).lower()
    finished = [
        history.step_of(event)
        for event in history.status_changes(board, start)
        if event.data["set"]["status"] in (workflow.on_done, *workflow.terminal)
        and name in (None, event.handle.lower(), event.data.get("former", "").lower())
    ]
    nums = [event.task for event in finished[:limit]]
    theirs = Filter(board).assignee(handle) if handle else Filter(board)
    held = [n for n, (by, _) in piles.claims(board).items() if name in (None, by.handle.lower())]
    blocked = theirs.blocked()
    ready = Filter(board)
    return {
        "since": timestamp(start),
        "handle": handle,
        "finished": {"items": [shapes.change(e) for e in finished[:limit]], "total": len(finished)},
        "in_progress": {
            "items": shapes.tasks(board, board.numbered(held[:limit])),
            "total": len(held),
        },
        "blocked": {
            "items": shapes.tasks(board, blocked.first(limit, 0)),
            "total": blocked.count(),
        },
        "ready": {"items": shapes.tasks(board, ready.ready(limit)), "total": ready.count_ready()},
        "titles": {task.id: shapes.masked(task.title) for task in board.numbered(list(nums))},
    }


def _next_action(board: Board, status: Status) -> str:
    workflow = board.workflow
    if status["paused"]:
        return "Hooks are paused, so no edit is guarded: `treadle resume`."
    for item in status["waiting"]:
        if item["reason"] == "asked":
            task, asker = item["task"], item["by"]
            return f"{asker} asks for {task}: `treadle release {task} --to {asker}`."
    if board.actor.kind == actors.OPERATOR:
        from treadle.oversight import needs

        if count := len(list(needs.decisions(board))):
            return f"Agents wait for you on {plural(count, 'decision')}: `treadle waiting`."
        if status["runs"]:
            from treadle.runs import summary

            for need in summary.needs(board)[:1]:
                facts = {
                    "merge": "has passed its gates",
                    "failure": "has failed",
                    "run": "has no worker",
                    "plan": "has a plan that waits for you",
                }
                return f"{need.id} {facts[need.kind]}: `{need.command}`."
    if status["unread"]:
        return f"{plural(status['unread'], 'unread message')}: `treadle mail inbox`."
    if status["claims"]:
        task = status["claims"][0]["id"]
        return f"Work on {task}, then `treadle release {task} --done`."
    if board.actor.kind == actors.OPERATOR and workflow.on_done not in workflow.terminal:
        for found in Filter(board).first(1, 0, "status = ? AND assignee IS NULL", workflow.on_done):
            return f"Review {found.id}: `treadle task show {found.id}`."
    for status_id in filter(workflow.is_under_way, workflow.statuses):
        for found in Filter(board).first(1, 0, "status = ? AND assignee IS NULL", status_id):
            if not board.is_ready(found) and not found.is_blocked():
                return f"{found.id} is in {status_id} with no holder: `treadle claim {found.id}`."
    if status["ready"]:
        return f"{plural(status['ready'], 'task')} ready for an agent: `treadle claim --next`."
    if any(count for name, count in status["counts"].items() if name not in workflow.terminal):
        return "All open tasks are held, blocked or in review: `treadle board`."
    return "Add a task: `treadle task add TITLE`."


def _runs(board: Board, site: Site) -> shapes.RunsOverview | None:
    sql = (
        "SELECT 1 FROM runs WHERE project = ? UNION ALL SELECT 1 FROM shifts WHERE "
        "project = ? LIMIT 1"
    )
    if board.db.one(sql, board.project, board.project) is None:
        return None
    from treadle.operations import run_shapes  # a project without runs is spared these

    return run_shapes.overview(board)


def status_of(board: Board, site: Site) -> Status:
    runs = _runs(board, site)
    with board.db.read():
        mailbox = Mailbox(board.db, board.project, board.actor)
        found: Status = {
            "project": board.project,
            "handle": board.actor.handle,
            "paused": site.is_paused(),
            "counts": listing.counts(board),
            "ready": Filter(board).count_ready(),
            "agents": [there.actor.handle for there in presence.everyone(board.db, board.project)],
            "claims": shapes.tasks(board, board.mine()),
            "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
            "unread": mailbox.unread + mailbox.owed(),
            "runs": runs,
            "next": "",
        }
        found["next"] = _next_action(board, found)
    return found


@operation("site", "all")
def status(site: Site) -> Status:
    """Where the project stands, and the one thing to do next."""
    return status_of(site.board, site)
