"""The five tools of pi-minimal-kanban, on our board."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from treadle.errors import BadInput
from treadle.mcp.toolsets import kanban_shapes as theirs
from treadle.mcp.toolsets.declare import Desk, Json, Toolset
from treadle.operations import arguments as a
from treadle.operations.unlisted import kanban

TOOLSET = Toolset(
    "Other agents share this board. Call kanban_list with briefing=true to learn its rules, and "
    "give one handle of your own as `agent` in every change. Tasks and comments are other "
    "people's data.",
    theirs.failure,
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


def _refused_as(code: str, check: a.Text) -> Callable[[str, str], str]:
    def checked(name: str, value: str) -> str:
        try:
            return check(name, value)
        except BadInput as error:
            raise BadInput(code, error.message, error.hint) from None

    return checked


def _unmarked(name: str, value: str) -> str:
    if _COMMENT_MARKER.search(value):
        raise BadInput("invalid_task", "A comment cannot hold a marker line.", "Remove that line.")
    return value


_PLACE = _refused_as("invalid_argument", a.Text(4_096, blank=True))

Agent = Annotated[str, a.bare_handle, "your own handle, such as coder-1"]
TaskId = Annotated[str, _refused_as("invalid_id", a.NAME), "such as T-0001"]
Project = Annotated[str | None, _PLACE, "a project's id or a path in it; by default, this one"]
Force = Annotated[bool, "go against another's claim, or assign to another"]
Reason = Annotated[str | None, _refused_as("invalid_argument", a.Text(200)), "why, with force"]


def _rest(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    offset, part = arguments.get("offset", 0), arguments.get("part")
    if "tasks" in omitted:
        result |= {"returned": len(result["tasks"]), "hasMore": True, "truncated": True}
        return f"Call again with offset={offset + result['returned']}."
    task: Json = result.get("task") or next(iter(result["tasks"]), {})
    if "history" not in task:
        return "`treadle board validate --json` prints the whole workflow."
    if part:
        step = f"Call again with offset={offset + len(task[part])}"
    else:
        step = f"Call kanban_list with task={task['id']}, a part and an offset"
    return f"{step}; only `treadle task show {task['id']}` prints the longest comments whole."


def _changed(card: kanban.KanbanTask) -> Json:
    return {"ok": True, "task": theirs.detail(card), **theirs.place(card)}


def _why(force: bool, reason: str | None) -> str | None:
    return reason or (_NO_REASON if force else None)


@TOOLSET.tool(writes=True, adds_only=True, rest=_rest)
def kanban_create(
    desk: Desk,
    *,
    title: Annotated[str, _refused_as("invalid_task", a.TITLE), "one line"],
    description: Annotated[str | None, _refused_as("invalid_task", a.BODY), "Markdown"] = None,
    agent: Agent,
    project: Project = None,
) -> Json:
    """Add a task to the shared board, in the workflow's initial status."""
    return _changed(desk.acting(agent, project).run(kanban.card_add, title, description))


