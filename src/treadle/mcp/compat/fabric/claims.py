"""Fabric's tools to claim and release: the newer `work` ones and the older `task` ones."""

from collections.abc import Sequence
from typing import Annotated, Literal

from treadle.errors import BadInput
from treadle.mcp.compat.declare import Json, ToolContext
from treadle.mcp.compat.fabric import arguments, responses, toolset
from treadle.mcp.compat.fabric.arguments import Minutes, Origin, Source, TaskId
from treadle.mcp.compat.fabric.toolset import TOOLSET, invalid_argument, refusal_translator
from treadle.operations.compat.fabric import claims as fabric_claims

ReleaseKind = Literal["done", "handed-over", "let-go"]
Paths = Annotated[Sequence[str], "paths or globs that you will edit"]

_FULL_TASK_HINT = "`treadle task show ID` prints the task whole."
_translate_release_error = refusal_translator("released", unknown="not-held")


@TOOLSET.tool(
    writes=True,
    adds_only=True,
    translate_error=refusal_translator("claimed"),
    continuation_hint=toolset.fixed_hint(_FULL_TASK_HINT),
)
def fabric_work_claim(
    call: ToolContext,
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
    claimed = call.run(
        fabric_claims.work_claim,
        taskId,
        source=arguments.format_source(source),
        title=title,
        body=arguments.format_origin(origin),
        touches=touches,
        minutes=minutes,
        ask=askHandover,
        note=note or None,
        key=idempotencyKey,
    )
    task = responses.task(claimed["task"])
    reply = {
        "claimed": True,
        "claim_id": responses.claim_id(task["id"], claimed["holder"]),
        "task_id": task["id"],
        "until": claimed["until"],
        "touches": claimed["touches"],
        "task": {**task, "body": claimed["body"], "handoffs": claimed["handoffs"]},
        "filed": claimed["filed"],
        "same_claim": claimed["was_mine"] or claimed["repeated"],
        "related": responses.related(claimed["related"]),
        "warning": " ".join(work["message"] for work in claimed["related"][:3]) or None,
    }
    optional = {"source": task["source"], "task_moved_to": claimed["moved_to"]}
    return reply | {name: value for name, value in optional.items() if value}


def _release_reply(freed: fabric_claims.ReleasedTask, how: ReleaseKind) -> Json:
    return {
        "released": True,
        "claim_id": responses.claim_id(freed["task"], freed["former"]),
        "task_id": freed["task"],
        "how": how,
        "handed_to": freed["holder"],
        "task_moved_to": freed["moved_to"],
    }


@TOOLSET.tool(
    writes=True,
    translate_error=_translate_release_error,
    continuation_hint=toolset.fixed_hint("All were released. `treadle log` lists them."),
)
def fabric_work_release(
    call: ToolContext,
    claimId: str | None = None,
    taskId: str | None = None,
    claims: Annotated[Literal["session"] | None, "all of yours"] = None,
    how: Annotated[ReleaseKind | None, "done sends it to review; the others need a note"] = None,
    outcome: Annotated[ReleaseKind | None, "the same as how"] = None,
    note: str | None = None,
    reason: Annotated[str | None, "the same as note"] = None,
    to: Annotated[str | None, "the session_id to hand it over to"] = None,
    observedAt: str | None = None,
    idempotencyKey: str | None = None,
) -> Json:
    """Give up a claim, named by claimId or taskId, or all of your claims."""
    task, _, holder = (claimId or "").partition("_")
    if bool(claims) == bool(claimId or taskId) or (claimId and taskId not in (None, task)):
        raise invalid_argument("Name the claims to release.", "Give claimId, taskId or claims.")
    if claimId and not (task and holder):
        raise BadInput(
            "invalid_id", f"There is no claim {claimId[:80]!r}.", "See fabric_work_list."
        )
    kinds, note = {kind for kind in (how, outcome) if kind}, note or reason or None
    if len(kinds) != 1:
        raise invalid_argument(
            "A release needs one outcome.", "Give how: done, handed-over or let-go."
        )
    if (kind := kinds.pop()) != "done" and not note:
        raise invalid_argument("Unfinished work needs a note.", "Say what is left.")
    if to and kind != "handed-over":
        raise invalid_argument(
            f"Work that is {kind} goes to nobody.", "Drop `to`, or hand it over."
        )
    result = call.run(
        fabric_claims.work_release,
        task or taskId or None,
        holder=holder or None,
        done=kind == "done",
        to=to or None,
        note=note,
        key=idempotencyKey,
    )
    released = [_release_reply(freed, kind) for freed in result["freed"]]
    return {"released": True, "claims": released} if claims else released[0]


@TOOLSET.tool(writes=True, adds_only=True, translate_error=refusal_translator("claimed"))
def fabric_task_claim(
    call: ToolContext,
    taskId: TaskId,
    minutes: Minutes = None,
    writeScopes: Paths = (),
    source: Source | None = None,
) -> Json:
    """Claim a task, or renew your claim. See fabric_work_claim."""
    claimed = call.run(
        fabric_claims.work_claim,
        taskId,
        source=arguments.format_source(source),
        touches=writeScopes,
        minutes=minutes,
    )
    reply: Json = {"claimed": True, "task_id": claimed["task"]["id"], "until": claimed["until"]}
    conflicts = responses.related([work for work in claimed["related"] if work["paths"]])
    return reply | ({"scope_conflicts": conflicts} if conflicts else {})


@TOOLSET.tool(writes=True, translate_error=_translate_release_error)
def fabric_task_release(
    call: ToolContext,
    taskId: TaskId,
    outcome: Literal["succeeded", "failed", "cancelled", "abandoned"],
) -> Json:
    """Give up your claim. Work that succeeded goes to review, and other work goes back."""
    done = outcome == "succeeded"
    note = None if done else f"Outcome: {outcome}"
    (freed,) = call.run(fabric_claims.work_release, taskId, done=done, note=note)["freed"]
    return {"released": True, "task_moved_to": freed["moved_to"]}
