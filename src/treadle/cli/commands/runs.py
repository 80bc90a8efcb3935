"""`treadle run` and `treadle merge`."""

import re
import sys
import time
from contextlib import suppress
from typing import Any, get_args

import click

from treadle.cli import streams, terminal
from treadle.cli.commands import run_init
from treadle.cli.shared import (
    TEXT,
    Group,
    call,
    combine_parameters,
    command,
    detach_option,
    global_options,
    paging_options,
    show,
)
from treadle.cli.views import run_views, worker_views
from treadle.errors import TreadleError
from treadle.operations.core.declare import Operation
from treadle.operations.core.executor import Executor
from treadle.operations.runs import (
    details,
    flakes,
    listing,
    run_responses,
    steer,
    submission,
    takeover,
)
from treadle.platform import system

SUCCESS_STATES = ("merged", "completed", "passed")
_ANSI_COLOUR_PATTERN = r"\x1b\[[0-9;]*m"


@click.group(cls=Group)
def run() -> None:
    """Have an agent do a task, and check, review and merge its work."""


run.add_command(run_init.init)

_plan_options = combine_parameters(
    click.argument("task"),
    click.option("--lane", metavar="L", help="The lane or agent CLI that does the work."),
    click.option("--branch", metavar="B", help="Continue this branch."),
    click.option("--pr", type=int, metavar="N", help="Continue this pull request."),
    click.option(
        "--gates-only", is_flag=True, help="Run only the gates on that branch, with no agent first."
    ),
    click.option(
        "--touch",
        "touches",
        multiple=True,
        metavar="GLOB",
        help="A path it will edit. Repeatable.",
    ),
    click.option("--exclusive", is_flag=True, help="Reserve those paths, and allow no others."),
    click.option("--read-only", is_flag=True, help="Require a report, and allow no changes."),
    click.option("--dry-run", is_flag=True, help="Show the plan, and do nothing."),
)


def _print_change_since_approval(run: run_responses.RunResponse) -> None:
    """Print what the operator would be approving beyond what they saw."""
    if run["changed_since_approval"] and run["state"] == "passed":
        with suppress(TreadleError):  # the run's detail names the command
            run_views.print_change_since_approval(
                call(listing.run_diff, run=run["id"], since_approval=True), run["id"]
            )


def print_outcome(run: run_responses.RunResponse, *, is_detached: bool) -> None:
    """Print a run as a command that drove it has left it."""
    run_views.print_summary(run, is_detached=is_detached)
    _print_change_since_approval(run)


def exit_for_run(
    run: run_responses.RunResponse,
    executor: Executor,
    success_states: tuple[str, ...],
    *,
    is_detached: bool,
) -> None:
    """Exit 130 if interrupted, and 1 unless the run reached one of these states or goes on."""
    is_in_progress = (is_detached or run["unread"]) and not run["ended"]
    if executor.was_interrupted or not (run["state"] in success_states or is_in_progress):
        click.get_current_context().exit(130 if executor.was_interrupted else 1)


def _run_and_wait(
    operation: Operation[..., Any],
    arguments: dict[str, Any],
    success_states: tuple[str, ...] = SUCCESS_STATES,
) -> None:
    """Run an operation that drives a run, and print the outcome."""
    with worker_views.foreground_worker() as executor:
        result: run_responses.RunResponse = call(operation, **arguments)
    show(result, lambda run: print_outcome(run, is_detached=arguments["detach"]))
    exit_for_run(result, executor, success_states, is_detached=arguments["detach"])


@run.command()
@_plan_options
@detach_option
def start(**arguments: Any) -> None:
    """Stage and fire a run, and wait until it ends or needs you.

    \b
    treadle run start T-0004 --lane claude --dry-run
    treadle run start T-0004 --touch 'src/auth/**' --exclusive
    treadle run start T-0005 --branch my-work --gates-only
    """
    if arguments["dry_run"]:
        show(call(submission.run_start, **arguments), run_views.print_staged)
    else:
        _run_and_wait(submission.run_start, arguments)


@run.command()
@_plan_options
def stage(**arguments: Any) -> None:
    """Record a run's plan and its digest, without starting it.

    \b
    treadle run stage T-0004 --lane codex
    """
    show(call(submission.run_stage, **arguments), run_views.print_staged)


@run.command()
@click.argument("run")
@click.option("--digest", metavar="HEX", help="Refuse unless the plan's digest has this prefix.")
def fire(**arguments: Any) -> None:
    """Claim a staged run's task, and queue the run for `treadle work`.

    \b
    treadle run fire R-0001 --digest 3fa9c2d1
    """
    show(call(submission.run_fire, **arguments), run_views.print_summary)


@run.command("list")
@click.option("--task", metavar="TASK", help="Only runs of this task.")
@click.option(
    "--state",
    type=click.Choice(get_args(listing.RunState)),
    metavar="S",
    help="Only runs in this state.",
)
@paging_options
def list_(**arguments: Any) -> None:
    """List runs, newest first."""
    show(
        call(listing.run_list, **arguments),
        lambda page: run_views.print_list(page, arguments["offset"]),
    )


@run.command("show")
@click.argument("run")
@click.option("--full", is_flag=True, help="Include its plan and every event.")
def show_(**arguments: Any) -> None:
    """Show a run's verdicts, cost and remaining gates. A task id means its latest run.

    \b
    treadle run show R-0001
    treadle run show T-0004 --full
    """

    def view(run: details.RunDetail) -> None:
        run_views.print_detail(run)
        _print_change_since_approval(run)

    show(call(details.run_show, **arguments), view)


