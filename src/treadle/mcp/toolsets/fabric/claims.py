"""Claiming and releasing, in Fabric's newer words (`work`) and its older ones (`task`)."""

from collections.abc import Sequence
from typing import Annotated, Literal

from treadle.errors import BadInput
from treadle.mcp.toolsets.declare import Desk, Json
from treadle.mcp.toolsets.fabric import arguments, replies, shapes
from treadle.mcp.toolsets.fabric.arguments import Minutes, Origin, Source, TaskId
from treadle.mcp.toolsets.fabric.replies import TOOLSET, invalid, refusal
from treadle.operations.unlisted.fabric import claims as fabric_claims

How = Literal["done", "handed-over", "let-go"]
Paths = Annotated[Sequence[str], "paths or globs that you will edit"]

_WHOLE_TASK = "`treadle task show ID` prints the task whole."
_not_released = refusal("released", unknown="not-held")


@TOOLSET.tool(
    writes=True, adds_only=True, refusal=refusal("claimed"), rest=replies.see(_WHOLE_TASK)
)
def fabric_work_claim(
    desk: Desk,
    taskId: str | None = None,
    source: Annotated[Source | None, "a backlog row: its open task, or a new one"] = None,
    title: Annotated[str | None, "files a new task"] = None,
    origin: Origin | None = None,
    touches: Paths = (),
    minutes: Minutes = None,
    idempotencyKey: str | None = None,
    askHandover: Annotated[bool, "if it is held, ask the holder for it"] = False,
    note: str | None = None,
) -> Json:
    """Claim work by taskId, source or title before you edit. Only one session can hold it."""
    taken = desk.run(
        fabric_claims.work_claim,
        taskId,
        source=arguments.link(source),
        title=title,
        body=arguments.body(origin),
        touches=touches,
        minutes=minutes,
        ask=askHandover,
        note=note or None,
        key=idempotencyKey,
    )
    task = shapes.task(taken["task"])
    reply = {
        "claimed": True,
        "claim_id": shapes.claim_id(task["id"], taken["holder"]),
        "task_id": task["id"],
        "until": taken["until"],
        "touches": taken["touches"],
        "task": {**task, "body": taken["body"], "handoffs": taken["handoffs"]},
        "filed": taken["filed"],
        "same_claim": taken["was_mine"] or taken["repeated"],
        "related": shapes.related(taken["related"]),
        "warning": " ".join(each["message"] for each in taken["related"][:3]) or None,
    }
    optional = {"source": task["source"], "task_moved_to": taken["moved_to"]}
    return reply | {name: value for name, value in optional.items() if value}


def _released(freed: fabric_claims.ReleasedTask, how: How) -> Json:
    return {
        "released": True,
        "claim_id": shapes.claim_id(freed["task"], freed["former"]),
        "task_id": freed["task"],
        "how": how,
        "handed_to": freed["holder"],
        "task_moved_to": freed["moved_to"],
    }


@TOOLSET.tool(
    writes=True,
    refusal=_not_released,
    rest=replies.see("All were released. `treadle log` lists them."),
)
def fabric_work_release(
    desk: Desk,
    claimId: str | None = None,
    taskId: str | None = None,
    claims: Annotated[Literal["session"] | None, "all of yours"] = None,
    how: Annotated[How | None, "done sends it to review; the others need a note"] = None,
    outcome: Annotated[How | None, "the same as how"] = None,
    note: str | None = None,
    reason: Annotated[str | None, "the same as note"] = None,
    to: Annotated[str | None, "the session_id to hand it over to"] = None,
    observedAt: str | None = None,
    idempotencyKey: str | None = None,
) -> Json:
    """Give up a claim, named by claimId or taskId, or all of your claims."""
    task, _, holder = (claimId or "").partition("_")
    if bool(claims) == bool(claimId or taskId) or (claimId and taskId not in (None, task)):
        raise invalid("A release names what it releases.", "Give claimId, taskId or claims.")
    if claimId and not (task and holder):
        raise BadInput(
            "invalid_id", f"There is no claim {claimId[:80]!r}.", "See fabric_work_list."
        )
    ways, note = {way for way in (how, outcome) if way}, note or reason or None
    if len(ways) != 1:
        raise invalid("A release says how it ends.", "Give how: done, handed-over or let-go.")
    if (way := ways.pop()) != "done" and not note:
        raise invalid("Unfinished work is released with a note.", "Say where it stands.")
    if to and way != "handed-over":
        raise invalid(f"Work that is {way} goes to nobody.", "Drop `to`, or hand it over.")
    result = desk.run(
        fabric_claims.work_release,
        task or taskId or None,
        holder=holder or None,
        done=way == "done",
        to=to or None,
        note=note,
        key=idempotencyKey,
    )
    released = [_released(freed, way) for freed in result["freed"]]
    return {"released": True, "claims": released} if claims else released[0]


@TOOLSET.tool(writes=True, adds_only=True, refusal=refusal("claimed"))
def fabric_task_claim(
    desk: Desk,
    taskId: TaskId,
    minutes: Minutes = None,
    writeScopes: Paths = (),
    source: Source | None = None,
) -> Json:
    """Claim a task, or renew your claim. fabric_work_claim says more."""
    taken = desk.run(
        fabric_claims.work_claim,
        taskId,
        source=arguments.link(source),
        touches=writeScopes,
        minutes=minutes,
    )
    reply: Json = {"claimed": True, "task_id": taken["task"]["id"], "until": taken["until"]}
    conflicts = shapes.related([each for each in taken["related"] if each["paths"]])
    return reply | ({"scope_conflicts": conflicts} if conflicts else {})


@TOOLSET.tool(writes=True, refusal=_not_released)
def fabric_task_release(
    desk: Desk, taskId: TaskId, outcome: Literal["succeeded", "failed", "cancelled", "abandoned"]
) -> Json:
    """Give up your claim. Work that succeeded goes to review, and other work goes back."""
    done = outcome == "succeeded"
    note = None if done else f"Outcome: {outcome}"
    (freed,) = desk.run(fabric_claims.work_release, taskId, done=done, note=note)["freed"]
    return {"released": True, "task_moved_to": freed["moved_to"]}
