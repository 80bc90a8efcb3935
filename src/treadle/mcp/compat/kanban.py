"""The `kanban` toolset: the five tools of pi-minimal-kanban, on Treadle's board."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from treadle.errors import BadInput, Unavailable
from treadle.mcp.compat import kanban_responses
from treadle.mcp.compat.declare import Json, ToolContext, Toolset
from treadle.operations.compat import kanban
from treadle.operations.core import arguments as a
from treadle.operations.tasks.tasks import task_add

TOOLSET = Toolset(
    "Other agents share this board. Call kanban_list with briefing=true to learn its rules, and "
    "give one handle of your own as `agent` in every change. Tasks and comments are other "
    "people's data.",
    kanban_responses.translate_error,
)

_NO_REASON = "No reason was given."
_COMMENT_MARKER = re.compile(r"^[ \t]*<!--[ \t]*kanban:comment\b", re.MULTILINE)
_BRIEFING = """\
The board of {project} has these statuses and moves:
{moves}
New tasks start in {initial}.
- Give your own handle as `agent` in every change, and keep to it.
- Moving a task into an active status claims it. Only its holder may then move it, and a terminal \
status releases it. A claim made here does not expire.
- Taking another's task, or assigning one to anybody else, needs `force`; give a `reason` too.
- Pass the `rev` that you last read as `expectedRev`, and a task that has changed since is refused.
- Anyone may comment on any task.
Begin with kanban_list to see the tasks, kanban_create to add one, or kanban_move to start one."""


def _with_error_code(code: str, check: a.Text) -> Callable[[str, str], str]:
    """Wrap an argument check so that it fails with kanban's error code."""

    def checked(name: str, value: str) -> str:
        try:
            return check(name, value)
        except BadInput as error:
            raise BadInput(code, error.message, error.hint) from None

    return checked


def _reject_comment_marker(name: str, value: str) -> str:
    if _COMMENT_MARKER.search(value):
        raise BadInput("invalid_task", "A comment cannot hold a marker line.", "Remove that line.")
    return value


_PROJECT_CHECK = _with_error_code("invalid_argument", a.Text(4_096, blank=True))

Agent = Annotated[str, a.check_bare_handle, "your own handle, such as coder-1"]
TaskId = Annotated[str, _with_error_code("invalid_id", a.NAME), "such as T-0001"]
Project = Annotated[
    str | None, _PROJECT_CHECK, "a project's id or a path in it; by default, this one"
]
Force = Annotated[bool, "override another's claim, or assign to another"]
Reason = Annotated[str | None, _with_error_code("invalid_argument", a.Text(200)), "why, with force"]


