"""The declaration of compatibility tools and toolsets.

A compatibility tool is a typed function that takes a `ToolContext` and translates to operations.
As with an operation, its signature defines its arguments, which have the original program's names.
A nested argument is a `TypedDict` or a `msgspec.Struct`.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from treadle.errors import TreadleError
from treadle.mcp import truncation
from treadle.operations.core.arguments import Signature
from treadle.operations.core.declare import Operation
from treadle.operations.core.executor import Executor
from treadle.operations.core.forwarding import WriteInDoubt

P = ParamSpec("P")
R = TypeVar("R")

Json = dict[str, Any]


class ErrorReply(dict[str, Any]):
    """A reply that is sent with `isError`."""


@dataclass(frozen=True)
class ToolContext:
    """The context of one tool call. It runs operations, locally or through a hub."""

    open_executor: Callable[[], AbstractContextManager[Executor]]
    raw_arguments: Mapping[str, Any]
    """The call's arguments, unchecked."""
    handle: str | None = None
    project: str | None = None

    def acting_as(self, handle: str | None = None, project: str | None = None) -> "ToolContext":
        """Return a copy that acts as with --as and --project, or -C if `project` is a path."""
        return replace(self, handle=handle, project=project)

    def run(self, operation: Operation[P, R], /, *args: P.args, **named: P.kwargs) -> R:
        """Run an operation as this context's handle, in its project."""
        arguments = dict(zip(operation.parameters, args, strict=False)) | named
        with self.open_executor() as executor, executor.acting_as(self.handle, self.project):
            return executor.run(operation, arguments)


ToolFunction = Callable[Concatenate[ToolContext, P], Json]
ErrorTranslator = Callable[[TreadleError, ToolContext], Json]
"""A function that gives an error the original program's form.

It returns an `ErrorReply`, or an ordinary reply where the original gives one.
"""


def without_key_advice(error: TreadleError, hint: str) -> str:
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
        translate_error: ErrorTranslator,
        continuation_hint: truncation.ContinuationHint,
    ) -> None:
        super().__init__(function, name)
        self.function = function
        self.translate_error, self.continuation_hint = translate_error, continuation_hint
        self.writes, self.adds_only = writes, adds_only

    def error_reply(self, error: Exception, call: ToolContext) -> Json:
        """Translate an exception into this tool's reply, truncated to fit."""
        reply = self.translate_error(TreadleError.log_and_convert(error), call)
        return self._truncate(reply, {}, _default_hint)

    def run(self, call: ToolContext) -> Json:
        """Check the arguments, run the tool, and return its truncated reply or error."""
        try:
            arguments = self.check(call.raw_arguments)
            reply = self.function(call, **arguments)
            return self._truncate(reply, arguments, self.continuation_hint)
        except Exception as error:
            return self.error_reply(error, call)

    @staticmethod
    def _truncate(
        reply: Json, arguments: Json, continuation_hint: truncation.ContinuationHint
    ) -> Json:
        return type(reply)(truncation.truncate(reply, arguments, continuation_hint))


def _default_hint(result: Json, arguments: Json, omitted: dict[str, int]) -> str:
    return "Ask for less."


@dataclass
class Toolset:
    """A compatibility toolset: another program's tools, instructions and error translator."""

    instructions: str
    """At most 250 characters. A server that also has native tools sends theirs instead."""
    translate_error: ErrorTranslator
    tools: dict[str, Tool] = field(default_factory=dict)

    def tool(
        self,
        name: str | None = None,
        *,
        writes: bool = False,
        adds_only: bool = False,
        translate_error: ErrorTranslator | None = None,
        continuation_hint: truncation.ContinuationHint = _default_hint,
    ) -> Callable[[ToolFunction[P]], ToolFunction[P]]:
        """Declare a function as a tool. `name` overrides its name, such as with `com.list`."""

        def add(function: ToolFunction[P]) -> ToolFunction[P]:
            tool = Tool(
                function,
                name,
                writes=writes,
                adds_only=adds_only,
                translate_error=translate_error or self.translate_error,
                continuation_hint=continuation_hint,
            )
            self.tools[tool.name] = tool
            return function

        return add