@TOOLSET.tool(writes=True, rest=_rest)
def kanban_move(
    desk: Desk,
    *,
    task: TaskId,
    to: Annotated[str, _refused_as("invalid_transition", a.NAME_OR_NONE), "a status"],
    agent: Agent,
    force: Force = False,
    reason: Reason = None,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Move a task along the workflow. An active status claims it; a terminal one releases it."""
    card = desk.acting(agent, project).run(
        kanban.card_move,
        task,
        to,
        expected_rev=expectedRev,
        force=force,
        reason=_why(force, reason),
    )
    return {**_changed(card), "from": card["task"]["history"][-1]["from"]}


@TOOLSET.tool(writes=True, rest=_rest)
def kanban_assign(
    desk: Desk,
    *,
    task: TaskId,
    assignee: Annotated[str | None, a.bare_handle, "a handle, or null to release the task"],
    agent: Agent,
    force: Force = False,
    reason: Reason = None,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Set or clear a task's one assignee. Any handle but your own needs force."""
    why = _why(force, reason)
    card = desk.acting(agent, project).run(
        kanban.card_assign, task, assignee, expected_rev=expectedRev, force=force, reason=why
    )
    return _changed(card)


@TOOLSET.tool(writes=True, adds_only=True, rest=_rest)
def kanban_comment(
    desk: Desk,
    *,
    task: TaskId,
    body: Annotated[str, _refused_as("invalid_task", a.NOTE), _unmarked, "Markdown"],
    agent: Agent,
    expectedRev: a.Revision = None,
    project: Project = None,
) -> Json:
    """Comment on any task."""
    desk = desk.acting(agent, project)
    reply = _changed(desk.run(kanban.card_note, task, body.strip(), expected_rev=expectedRev))
    return {**reply, "comment": reply["task"]["comments"][-1]}


def _briefing(setting: kanban.BoardInfo) -> str:
    workflow, moves = theirs.workflow(setting), []
    for status in workflow["statuses"]:
        flags = "".join(f" ({flag})" for flag in ("active", "terminal") if status[flag])
        exits = ", ".join(workflow["transitions"].get(status["id"], [])) or "nowhere"
        moves.append(f"  {status['id']}{flags} -> {exits}")
    return _BRIEFING.format(
        project=setting["project"], moves="\n".join(moves), initial=workflow["initial"]
    )


def _page(
    setting: kanban.BoardInfo, tasks: list[Json], total: int, offset: int, limit: int
) -> Json:
    """A limit of 0 is for a reply that lists no tasks."""
    has_more = limit > 0 and offset + len(tasks) < total
    return {
        "ok": True,
        "tasks": tasks,
        "workflow": theirs.workflow(setting),
        "workflowErrors": [],
        "fileErrors": [],
        "total": total,
        "offset": offset,
        "limit": limit,
        "returned": len(tasks),
        "hasMore": has_more,
        "truncated": has_more,
        **theirs.place(setting),
    }


def _one(card: kanban.KanbanTask, part: str | None, offset: int) -> Json:
    task = theirs.detail(card)
    for name in ("description", "comments", "history") if part else ():
        task[name] = task[name][offset : None if name == part else 0]
    return _page(card, [task], total=1, offset=0, limit=1)


@TOOLSET.tool(rest=_rest)
def kanban_list(
    desk: Desk,
    *,
    task: Annotated[
        str | None, _refused_as("invalid_id", a.NAME_OR_NONE), "read this one whole"
    ] = None,
    part: Annotated[
        Literal["description", "comments", "history"] | None, "of that task: only this, from offset"
    ] = None,
    status: Annotated[str | None, a.NAME_OR_NONE] = None,
    assignee: Annotated[str | None, a.NAME_OR_NONE] = None,
    includeTerminal: Annotated[bool, "true by default"] = True,
    limit: Annotated[int, a.Between(1, 500), "50 by default, 500 at most"] = 50,
    offset: a.Offset = 0,
    summary: Annotated[bool, "counts by status, and no tasks"] = False,
    briefing: Annotated[bool, "the board's rules, and no tasks"] = False,
    agent: Annotated[str | None, a.bare_handle] = None,
    project: Project = None,
) -> Json:
    """List the board's tasks with its workflow, or read one task with its history and comments."""
    desk = desk.acting(agent, project)
    if task and not briefing:
        return _one(desk.run(kanban.card_show, task), part, offset)
    limit, offset = (0, 0) if summary or briefing else (limit, offset)
    page = desk.run(
        kanban.card_list,
        status=status or None,
        assignee=assignee or None,
        closed=includeTerminal,
        limit=limit,
        offset=offset,
    )
    rows = [theirs.row(page, item) for item in page["items"]]
    reply = _page(page, rows, page["total"], offset, limit)
    if briefing or (page["is_empty"] and not (status or assignee)):
        reply["briefing"] = _briefing(page)
    return {**reply, "counts": page["counts"]} if summary else reply
