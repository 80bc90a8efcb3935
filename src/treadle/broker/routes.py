"""The broker's routes for operations, `mail watch` and completion."""

from typing import Any

import msgspec

from treadle.errors import NotFound
from treadle.mcp import continuation
from treadle.operations import compat
from treadle.operations.internal import shell_completion
from treadle.operations.internal.broker_executor import BrokerExecutor
from treadle.operations.internal.broker_scope import RunScope
from treadle.operations.mail import inbox_watch
from treadle.operations.registry import OPERATIONS
from treadle.operations.tasks import reservations
from treadle.remote import envelope
from treadle.remote.envelope import Path, ShortText
from treadle.request.context import ToolCall

_OPERATIONS = OPERATIONS | compat.OPERATIONS | reservations.OPERATIONS


class _ClientInfo(msgspec.Struct):
    """The one fact about the client that the broker reads: its working folder."""

    folder: Path


class _Request(msgspec.Struct):
    """The body of a request to the broker."""

    machine: _ClientInfo
    project: ShortText | None
    arguments: dict[str, Any] = {}
    tool_call: tuple[ShortText, dict[str, Any]] | None = None
    position: inbox_watch.Cursor | None = None
    kind: ShortText = ""
    typed: ShortText = ""


class Router:
    """The router of one client connection's requests, which share a store connection."""

    def __init__(self, scope: RunScope) -> None:
        self._executor = BrokerExecutor(scope)
        self.is_tool_call = False

    def close(self) -> None:
        self._executor.close()

    def handle(self, path: str, body: bytes) -> object:
        """Run the request for a path, and return its result."""
        request, executor = envelope.decode(body, _Request), self._executor
        self.is_tool_call = request.tool_call is not None
        executor.begin_request(
            request.machine.folder,
            request.project,
            request.tool_call and ToolCall(*request.tool_call),
        )
        route = path.removeprefix("/forward/v1/")
        if route == "watch":
            return inbox_watch.poll_store(executor, request.position)
        if route == "complete":
            return shell_completion.complete_from_store(executor, request.kind, request.typed)
        name = route.removeprefix("operations/")
        if (operation := _OPERATIONS.get(name)) is None:
            message = f"This run's worker has no operation {name[:80]!r}."
            raise NotFound("unknown_operation", message, "Use the worker's release of Treadle.")
        shorten = continuation.forwarded_truncator(operation, request.arguments, executor.tool_call)
        return executor.run(operation, request.arguments, shorten)
