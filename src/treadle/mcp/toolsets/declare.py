"""A borrowed tool is a typed function that takes a `Desk`, and only translates.

Its signature is its contract, as an operation's is, with the original's names for the arguments.
A nested argument is a `TypedDict` or a `msgspec.Struct`.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from treadle.errors import TreadleError
from treadle.mcp import bounds
from treadle.operations.arguments import Signature
from treadle.operations.declare import Operation
from treadle.operations.forwarding import WriteInDoubt
from treadle.operations.site import Site

P = ParamSpec("P")
R = TypeVar("R")

Json = dict[str, Any]


class Failure(dict[str, Any]):
    """A reply that is sent with `isError`."""


@dataclass(frozen=True)
class Desk:
    """Runs operations for one tool call, wherever the door and the project are."""

    open_site: Callable[[], AbstractContextManager[Site]]
    given: Mapping[str, Any]
    """The call's arguments, unchecked."""
    handle: str | None = None
    project: str | None = None

    def acting(self, handle: str | None = None, project: str | None = None) -> "Desk":
        """As with --as and --project, or with -C if `project` is a path."""
        return replace(self, handle=handle, project=project)

    def run(self, operation: Operation[P, R], /, *args: P.args, **named: P.kwargs) -> R:
        given = dict(zip(operation.parameters, args, strict=False)) | named
        with self.open_site() as site, site.acting(self.handle, self.project):
            return site.run(operation, given)


Refusal = Callable[[TreadleError, Desk], Json]
"""An error in the original's words: a `Failure`, or an ordinary reply where it gives one."""


def keyless(error: TreadleError, hint: str) -> str:
    """Return the hint to show, which must not advise an idempotency key that the tool lacks."""
    return error.hint_without_key if isinstance(error, WriteInDoubt) else hint


class Tool(Signature):
    """A compatibility tool. `writes` and `adds_only` mean what they do for an operation."""

    starts_agents = False

    def __init__(
        self,
        function: Callable[..., Json],
        name: str | None,
        *,
        writes: bool,
        adds_only: bool,
        refusal: Refusal,
        rest: bounds.Rest,
    ) -> None:
        super().__init__(function, name)
        self.function, self.refusal, self.rest = function, refusal, rest
        self.writes, self.adds_only = writes, adds_only

    def refuse(self, error: Exception, desk: Desk) -> Json:
        return self._bounded(self.refusal(TreadleError.logged(error), desk), {}, _ask_for_less)

    def answer(self, desk: Desk) -> Json:
        try:
            arguments = self.check(desk.given)
            return self._bounded(self.function(desk, **arguments), arguments, self.rest)
        except Exception as error:
            return self.refuse(error, desk)

    @staticmethod
    def _bounded(reply: Json, arguments: Json, rest: bounds.Rest) -> Json:
        return type(reply)(bounds.fit(reply, arguments, rest))


def _ask_for_less(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    return "Ask for less."


@dataclass
class Toolset:
    instructions: str
    """At most 250 characters. A server that also has our own tools gives ours instead."""
    refusal: Refusal
    tools: dict[str, Tool] = field(default_factory=dict)

    def tool(
        self,
        name: str | None = None,
        *,
        writes: bool = False,
        adds_only: bool = False,
        refusal: Refusal | None = None,
        rest: bounds.Rest = _ask_for_less,
    ) -> Callable[[Callable[Concatenate[Desk, P], Json]], Callable[Concatenate[Desk, P], Json]]:
        """Declare a function as a tool. `name` is for a name that no function can have."""

        def add(
            function: Callable[Concatenate[Desk, P], Json],
        ) -> Callable[Concatenate[Desk, P], Json]:
            refuse = refusal or self.refusal
            made = Tool(
                function, name, writes=writes, adds_only=adds_only, refusal=refuse, rest=rest
            )
            self.tools[made.name] = made
            return function

        return add
