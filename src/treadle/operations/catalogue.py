"""Every operation, for the doors that offer them all."""

from typing import Any

from treadle.operations import (
    agents,
    boards,
    claims,
    health,
    health_audit,
    horizon,
    horizon_closing,
    hubs,
    identity,
    joining,
    mail,
    memory,
    memory_adding,
    memory_brief,
    memory_changes,
    memory_sharing,
    moving,
    notices,
    oversight,
    overviews,
    plan_gate,
    radar,
    redacting,
    rotation,
    rotation_context,
    rotation_starting,
    run_details,
    run_setup,
    run_starting,
    run_steering,
    runs,
    stores,
    tasks,
    teams,
    transfer,
    working,
)
from treadle.operations.declare import Operation

OPERATIONS: dict[str, Operation[..., Any]] = {
    found.name: found
    for module in (
        identity,
        agents,
        tasks,
        claims,
        radar,
        mail,
        notices,
        memory_adding,
        memory,
        memory_brief,
        memory_changes,
        memory_sharing,
        oversight,
        overviews,
        run_setup,
        run_starting,
        run_details,
        runs,
        run_steering,
        working,
        horizon,
        horizon_closing,
        plan_gate,
        rotation_context,
        rotation,
        rotation_starting,
        boards,
        transfer,
        stores,
        redacting,
        hubs,
        teams,
        joining,
        moving,
        health_audit,
        health,
    )
    for found in vars(module).values()
    if isinstance(found, Operation)
}


def toolset(name: str) -> list[Operation[..., Any]]:
    """`treadle` is an agent's daily work; `all` is all that an agent may call."""
    included = ("treadle",) if name == "treadle" else ("treadle", "all")
    return [operation for operation in OPERATIONS.values() if operation.toolset in included]
