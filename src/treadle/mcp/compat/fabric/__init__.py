"""The `fabric` toolset. Importing each module registers its tools."""

from treadle.mcp.compat.fabric import (
    claims,
    com_mail,
    fact_memory,
    hub_lifecycle,
    questions,
    sessions,
    tasks,
)
from treadle.mcp.compat.fabric.toolset import TOOLSET

__all__ = [
    "TOOLSET",
    "claims",
    "com_mail",
    "fact_memory",
    "hub_lifecycle",
    "questions",
    "sessions",
    "tasks",
]
