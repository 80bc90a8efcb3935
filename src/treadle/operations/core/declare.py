"""The `operation` decorator. A function's signature and docstring define its public API."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar

from treadle.board.model import Board
from treadle.operations.core import allow_secrets
from treadle.operations.core.allow_secrets import ALLOW_SECRETS
from treadle.operations.core.arguments import AllowSecrets, Parameter, Signature

P = ParamSpec("P")
R = TypeVar("R")

Arguments = Mapping[str, Any]
"""An operation's arguments, by name."""
Mode = Literal["read", "write", "custom"]
"""The function's first argument. `read` and `write` get a `Board` inside one transaction.
`custom` gets the executor, and opens its own transactions."""
Toolset = Literal["treadle", "all"]
Who = Literal["anyone", "admitted", "operator"]
"""The allowed callers. `admitted` needs access to the project. `anyone` includes sessions whose
host is waiting for access, or was denied it."""
Reach = Literal["hub", "machine", "both"]
"""The place where an operation runs for a project on a hub. `machine`: locally, with a store only
if TREADLE_DATABASE_URL is set; hubs refuse it. `both`: it starts locally, and forwards itself."""
InRun = Literal["broker", "sandbox", "refused"]
"""The place where a run's call is executed: the run's broker, its own process, or nowhere."""

_ALLOW_SECRETS_PARAMETER = inspect.Parameter(
    ALLOW_SECRETS, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=AllowSecrets
)


class OperationOptions:
    """The options of an operation, which the executor and the interfaces read."""

    def __init__(
        self,
        mode: Mode,
        toolset: Toolset | None = None,
        *,
        who: Who = "admitted",
        operator_arguments: tuple[str, ...] = (),
        needs_project: bool = True,
        reach: Reach = "hub",
        in_run: InRun | None = None,
        arguments_refused_in_run: tuple[str, ...] = (),
        uses_memory_dir: bool = False,
        writes: bool = False,
        adds_only: bool = False,
        starts_agents: bool = False,
        is_preview: Callable[[Arguments], bool] = lambda arguments: False,
        prepare: Callable[[Board, str, Arguments], Arguments | None] | None = None,
        locks: Callable[[Board, Arguments], Iterable[str]] | None = None,
        result_expires: Callable[[Board, Any], int | None] | None = None,
        complete: Callable[[Board, Any], Any] | None = None,
        on_shown: Callable[[Board, Any], None] | None = None,
        after: Callable[[Any, Any], None] | None = None,
        send: Callable[..., Any] | None = None,
        at_hub: Callable[..., Any] | None = None,
    ) -> None:
        self.mode = mode
        self.toolset = toolset
        """The smallest MCP toolset that has the operation. With None, it is not a tool."""
        self.who = who
        self.operator_arguments = operator_arguments
        """The arguments that only the operator may give, beside `allow_secrets`."""
        self.needs_project = needs_project
        """If false, it also runs where no project can be opened."""
        self.reach = reach
        self.in_run: InRun = in_run or ("broker" if reach == "hub" else "refused")
        self.arguments_refused_in_run = arguments_refused_in_run
        """The arguments that a run's broker does not accept."""
        self.uses_memory_dir = uses_memory_dir
        """Whether it takes `--dir`. A call with `--dir` is never forwarded."""
        self.writes = writes or mode == "write"
        """Whether it changes the project, and so takes an idempotency key."""
        self.adds_only = adds_only
        """Whether it writes without changing or removing anything: MCP's `destructiveHint`."""
        self.starts_agents = starts_agents
        """Whether it may start agents, which no run may do: MCP's `openWorldHint`."""
        self.is_preview = is_preview
        """(arguments). Returns whether this call of a writing operation writes nothing."""
        self.prepare = prepare
        """(board, folder, arguments), before the transaction. Returns the arguments to replace."""
        self.locks = locks
        """(board, arguments). Returns the other projects that the transaction must lock."""
        self.result_expires = result_expires
        """(board, result). Returns when a retry with the same key must stop getting that result."""
        self.complete = complete
        """(board, result), after the transaction. Returns the result with what files add to it."""
        self.on_shown = on_shown
        """(board, result), called where the operation ran, with the truncated result."""
        self.after = after
        """(executor, result), called on the caller's machine, wherever the operation ran."""
        self.send = send
        """(executor, hub client, arguments), called in place of the usual forwarding."""
        self.at_hub = at_hub
        """The function that a hub runs in place of the operation's own."""


class Operation(Signature, OperationOptions, Generic[P, R]):
    """A function with its options. Its checks, MCP tool and HTTP route follow its signature."""

    def __init__(
        self, function: Callable[Concatenate[Any, P], R], options: OperationOptions
    ) -> None:
        super().__init__(function)
        vars(self).update(vars(options))
        self.function: Callable[Concatenate[Any, P], R] = function

    def _read_parameters(self) -> dict[str, Parameter]:
        """Read the parameters, and add `allow_secrets` if any is checked for credentials."""
        parameters = super()._read_parameters()
        if any(parameter.is_shared for parameter in parameters.values()):
            parameters.setdefault(ALLOW_SECRETS, Parameter(_ALLOW_SECRETS_PARAMETER))
        return parameters

    def function_arguments(self, arguments: Arguments) -> Arguments:
        """Return the arguments without `allow_secrets`, unless the function declares it."""
        if ALLOW_SECRETS not in arguments or ALLOW_SECRETS in (self.function.__kwdefaults__ or ()):
            return arguments
        return {name: value for name, value in arguments.items() if name != ALLOW_SECRETS}

    def will_write(self, arguments: Arguments) -> bool:
        """Return whether a call with these arguments writes."""
        return self.writes and not self.is_preview(arguments)

    def allowed_callers(self, arguments: Arguments) -> Who:
        """Return who may call it with these arguments."""
        operator_only = (*self.operator_arguments, ALLOW_SECRETS)
        return "operator" if any(map(arguments.get, operator_only)) else self.who

    def check(self, raw: Mapping[str, object]) -> dict[str, Any]:
        """Check the arguments. With `allow_secrets`, skip the check for credentials."""
        parameters = self.parameters
        # An operation that forwards itself inherits `allow_secrets` from the current request.
        is_allowed = ALLOW_SECRETS in parameters and (
            parameters[ALLOW_SECRETS].check(raw.get(ALLOW_SECRETS)) or allow_secrets.is_enabled()
        )
        with allow_secrets.set_enabled(is_allowed):
            checked = super().check(raw)
        checked.pop(ALLOW_SECRETS, None)
        # Left out when off, so that it makes no difference to an idempotency key's digest.
        return checked | ({ALLOW_SECRETS: True} if is_allowed else {})


class operation(OperationOptions):
    """The decorator that declares a function as an operation."""

    def __call__(self, function: Callable[Concatenate[Any, P], R]) -> Operation[P, R]:
        return Operation(function, self)


def is_dry_run(arguments: Arguments) -> bool:
    """Return whether `dry_run` is set. It serves as an operation's `is_preview`."""
    return bool(arguments.get("dry_run"))
