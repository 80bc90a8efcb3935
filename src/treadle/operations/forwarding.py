"""Sending an operation to the project's hub, or to a run's broker."""

import os
from typing import Any, TypeVar, cast

from treadle.agents.forwarding import Link
from treadle.errors import Unavailable
from treadle.operations import prose
from treadle.operations.arguments import MAX_ITEMS
from treadle.operations.declare import Operation
from treadle.operations.site import Site
from treadle.remote.wire import MAY_PASS
from treadle.store.idempotency import RETRY

R = TypeVar("R")

IN_DOUBT = "The write may have been stored"


class WriteInDoubt(Unavailable):
    """A write that was sent to a hub and got no reply, and so may have been stored."""

    def __init__(self, cause: Unavailable, idempotency_key: str) -> None:
        again = f"{IN_DOUBT}: to be sure of one, repeat it with"
        hint = f"{cause.hint} {again} --key {idempotency_key}."
        tool_hint = f"{cause.tool_hint} {again} key={idempotency_key}."
        super().__init__(cause.code, cause.message, hint, tool_hint, **cause.details)
        self.idempotency_key = idempotency_key
        self.hint_without_key = f"{cause.tool_hint} {IN_DOUBT}: look before you repeat it."
        """For a tool that takes no idempotency key."""


def send(site: Site, link: Link, operation: Operation[..., R], arguments: dict[str, Any]) -> R:
    """`arguments` have been checked, so no credential in them leaves the machine."""
    if operation.name == "guard" and arguments.get("staged"):
        return cast(R, _guard_staged(site, link, operation, arguments["paths"]))
    checkout = site.checkout()
    prose.tidy(operation, arguments, site.folder, None, checkout.root if checkout else None)
    if operation.writes and not arguments["key"]:
        arguments["key"] = RETRY + os.urandom(12).hex()
    call, defaults = site.tool_call, operation.parameters
    request = {
        "arguments": {k: v for k, v in arguments.items() if v != defaults[k].default},
        "handle": site.handle,
        "tool_call": call and (call.client, call.meta),
    }
    try:
        path = f"/forward/v1/operations/{operation.name}"
        result: R = link.send(path, request, site.folder, checkout)
    except Unavailable as error:
        if operation.writes and error.code in MAY_PASS:
            raise WriteInDoubt(error, arguments["key"]) from error
        raise
    return result


def _guard_staged(site: Site, link: Link, guard: Operation[..., Any], typed: list[str]) -> Any:
    """List the staged files here, where git names a commit's index, and send the reserved ones."""
    from treadle.claims.last_seen import Reservation
    from treadle.operations import reservations

    checkout, staged, suspects = site.checkout(), [], []
    if checkout and (staged := reservations.staged_files(checkout, site.folder)):
        standing = send(site, link, reservations.reservations_standing, {})["items"]
        claims = [Reservation(**fields) for fields in standing]
        reserved = (path for path in staged if any(each.covers(path) for each in claims))
        suspects = [os.path.join(checkout.root, path) for path in reserved]
    paths = [*typed, *suspects]
    for start in range(0, max(len(paths), 1), MAX_ITEMS):
        send(site, link, guard, {"paths": paths[start : start + MAX_ITEMS]})
    return {"checked": len(typed) + len(staged)}


def from_run(site: Site, link: Link, operation: Operation[..., R], arguments: dict[str, Any]) -> R:
    """Send a run's operation to its broker, unless it only reads files that the run can see."""
    name = operation.name
    if name in ("health", "board_validate_folder") or arguments.get("transcript"):
        return operation.function(site, **arguments)
    if site.memory_dir and name.startswith("memory_"):
        site.home.require_no_run("choose its own memory folder")
    return send(site, link, operation, arguments)
