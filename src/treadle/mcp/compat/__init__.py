"""Compatibility toolsets: other programs' MCP tools, translated to Treadle's operations.

Each is imported only when it is requested.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treadle.mcp.compat.declare import Toolset

NATIVE_TOOLSETS = ("treadle", "all")
COMPAT_TOOLSETS = ("fabric", "kanban", "memory")
"""Each is a module of this package, with a `TOOLSET`."""
TOOLSET_NAMES = (*NATIVE_TOOLSETS, *COMPAT_TOOLSETS)


def load_toolset(name: str) -> "Toolset":
    """Import and return the compatibility toolset that has this name."""
    toolset: Toolset = import_module(f"{__name__}.{name}").TOOLSET
    return toolset
