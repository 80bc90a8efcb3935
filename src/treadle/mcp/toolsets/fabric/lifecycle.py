"""The lifecycle broker, whose one target is the hub that serves the caller's project."""

from typing import Annotated

from treadle.errors import NotFound, TreadleError
from treadle.mcp.toolsets.declare import Desk, Json
from treadle.mcp.toolsets.fabric.replies import TOOLSET
from treadle.operations import arguments as a
from treadle.operations import hubs

TARGET, FABRICS_NAME = "treadle.hub", "fabric.desktop"
_READY, _ALREADY_READY = _SUCCESSES = ("ready", "already_ready")
_OUTCOMES = (*_SUCCESSES, "held_off", "unavailable")


def _look(desk: Desk) -> Json:
    """`managed` says whether it is this machine's own, which a caller here may start."""
    try:
        hub = desk.run(hubs.hub_status)
    except TreadleError as error:
        if error.code != "needs_machine":
            raise
        return {"state": "running", "managed": False}  # it is answering this call
    if team := hub["team"]:
        state = "unavailable" if team["problem"] else "running"
        return {"state": state, "managed": False, "origin": team["url"], "reason": team["problem"]}
    state = "running" if hub["running"] else "held_off" if hub["held_off"] else "stopped"
    return {"state": state, "managed": True, "origin": hub["origin"], "until": hub["lease_ends"]}


def _operation(outcome: str, request: str, hub: Json) -> Json:
    """Starting is over when its call returns, so an id holds all that there is to remember."""
    state = hub["state"]
    if state == "running":
        state = outcome if outcome in _SUCCESSES else _ALREADY_READY
    return {"operationId": f"{outcome}:{request}", "targetId": TARGET, **hub, "state": state}


@TOOLSET.tool()
def lifecycle_list(desk: Desk) -> Json:
    """Treadle's hub, and whether it runs. No other tool needs it, except for a team's project."""
    target = {"targetId": TARGET, "aliases": [FABRICS_NAME], "policyRevision": 1, **_look(desk)}
    return {"targets": [target], "grantRevision": 1}


@TOOLSET.tool(writes=True, adds_only=True)
def lifecycle_ensure_running(
    desk: Desk,
    targetId: Annotated[str, a.NAME],
    requestId: Annotated[str, a.Text(200)],
    expectedPolicyRevision: int | str | None = None,
    grantRevision: int | str | None = None,
) -> Json:
    """Start the hub for 10 minutes, or renew that. After held_off, do not retry."""
    if targetId not in (TARGET, FABRICS_NAME):
        raise NotFound("unknown_target", f"There is no target {targetId!r}.", f"Give {TARGET}.")
    hub = _look(desk)
    if not hub["managed"]:
        outcome = _ALREADY_READY if hub["state"] == "running" else hub["state"]
        return _operation(outcome, requestId, hub)
    try:
        started = desk.run(hubs.hub_start)
    except TreadleError as error:
        if error.code != "held_off":
            raise
        return _operation(error.code, requestId, {**hub, "state": error.code, "reason": str(error)})
    hub |= {"state": "running", "origin": started["origin"], "until": started["lease_ends"]}
    return _operation(_READY if started["started"] else _ALREADY_READY, requestId, hub)


@TOOLSET.tool()
def lifecycle_operation_get(desk: Desk, operationId: Annotated[str, a.Text(300)]) -> Json:
    """What has come of lifecycle_ensure_running: ready and already_ready mean that it runs."""
    outcome, _, request = operationId.partition(":")
    if outcome not in _OUTCOMES or not request:
        hint = "Give the operationId that lifecycle_ensure_running returned."
        raise NotFound("unknown_operation", f"There is no operation {operationId!r}.", hint)
    return _operation(outcome, request, _look(desk))
