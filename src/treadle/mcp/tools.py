"""Tool definitions and arguments for operations.

Definitions are kept short, since they take up space in every agent's context window.
"""

from typing import TYPE_CHECKING, Any

from treadle.operations.core.declare import Operation
from treadle.operations.core.json_schema import arguments_schema

if TYPE_CHECKING:
    from treadle.mcp.compat.declare import Tool

DEFAULT_PAGE_SIZE = 20
"""Smaller than in the other interfaces, to save space in the agent's context window."""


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


def normalize_arguments(operation: Operation[..., Any], raw: dict[str, Any]) -> dict[str, Any]:
    """Accept `expectedRev` for `expected_rev`, and apply the default page size."""
    raw = {"expected_rev" if name == "expectedRev" else name: v for name, v in raw.items()}
    is_paged = {"limit", "offset"} <= set(operation.parameters)
    if raw.get("limit") is None and is_paged and operation.parameters["limit"].default:
        raw["limit"] = DEFAULT_PAGE_SIZE
    return raw