@run.command()
@click.argument("run")
@click.option("--follow", "-f", is_flag=True, help="Keep printing until it ends or waits.")
@click.option("--hidden", is_flag=True, help="The log of its hidden checks. Operator only.")
def logs(run: str, follow: bool, hidden: bool) -> None:
    """Print the output of a run's agent, checks and reviewers, with secrets masked.

    \b
    treadle run logs R-0001 --follow
    """
    page, text, was_live = call(listing.run_logs, run=run, hidden=hidden), "", False
    if follow and page["live"] and not page["text"]:
        terminal.print_line(f"{page['run']} is queued, and waits for a worker.", stream=sys.stderr)
    skipped = 0
    while True:
        skipped += page["skipped"]
        if page["skipped"] and not global_options().json:
            note = f"[{page['skipped']:,} bytes are only on its worker's machine]"
            terminal.print_line((note, "yellow"), stream=sys.stderr)
        if not global_options().json:
            terminal.print_verbatim(re.sub(_ANSI_COLOUR_PATTERN, "", page["text"]))
        elif not follow:
            text += page["text"]
        elif page["text"] or not page["live"]:
            terminal.print_json(page)
            terminal.print_verbatim("")
        if not (page["more"] or (follow and (page["live"] or was_live) and streams.has_reader())):
            break
        was_live = page["live"]  # a run's last line is written just after the run ends
        time.sleep(0 if page["more"] else 0.2)
        page = call(listing.run_logs, run=page["run"], offset=page["offset"], hidden=hidden)
    if global_options().json and not follow:
        terminal.print_json({**page, "text": text, "skipped": skipped})


@run.command()
@click.argument("run")
@click.option("--stat", is_flag=True, help="Only which files changed, and by how much.")
@click.option("--since-approval", is_flag=True, help="Only what differs from the approved change.")
def diff(**arguments: Any) -> None:
    """Show what a run changes, with what its agent has not committed yet.

    \b
    treadle run diff R-0001 --stat
    """
    show(call(listing.run_diff, **arguments), run_views.print_diff)


@run.command()
@click.argument("run")
@click.argument("comment", type=TEXT)
@detach_option
def revise(**arguments: Any) -> None:
    """Give a run's agent a comment: while it works, or for one more round.

    \b
    treadle run revise R-0001 "Keep the old flag working"
    """
    _run_and_wait(steer.run_revise, arguments)


@run.command()
@click.argument("run")
def take(**arguments: Any) -> None:
    """Stop a run's agent, and work in its checkout yourself.

    \b
    treadle run take R-0001
    """

    def view(taken: takeover.TakenRun) -> None:
        run_views.print_summary(taken)
        terminal.print_line(f"cd {system.shell_command([taken['worktree']])}")

    show(call(takeover.run_take, **arguments), view)


@run.command()
@click.argument("run")
@click.argument("comment", type=TEXT, required=False)
@click.option("--gates-only", is_flag=True, help="The work is finished: start no agent.")
@detach_option
def resume(**arguments: Any) -> None:
    """Give back a run's checkout, with your changes, committed or not.

    Its agent goes on if it was interrupted, or if you give it a comment. Otherwise the gates do.

    \b
    treadle run resume R-0001 "I fixed the schema. Finish the handlers"
    """
    _run_and_wait(takeover.run_resume, arguments)


@run.command()
@click.argument("run")
def dismiss(**arguments: Any) -> None:
    """Take a failed run off the list of what waits for you.

    \b
    treadle run dismiss R-0001
    """
    dismissed = call(steer.run_dismiss, **arguments)
    show(dismissed, lambda run: terminal.print_line(f"Dismissed {run['id']} of {run['task']}."))


@run.command()
@click.argument("run")
@detach_option
def recheck(**arguments: Any) -> None:
    """Run the gates that a run's branch still has to pass.

    \b
    treadle run recheck R-0001
    """
    _run_and_wait(steer.run_recheck, arguments)


@run.command()
@click.argument("run")
@click.option("--reason", type=TEXT, help="Why, in one line. Kept in the run's receipt.")
def cancel(**arguments: Any) -> None:
    """Cancel a run and stop its processes. Its work stays on its branch.

    \b
    treadle run cancel R-0001 --reason "The task has changed"
    """
    show(call(steer.run_cancel, **arguments), run_views.print_summary)


@run.command()
@click.option("--unmerged", is_flag=True, help="Also worktrees whose work is safe on a branch.")
@click.option("--logs", is_flag=True, help="Also the logs of runs that have no worktree left.")
def clean(**arguments: Any) -> None:
    """Remove the worktrees and branches of merged runs. Unmerged work stays."""
    show(call(steer.run_clean, **arguments), run_views.print_clean_result)


@run.command("flakes")
@paging_options
def list_flakes(**arguments: Any) -> None:
    """List the tests that have both failed and passed on the same files, with counts."""
    page = call(flakes.run_flakes, **arguments)
    show(page, lambda result: run_views.print_flakes(result, arguments["offset"]))


@run.command()
@click.option("--resume", metavar="LANE", help="Resume this paused lane first.")
def lanes(resume: str | None) -> None:
    """List the lanes, how each is billed, and which are out of quota."""
    if resume is not None:
        call(listing.lane_resume, lane=resume)
    show(call(listing.run_lanes), run_views.print_lanes)


@command
@click.argument("run")
@click.option("--head", metavar="HEX", help="Refuse unless the run's commit has this prefix.")
@click.option("--force", is_flag=True, help="Override gates that block it; needs --reason.")
@click.option("--reason", type=TEXT, help="Why, in one line. Kept in the journal.")
@detach_option
def merge(**arguments: Any) -> None:
    """Merge a passed run, if the merged result passes the checks too.

    \b
    treadle merge R-0001
    treadle merge R-0001 --head 9c41e07
    treadle merge R-0002 --force --reason "The reviewer is down, and I have read it"
    """
    _run_and_wait(steer.merge, arguments, ("merged",))
