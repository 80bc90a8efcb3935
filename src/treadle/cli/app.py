"""The root `treadle` command: loads the subcommand, runs it, and prints any error."""

import importlib
import keyword
import os
import sys
from contextlib import suppress

import click

from treadle import errors
from treadle.cli import streams, terminal
from treadle.cli.shared import GlobalOptions, Group
from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.home import Home
from treadle.version import VERSION

SECTIONS = {
    "Start": {"setup": "setup", "init": "store", "status": "status", "demo": "demo"}
    | {"completion": "completion"},
    "Tasks": {"task": "tasks", "board": "board", "standup": "board"},
    "Claims": dict.fromkeys(("claim", "release", "guard"), "claims")
    | {"who": "agents", "radar": "agents", "whoami": "status", "report": "agents"},
    "Talk": {"mail": "mail", "notice": "notices", "ask": "approvals", "effect": "approvals"},
    "Memory": {"memory": "memory"},
    "Runs": {"run": "runs", "merge": "runs", "work": "work", "digest": "digest"}
    | dict.fromkeys(("why", "revert"), "provenance"),
    "Long work": {"horizon": "horizon"}
    | dict.fromkeys(("context", "orchestrate", "rotate", "rotation"), "rotation"),
    "Operator": dict.fromkeys(("waiting", "answer", "approve", "deny", "access"), "approvals"),
    "Hub": {"hub": "hub"},
    "Hosts": dict.fromkeys(("connect", "doctor", "pause", "resume", "uninstall"), "setup")
    | dict.fromkeys(("mcp", "hook"), "mcp_and_hook"),
    "Store": dict.fromkeys(("log", "audit", "backup", "restore"), "store")
    | dict.fromkeys(("import", "export"), "import_export")
    | {"redact": "redact"},
}
"""The sections of `--help`: each command, and its module in `cli/commands/`.

A module is imported only when one of its commands is used.
"""
_MODULE_BY_COMMAND = {
    name: module for section in SECTIONS.values() for name, module in section.items()
}


class _LazyRootGroup(Group):
    """The root group, which imports commands on demand and lists them by section."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_BY_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_BY_COMMAND:
            return None
        module = importlib.import_module(f"treadle.cli.commands.{_MODULE_BY_COMMAND[cmd_name]}")
        command: click.Command = getattr(module, cmd_name + "_" * keyword.iskeyword(cmd_name))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = [command for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:11}", c.get_short_help_str(70)) for c in commands])


@click.group(cls=_LazyRootGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="treadle %(version)s")
def treadle() -> None:
    """One task board, real claims, mail, memory and tested merges for coding agents.

    \b
    Start with `treadle setup` in a repository, or watch `treadle demo`.
    """


def _convert_usage_error(error: click.UsageError) -> BadInput:
    """Convert click's usage error to `BadInput`, with an example from the command's help."""
    context = error.ctx
    name = context.command_path if context else "treadle"
    lines = [line.strip() for line in ((context and context.command.help) or "").splitlines()]
    example = next((f"For example: `{n}`. " for n in lines if n.startswith(f"{name} ")), "")
    return BadInput("usage", error.format_message(), f"{example}See `{name} --help`.")


def _run(arguments: list[str], options: GlobalOptions) -> int:
    """Run the command or a completion request, and return the exit status."""
    try:
        if "_TREADLE_COMPLETE" in os.environ:
            from treadle.cli.completion import candidates

            candidates.print_completions(treadle)
            return 0
        return treadle.main(arguments, "treadle", standalone_mode=False, obj=options) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        print(error.format_message())
        return 0
    except click.UsageError as error:
        failure: TreadleError = _convert_usage_error(error)
    except click.Abort:
        return 130
    except Exception as error:
        failure = TreadleError.from_exception(error)
    finally:
        options.close()
    terminal.print_error(failure, as_json=options.json)
    return failure.exit_code


def main(arguments: list[str]) -> None:
    """Run the command line, flush the output, and end the process."""
    streams.prepare()
    # Look for --json now: click may raise a usage error before it parses that flag.
    options = GlobalOptions(json="--json" in arguments[: [*arguments, "--"].index("--")])
    errors.set_crash_log(lambda: Home(options.home).prepare_crash_log())
    errors.report_uncaught_exceptions()
    try:
        status = _run(arguments, options)
        sys.stdout.flush()
    except OSError as error:
        status = Unavailable.exit_code
        with suppress(OSError):
            terminal.print_error(Unavailable.from_os_error(error), as_json=False)
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(status)  # Python's own teardown takes longer than most commands
