"""Operations as MCP tools. Every byte here is paid for in each agent's context."""

from typing import Any

from treadle.operations.arguments import Parameter
from treadle.operations.declare import Operation
from treadle.operations.false_alarms import ALLOW

PAGE = 20
"""Fewer than the other doors list by default, for the same reason."""

_ADDS_ONLY = {
    *("task_add", "task_note", "report", "ask"),
    *("mail_send", "mail_reply", "notice_post", "memory_write"),
}


def _schema(parameter: Parameter) -> dict[str, Any]:
    description = "idempotency key" if parameter.name == "key" else parameter.description
    return parameter.schema() | ({"description": description} if description else {})


def definition(operation: Operation[..., Any]) -> dict[str, Any]:
    parameters = operation.parameters
    # A tool call is always detached, and never the operator's, so it is offered neither choice.
    offered = {n: _schema(p) for n, p in parameters.items() if n not in ("detach", ALLOW)}
    schema = {"type": "object", "properties": offered}
    if required := [name for name, parameter in parameters.items() if parameter.required]:
        schema["required"] = required
    hints = {"readOnlyHint": not operation.writes, "openWorldHint": "detach" in parameters}
    if operation.writes:
        hints["destructiveHint"] = operation.name not in _ADDS_ONLY
    return {
        "name": operation.name,
        "description": operation.summary,
        "inputSchema": schema,
        "annotations": hints,
    }


def arguments(operation: Operation[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    given = {"expected_rev" if name == "expectedRev" else name: v for name, v in given.items()}
    is_paged = {"limit", "offset"} <= set(operation.parameters)
    if given.get("limit") is None and is_paged and operation.parameters["limit"].default:
        given["limit"] = PAGE
    return given
