"""Tool definitions and arguments for operations.

Every byte of a definition is paid for in each agent's context.
"""

from typing import TYPE_CHECKING, Any

from treadle.operations.core.declare import Operation
from treadle.operations.core.json_schema import arguments_schema

if TYPE_CHECKING:
    from treadle.mcp.compat.declare import Tool

DEFAULT_PAGE_SIZE = 20
"""Smaller than in the other interfaces, to save the agent's context."""


def build_definition(tool: "Operation[..., Any] | Tool") -> dict[str, Any]:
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


def normalize_arguments(operation: Operation[..., Any], given: dict[str, Any]) -> dict[str, Any]:
    """Accept `expectedRev` for `expected_rev`, and apply the default page size."""
    given = {"expected_rev" if name == "expectedRev" else name: v for name, v in given.items()}
    is_paged = {"limit", "offset"} <= set(operation.parameters)
    if given.get("limit") is None and is_paged and operation.parameters["limit"].default:
        given["limit"] = DEFAULT_PAGE_SIZE
    return given
