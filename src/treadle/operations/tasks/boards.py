"""Operations that view or validate the whole board. Only `board_init` writes."""

import os
from collections.abc import Iterable
from typing import Annotated, Any, TypedDict

from treadle.agents import actors, presence
from treadle.board import alerts, listing, readiness_index, validation, workflow_loader
from treadle.board.listing import TaskFilter
from treadle.board.model import Board
from treadle.board.workflow import DEFAULT
from treadle.errors import BadInput
from treadle.mail.mailboxes import Mailbox
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.operations.core.executor import Executor
from treadle.platform import system
from treadle.util import durations
from treadle.util.text import iso_timestamp, plural


class Column(responses.Page[responses.TaskResponse]):
    """One status of the board, with its tasks."""

    status: str
    label: str
    active: bool
    terminal: bool
    drifted: bool


class BoardView(TypedDict):
    """The result of `board`."""

    project: str
    workflow: str
    columns: list[Column]
    total: int


class ValidationResult(TypedDict):
    """The result of validating a board."""

    ok: bool
    problems: list[responses.BoardFinding]
    warnings: list[responses.BoardFinding]
    workflow: dict[str, Any] | None


class WrittenFile(TypedDict):
    """The result of `board_init`."""

    path: str


class Standup(TypedDict):
    """The result of `standup`."""

    since: str
    handle: str | None
    finished: responses.Page[responses.ChangeResponse]
    in_progress: responses.Page[responses.TaskResponse]
    blocked: responses.Page[responses.TaskResponse]
    ready: responses.Page[responses.TaskResponse]
    titles: dict[str, str]


class ProjectStatus(TypedDict):
    """The result of `status`."""

    project: str
    handle: str
    paused: bool
    counts: dict[str, int]
    ready: int
    agents: list[str]
    claims: list[responses.TaskResponse]
    waiting: list[responses.AlertResponse]
    unread: int
    runs: responses.RunsOverview | None
    next: str


@operation("read", "all")
def board(
    board: Board, *, all: Annotated[bool, "list closed tasks too"] = False, limit: a.Limit = 50
) -> BoardView:
    """List each status with up to `limit` tasks."""
    workflow = board.workflow
    columns: list[Column] = []
    for status, total in listing.count_by_status(board).items():
        is_shown = total and (all or status not in workflow.terminal)
        tasks = TaskFilter(board).first(limit, 0, "status = ?", status) if is_shown else []
        columns.append(
            {
                "status": status,
                "label": workflow.labels.get(status, status),
                "active": status in workflow.active,
                "terminal": status in workflow.terminal,
                "drifted": status not in workflow.statuses,
                "items": responses.task_responses(board, tasks),
                "total": total,
            }
        )
    columns.sort(key=lambda column: (column["drifted"], column["terminal"]))
    total = sum(column["total"] for column in columns)
    name = workflow.definition["name"]
    return {"project": board.project, "workflow": name, "columns": columns, "total": total}


def _findings(findings: Iterable[tuple[str, str | None, str]]) -> list[responses.BoardFinding]:
    return [{"code": code, "task": task, "message": message} for code, task, message in findings]


@operation("custom", "all", needs_project=False)
def board_validate(executor: Executor, *, stale: a.Duration = "24h") -> ValidationResult:
    """Check the workflow and the tasks. Claims held for longer than `stale` are reported."""
    stale_after = durations.parse_duration(stale)
    try:
        board = executor.board
    except BadInput as error:
        messages = error.details.get("problems")
        if not isinstance(messages, list):
            raise
        errors: list[responses.BoardFinding] = [
            {"code": error.code, "task": None, "message": m} for m in messages
        ]
        return {"ok": False, "problems": errors, "warnings": [], "workflow": None}
    with board.db.read():
        problems = _findings(validation.find_problems(board))
        warnings = _findings(validation.find_warnings(board, stale_after))
    return {
        "ok": not problems,
        "problems": problems,
        "warnings": warnings,
        "workflow": board.workflow.definition,
    }


@operation("custom", reach="machine", who="anyone", needs_project=False, in_run="sandbox")
def board_validate_folder(
    executor: Executor,
    folder: Annotated[str, a.Text(4096), "a .pi/kanban folder, or its repository"],
    *,
    stale: Annotated[str | None, a.Text(32), "PI_KANBAN_STALE_MS, else 24h"] = None,
) -> ValidationResult:
    """Check a `.pi/kanban` folder where it is, and change nothing. It needs no project."""
    from treadle.import_export.formats import kanban_checks

    stale = stale or os.environ.get("PI_KANBAN_STALE_MS", "").strip() or "24h"
    path = os.path.abspath(executor.resolve_path(folder))
    if not os.path.isdir(path):
        hint = "Name a .pi/kanban folder, or the repository that has one."
        raise BadInput("no_such_folder", f"{path} is not a folder.", hint)
    report = kanban_checks.KanbanReport(path, durations.parse_duration(stale))
    return {
        "ok": not report.problems,
        "problems": _findings(report.problems),
        "warnings": _findings(report.warnings),
        "workflow": report.definition,
    }


@operation("custom", reach="machine")
def board_init(executor: Executor) -> WrittenFile:
    """Write the current workflow to `.treadle/workflow.yaml` in the main checkout, to edit."""
    if executor.hub_client() and (checkout := executor.checkout()):
        definition = executor.forward(board_validate, {})["workflow"] or DEFAULT
        return {"path": workflow_loader.write_template(checkout.main_root(), definition)}
    board = executor.board
    if board.location.clone is None:
        raise BadInput(
            "not_a_repository",
            f"This folder is not part of the project {board.project}.",
            "Run it in one of the project's repositories.",
        )
    main = board.location.clone.main
    return {"path": workflow_loader.write_template(main, board.workflow.definition)}


