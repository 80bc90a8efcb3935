"""`treadle completion`, and what each argument and option of every command completes to."""

import os
import re
from functools import partial

import click
from click.shell_completion import CompletionItem

from treadle import system
from treadle.cli import screen
from treadle.cli.shared import Options, command, keep, show
from treadle.cli.shells import SHELLS, VARIABLE

_DEADLINE_MS = 2_000
_KINDS = {
    "task": ("task", "TASK"),
    "track": ("track", "tracks"),
    "run": ("run",),
    "status": ("status",),
    "handle": ("handle", "assignee", "owners", "HANDLE"),
    "project": ("project", "projects"),
    "address": ("send to",),
    "label": ("label", "labels", "remove_labels"),
    "message": ("message", "thread", "ack ids"),
    "question": ("answer id",),
    "effect": ("approve id",),
    "petition": ("deny id",),
    "grant": ("approval",),
    "rotation": ("show id", "start id", "cancel id"),
    "host": ("host",),
    "connection": ("connect host",),
    "lane": ("lane", "LANE"),
    "dir": ("DIR",),
    "file": ("path", "paths", "transcript", "PATH", "FILE", "GLOB"),
}
"""Parameters are known by `COMMAND NAME`, else by their metavar, else by their name."""
_KIND_OF = {known_by: kind for kind, names in _KINDS.items() for known_by in names}
_HARMLESS = re.compile(r"[\w@][\w@.:/+-]*")
"""Bash puts a word on the command line as it is, so none is offered that it would act on."""


def _look_up(
    kind: str, context: click.Context, parameter: object, typed: str
) -> list[CompletionItem]:
    from treadle.hook import seconds_allowed
    from treadle.operations import completing

    system.at_deadline(seconds_allowed(_DEADLINE_MS), lambda: os._exit(0))
    given: Options = context.obj
    site = completing.Onlooker(
        given.folder, project=given.project, handle=given.acting_as, home=given.home
    )
    try:
        found = completing.offers(site, kind, typed)
    finally:
        site.close()
    if len(found) > completing.MOST:
        # Or the shell would fill in a beginning that only the first of them have in common.
        letter = re.match("[A-Z]-", found[0][0])
        found[-1] = max(typed, letter[0] if letter else "", key=len), "and more: keep typing"
    return [
        CompletionItem(word, help=screen.fit(meaning, 100) if meaning != word else "")
        for word, meaning in found
        if _HARMLESS.fullmatch(word)
    ]


class _Ids(click.types.StringParamType):
    def __init__(self, kind: str) -> None:
        self.shell_complete = partial(_look_up, kind)  # type: ignore[method-assign]


def kind_of(command: click.Command, parameter: click.Parameter) -> str | None:
    names = (f"{command.name} {parameter.name}", parameter.metavar, parameter.name)
    kind = next((_KIND_OF[name] for name in names if name in _KIND_OF), None)
    return kind if parameter.type is click.STRING else None


class _Wired(click.Group):
    """Stands in for a group while a shell asks, so that no other command pays for completion."""

    def __init__(self, group: click.Group) -> None:
        super().__init__(group.name, params=group.params, short_help=group.short_help)
        self.context_settings, self.hidden = group.context_settings, group.hidden
        self._group = group

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._group.list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        found = self._group.get_command(ctx, cmd_name)
        return found and _wire(found)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, found, rest = self._group.resolve_command(ctx, args)
        return name, found and _wire(found), rest

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = super().shell_complete(ctx, incomplete)
        takes_task = "TASK" in self._group.subcommand_metavar
        return names or (_look_up("task", ctx, None, incomplete) if takes_task else [])


def _wire(command: click.Command) -> click.Command:
    command.short_help = command.get_short_help_str(80)
    for parameter in command.params:
        if isinstance(parameter, click.Option) and parameter.callback is keep:
            parameter.hidden = False  # the shared options, which only `--help` leaves out
        kind = kind_of(command, parameter)
        if kind in ("dir", "file"):
            parameter.type = click.Path(file_okay=kind == "file", readable=False)
        elif kind:
            parameter.type = _Ids(kind)
    return _Wired(command) if isinstance(command, click.Group) else command


def answer(root: click.Command) -> None:
    """Print what the script of `treadle completion` has asked for."""
    if (shell := SHELLS.get(os.environ[VARIABLE])) and os.environ.get("COMP_LINE"):
        print(shell(_wire(root), {"obj": Options(json=False)}, "treadle", VARIABLE).complete())


@command
@click.argument("shell", type=click.Choice(list(SHELLS)), metavar="SHELL")
def completion(shell: str) -> None:
    """Print the script that completes commands and ids in a shell.

    SHELL is bash, zsh or fish. To install it:

    \b
    echo 'eval "$(treadle completion bash)"' >> ~/.bashrc
    echo 'eval "$(treadle completion zsh)"' >> ~/.zshrc
    treadle completion fish > ~/.config/fish/completions/treadle.fish
    """
    root = click.get_current_context().find_root().command
    script = SHELLS[shell](root, {}, "treadle", VARIABLE).source()
    show({"shell": shell, "script": script}, lambda _: screen.verbatim(script))
