"""`treadle context`, `orchestrate`, `rotate` and `rotation`."""

import os
from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import (
    TEXT,
    Group,
    call,
    command,
    global_options,
    paging_options,
    show,
    stdin_is_terminal,
)
from treadle.cli.terminal import format_age, print_heading, print_line, truncate
from treadle.errors import Refused, Unavailable
from treadle.operations.core import responses
from treadle.operations.rotation import context_usage, handover, successor_launch
from treadle.util.text import abbreviate_list

_STYLES = {"ok": "green", "warn": "yellow", "force": "red", "hard": "red", "waiting": "yellow"}


def _print_context(result: context_usage.ContextResult) -> None:
    tokens, window = result["tokens"], result["window"]
    band = (result["band"], _STYLES[result["band"]])
    if tokens is None:
        print_line(band, f"  Not measured: {result['unmeasured']}.")
    elif window:
        print_line(band, f"  {tokens:,} of {window:,} tokens ({tokens * 100 // window}%)")
    else:
        print_line(band, f"  {tokens:,} tokens, of an unknown window")
    print_line((", ".join(f"{name} from {n:,}" for name, n in result["limits"].items()), "dim"))
    if tokens and result["orchestrator"] is False:
        print_line(("The bands apply only to orchestrators: `treadle orchestrate`.", "dim"))


@command
@click.argument("transcript", required=False)
@click.option("--window", type=int, metavar="N", help="The model's context window, in tokens.")
def context(**arguments: Any) -> None:
    """Show how full your context window is, or a transcript's.

    \b
    treadle context
    treadle context ~/.codex/sessions/2026/01/05/rollout-1.jsonl
    """
    show(call(context_usage.context, **arguments), _print_context)


@command
@click.option("--off", is_flag=True, help="Stop being an orchestrator.")
def orchestrate(**arguments: Any) -> None:
    """Monitor this session's context window, so that it rotates in time."""

    def view(role: context_usage.OrchestrateResult) -> None:
        description = "an orchestrator" if role["orchestrator"] else "not an orchestrator"
        print_line((role["handle"], "bold"), f" is {description}.")

    show(call(context_usage.orchestrate, **arguments), view)


def _print_rotated(result: handover.RotateResult) -> None:
    print_line("Stored the handoff ", (result["id"], "cyan"), ".")
    if result["opened"]:
        print_line(
            f"Its successor is starting in the tmux window {result['id']}. If that fails, run:"
        )
    else:
        print_line(
            f"No window was opened: {result['why_not']}. Have the user run, in a new terminal:"
        )
    print_line("  ", (result["command"], "bold"))
    print_line("Your claims, mail and runs are yours until it has started. End your turn.")


@command
@click.option("--goal", type=TEXT, help="The goal, in full.  [default: that of your last rotation]")
@click.option("--remaining", type=TEXT, help="What remains to be done.")
@click.option("--step", "steps", type=TEXT, multiple=True, help="A next step. Repeatable.")
@click.option("--print", "print_only", is_flag=True, help="Print the command; open no tmux window.")
def rotate(**arguments: Any) -> None:
    """Hand your work over to a fresh session.

    \b
    treadle rotate --goal - --remaining "The refunds" --step "Merge R-0007" < goal.md
    """
    show(call(handover.rotate, **arguments), _print_rotated)


@click.group(cls=Group)
def rotation() -> None:
    """Read rotations' handoffs, and start or cancel their successors."""


def _print_headline(result: handover.RotationSummary) -> None:
    state = (f"  {result['state']:9}", _STYLES.get(result["state"], ""))
    print_line(
        (result["id"], "cyan"),
        state,
        f" {result['by']}",
        (f"  {format_age(result['at'])} ago", "dim"),
    )


def _print_handoff(result: handover.RotationResponse) -> None:
    _print_headline(result)
    for title, text in {
        "Goal": result["goal"],
        "What remains": result["remaining"],
        "Next steps": "\n".join(f"{n}. {step}" for n, step in enumerate(result["steps"], 1)),
        "Claims": ", ".join(result["claims"]),
        "Runs in flight": ", ".join(result["runs"]),
    }.items():
        if text:
            print_heading(title)
            terminal.print_verbatim(text)


@rotation.command("list")
@paging_options
def list_(**arguments: Any) -> None:
    """List the project's rotations, newest first."""

    def view(page: responses.Page[handover.RotationResponse]) -> None:
        for result in page["items"]:
            _print_headline(result)
            excerpt = " ".join((result["goal"] or result["steps"][0])[:500].split())
            print_line("    ", truncate(excerpt, terminal.width() - 4))
            if result["state"] == "waiting":
                print_line((f"    Next: `treadle rotation start {result['id']}`", "dim"))
        if not page["total"]:
            print_line("No session has rotated here.")
        terminal.print_paging_hint(page, arguments["offset"])

    show(call(handover.rotation_list, **arguments), view)


@rotation.command("show")
@click.argument("id", required=False)
def show_(**arguments: Any) -> None:
    """Print a rotation's handoff in full. Without an id, print your latest.

    \b
    treadle rotation show H-0001
    """
    show(call(handover.rotation_show, **arguments), _print_handoff)


def _exec_successor(successor: successor_launch.SuccessorLaunch) -> None:
    """Replace this process with the successor's agent CLI.

    If that CLI takes no first prompt, print the prompt to paste instead.
    """
    from treadle.processes.os_support import exec_program  # subprocess is slow to load

    *program, prompt = successor["command"]
    if title := successor_launch.host_without_first_prompt(program):
        print_line(
            f"{title} takes no first prompt. Start it in {successor['folder']}, and paste this:"
        )
        print_line("")
        terminal.print_verbatim(prompt)
        return
    if not stdin_is_terminal():
        raise Refused(
            "no_terminal",
            "A successor needs a terminal of its own, and standard input is not one.",
            "Have the user run this command in one, or add --json to see what it would start.",
        )
    environment = {**os.environ, **successor["environment"], "PWD": successor["folder"]}
    global_options().close()
    os.chdir(successor["folder"])
    try:
        exec_program(successor["command"], {k: v for k, v in environment.items() if v is not None})
    except OSError as error:
        raise Unavailable(
            "successor_failed",
            f"{successor['command'][0]} could not be started: {error.strerror}.",
            "The rotation still waits. Add the program to PATH, or set `successor` in [context].",
        ) from None


@rotation.command()
@click.argument("id")
def start(**arguments: Any) -> None:
    """Start a waiting rotation's successor in this terminal. --json only shows how.

    \b
    treadle rotation start H-0001
    """
    show(call(successor_launch.rotation_start, **arguments), _exec_successor)


@rotation.command()
@click.argument("token")
def accept(**arguments: Any) -> None:
    """Take over as the successor, if the hooks did not do it for you.

    \b
    treadle rotation accept TOKEN
    """

    def view(result: handover.TakeoverResult) -> None:
        print_line(
            f"You have taken over by {result['id']}, and are now ", (result["handle"], "bold"), "."
        )
        if result["lost"]:
            print_line(
                (f"Others have taken {abbreviate_list(result['lost'], 10)} meanwhile.", "yellow")
            )

    show(call(handover.rotation_accept, **arguments), view)


@rotation.command()
@click.argument("id")
def cancel(**arguments: Any) -> None:
    """Cancel a waiting rotation.

    \b
    treadle rotation cancel H-0001
    """
    show(call(handover.rotation_cancel, **arguments), _print_headline)
