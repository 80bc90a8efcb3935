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


def task(response: responses.TaskResponse) -> Json:
    return {
        "id": response["id"],
        "title": response["title"],
        "status": response["status"],
        "priority": response["priority"],
        "source": parse_source(response["source"]),
    }


def related(related_work: list[RelatedWorkResponse]) -> list[Json]:
    return [
        {
            "kind": work["kind"],
            "session_id": work["agent"],
            "task_id": work["task"],
            "paths": work["paths"],
            "reason": work["message"],
        }
        for work in related_work
    ]


def lease(claim: Lease) -> Json:
    return {
        "task_id": claim["task"]["id"],
        "owner_session": claim["holder"],
        "is_you": claim["you"],
        "until": claim["until"],
        "expired": claim["life"] != "live",
        "write_scopes": claim["touches"],
    }


def alert(response: responses.AlertResponse, note: str | None) -> Json:
    """Return an alert, with Fabric's keys.

    Some messages are reworded, since Treadle's own may advise calling a native tool.
    """
    reworded = {
        "asked": f"{response['by']} asks you to hand over {response['task']}.",
        "given": f"{response['by']} gave you {response['task']}. Claim it to read it.",
        "gone": f"{response['task']}, which you asked for, was finished or passed on.",
    }
    quoted_note = f" They said: «{note}»" if note else ""
    text = reworded.get(response["reason"])
    return {
        "kind": response["reason"],
        "task_id": response["task"],
        "by": response["by"],
        "at": response["at"],
        "text": text + quoted_note if text else response["message"],
    }
