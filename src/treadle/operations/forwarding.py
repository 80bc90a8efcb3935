"""Sending an operation to the project's hub."""

import os
from typing import Any, TypeVar

from treadle.agents.forwarding import Link
from treadle.errors import Unavailable
from treadle.operations import prose
from treadle.operations.declare import Operation
from treadle.operations.site import Site
from treadle.store.idempotency import RETRY

R = TypeVar("R")

IN_DOUBT = "The write may have been stored"


def send(site: Site, link: Link, operation: Operation[..., R], arguments: dict[str, Any]) -> R:
    """`arguments` have been checked, so no credential in them leaves the machine."""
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
        if operation.writes and error.code in ("hub_unavailable", "store_unavailable"):
            again = f"{IN_DOUBT}: to be sure of one, repeat it with"
            error.hint += f" {again} --key {arguments['key']}."
            error.tool_hint += f" {again} key={arguments['key']}."
        raise
    return result
