"""Listing, filing and annotating tasks."""

from typing import Annotated

from treadle.mcp.toolsets.declare import Desk, Json
from treadle.mcp.toolsets.fabric import arguments, replies, shapes
from treadle.mcp.toolsets.fabric.arguments import Offset, Origin, Source, TaskId
from treadle.mcp.toolsets.fabric.replies import TOOLSET, refusal
from treadle.operations import arguments as a
from treadle.operations import tasks


@TOOLSET.tool(rest=replies.further("tasks"))
def fabric_tasks_list(
    desk: Desk, limit: Annotated[int, a.Between(1, 50), "50 at most"] = 10, offset: Offset = 0
) -> Json:
    """The open tasks, by status and then urgency."""
    found = desk.run(tasks.task_list, limit=limit, offset=offset)
    listed = [
        {**shapes.task(task), "held_by": task["assignee"], "ready": task["ready"]}
        for task in found["items"]
    ]
    return replies.page("tasks", listed, found["total"], offset)


@TOOLSET.tool(writes=True, adds_only=True, refusal=refusal("created"))
def fabric_task_create(
    desk: Desk,
    title: str,
    origin: Origin | None = None,
    section: Annotated[str | None, a.LABEL_OR_NONE, "becomes a label"] = None,
    source: Annotated[Source | None, "the backlog row that it comes from"] = None,
) -> Json:
    """File a task on the project's board."""
    task = desk.run(
        tasks.task_add,
        title,
        body=arguments.body(origin),
        labels=[section] if section else [],
        source=arguments.link(source),
    )
    return {"created": True, "id": task["id"], "status": task["status"]}


@TOOLSET.tool(writes=True, adds_only=True, refusal=refusal("noted"))
def fabric_task_note(desk: Desk, taskId: TaskId, body: str) -> Json:
    """Leave a note on any task."""
    task = desk.run(tasks.task_note, taskId, body)
    return {"noted": True, "note_id": f"{task['id']}-r{task['rev']}"}


@TOOLSET.tool(writes=True, refusal=refusal("recorded"))
def fabric_task_handoff(desk: Desk, taskId: TaskId, name: str, value: str) -> Json:
    """Pass a named value on to whoever claims this task or a later one. Names are replaced."""
    task = desk.run(tasks.task_note, taskId, value, handoff=name)
    return {"recorded": True, "name": name.strip(), "revision": task["rev"]}
