"""Tasks, claims and alerts, with Fabric's keys."""

from treadle.mcp.compat.declare import Json
from treadle.mcp.compat.fabric.arguments import parse_source
from treadle.operations.compat.fabric.claims import Lease
from treadle.operations.core import responses
from treadle.operations.tasks.claims import RelatedWorkResponse


def claim_id(task: str, holder: str) -> str:
    """Return a claim's id, made of its task and holder.

    It includes no time, so it is still valid when a resumed session has taken its claim back.
    """
    return f"{task}_{holder}"


def task(found: responses.TaskResponse) -> Json:
    return {
        "id": found["id"],
        "title": found["title"],
        "status": found["status"],
        "priority": found["priority"],
        "source": parse_source(found["source"]),
    }


def related(found: list[RelatedWorkResponse]) -> list[Json]:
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


def alert(found: responses.AlertResponse, note: str | None) -> Json:
    """Return an alert, with Fabric's keys.

    Some messages are reworded, since Treadle's own may end in a call of a native tool.
    """
    reworded = {
        "asked": f"{found['by']} asks you to hand over {found['task']}.",
        "given": f"{found['by']} gave you {found['task']}. Claim it to read it.",
        "gone": f"{found['task']}, which you asked for, was finished or passed on.",
    }
    quoted_note = f" They said: «{note}»" if note else ""
    start = reworded.get(found["reason"])
    return {
        "kind": found["reason"],
        "task_id": found["task"],
        "by": found["by"],
        "at": found["at"],
        "text": start + quoted_note if start else found["message"],
    }
