"""The `fabric` toolset. Importing each module registers its tools."""

from treadle.mcp.toolsets.fabric import claims, com, facts, lifecycle, questions, sessions, tasks
from treadle.mcp.toolsets.fabric.replies import TOOLSET

__all__ = ["TOOLSET", "claims", "com", "facts", "lifecycle", "questions", "sessions", "tasks"]
