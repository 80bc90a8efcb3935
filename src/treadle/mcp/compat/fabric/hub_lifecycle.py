"""Fabric's `lifecycle_*` tools, whose only target is the hub of the caller's project."""

from typing import Annotated

from treadle.errors import NotFound, TreadleError
from treadle.mcp.compat.declare import Json, ToolContext
from treadle.mcp.compat.fabric.toolset import TOOLSET
from treadle.operations.admin import local_hub
from treadle.operations.core import arguments as a

TARGET, TARGET_ALIAS = "treadle.hub", "fabric.desktop"
_READY, _ALREADY_READY = _SUCCESSES = ("ready", "already_ready")
_OUTCOMES = (*_SUCCESSES, "held_off", "unavailable")


def _hub_state(call: ToolContext) -> Json:
    """Return the hub's state.

    `managed` is true for this machine's own hub, which a local caller may start.
    """
    try:
        hub = call.run(local_hub.hub_status)
    except TreadleError as error:
        if error.code != "needs_machine":
            raise
        return {"state": "running", "managed": False}  # the hub is serving this call
    if team := hub["team"]:
        state = "unavailable" if team["problem"] else "running"
        return {"state": state, "managed": False, "origin": team["url"], "reason": team["problem"]}
    state = "running" if hub["running"] else "held_off" if hub["held_off"] else "stopped"
    return {"state": state, "managed": True, "origin": hub["origin"], "until": hub["lease_ends"]}


def _operation_reply(outcome: str, request_id: str, hub: Json) -> Json:
    """Build the reply that describes a start of the hub.

    Starting finishes within the call, so `operationId` encodes the outcome and nothing is stored.
    """
    state = hub["state"]
    if state == "running":
        state = outcome if outcome in _SUCCESSES else _ALREADY_READY
    return {"operationId": f"{outcome}:{request_id}", "targetId": TARGET, **hub, "state": state}


@TOOLSET.tool()
def lifecycle_list(call: ToolContext) -> Json:
    """Show whether Treadle's hub runs. No other tool needs it, except in a team's project."""
    target = {
        "targetId": TARGET,
        "aliases": [TARGET_ALIAS],
        "policyRevision": 1,
        **_hub_state(call),
    }
    return {"targets": [target], "grantRevision": 1}


@TOOLSET.tool(writes=True, adds_only=True)
def lifecycle_ensure_running(
    call: ToolContext,
    targetId: Annotated[str, a.NAME],
    requestId: Annotated[str, a.Text(200)],
    expectedPolicyRevision: int | str | None = None,
    grantRevision: int | str | None = None,
) -> Json:
    """Start the hub for 10 minutes, or renew that. After held_off, do not retry."""
    if targetId not in (TARGET, TARGET_ALIAS):
        raise NotFound("unknown_target", f"There is no target {targetId!r}.", f"Give {TARGET}.")
    hub = _hub_state(call)
    if not hub["managed"]:
        outcome = _ALREADY_READY if hub["state"] == "running" else hub["state"]
        return _operation_reply(outcome, requestId, hub)
    try:
        started = call.run(local_hub.hub_start)
    except TreadleError as error:
        if error.code != "held_off":
            raise
        return _operation_reply(
            error.code, requestId, {**hub, "state": error.code, "reason": str(error)}
        )
    hub |= {"state": "running", "origin": started["origin"], "until": started["lease_ends"]}
    return _operation_reply(_READY if started["started"] else _ALREADY_READY, requestId, hub)


@TOOLSET.tool()
def lifecycle_operation_get(call: ToolContext, operationId: Annotated[str, a.Text(300)]) -> Json:
    """Get the outcome of lifecycle_ensure_running: ready and already_ready mean it runs."""
    outcome, _, request_id = operationId.partition(":")
    if outcome not in _OUTCOMES or not request_id:
        hint = "Give the operationId that lifecycle_ensure_running returned."
        raise NotFound("unknown_operation", f"There is no operation {operationId!r}.", hint)
    return _operation_reply(outcome, request_id, _hub_state(call))
