"""Operations as MCP tools. Every byte here is paid for in each agent's context."""

from typing import TYPE_CHECKING, Any

from treadle.operations.declare import Operation
from treadle.operations.schemas import arguments_schema

if TYPE_CHECKING:
    from treadle.mcp.toolsets.declare import Tool

PAGE = 20
"""Fewer than the other doors list by default, for the same reason."""


def definition(tool: "Operation[..., Any] | Tool") -> dict[str, Any]:
    """Build what `tools/list` returns for an operation or a compatibility tool."""
    offered = [parameter for parameter in tool.parameters.values() if parameter.is_for_tools]
    hints = {"readOnlyHint": not tool.writes, "openWorldHint": tool.starts_agents}
    if tool.writes:
        hints["destructiveHint"] = not tool.adds_only
    return {
        "name": tool.name,
        "description": tool.summary,
        "inputSchema": arguments_schema(offered),
        "annotations": hints,
    }


def arguments(operation: Operation[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    given = {"expected_rev" if name == "expectedRev" else name: v for name, v in given.items()}
    is_paged = {"limit", "offset"} <= set(operation.parameters)
    if given.get("limit") is None and is_paged and operation.parameters["limit"].default:
        given["limit"] = PAGE
    return given
