"""Tasks and claims under Fabric's keys."""

from treadle.mcp.toolsets.declare import Json
from treadle.mcp.toolsets.fabric.arguments import unlink
from treadle.operations import shapes
from treadle.operations.claims import Related
from treadle.operations.unlisted.fabric.claims import Lease


def claim_id(task: str, holder: str) -> str:
    """It names no moment, so it still holds when a resumed session has taken its claim back."""
    return f"{task}_{holder}"


def task(found: shapes.Task) -> Json:
    return {
        "id": found["id"],
        "title": found["title"],
        "status": found["status"],
        "priority": found["priority"],
        "source": unlink(found["source"]),
    }


def related(found: list[Related]) -> list[Json]:
    return [
        {
            "kind": each["kind"],
            "session_id": each["agent"],
            "task_id": each["task"],
            "paths": each["paths"],
            "reason": each["message"],
        }
        for each in found
    ]


def lease(found: Lease) -> Json:
    return {
        "task_id": found["task"]["id"],
        "owner_session": found["holder"],
        "is_you": found["you"],
        "until": found["until"],
        "expired": found["life"] != "live",
        "write_scopes": found["touches"],
    }


def news(found: shapes.Waiting) -> Json:
    """Our sentence may end in a call of one of our own tools."""
    ours = {
        "asked": f"{found['by']} asks you to hand over {found['task']}.",
        "given": f"{found['by']} gave you {found['task']}. Claim it to read it.",
        "gone": f"{found['task']}, which you asked for, was finished or passed on.",
    }
    _, said, theirs = found["message"].partition(" They said: ")
    start = ours.get(found["reason"])
    return {
        "kind": found["reason"],
        "task_id": found["task"],
        "by": found["by"],
        "at": found["at"],
        "text": start + said + theirs if start else found["message"],
    }
