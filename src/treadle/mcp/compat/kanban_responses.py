"""Tasks, workflows and errors, with the keys and codes of pi-minimal-kanban."""

from contextlib import suppress
from datetime import datetime

from treadle.errors import TreadleError, Unavailable
from treadle.mcp.compat.declare import ErrorReply, Json, ToolContext, without_key_advice
from treadle.operations.compat import kanban
from treadle.operations.compat.kanban import BoardInfo, KanbanTask
from treadle.operations.core import responses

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
_NOT_AN_AGENT = "`agent` cannot be 'operator': that is the person, outside any agent's session."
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


def _without_nulls(values: Json) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def board_location(board_info: BoardInfo) -> Json:
    """Return the `root` and `dir` keys that every reply has."""
    return {"root": board_info["root"] or board_info["project"], "dir": board_info["project"]}


def _statuses_with(board_info: BoardInfo, flag: str) -> list[str]:
    return [status["id"] for status in board_info["workflow"]["statuses"] if status.get(flag)]


def workflow(board_info: BoardInfo) -> Json:
    """Return the board's workflow, with kanban's keys."""
    definition, flags = board_info["workflow"], ("active", "terminal")
    return {
        "name": definition["name"],
        "initial": definition["initial"],
        "statuses": [
            {"id": each["id"], "label": each["label"], **{f: bool(each.get(f)) for f in flags}}
            for each in definition["statuses"]
        ],
        "transitions": definition["transitions"],
        "source": f"treadle:{board_info['project']}",
    }


def task_summary(board_info: BoardInfo, task: responses.TaskResponse) -> Json:
    """Return a task as kanban lists it."""
    since = datetime.fromisoformat(task["claim"]["since"] if task["claim"] else task["updated"])
    return _without_nulls(
        {
            "id": task["id"],
            "title": task["title"],
            "status": task["status"],
            "assignee": task["assignee"],
            "updated": task["updated"],
            "rev": task["rev"],
            "drifted": task["status"] not in _statuses_with(board_info, "id"),
            "active": task["status"] in _statuses_with(board_info, "active"),
            "claimAgeMs": max(board_info["now"] - round(since.timestamp() * 1000), 0),
        }
    )


def task_detail(kanban_task: KanbanTask) -> Json:
    """Return a task with its description, history and comments."""
    task = kanban_task["task"]
    return {
        **task_summary(kanban_task, task),
        "description": task["body"],
        "created": task["created"],
        "history": kanban_task["history"],
        "comments": [{"at": n["at"], "by": n["by"], "body": n["text"]} for n in task["notes"]],
        "path": f"treadle:{kanban_task['project']}/{task['id']}",
    }


def _error_code(error: TreadleError, arguments: Json) -> str:
    if error.code == "held" and arguments.get("assignee"):
        return "already_assigned"
    if error.code in _CODES:
        return _CODES[error.code]
    return "io" if isinstance(error, Unavailable) else error.code


def _error_details(code: str, error: TreadleError, arguments: Json) -> Json:
    """Return the keys that kanban adds to an error with this code."""
    details: Json = dict(error.details)
    state, to = details.pop("found", {"task": arguments.get("task")}), arguments.get("to")
    status, holder = state.get("status"), state.get("assignee")
    keys_by_code = {
        "stale": {
            "rev": details.get("rev"),
            "expectedRev": arguments.get("expectedRev"),
            "status": status,
        },
        "invalid_transition": {"from": status, "to": to, "allowed": details.get("allowed")},
        "already_in_status": {
            "to": to,
            "assignee": holder,
            "claimedByCaller": state.get("is_mine"),
        },
        "wrong_owner": {
            "assignee": arguments.get("assignee") or holder,
            "agent": arguments.get("agent"),
            "to": to,
        },
        "already_assigned": {"assignee": holder, "agent": arguments.get("agent")},
        "terminal_task": {"status": status},
        "no_such_task": {},
    }
    if code == "invalid_workflow":
        return {"workflowErrors": details.get("problems", [error.message])}
    if code not in keys_by_code:
        return details
    return _without_nulls({"task": state["task"], **keys_by_code[code]})


def _error_location(error: TreadleError, call: ToolContext) -> Json:
    """Return `root` and `dir` for an error reply, or nulls if the board cannot be read."""
    project = call.raw_arguments.get("project")
    if not isinstance(error, Unavailable) and isinstance(project, str | None):
        with suppress(TreadleError):
            return board_location(call.acting_as(project=project).run(kanban.card_list, limit=0))
    return {"root": None, "dir": None}


def translate_error(error: TreadleError, call: ToolContext) -> ErrorReply:
    """Translate an error into kanban's error reply."""
    arguments = dict(call.raw_arguments)
    code = _error_code(error, arguments)
    hint = error.tool_hint if error.code == "invalid_argument" else error.hint
    agent = str(arguments.get("agent")).strip().lower()
    # "operator" is the only name that the tool's check of `agent` accepts and `--as` refuses.
    is_operator = error.code == "invalid_handle" and agent == "operator"
    return ErrorReply(
        ok=False,
        code=code,
        error=_NOT_AN_AGENT if is_operator else error.message,
        hint=_HINTS.get(error.code, without_key_advice(error, hint)),
        **_error_details(code, error, arguments),
        **_error_location(error, call),
    )
