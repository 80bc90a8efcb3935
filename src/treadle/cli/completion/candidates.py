"""The completion candidates of every argument and option."""

import os
import re
from functools import partial

import click
from click.shell_completion import CompletionItem

from treadle.cli import terminal
from treadle.cli.completion.shells import COMPLETE_VARIABLE, SHELLS
from treadle.cli.shared import GlobalOptions, store_global_option
from treadle.platform import system

_DEADLINE_MS = 2_000
_PARAMETERS_BY_KIND = {
    "task": ("task", "TASK"),
    "track": ("track", "tracks"),
    "run": ("run",),
    "status": ("status",),
    "handle": ("handle", "assignee", "owners", "HANDLE"),
    "project": ("project", "projects"),
    "address": ("send to",),
    "label": ("label", "labels", "remove_labels"),
    "message": ("message", "thread", "ack ids"),
    "question": ("answer id", "withdraw"),
    "effect": ("approve id",),
    "petition": ("deny id",),
    "grant": ("approval",),
    "rotation": ("show id", "start id", "cancel id"),
    "host": ("host",),
    "connection": ("connect host",),
    "lane": ("lane", "LANE"),
    "dir": ("DIR",),
    "file": ("path", "paths", "transcript", "why place", "PATH", "FILE", "GLOB"),
}
"""The parameters that complete to each kind of value.

A parameter is matched by `COMMAND NAME`, else by its metavar, else by its name.
"""
_KIND_BY_PARAMETER = {name: kind for kind, names in _PARAMETERS_BY_KIND.items() for name in names}
_SHELL_SAFE = re.compile(r"[\w@][\w@.:/+-]*")
"""The candidates that may be offered: bash inserts them without quoting."""


def _find_candidates(
    kind: str, context: click.Context, parameter: object, typed: str
) -> list[CompletionItem]:
    """Return the candidates of one kind for what was typed. Exits silently at the deadline."""
    # Imported here, since completing a command's name or a flag needs neither module.
    from treadle.hook import time_budget
    from treadle.operations.internal import shell_completion

    system.at_deadline(time_budget(_DEADLINE_MS), lambda: os._exit(0))
    options: GlobalOptions = context.obj
    executor = shell_completion.CompletionExecutor(
        options.folder, project=options.project, handle=options.acting_as, home=options.home
    )
    try:
        candidates = shell_completion.complete(executor, kind, typed)
    finally:
        executor.close()
    if len(candidates) > shell_completion.MAX_CANDIDATES:
        # Otherwise the shell would insert a prefix that only the listed candidates share.
        prefix = re.match("[A-Z]-", candidates[0][0])
        candidates[-1] = max(typed, prefix[0] if prefix else "", key=len), "and more: keep typing"
    return [
        CompletionItem(
            word, help=terminal.truncate(description, 100) if description != word else ""
        )
        for word, description in candidates
        if _SHELL_SAFE.fullmatch(word)
    ]


class _CompletingString(click.types.StringParamType):
    """A string parameter type that completes to values of one kind."""

    def __init__(self, kind: str) -> None:
        self.shell_complete = partial(_find_candidates, kind)  # type: ignore[method-assign]


def completion_kind(command: click.Command, parameter: click.Parameter) -> str | None:
    """Return the kind of value that a string parameter completes to, if any."""
    names = (f"{command.name} {parameter.name}", parameter.metavar, parameter.name)
    kind = next((_KIND_BY_PARAMETER[name] for name in names if name in _KIND_BY_PARAMETER), None)
    return kind if parameter.type is click.STRING else None


class _CompletingGroup(click.Group):
    """A proxy for a group that adds completion to its commands.

    It is used only for completion requests, so that ordinary commands are not slowed down.
    """

    def __init__(self, group: click.Group) -> None:
        super().__init__(group.name, params=group.params, short_help=group.short_help)
        self.context_settings, self.hidden = group.context_settings, group.hidden
        self._group = group

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._group.list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self._group.get_command(ctx, cmd_name)
        return command and _add_completion(command)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = self._group.resolve_command(ctx, args)
        return name, command and _add_completion(command), rest

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = super().shell_complete(ctx, incomplete)
        takes_task = "TASK" in self._group.subcommand_metavar
        return names or (_find_candidates("task", ctx, None, incomplete) if takes_task else [])


def _add_completion(command: click.Command) -> click.Command:
    """Give a command's parameters completing types, and unhide its global options."""
    command.short_help = command.get_short_help_str(80)
    for parameter in command.params:
        if isinstance(parameter, click.Option) and parameter.callback is store_global_option:
            parameter.hidden = False  # the global options, which only `--help` leaves out
        kind = completion_kind(command, parameter)
        if kind in ("dir", "file"):
            parameter.type = click.Path(file_okay=kind == "file", readable=False)
        elif kind:
            parameter.type = _CompletingString(kind)
    return _CompletingGroup(command) if isinstance(command, click.Group) else command


def print_completions(root: click.Command) -> None:
    """Print the candidates that a shell's completion script has requested."""
    shell = SHELLS.get(os.environ[COMPLETE_VARIABLE])
    if shell and os.environ.get("COMP_LINE"):
        settings = {"obj": GlobalOptions(json=False)}
        print(shell(_add_completion(root), settings, "treadle", COMPLETE_VARIABLE).complete())
