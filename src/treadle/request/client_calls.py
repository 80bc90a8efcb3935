"""Both ends of a hub's call to a function on its client's machine.

The hub ends the request with a description of the call. The client runs the function, and sends the
request again with the answer. So no transaction waits on a network, and any hub can take the second
try.
"""

from __future__ import annotations

import json
from collections.abc import Callable

from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.request.machine import CLIENT_CALLS, ClientMachine, HostProcess, other_machine_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from treadle.hosts.base import Host
    from treadle.remote.envelope import MachineInfo
    from treadle.request.mcp_clients import McpClient

    R = TypeVar("R")

_CONTEXT_PLACEHOLDER = {"home": ""}
"""Stands for a `RequestContext` in a call's arguments. The client substitutes its own."""


class ClientCallNeeded(BaseException):
    """Ends a request until the client has answered a call.

    It is not an `Exception`, so that code which handles failures cannot catch it.
    """

    def __init__(self, name: str, call: str, options: str) -> None:
        self.reply = {"name": name, "question": call, "options": options}
        """What the hub sends. The answer comes back under the name, since a call may be large."""


class _ClientFailure(Unavailable):
    """A client's failure to answer. Whatever its code, it is not reported as the hub's failure."""

    def http_status(self) -> int:
        return 424


class RemoteMachine(ClientMachine):
    """A hub's view of a client that forwarded its request, and described its machine in it."""

    is_remote = True
    max_call_bytes = 200_000  # the next request must have room for the answers too

    def __init__(self, home: Home, owner: str, sent: MachineInfo, answers: dict[str, Any]) -> None:
        super().__init__(home)
        self.settings, self._sent, self._answers = sent.settings, sent, answers
        self._prefix = f"@{owner}.{sent.id}:"
        """The prefix of its paths in the store, since machines may have the same paths."""

    def id(self) -> str:
        return self._sent.id

    def variable(self, name: str) -> str:
        return self._sent.variables.get(name, "")

    def process(self) -> str | None:
        return self._sent.process

    def ancestors(self) -> list[str]:
        return self._sent.ancestors

    def host_process(self, host: Host, *, as_parent: bool = False) -> HostProcess:
        hosts = self._sent.hosts
        return hosts[host.name][as_parent] if host.name in hosts else None

    def mcp_client(self) -> McpClient | None:
        return self._sent.client

    def stored_path(self, path: str) -> str:
        return self._prefix + path

    def owns_path(self, stored_path: str) -> bool:
        return stored_path.startswith(self._prefix)

    def can_open(self, stored_path: str) -> bool:
        return False

    def prefetch(self, make_calls: Callable[[], object]) -> None:
        make_calls()

    def _encode(self, value: object) -> dict[str, str]:
        if isinstance(value, RequestContext):
            return _CONTEXT_PLACEHOLDER
        assert isinstance(value, Checkout), value
        if not self.owns_path(value.root):
            raise other_machine_error()
        return {"checkout": checkouts.strip_prefix(value.root)}

    def _call(
        self, function: Callable[..., R], arguments: tuple[object, ...], options: dict[str, object]
    ) -> R:
        import hashlib

        call = json.dumps([function.__name__, *arguments], default=self._encode)
        name = hashlib.sha256(call.encode()).hexdigest()
        if name not in self._answers:
            raise ClientCallNeeded(name, call, json.dumps(options, default=self._encode))
        result: R = _decode_answer(function, self._answers[name])
        return result


def _decode_answer(function: Callable[..., Any], answer: object) -> Any:
    """Return a client's answer, checked against the function's return type, or raise its error."""
    import types
    import typing

    import msgspec

    result = types.SimpleNamespace(__annotations__={"type": function.__annotations__["return"]})
    try:
        if isinstance(answer, dict) and "error" in answer:
            failure = TreadleError.from_json(answer)
            if failure.http_status() >= 500:
                raise _ClientFailure(
                    failure.code, failure.message, failure.hint, None, **failure.details
                )
            raise failure
        if "\\u0000" in json.dumps(answer).replace("\\\\", ""):
            raise ValueError("it holds a NUL")
        (value,) = msgspec.convert(answer, tuple[typing.Any])
        return msgspec.convert(value, typing.get_type_hints(result, function.__globals__)["type"])
    except (ValueError, LookupError, TypeError) as error:
        message = f"The answer to {function.__name__} is not valid: {str(error)[:200]}."
        raise BadInput("invalid_answer", message, "Upgrade Treadle on this machine.") from None


def too_large_answer() -> dict[str, object]:
    """Return the error that a client sends in place of an answer that would not fit a request."""
    cause = "it concerns more files than a hub takes at once"
    hint = "Commit, or ignore, some of the changed files first."
    return Unavailable("too_many", f"That failed: {cause}.", hint, cause=cause).for_forwarding()


def answer(
    context: RequestContext,
    call: str,
    options: str,
    open_checkout: Callable[[str], Checkout | None],
) -> object:
    """Run a hub's call on this machine. `open_checkout` opens only the project's checkouts."""
    import importlib

    def decode(fields: dict[str, Any]) -> object:
        if fields == _CONTEXT_PLACEHOLDER:
            return context
        return open_checkout(fields["checkout"]) if list(fields) == ["checkout"] else fields

    try:
        name, *arguments = json.loads(call, object_hook=decode)
        function = getattr(importlib.import_module(CLIENT_CALLS[name]), name)
        return [function(*arguments, **json.loads(options, object_hook=decode))]
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        TreadleError.unexpected(error)  # for the crash log, since it may be a bug instead
        cause = "this Treadle and the hub's do not agree on a call"
        failure = Unavailable("hub_newer", f"That failed: {cause}.", "Upgrade both.", cause=cause)
        return failure.for_forwarding()
    except (TreadleError, OSError) as error:
        return TreadleError.from_exception(error).for_forwarding()
