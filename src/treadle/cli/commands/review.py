"""`treadle task diff`, `accept` and `revise`. They load the code of runs only when used."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, call, command, detach_option, show
from treadle.cli.terminal import print_line
from treadle.cli.views import review_views, task_views
from treadle.util.text import abbreviate_list, escape_controls

if TYPE_CHECKING:
    from treadle.operations.core.declare import Operation
    from treadle.operations.runs.review import ReviewResult, TaskDiff

_uncommitted_option = click.option(
    "--uncommitted", is_flag=True, help="Include the files that its author left uncommitted."
)


def _print_diff(result: TaskDiff) -> None:
    """Print the diff, and on standard error what it is of, so that the rest is a patch."""
    from treadle.cli.views import run_views

    hand_in, task = result["hand_in"], result["task"]
    if hand_in:
        heading = f"{task}, from {hand_in['by']}: {review_views.describe_work(hand_in)}"
        if result["head"] and not hand_in["work"]:
            heading = f"{task}, from {hand_in['by']}: its linked branch"
        print_line((heading, "bold"), stream=sys.stderr)
    elif not result["head"]:
        print_line(f"No code has been handed in for {task}.", stream=sys.stderr)
    run_views.print_diff(result)
    for warning in result["warnings"]:
        terminal.warn(warning, sys.stderr)
    work, shown = hand_in and hand_in["work"], {*map(escape_controls, result["files"])}
    if work and (left := [path for path in work["uncommitted"] if path not in shown]):
        terminal.warn(f"Left uncommitted, and not shown: {abbreviate_list(left, 8)}.", sys.stderr)
    if hand_in and hand_in["state"] == "waiting":
        commands = f"`treadle task accept {task}`, or `treadle task revise {task} TEXT`"
        print_line((f"Next: {commands}.", "dim"), stream=sys.stderr)


@command
@click.argument("task")
@click.option("--stat", is_flag=True, help="Only which files changed, and by how much.")
@_uncommitted_option
def diff(**arguments: Any) -> None:
    """Show the code that was handed in for a task, or that its run has.

    \b
    treadle task diff T-0004
    """
    from treadle.operations.runs import review

    show(call(review.task_diff, **arguments), _print_diff)


def _judge(operation: Operation[..., ReviewResult], verb: str, arguments: dict[str, Any]) -> None:
    from treadle.cli.commands import runs
    from treadle.cli.views import worker_views

    with worker_views.foreground_worker() as executor:
        result = call(operation, **arguments)
    run = result["run"]

    def view(_: ReviewResult) -> None:
        if run:
            runs.print_outcome(run, is_detached=arguments["detach"])
            is_returned = run["is_hand_in"] and run["state"] == "failed"
            task_views.print_summary(result["task"], "Not merged:" if is_returned else "")
            return
        task_views.print_summary(result["task"], verb)
        for warning in result["warnings"]:
            terminal.warn(warning)

    show(result, view)
    if run:
        states = ("merged",) if verb == "Accepted" else runs.SUCCESS_STATES
        runs.exit_for_run(run, executor, states, is_detached=arguments["detach"])


@command
@click.argument("task")
@click.option("--head", metavar="HEX", help="Refuse unless the work's commit has this prefix.")
@_uncommitted_option
@click.option("--force", is_flag=True, help="Override gates that block it; needs --reason.")
@click.option("--reason", type=TEXT, help="Why, in one line. Kept in the journal.")
@detach_option
def accept(**arguments: Any) -> None:
    """Check and merge a task's work, and close the task. Operator only.

    \b
    treadle task accept T-0004
    """
    from treadle.operations.runs import review

    _judge(review.task_accept, "Accepted", arguments)


@command
@click.argument("task")
@click.argument("comment", type=TEXT)
@detach_option
def revise(**arguments: Any) -> None:
    """Send a task's work back to its author or its run, with the reason.

    \b
    treadle task revise T-0004 "Keep the old flag working"
    """
    from treadle.operations.runs import review

    _judge(review.task_revise, "Sent back", arguments)
