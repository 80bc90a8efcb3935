"""`treadle context`, `orchestrate`, `rotate` and `rotation`."""

import os
from typing import Any

import click

from treadle.cli import screen, task_views
from treadle.cli.screen import ago, fit, line
from treadle.cli.shared import TEXT, Group, call, command, is_at_terminal, options, paged, show
from treadle.errors import Refused, Unavailable
from treadle.operations import rotation as operations
from treadle.operations import rotation_context, rotation_starting, shapes
from treadle.text import some

_STYLES = {"ok": "green", "warn": "yellow", "force": "red", "hard": "red", "waiting": "yellow"}


def _context(found: rotation_context.Context) -> None:
    tokens, window = found["tokens"], found["window"]
    band = (found["band"], _STYLES[found["band"]])
    if tokens is None:
        line(band, f"  Not measured: {found['unmeasured']}.")
    elif window:
        line(band, f"  {tokens:,} of {window:,} tokens ({tokens * 100 // window}%)")
    else:
        line(band, f"  {tokens:,} tokens, of an unknown window")
    line((", ".join(f"{name} from {n:,}" for name, n in found["limits"].items()), "dim"))
    if tokens and found["orchestrator"] is False:
        line(("The bands bind only orchestrators: `treadle orchestrate`.", "dim"))


@command
@click.argument("transcript", required=False)
@click.option("--window", type=int, metavar="N", help="The model's window, in tokens.")
def context(**arguments: Any) -> None:
    """Measure your context, or that of a transcript.

    \b
    treadle context
    treadle context ~/.codex/sessions/2026/01/05/rollout-1.jsonl
    """
    show(call(rotation_context.context, **arguments), _context)


@command
@click.option("--off", is_flag=True, help="Be a plain session again.")
def orchestrate(**arguments: Any) -> None:
    """Have this session's context watched, so that it rotates in time."""

    def view(role: rotation_context.Role) -> None:
        what = "an orchestrator" if role["orchestrator"] else "no orchestrator"
        line((role["handle"], "bold"), f" is {what}.")

    show(call(rotation_context.orchestrate, **arguments), view)


def _rotated(found: operations.Rotated) -> None:
    line("Stored the handoff ", (found["id"], "cyan"), ".")
    if found["opened"]:
        line(f"Its successor is starting in the tmux window {found['id']}. If that fails, run:")
    else:
        line(f"No window was opened: {found['why_not']}. Have the user run, in a new terminal:")
    line("  ", (found["command"], "bold"))
    line("Your claims, mail and runs are yours until it has started. End your turn.")


@command
@click.option("--goal", type=TEXT, help="The goal, in full.  [default: that of your last rotation]")
@click.option("--remaining", type=TEXT, help="What is left of it.")
@click.option("--step", "steps", type=TEXT, multiple=True, help="A next step. Repeatable.")
@click.option("--print", "print_only", is_flag=True, help="Print the command; open no tmux window.")
def rotate(**arguments: Any) -> None:
    """Hand your work over to a fresh session.

    \b
    treadle rotate --goal - --remaining "The refunds" --step "Merge R-0007" < goal.md
    """
    show(call(operations.rotate, **arguments), _rotated)


@click.group(cls=Group)
def rotation() -> None:
    """Read handoffs, and start or call off their successors."""


def _headline(found: operations.Summary) -> None:
    state = (f"  {found['state']:9}", _STYLES.get(found["state"], ""))
    line((found["id"], "cyan"), state, f" {found['by']}", (f"  {ago(found['at'])} ago", "dim"))


def _whole(found: operations.Rotation) -> None:
    _headline(found)
    for title, text in {
        "Goal": found["goal"],
        "What remains": found["remaining"],
        "Next steps": "\n".join(f"{n}. {step}" for n, step in enumerate(found["steps"], 1)),
        "Claims": ", ".join(found["claims"]),
        "Runs in flight": ", ".join(found["runs"]),
    }.items():
        if text:
            task_views.heading(title)
            screen.verbatim(text)


@rotation.command("list")
@paged
def list_(**arguments: Any) -> None:
    """List the project's rotations, newest first."""

    def view(page: shapes.Page[operations.Rotation]) -> None:
        for found in page["items"]:
            _headline(found)
            gist = " ".join((found["goal"] or found["steps"][0])[:500].split())
            line("    ", fit(gist, screen.width() - 4))
            if found["state"] == "waiting":
                line((f"    Next: `treadle rotation start {found['id']}`", "dim"))
        if not page["total"]:
            line("No session has rotated here.")
        screen.rest_of(page, arguments["offset"])

    show(call(operations.rotation_list, **arguments), view)


@rotation.command("show")
@click.argument("id", required=False)
def show_(**arguments: Any) -> None:
    """Print a whole handoff; without an id, your latest.

    \b
    treadle rotation show H-0001
    """
    show(call(operations.rotation_show, **arguments), _whole)


def _become(successor: rotation_starting.Successor) -> None:
    from treadle.processes.platforms import become

    *program, prompt = successor["command"]
    if title := rotation_starting.without_first_prompt(program):
        line(f"{title} takes no first prompt. Start it in {successor['folder']}, and paste this:")
        line("")
        screen.verbatim(prompt)
        return
    if not is_at_terminal():
        raise Refused(
            "no_terminal",
            "A successor needs a terminal of its own, and this is none.",
            "Have the user run this command in one, or add --json to see what it would start.",
        )
    merged = {**os.environ, **successor["environment"], "PWD": successor["folder"]}
    options().close()
    os.chdir(successor["folder"])
    try:
        become(successor["command"], {k: v for k, v in merged.items() if v is not None})
    except OSError as error:
        raise Unavailable(
            "successor_failed",
            f"{successor['command'][0]} could not be started: {error.strerror}.",
            "The rotation still waits. Put that on the PATH, or set `successor` in [context].",
        ) from None


@rotation.command()
@click.argument("id")
def start(**arguments: Any) -> None:
    """Start a waiting rotation's successor in this terminal. With --json, only say how.

    \b
    treadle rotation start H-0001
    """
    show(call(rotation_starting.rotation_start, **arguments), _become)


@rotation.command()
@click.argument("token")
def accept(**arguments: Any) -> None:
    """Take over as a successor whose hooks did not do so.

    \b
    treadle rotation accept TOKEN
    """

    def view(found: operations.TakenOver) -> None:
        line(f"You have taken over by {found['id']}, and are now ", (found["handle"], "bold"), ".")
        if found["lost"]:
            line((f"Others have taken {some(found['lost'], 10)} meanwhile.", "yellow"))

    show(call(operations.rotation_accept, **arguments), view)


@rotation.command()
@click.argument("id")
def cancel(**arguments: Any) -> None:
    """Call off a rotation that waits.

    \b
    treadle rotation cancel H-0001
    """
    show(call(operations.rotation_cancel, **arguments), _headline)
