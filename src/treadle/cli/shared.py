"""Code that all commands share: global options, base classes, and the call to an operation."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from treadle.cli import terminal
from treadle.errors import BadInput, Refused
from treadle.operations.core.allow_secrets import ALLOW_SECRETS
from treadle.operations.core.declare import Operation
from treadle.operations.core.executor import Executor
from treadle.util import files

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

_MAX_INPUT_BYTES = 1_000_000
_SUGGESTIONS = {
    "treadle --help": ("help",),
    "treadle --version": ("version",),
    "treadle hub open": ("dashboard", "ui", "web"),
    "treadle mail inbox": ("inbox",),
    "treadle claim TASK": ("task claim", "task start"),
    "treadle task add TITLE": ("add", "create", "task create", "task new"),
    "treadle task list": ("list", "ls", "task ls"),
    "treadle task list --ready": ("ready", "task ready"),
    "treadle task show TASK": ("show",),
    "treadle task move TASK done": ("done", "close", "task done", "task close"),
    "treadle task move TASK cancelled": ("task cancel", "task delete", "task rm"),
}
"""The command to suggest for words that users of other tools type."""


class GlobalOptions:
    """The options that every command accepts, at any position on the command line."""

    def __init__(self, json: bool) -> None:
        self.json = json
        self.acting_as: str | None = None
        self.project: str | None = None
        self.folder: str | None = None
        self.key: str | None = None
        self.home: str | None = None
        self.memory_dir: str | None = None
        self.allow_secrets = False
        self.has_read_stdin = False
        self._executor: Executor | None = None

    def executor(self) -> Executor:
        """Return the executor for these options, creating it on first use."""
        self._executor = self._executor or Executor(
            self.folder,
            project=self.project,
            handle=self.acting_as,
            home=self.home,
            memory_dir=self.memory_dir,
        )
        return self._executor

    def close(self) -> None:
        if self._executor:
            self._executor.close()


def global_options() -> GlobalOptions:
    """Return the global options of the current invocation."""
    options: GlobalOptions = click.get_current_context().obj
    return options


def store_global_option(context: click.Context, option: click.Parameter, value: object) -> None:
    """Store an option's value in `GlobalOptions`. This is a click callback."""
    if context.obj and (value is True or isinstance(value, str)):
        setattr(context.obj, str(option.name), value)


def _build_global_options(*, hidden: bool) -> list[click.Parameter]:
    declarations = [
        (["--json"], None, "Print one JSON object."),
        (["--as", "acting_as"], "HANDLE", "Act as this handle."),
        (["--project"], "ID", "Use this project instead of the current folder's."),
        (["-C", "folder"], "DIR", "Run as if started in DIR."),
        (["--key"], "KEY", "Idempotency key: repeating a write returns its first result."),
        (["--allow-secrets"], None, "Store text that only looks like a credential. Operator only."),
        (["--home"], "DIR", "Use this folder instead of TREADLE_HOME."),
    ]
    return [
        click.Option(
            names,
            is_flag=metavar is None,
            metavar=metavar,
            help=text,
            hidden=hidden,
            expose_value=False,
            callback=store_global_option,
        )
        for names, metavar, text in declarations
    ]


class Command(click.Command):
    """A command that also accepts the global options."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        global_flags = "--json, --as, --project, -C, --key and --allow-secrets"
        kwargs["epilog"] = f"Also takes {global_flags}: see `treadle --help`."
        super().__init__(*args, **kwargs)
        declared = {option.name for option in self.params if option.name == ALLOW_SECRETS}
        self.params += [o for o in _build_global_options(hidden=True) if o.name not in declared]


class Group(click.Group):
    """A group that accepts the global options, and suggests a command for an unknown one."""

    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += _build_global_options(hidden=self.name != "treadle")

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None:
            suggestion = self._suggest(ctx, args[0])
            raise click.UsageError(f"There is no command {args[0]!r}.{suggestion}", ctx)
        return super().resolve_command(ctx, args)

    def _suggest(self, ctx: click.Context, word: str) -> str:
        """Return the sentence that suggests what to type instead, or an empty string."""
        import difflib

        names, typed = self.list_commands(ctx), f"{self.name} {word}" if ctx.parent else word
        for suggested, aliases in _SUGGESTIONS.items():
            if typed in aliases:
                return f" Did you mean `{suggested}`?"
        if similar := difflib.get_close_matches(word, names, 1):
            return f" Did you mean {similar[0]!r}?"
        return f" After {self.name!r} comes one of: {', '.join(names)}." if ctx.parent else ""


def command(function: Callable[..., Any]) -> click.Command:
    """Make a `Command` of a function, with exactly the function's name."""
    return click.command(function.__name__, cls=Command)(function)


