"""A borrowed tool is a typed function that takes a `Desk`, and only translates.

Its signature is its contract, as an operation's is, with the original's names for the arguments.
A nested argument is a `TypedDict` or a `msgspec.Struct`.
"""

import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args

import msgspec

from treadle.errors import TreadleError
from treadle.mcp import bounds
from treadle.operations.arguments import Parameter, require_known
from treadle.operations.declare import Operation
from treadle.operations.forwarding import IN_DOUBT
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


def keyless(hint: str) -> str:
    """For a tool that takes no idempotency key, and so cannot follow the advice to give one."""
    before, doubt, _ = hint.partition(IN_DOUBT)
    return f"{before}{doubt}: look before you repeat it." if doubt else hint


def _inline(schema: Any, named: Json) -> Any:
    """Some hosts follow no `$ref`."""
    if isinstance(schema, list):
        return [_inline(item, named) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        meant = named[schema["$ref"].rpartition("/")[2]]
        return _inline({key: value for key, value in meant.items() if key != "title"}, named)
    plain = {key: _inline(value, named) for key, value in schema.items() if key != "$defs"}
    if all(isinstance(choice, str) for choice in plain.get("enum", [None])):
        plain = {"type": "string", **plain}
    return plain


def _takes_null(parameter: Parameter) -> bool:
    """Null is a value only where the argument is required. Elsewhere it is the same as none."""
    return parameter.required and NoneType in get_args(parameter.type)


def _schema(parameter: Parameter) -> Json:
    whole = msgspec.json.schema(parameter.type)
    schema: Json = _inline(whole, whole.get("$defs", {}))
    if "anyOf" in schema and not _takes_null(parameter):
        choices = [choice for choice in schema["anyOf"] if choice != {"type": "null"}]
        schema = choices[0] if len(choices) == 1 else {"anyOf": choices}
    return schema | ({"description": parameter.description} if parameter.description else {})


@dataclass
class Tool:
    name: str
    function: Callable[..., Json]
    writes: bool
    destroys: bool
    refusal: Refusal
    rest: bounds.Rest

    def __post_init__(self) -> None:
        self.summary = " ".join((self.function.__doc__ or "").split())
        _, *rest = inspect.signature(self.function).parameters.values()
        self.parameters = {parameter.name: Parameter(parameter) for parameter in rest}

    def definition(self) -> Json:
        parameters = self.parameters
        schema = {"type": "object", "properties": {n: _schema(p) for n, p in parameters.items()}}
        if required := [name for name, parameter in parameters.items() if parameter.required]:
            schema["required"] = required
        hints = {"readOnlyHint": not self.writes, "openWorldHint": False}
        return {
            "name": self.name,
            "description": self.summary,
            "inputSchema": schema,
            "annotations": hints | ({"destructiveHint": self.destroys} if self.writes else {}),
        }

    def _check(self, given: Mapping[str, Any]) -> Json:
        require_known(self.name, self.parameters, given)
        return {
            name: None
            if _takes_null(p) and given.get(name, 0) is None
            else p.check(given.get(name))
            for name, p in self.parameters.items()
        }

    def refuse(self, error: Exception, desk: Desk) -> Json:
        return self._bounded(self.refusal(TreadleError.logged(error), desk), {}, _ask_for_less)

    def answer(self, desk: Desk) -> Json:
        try:
            arguments = self._check(desk.given)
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
        destroys: bool = False,
        refusal: Refusal | None = None,
        rest: bounds.Rest = _ask_for_less,
    ) -> Callable[[Callable[Concatenate[Desk, P], Json]], Callable[Concatenate[Desk, P], Json]]:
        """`name` is for one that no function can have. `destroys`: it does more than add."""

        def add(
            function: Callable[Concatenate[Desk, P], Json],
        ) -> Callable[Concatenate[Desk, P], Json]:
            called = name or function.__name__
            refuse = refusal or self.refusal
            self.tools[called] = Tool(called, function, writes, destroys, refuse, rest)
            return function

        return add
