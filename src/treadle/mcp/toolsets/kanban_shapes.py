"""Our tasks, workflows and errors, with the keys and codes of pi-minimal-kanban."""

from contextlib import suppress
from datetime import datetime

from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.mcp.toolsets.declare import Desk, Failure, Json, keyless
from treadle.operations import shapes
from treadle.operations.unlisted import kanban
from treadle.operations.unlisted.kanban import BoardInfo, KanbanTask

_CODES = {
    "unknown_status": "invalid_transition",
    "closed": "terminal_task",
    "held": "wrong_owner",
    "not_yours_to_give": "wrong_owner",
    "not_you": "invalid_handle",
    "store_busy": "locked",
    "internal_error": "internal",
    **dict.fromkeys(("no_project", "no_such_project", "no_such_folder"), "no_workflow"),
}
_HINTS = {
    "stale": "Read the task again with kanban_list, and pass the rev that it has then.",
    "invalid_id": "Ids look like T-0001; kanban_list shows them.",
    "no_such_task": "kanban_list shows the ids.",
    "no_project": "Run `treadle init` in the repository, or give another `project`.",
    "no_such_folder": "Give a project's id or a folder as `project`, or leave it out.",
    "closed": "Reopen it with kanban_move first.",
    "held": "Ask its holder with kanban_comment, or take it over with force and a reason.",
    "not_yours_to_give": "Add force and a reason, or release it with a null assignee.",
    "blocked": "Move another task, or add force and a reason.",
    "unknown_agent": "Check the handle against those that kanban_list shows.",
    "agent_gone": "Assign it to another handle.",
}


def _present(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def place(setting: BoardInfo) -> Json:
    return {"root": setting["root"] or setting["project"], "dir": setting["project"]}


def _flagged(setting: BoardInfo, flag: str) -> list[str]:
    return [status["id"] for status in setting["workflow"]["statuses"] if status.get(flag)]


def workflow(setting: BoardInfo) -> Json:
    ours, flags = setting["workflow"], ("active", "terminal")
    return {
        "name": ours["name"],
        "initial": ours["initial"],
        "statuses": [
            {"id": each["id"], "label": each["label"], **{f: bool(each.get(f)) for f in flags}}
            for each in ours["statuses"]
        ],
        "transitions": ours["transitions"],
        "source": f"treadle:{setting['project']}",
    }


def row(setting: BoardInfo, task: shapes.Task) -> Json:
    since = datetime.fromisoformat(task["claim"]["since"] if task["claim"] else task["updated"])
    return _present(
        {
            "id": task["id"],
            "title": task["title"],
            "status": task["status"],
            "assignee": task["assignee"],
            "updated": task["updated"],
            "rev": task["rev"],
            "drifted": task["status"] not in _flagged(setting, "id"),
            "active": task["status"] in _flagged(setting, "active"),
            "claimAgeMs": max(setting["now"] - round(since.timestamp() * 1000), 0),
        }
    )


def detail(card: KanbanTask) -> Json:
    task = card["task"]
    return {
        **row(card, task),
        "description": task["body"],
        "created": task["created"],
        "history": card["history"],
        "comments": [{"at": n["at"], "by": n["by"], "body": n["text"]} for n in task["notes"]],
        "path": f"treadle:{card['project']}/{task['id']}",
    }


def _code(error: TreadleError, given: Json) -> str:
    if error.code == "held" and given.get("assignee"):
        return "already_assigned"
    if error.code in _CODES:
        return _CODES[error.code]
    return "io" if isinstance(error, Unavailable) else error.code


def _details(code: str, error: TreadleError, given: Json) -> Json:
    ours: Json = dict(error.details)
    found, to = ours.pop("found", {"task": given.get("task")}), given.get("to")
    status, holder = found.get("status"), found.get("assignee")
    theirs = {
        "stale": {
            "rev": ours.get("rev"),
            "expectedRev": given.get("expectedRev"),
            "status": status,
        },
        "invalid_transition": {"from": status, "to": to, "allowed": ours.get("allowed")},
        "already_in_status": {
            "to": to,
            "assignee": holder,
            "claimedByCaller": found.get("is_mine"),
        },
        "wrong_owner": {
            "assignee": given.get("assignee") or holder,
            "agent": given.get("agent"),
            "to": to,
        },
        "already_assigned": {"assignee": holder, "agent": given.get("agent")},
        "terminal_task": {"status": status},
        "no_such_task": {},
    }
    if code == "invalid_workflow":
        return {"workflowErrors": ours.get("problems", [error.message])}
    return _present({"task": found["task"], **theirs[code]}) if code in theirs else ours


def _whereabouts(error: TreadleError, desk: Desk) -> Json:
    project = desk.given.get("project")
    if not isinstance(error, Unavailable) and isinstance(project, str | None):
        with suppress(TreadleError):
            return place(desk.acting(project=project).run(kanban.card_setting))
    return {"root": None, "dir": None}


def failure(error: TreadleError, desk: Desk) -> Failure:
    given = dict(desk.given)
    code = _code(error, given)
    hint = error.tool_hint if error.code == "invalid_argument" else error.hint
    is_about_agent = isinstance(error, BadInput) and error.message.startswith("--as ")
    return Failure(
        ok=False,
        code=code,
        error=error.message.replace("--as", "`agent`", 1) if is_about_agent else error.message,
        hint=_HINTS.get(error.code, keyless(error, hint)),
        **_details(code, error, given),
        **_whereabouts(error, desk),
    )
