"""Other programs' MCP tools, as translations to our operations. Each loads only when asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treadle.mcp.toolsets.declare import Toolset

OWN = ("treadle", "all")
BORROWED = ("fabric", "kanban", "memory")
"""Each is a module of this package, with a `TOOLSET`."""
NAMES = (*OWN, *BORROWED)


def load(name: str) -> "Toolset":
    toolset: Toolset = import_module(f"{__name__}.{name}").TOOLSET
    return toolset
