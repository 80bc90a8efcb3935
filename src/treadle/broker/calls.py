"""The broker's routes for operations, watching for mail and completion."""

from typing import Any

import msgspec

from treadle.errors import NotFound
from treadle.mcp import rests
from treadle.operations import completing, unlisted, watching
from treadle.operations.broker_site import BrokerSite
from treadle.operations.catalogue import OPERATIONS
from treadle.operations.run_scope import RunScope
from treadle.operations.site import ToolCall
from treadle.remote import envelope
from treadle.remote.envelope import Path, Word

_OPERATIONS = OPERATIONS | unlisted.OPERATIONS


class _Machine(msgspec.Struct):
    folder: Path


class _Request(msgspec.Struct):
    machine: _Machine
    project: Word | None
    arguments: dict[str, Any] = {}
    tool_call: tuple[Word, dict[str, Any]] | None = None
    position: watching.Position | None = None
    kind: Word = ""
    typed: Word = ""


class Calls:
    """The calls on one connection, which share a connection to the store."""

    def __init__(self, scope: RunScope) -> None:
        self._site = BrokerSite(scope)
        self.is_tool_call = False

    def close(self) -> None:
        self._site.close()

    def handle(self, path: str, body: bytes) -> object:
        sent, site = envelope.decode(body, _Request), self._site
        self.is_tool_call = sent.tool_call is not None
        site.admit(sent.machine.folder, sent.project, sent.tool_call and ToolCall(*sent.tool_call))
        route = path.removeprefix("/forward/v1/")
        if route == "watch":
            return watching.look_from(site, sent.position)
        if route == "complete":
            return completing.in_the_store(site, sent.kind, sent.typed)
        name = route.removeprefix("operations/")
        if (operation := _OPERATIONS.get(name)) is None:
            message = f"This run's worker has no operation {name[:80]!r}."
            raise NotFound("unknown_operation", message, "Use the worker's release of Treadle.")
        fit = rests.fitting_forwarded(operation, sent.arguments, site.tool_call)
        return site.run(operation, sent.arguments, fit)