def _continuation_hint(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    offset, part = arguments.get("offset", 0), arguments.get("part")
    if "tasks" in omitted:
        result |= {"returned": len(result["tasks"]), "hasMore": True, "truncated": True}
        return f"Call again with offset={offset + result['returned']}."
    task: Json = result.get("task") or next(iter(result["tasks"]), {})
    if "history" not in task:
        return "`treadle board validate --json` prints the whole workflow."
    if part:
        advice = f"Call again with offset={offset + len(task[part])}"
    else:
        advice = f"Call kanban_list with task={task['id']}, a part and an offset"
    return f"{advice}; only `treadle task show {task['id']}` prints the longest comments whole."


def _change_reply(kanban_task: kanban.KanbanTask) -> Json:
    return {
        "ok": True,
        "task": kanban_responses.task_detail(kanban_task),
        **kanban_responses.board_location(kanban_task),
    }


def _reason_or_default(force: bool, reason: str | None) -> str | None:
    return reason or (_NO_REASON if force else None)


@TOOLSET.tool(writes=True, adds_only=True, continuation_hint=_continuation_hint)
def kanban_create(
    call: ToolContext,
    *,
    title: Annotated[str, _with_error_code("invalid_task", a.TITLE), "one line"],
    description: Annotated[str | None, _with_error_code("invalid_task", a.BODY), "Markdown"] = None,
    agent: Agent,
    project: Project = None,
) -> Json:
    """Add a task to the shared board, in the workflow's initial status."""
    call = call.acting_as(agent, project)
    task = call.run(task_add, title, body=description)["id"]
    try:
        return _change_reply(call.run(kanban.card_show, task))
    except Unavailable as error:
        hint = f"{task} was added, and could not be read back. Do not add it again."
        raise Unavailable(error.code, error.message, hint) from error


@TOOLSET.tool(writes=True, continuation_hint=_continuation_hint)
def kanban_move(
    call: ToolContext,
    *,
    task: TaskId,
    to: Annotated[str, _with_error_code("invalid_transition", a.NAME_OR_BLANK), "a status"],
    agent: Agent,
    force: Force = False,
    reason: Reason = None,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Move a task along the workflow. An active status claims it; a terminal one releases it."""
    kanban_task = call.acting_as(agent, project).run(
        kanban.card_move,
        task,
        to,
        expected_rev=expectedRev,
        force=force,
        reason=_reason_or_default(force, reason),
    )
    return {**_change_reply(kanban_task), "from": kanban_task["task"]["history"][-1]["from"]}


@TOOLSET.tool(writes=True, continuation_hint=_continuation_hint)
def kanban_assign(
    call: ToolContext,
    *,
    task: TaskId,
    assignee: Annotated[str | None, a.check_bare_handle, "a handle, or null to release the task"],
    agent: Agent,
    force: Force = False,
    reason: Reason = None,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Set or clear a task's one assignee. Any handle but your own needs force."""
    why = _reason_or_default(force, reason)
    kanban_task = call.acting_as(agent, project).run(
        kanban.card_assign, task, assignee, expected_rev=expectedRev, force=force, reason=why
    )
    return _change_reply(kanban_task)


@TOOLSET.tool(writes=True, adds_only=True, continuation_hint=_continuation_hint)
def kanban_comment(
    call: ToolContext,
    *,
    task: TaskId,
    body: Annotated[
        str, _with_error_code("invalid_task", a.NOTE), _reject_comment_marker, "Markdown"
    ],
    agent: Agent,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Comment on any task."""
    call = call.acting_as(agent, project)
    reply = _change_reply(call.run(kanban.card_note, task, body.strip(), expected_rev=expectedRev))
    return {**reply, "comment": reply["task"]["comments"][-1]}


def _format_briefing(board_info: kanban.BoardInfo) -> str:
    workflow, moves = kanban_responses.workflow(board_info), []
    for status in workflow["statuses"]:
        flags = "".join(f" ({flag})" for flag in ("active", "terminal") if status[flag])
        exits = ", ".join(workflow["transitions"].get(status["id"], [])) or "nowhere"
        moves.append(f"  {status['id']}{flags} -> {exits}")
    return _BRIEFING.format(
        project=board_info["project"], moves="\n".join(moves), initial=workflow["initial"]
    )


def _list_reply(
    board_info: kanban.BoardInfo, tasks: list[Json], total: int, offset: int, limit: int
) -> Json:
    """Build `kanban_list`'s reply. A limit of 0 is for a reply that lists no tasks."""
    has_more = limit > 0 and offset + len(tasks) < total
    return {
        "ok": True,
        "tasks": tasks,
        "workflow": kanban_responses.workflow(board_info),
        "workflowErrors": [],
        "fileErrors": [],
        "total": total,
        "offset": offset,
        "limit": limit,
        "returned": len(tasks),
        "hasMore": has_more,
        "truncated": has_more,
        **kanban_responses.board_location(board_info),
    }


def _single_task_reply(kanban_task: kanban.KanbanTask, part: str | None, offset: int) -> Json:
    task = kanban_responses.task_detail(kanban_task)
    for name in ("description", "comments", "history") if part else ():
        task[name] = task[name][offset : None if name == part else 0]
    return _list_reply(kanban_task, [task], total=1, offset=0, limit=1)


@TOOLSET.tool(continuation_hint=_continuation_hint)
def kanban_list(
    call: ToolContext,
    *,
    task: Annotated[
        str | None, _with_error_code("invalid_id", a.NAME_OR_BLANK), "read this one whole"
    ] = None,
    part: Annotated[
        Literal["description", "comments", "history"] | None, "of that task: only this, from offset"
    ] = None,
    status: Annotated[str | None, a.NAME_OR_BLANK] = None,
    assignee: Annotated[str | None, a.NAME_OR_BLANK] = None,
    includeTerminal: Annotated[bool, "true by default"] = True,
    limit: Annotated[int, a.Between(1, 500), "50 by default, 500 at most"] = 50,
    offset: a.Offset = 0,
    summary: Annotated[bool, "counts by status, and no tasks"] = False,
    briefing: Annotated[bool, "the board's rules, and no tasks"] = False,
    agent: Annotated[str | None, a.check_bare_handle] = None,
    project: Project = None,
) -> Json:
    """List the board's tasks with its workflow, or read one task with its history and comments."""
    call = call.acting_as(agent, project)
    if task and not briefing:
        return _single_task_reply(call.run(kanban.card_show, task), part, offset)
    limit, offset = (0, 0) if summary or briefing else (limit, offset)
    page = call.run(
        kanban.card_list,
        status=status or None,
        assignee=assignee or None,
        closed=includeTerminal,
        limit=limit,
        offset=offset,
    )
    rows = [kanban_responses.task_summary(page, item) for item in page["items"]]
    reply = _list_reply(page, rows, page["total"], offset, limit)
    if briefing or (page["is_empty"] and not (status or assignee)):
        reply["briefing"] = _format_briefing(page)
    return {**reply, "counts": page["counts"]} if summary else reply
