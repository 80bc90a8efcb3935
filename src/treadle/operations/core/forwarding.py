"""Sending an operation to the project's hub, or to a run's broker."""

import os
from typing import TypeVar

from treadle.agents.hub_client import HubClient
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.operations.core import relative_paths
from treadle.operations.core.declare import Arguments, Operation
from treadle.remote.transport import RETRYABLE_CODES
from treadle.request.context import ToolCall
from treadle.store.idempotency import RETRY_KEY_PREFIX

R = TypeVar("R")

_IN_DOUBT = "The write may have been stored"


class WriteInDoubt(Unavailable):
    """A write that was sent to a hub and got no reply, and so may have been stored."""

    def __init__(self, cause: Unavailable, idempotency_key: str) -> None:
        again = f"{_IN_DOUBT}: to be sure of one, repeat it with"
        hint = f"{cause.hint} {again} --key {idempotency_key}."
        tool_hint = f"{cause.tool_hint} {again} key={idempotency_key}."
        super().__init__(cause.code, cause.message, hint, tool_hint, **cause.details)
        self.idempotency_key = idempotency_key
        self.hint_without_key = f"{cause.tool_hint} {_IN_DOUBT}: look before you repeat it."
        """The hint for a tool that takes no idempotency key."""


def send(
    hub_client: HubClient,
    operation: Operation[..., R],
    checked: Arguments,
    folder: str,
    checkout: Checkout | None,
    handle: str | None,
    tool_call: ToolCall | None,
) -> R:
    """Have the hub or broker run an operation. `checked` has passed the check for credentials."""
    arguments = relative_paths.make_relative(
        operation, checked, folder, None, checkout.root if checkout else None
    )
    if operation.writes and not arguments["key"]:
        arguments["key"] = RETRY_KEY_PREFIX + os.urandom(12).hex()
    to_send = {k: v for k, v in arguments.items() if v != operation.parameters[k].default}
    try:
        result: R = hub_client.call(operation.name, to_send, folder, checkout, handle, tool_call)
    except Unavailable as error:
        if operation.writes and error.code in RETRYABLE_CODES:
            raise WriteInDoubt(error, arguments["key"]) from error
        raise
    return result