def read_stdin() -> str:
    """Read standard input, without its last line ending."""
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > _MAX_INPUT_BYTES:
        message = "Standard input is over 1 MB; the longest text, a body, has 200,000 characters."
        raise BadInput("too_long", message, "Shorten it, or keep the detail in a file.")
    return files.decode_utf8(data, "Standard input").removesuffix("\n").removesuffix("\r")


class _TextOrStdin(click.ParamType):  # type: ignore[type-arg]
    """A parameter type for text, where `-` means standard input."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != "-" or (ctx and ctx.resilient_parsing):  # completion reads nothing
            return value
        assert ctx is not None
        if ctx.obj.has_read_stdin:
            self.fail("only one argument can be `-`.", param, ctx)
        ctx.obj.has_read_stdin = True
        return read_stdin()


TEXT = _TextOrStdin()


def combine_parameters(*parameters: Callable[[Any], Any]) -> Callable[[F], F]:
    """Combine arguments and options that several commands share into one decorator."""

    def decorate(function: F) -> F:
        for parameter in reversed(parameters):
            function = parameter(function)
        return function

    return decorate


paging_options = combine_parameters(
    click.option("--limit", type=int, metavar="N", help="Show at most N.  [default: 50]"),
    click.option("--offset", type=int, metavar="N", help="Skip the first N."),
)
force_options = combine_parameters(
    click.option("--force", is_flag=True, help="Override another agent's claim; needs --reason."),
    click.option("--reason", type=TEXT, help="Why, in one line. Kept in the history."),
)
detach_option = click.option("--detach", is_flag=True, help="Continue in a background worker.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")


def stdin_is_terminal() -> bool:
    """Return whether standard input is a terminal, so that the user can be prompted."""
    return bool(sys.stdin and sys.stdin.isatty())


def confirm(command_name: str, *, may_ask: bool = True, **details: object) -> None:
    """Prompt for confirmation, and raise `Refused` unless the answer is yes."""
    hint = f"Run `treadle {command_name} --yes` to go ahead."
    if global_options().json or not may_ask:
        reason = "--json cannot ask" if global_options().json else "there is no terminal to ask at"
        raise Refused("not_confirmed", f"Nothing was changed: {reason}.", hint, None, **details)
    print("Go ahead? [y/N] ", end="", flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        print(flush=True)
    if answer.strip().lower() not in ("y", "yes"):
        raise Refused("not_confirmed", "Nothing was changed.", hint)


def call(operation: Operation[..., R], **arguments: object) -> R:
    """Run an operation with the global options applied, and return its result."""
    options = global_options()
    if operation.writes:
        arguments["key"] = options.key
    if options.allow_secrets and ALLOW_SECRETS in operation.parameters:
        arguments[ALLOW_SECRETS] = True
    options.executor().progress = terminal.Progress()
    return options.executor().run(operation, arguments)


def show(result: R, view: Callable[[R], object]) -> R:
    """Print a result, as JSON with --json and otherwise through `view`, and return it."""
    if global_options().json:
        terminal.print_json(result)
    else:
        view(result)
    return result


def exit_unless(ok: bool) -> None:
    """Exit with status 1 unless `ok`."""
    if not ok:
        click.get_current_context().exit(1)
