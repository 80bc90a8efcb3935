"""Fabric's tools. Each module adds its own to the toolset."""

from treadle.mcp.toolsets.fabric import claims, com, facts, lifecycle, questions, sessions, tasks
from treadle.mcp.toolsets.fabric.replies import TOOLSET

__all__ = ["TOOLSET", "claims", "com", "facts", "lifecycle", "questions", "sessions", "tasks"]
