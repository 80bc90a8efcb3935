"""Fabric's tools to list, create and annotate tasks."""

from typing import Annotated

from treadle.mcp.compat.declare import Json, ToolContext
from treadle.mcp.compat.fabric import arguments, responses, toolset
from treadle.mcp.compat.fabric.arguments import Offset, Origin, Source, TaskId
from treadle.mcp.compat.fabric.toolset import TOOLSET, refusal_translator
from treadle.operations.core import arguments as a
from treadle.operations.tasks import tasks


@TOOLSET.tool(continuation_hint=toolset.next_offset_hint("tasks"))
def fabric_tasks_list(
    call: ToolContext,
    limit: Annotated[int, a.Between(1, 50), "50 at most"] = 10,
    offset: Offset = 0,
) -> Json:
    """List open tasks by status, then urgency."""
    page = call.run(tasks.task_list, limit=limit, offset=offset)
    listed = [
        {**responses.task(task), "held_by": task["assignee"], "ready": task["ready"]}
        for task in page["items"]
    ]
    return toolset.page_reply("tasks", listed, page["total"], offset)


@TOOLSET.tool(writes=True, adds_only=True, translate_error=refusal_translator("created"))
def fabric_task_create(
    call: ToolContext,
    title: str,
    origin: Origin | None = None,
    section: Annotated[str | None, a.LABEL_OR_BLANK, "becomes a label"] = None,
    source: Annotated[Source | None, "the backlog row that it comes from"] = None,
) -> Json:
    """File a task on the project's board."""
    task = call.run(
        tasks.task_add,
        title,
        body=arguments.format_origin(origin),
        labels=[section] if section else [],
        source=arguments.format_source(source),
    )
    return {"created": True, "id": task["id"], "status": task["status"]}


@TOOLSET.tool(writes=True, adds_only=True, translate_error=refusal_translator("noted"))
def fabric_task_note(call: ToolContext, taskId: TaskId, body: str) -> Json:
    """Leave a note on any task."""
    task = call.run(tasks.task_note, taskId, body)
    return {"noted": True, "note_id": f"{task['id']}-r{task['rev']}"}


@TOOLSET.tool(writes=True, translate_error=refusal_translator("recorded"))
def fabric_task_handoff(call: ToolContext, taskId: TaskId, name: str, value: str) -> Json:
    """Pass a named value on to whoever claims this task or a later one. Names are replaced."""
    task = call.run(tasks.task_note, taskId, value, handoff=name)
    return {"recorded": True, "name": name.strip(), "revision": task["rev"]}