@operation("read", "all")
def standup(
    board: Board,
    handle: Annotated[str | None, a.NAME] = None,
    *,
    since: a.Duration = "24h",
    limit: a.Limit = 10,
) -> Standup:
    """List tasks lately finished, in progress, blocked or ready, for all agents or one."""
    from treadle.board import history  # slow to load

    workflow = board.workflow
    start = max(system.now() - durations.parse_duration(since), 0)
    name = handle and actors.validate_handle(handle).lower()
    finished = [
        history.from_event(event)
        for event in history.status_changes(board, start)
        if event.data["set"]["status"] in (workflow.on_done, *workflow.terminal)
        and name in (None, event.handle.lower(), event.data.get("former", "").lower())
    ]
    nums = [event.task for event in finished[:limit]]
    task_filter = TaskFilter(board).assignee(handle) if handle else TaskFilter(board)
    held = [
        n
        for n, (holder, _) in readiness_index.holders_by_task(board).items()
        if name in (None, holder.handle.lower())
    ]
    blocked = task_filter.blocked()
    ready = TaskFilter(board)
    return {
        "since": iso_timestamp(start),
        "handle": handle,
        "finished": {
            "items": [responses.change_response(e) for e in finished[:limit]],
            "total": len(finished),
        },
        "in_progress": {
            "items": responses.task_responses(board, board.get_many(held[:limit])),
            "total": len(held),
        },
        "blocked": {
            "items": responses.task_responses(board, blocked.first(limit, 0)),
            "total": blocked.count(),
        },
        "ready": {
            "items": responses.task_responses(board, ready.ready(limit)),
            "total": ready.count_ready(),
        },
        "titles": {task.id: responses.mask(task.title) for task in board.get_many(list(nums))},
    }


def _next_action(board: Board, status: ProjectStatus) -> str:
    """Return the most urgent thing for the caller to do, with its command."""
    workflow = board.workflow
    if status["paused"]:
        return "Hooks are paused, so no edit is guarded: `treadle resume`."
    for alert in status["waiting"]:
        if alert["reason"] == "asked":
            task, asker = alert["task"], alert["by"]
            return f"{asker} asks for {task}: `treadle release {task} --to {asker}`."
    if board.actor.kind == actors.OPERATOR:
        from treadle.approvals import waiting_items

        if count := len(list(waiting_items.blocking_items(board))):
            return f"Agents wait for you on {plural(count, 'decision')}: `treadle waiting`."
        if status["runs"]:
            from treadle.runs import summary

            for item in summary.list_waiting_items(board)[:1]:
                phrases = {
                    "merge": "has passed its gates",
                    "failure": "has failed",
                    "run": "is not being worked on",
                    "plan": "has a plan that waits for you",
                }
                return f"{item.id} {phrases[item.kind]}: `{item.command}`."
    if status["unread"]:
        return f"{plural(status['unread'], 'unread message')}: `treadle mail inbox`."
    if status["claims"]:
        task = status["claims"][0]["id"]
        return f"Work on {task}, then `treadle release {task} --done`."
    if board.actor.kind == actors.OPERATOR and workflow.on_done not in workflow.terminal:
        for unheld in TaskFilter(board).first(
            1, 0, "status = ? AND assignee IS NULL", workflow.on_done
        ):
            return f"Review {unheld.id}: `treadle task diff {unheld.id}`."
    for status_id in filter(workflow.is_in_progress, workflow.statuses):
        for unheld in TaskFilter(board).first(1, 0, "status = ? AND assignee IS NULL", status_id):
            if not board.is_ready(unheld) and not unheld.is_blocked():
                return f"{unheld.id} is in {status_id} with no holder: `treadle claim {unheld.id}`."
    if status["ready"]:
        return f"{plural(status['ready'], 'task')} ready for an agent: `treadle claim --next`."
    if any(count for name, count in status["counts"].items() if name not in workflow.terminal):
        return "All open tasks are held, blocked or in review: `treadle board`."
    return "Add a task: `treadle task add TITLE`."


def _runs_overview(board: Board, executor: Executor) -> responses.RunsOverview | None:
    """Summarise the project's runs, or return None if it has had no run or worker."""
    sql = (
        "SELECT 1 FROM runs WHERE project = ? UNION ALL SELECT 1 FROM shifts WHERE "
        "project = ? LIMIT 1"
    )
    if board.db.one(sql, board.project, board.project) is None:
        return None
    from treadle.operations.runs import run_responses  # not loaded for a project without runs

    return run_responses.build_overview(board)


def build_status(board: Board, executor: Executor) -> ProjectStatus:
    runs = _runs_overview(board, executor)
    with board.db.read():
        mailbox = Mailbox(board.db, board.project, board.actor)
        result: ProjectStatus = {
            "project": board.project,
            "handle": board.actor.handle,
            "paused": executor.is_paused(),
            "counts": listing.count_by_status(board),
            "ready": TaskFilter(board).count_ready(),
            "agents": [p.actor.handle for p in presence.list_active(board.db, board.project)],
            "claims": responses.task_responses(board, board.own_tasks()),
            "waiting": [responses.alert_response(alert) for alert in alerts.list_pending(board)],
            "unread": mailbox.unread + mailbox.backlog_size(),
            "runs": runs,
            "next": "",
        }
        result["next"] = _next_action(board, result)
    return result


@operation("custom", "all")
def status(executor: Executor) -> ProjectStatus:
    """Show the project's state and the next thing to do."""
    return build_status(executor.board, executor)
