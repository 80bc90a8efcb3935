"""An operation is a typed function, whose signature and docstring are its contract."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar

from treadle.operations import false_alarms
from treadle.operations.arguments import AllowSecrets, Parameter, require_known
from treadle.operations.false_alarms import ALLOW

P = ParamSpec("P")
R = TypeVar("R")

Mode = Literal["read", "write", "site"]
"""`read` and `write` get a `Board` inside one transaction. `site` gets the `Site` instead."""
Toolset = Literal["treadle", "all"]
Who = Literal["anyone", "admitted", "operator"]
"""`anyone` includes sessions whose host is waiting for access, or was denied it."""
Reach = Literal["hub", "machine", "both"]
"""Where it runs when the project is on a hub. One for the `machine` is refused by hubs, and has a
store only with TREADLE_DATABASE_URL. One for `both` starts on the machine, and forwards itself."""
Prepare = Callable[[Any, str, dict[str, Any]], None]
"""(board, folder, arguments): consults the caller's files, before the transaction begins."""

_ALLOW = inspect.Parameter(
    ALLOW, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=AllowSecrets
)


class Operation(Generic[P, R]):
    def __init__(
        self,
        function: Callable[Concatenate[Any, P], R],
        mode: Mode,
        toolset: Toolset | None,
        prepare: Prepare | None,
        who: Who,
        reach: Reach,
    ) -> None:
        self.function: Callable[Concatenate[Any, P], R] = false_alarms.applied_to(function)
        self.name = function.__name__
        self.summary = " ".join((function.__doc__ or "").split())
        self.mode = mode
        self.toolset = toolset
        """The smallest MCP toolset that has it. None keeps it from agents' tools."""
        self.prepare = prepare
        self.who = who
        self.reach = reach

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The function's own, and `allow_secrets` if the credential rule applies to any."""
        _, *rest = inspect.signature(self.function).parameters.values()
        own = {parameter.name: Parameter(parameter) for parameter in rest}
        if any(parameter.is_shared for parameter in own.values()):
            own.setdefault(ALLOW, Parameter(_ALLOW))
        return own

    @property
    def writes(self) -> bool:
        """Every write takes an idempotency key, and nothing else does."""
        return "key" in self.parameters

    def check(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Every argument, valid and tidied. None counts as not given."""
        parameters = self.parameters
        require_known(self.name, parameters, given)
        # An operation that forwards itself does so from within the request that allowed it.
        is_allowed = ALLOW in parameters and (
            parameters[ALLOW].check(given.get(ALLOW)) or false_alarms.is_allowing()
        )
        with false_alarms.allowing(is_allowed):
            checked = {n: p.check(given.get(n)) for n, p in parameters.items() if n != ALLOW}
        # Left out when off, so that it makes no difference to an idempotency key's digest.
        return checked | ({ALLOW: True} if is_allowed else {})


def arguments_in(names: Mapping[str, Any]) -> dict[str, Any]:
    """What a `site` operation was given, from the `locals()` of its first line."""
    return {name: value for name, value in names.items() if name != "site"}


def operation(
    mode: Mode,
    toolset: Toolset | None = None,
    prepare: Prepare | None = None,
    who: Who = "admitted",
    reach: Reach = "hub",
) -> Callable[[Callable[Concatenate[Any, P], R]], Operation[P, R]]:
    return lambda function: Operation(function, mode, toolset, prepare, who, reach)
