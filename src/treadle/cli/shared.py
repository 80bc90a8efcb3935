"""The options that every command takes, and running an operation with them."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from treadle import files
from treadle.cli import screen
from treadle.errors import BadInput, Refused
from treadle.operations.declare import Operation
from treadle.operations.false_alarms import ALLOW
from treadle.operations.site import Site

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

_MAX_INPUT_BYTES = 1_000_000
_MEANT = {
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
"""What people type who are used to other tools."""


class Options:
    """Filled in from wherever on the command line each option stands."""

    def __init__(self, json: bool) -> None:
        self.json = json
        self.acting_as: str | None = None
        self.project: str | None = None
        self.folder: str | None = None
        self.key: str | None = None
        self.home: str | None = None
        self.memory_dir: str | None = None
        self.allow_secrets = False
        self.has_read_input = False
        self._site: Site | None = None

    def site(self) -> Site:
        self._site = self._site or Site(
            self.folder,
            project=self.project,
            handle=self.acting_as,
            home=self.home,
            memory_dir=self.memory_dir,
        )
        return self._site

    def close(self) -> None:
        if self._site:
            self._site.close()


def options() -> Options:
    found: Options = click.get_current_context().obj
    return found


def keep(context: click.Context, option: click.Parameter, value: object) -> None:
    if context.obj and (value is True or isinstance(value, str)):
        setattr(context.obj, str(option.name), value)


def _shared_options(*, hidden: bool) -> list[click.Parameter]:
    declarations = [
        (["--json"], None, "Print one JSON object."),
        (["--as", "acting_as"], "HANDLE", "Act as this handle."),
        (["--project"], "ID", "Use this project, not the folder's."),
        (["-C", "folder"], "DIR", "Run as if started in DIR."),
        (["--key"], "KEY", "Idempotency key: repeating a write returns its first result."),
        (["--allow-secrets"], None, "Store text that only looks like a credential. Operator only."),
        (["--home"], "DIR", "Use this folder, not TREADLE_HOME."),
    ]
    return [
        click.Option(
            names,
            is_flag=metavar is None,
            metavar=metavar,
            help=text,
            hidden=hidden,
            expose_value=False,
            callback=keep,
        )
        for names, metavar, text in declarations
    ]


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        shared = "--json, --as, --project, -C, --key and --allow-secrets"
        kwargs["epilog"] = f"Also takes {shared}: see `treadle --help`."
        super().__init__(*args, **kwargs)
        own = {parameter.name for parameter in self.params if parameter.name == ALLOW}
        self.params += [each for each in _shared_options(hidden=True) if each.name not in own]


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += _shared_options(hidden=self.name != "treadle")

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None:
            guess = self._guess(ctx, args[0])
            raise click.UsageError(f"There is no command {args[0]!r}.{guess}", ctx)
        return super().resolve_command(ctx, args)

    def _guess(self, ctx: click.Context, word: str) -> str:
        import difflib

        names, typed = self.list_commands(ctx), f"{self.name} {word}" if ctx.parent else word
        if meant := next((meant for meant, slips in _MEANT.items() if typed in slips), None):
            return f" Did you mean `{meant}`?"
        if close := difflib.get_close_matches(word, names, 1):
            return f" Did you mean {close[0]!r}?"
        return f" After {self.name!r} comes one of: {', '.join(names)}." if ctx.parent else ""


def command(function: Callable[..., Any]) -> click.Command:
    return click.command(function.__name__, cls=Command)(function)


def read_input() -> str:
    """Standard input, without its last line ending."""
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > _MAX_INPUT_BYTES:
        message = "Standard input is over 1 MB; the longest text, a body, has 200,000 characters."
        raise BadInput("too_long", message, "Shorten it, or keep the detail in a file.")
    return files.decode(data, "Standard input").removesuffix("\n").removesuffix("\r")


class _Text(click.ParamType):  # type: ignore[type-arg]
    """Text, or `-` for standard input."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != "-" or (ctx and ctx.resilient_parsing):  # completion reads nothing
            return value
        assert ctx is not None
        if ctx.obj.has_read_input:
            self.fail("only one argument can be `-`.", param, ctx)
        ctx.obj.has_read_input = True
        return read_input()


TEXT = _Text()


def together(*parameters: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator for the arguments and options that several commands share."""

    def decorate(function: F) -> F:
        for parameter in reversed(parameters):
            function = parameter(function)
        return function

    return decorate


paged = together(
    click.option("--limit", type=int, metavar="N", help="At most this many.  [default: 50]"),
    click.option("--offset", type=int, metavar="N", help="Skip this many."),
)
forcible = together(
    click.option("--force", is_flag=True, help="Override another's claim; needs --reason."),
    click.option("--reason", type=TEXT, help="One line, kept in the history."),
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def is_at_terminal() -> bool:
    """Whether standard input is a terminal, at which a person can be asked."""
    return bool(sys.stdin and sys.stdin.isatty())


def confirm(name: str, *, may_ask: bool = True, **details: object) -> None:
    """Ask whether a command is to go ahead, and refuse unless the answer is yes."""
    hint = f"Run `treadle {name} --yes` to go ahead."
    if options().json or not may_ask:
        why = "--json cannot ask" if options().json else "there is no terminal to ask at"
        raise Refused("not_confirmed", f"Nothing was changed: {why}.", hint, None, **details)
    print("Go ahead? [y/N] ", end="", flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and sys.stdin.isatty()):
        print(flush=True)
    if answer.strip().lower() not in ("y", "yes"):
        raise Refused("not_confirmed", "Nothing was changed.", hint)


def call(operation: Operation[..., R], **arguments: object) -> R:
    chosen = options()
    if operation.writes:
        arguments["key"] = chosen.key
    if chosen.allow_secrets and ALLOW in operation.parameters:
        arguments[ALLOW] = True
    chosen.site().progress = screen.Progress()
    return chosen.site().run(operation, arguments)


def show(result: R, view: Callable[[R], object]) -> R:
    """Print a result as JSON, or else through its view."""
    if options().json:
        screen.write_json(result)
    else:
        view(result)
    return result


def exit_unless(ok: bool) -> None:
    if not ok:
        click.get_current_context().exit(1)
