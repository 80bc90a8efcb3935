"""`treadle run` and `treadle merge`."""

import re
import sys
import time
from typing import Any, get_args

import click

from treadle.cli import run_init, run_views, screen, work_view
from treadle.cli.shared import TEXT, Group, call, command, options, paged, show, together
from treadle.operations import run_details, run_shapes, run_starting, run_steering, runs
from treadle.operations.declare import Operation

_SUCCESSES = ("merged", "completed", "passed")
_COLOURS = r"\x1b\[[0-9;]*m"

_detach = click.option("--detach", is_flag=True, help="Leave it to a worker in the background.")


@click.group(cls=Group)
def run() -> None:
    """Have an agent do a task, and check, review and merge its work."""


run.add_command(run_init.init)

_choices = together(
    click.argument("task"),
    click.option("--lane", metavar="L", help="Who does it: a lane, or a host's name."),
    click.option("--branch", metavar="B", help="Continue this branch."),
    click.option("--pr", type=int, metavar="N", help="Continue this pull request."),
    click.option(
        "--gates-only", is_flag=True, help="Judge that branch as it is, with no agent first."
    ),
    click.option(
        "--touch",
        "touches",
        multiple=True,
        metavar="GLOB",
        help="A path it will edit. Repeatable.",
    ),
    click.option("--exclusive", is_flag=True, help="Reserve those paths, and allow no others."),
    click.option("--read-only", is_flag=True, help="It owes a report, and may change nothing."),
    click.option("--dry-run", is_flag=True, help="Show the plan, and do nothing."),
)


def _see_through(
    operation: Operation[..., Any], arguments: dict[str, Any], wanted: tuple[str, ...] = _SUCCESSES
) -> None:
    with work_view.watching() as site:
        found: run_shapes.Run = call(operation, **arguments)
    is_under_way = arguments["detach"] and not found["ended"]
    show(found, lambda run: run_views.outcome(run, is_detached=arguments["detach"]))
    if site.was_interrupted or not (found["state"] in wanted or is_under_way):
        click.get_current_context().exit(130 if site.was_interrupted else 1)


@run.command()
@_choices
@_detach
def start(**arguments: Any) -> None:
    """Stage and fire a run. It stays until the run ends or waits for you.

    \b
    treadle run start T-0004 --lane claude --dry-run
    treadle run start T-0004 --touch 'src/auth/**' --exclusive
    treadle run start T-0005 --branch my-work --gates-only
    """
    if arguments["dry_run"]:
        show(call(run_starting.run_start, **arguments), run_views.staged)
    else:
        _see_through(run_starting.run_start, arguments)


@run.command()
@_choices
def stage(**arguments: Any) -> None:
    """Fix what a run will do, under a digest. It starts nothing.

    \b
    treadle run stage T-0004 --lane codex
    """
    show(call(run_starting.run_stage, **arguments), run_views.staged)


@run.command()
@click.argument("run")
@click.option("--digest", metavar="HEX", help="Refuse unless the plan's digest begins so.")
def fire(**arguments: Any) -> None:
    """Claim a staged run's task, and queue the run for `treadle work`.

    \b
    treadle run fire R-0001 --digest 3fa9c2d1
    """
    show(call(run_starting.run_fire, **arguments), run_views.outcome)


@run.command("list")
@click.option("--task", metavar="TASK", help="Only this task's.")
@click.option(
    "--state",
    type=click.Choice(get_args(runs.State)),
    metavar="S",
    help="Only those in this state.",
)
@paged
def list_(**arguments: Any) -> None:
    """List runs, newest first."""
    show(call(runs.run_list, **arguments), lambda page: run_views.table(page, arguments["offset"]))


@run.command("show")
@click.argument("run")
@click.option("--full", is_flag=True, help="With its plan and every event.")
def show_(**arguments: Any) -> None:
    """Show a run's verdicts, cost and what it owes. A task's id means its latest run.

    \b
    treadle run show R-0001
    treadle run show T-0004 --full
    """
    show(call(run_details.run_show, **arguments), run_views.detail)


@run.command()
@click.argument("run")
@click.option("--follow", "-f", is_flag=True, help="Keep printing until it ends or waits.")
def logs(run: str, follow: bool) -> None:
    """Print a run's log. It holds what its agent, checks and reviewers printed, masked.

    \b
    treadle run logs R-0001 --follow
    """
    page, text, was_live = call(runs.run_logs, run=run), "", False
    if follow and page["live"] and not page["text"]:
        screen.line(f"{page['run']} is queued, and waits for a worker.", stream=sys.stderr)
    skipped = 0
    while True:
        skipped += page["skipped"]
        if page["skipped"] and not options().json:
            note = f"[{page['skipped']:,} bytes are only on its worker's machine]"
            screen.line((note, "yellow"), stream=sys.stderr)
        if not options().json:
            screen.verbatim(re.sub(_COLOURS, "", page["text"]))
        elif not follow:
            text += page["text"]
        elif page["text"] or not page["live"]:
            screen.write_json(page)
            screen.verbatim("")
        if not (page["more"] or (follow and (page["live"] or was_live))):
            break
        was_live = page["live"]  # a run's last line is written just after its end
        time.sleep(0 if page["more"] else 0.2)
        page = call(runs.run_logs, run=page["run"], offset=page["offset"])
    if options().json and not follow:
        screen.write_json({**page, "text": text, "skipped": skipped})


@run.command()
@click.argument("run")
@click.option("--stat", is_flag=True, help="Only which files changed, and by how much.")
def diff(**arguments: Any) -> None:
    """Show what a run's branch changes.

    \b
    treadle run diff R-0001 --stat
    """
    show(call(runs.run_diff, **arguments), run_views.diff)


@run.command()
@click.argument("run")
@click.argument("comment", type=TEXT)
@_detach
def revise(**arguments: Any) -> None:
    """Send a run's work back with a comment, for one more round.

    \b
    treadle run revise R-0001 "Keep the old flag working"
    """
    _see_through(run_steering.run_revise, arguments)


@run.command()
@click.argument("run")
@_detach
def recheck(**arguments: Any) -> None:
    """Take a run's branch through the gates that it now owes.

    \b
    treadle run recheck R-0001
    """
    _see_through(run_steering.run_recheck, arguments)


@run.command()
@click.argument("run")
@click.option("--reason", type=TEXT, help="One line, kept in its receipt.")
def cancel(**arguments: Any) -> None:
    """End a run and its processes. Its work stays on its branch.

    \b
    treadle run cancel R-0001 --reason "The task has changed"
    """
    show(call(run_steering.run_cancel, **arguments), run_views.outcome)


@run.command()
@click.option("--unmerged", is_flag=True, help="Also worktrees whose work is safe on a branch.")
@click.option("--logs", is_flag=True, help="Also the logs of runs that have no worktree left.")
def clean(**arguments: Any) -> None:
    """Remove the worktrees and branches of merged runs. Unmerged work stays."""
    show(call(run_steering.run_clean, **arguments), run_views.cleaned)


@run.command()
@click.option("--resume", metavar="LANE", help="End this lane's pause first.")
def lanes(resume: str | None) -> None:
    """List the lanes, how each is billed, and which are out of quota."""
    if resume is not None:
        call(runs.lane_resume, lane=resume)
    show(call(runs.run_lanes), run_views.lanes)


@command
@click.argument("run")
@click.option("--head", metavar="HEX", help="Refuse unless the run's commit begins so.")
@click.option("--force", is_flag=True, help="Override the gates against it; needs --reason.")
@click.option("--reason", type=TEXT, help="One line, kept in the journal.")
@_detach
def merge(**arguments: Any) -> None:
    """Merge a passed run, if the merged result passes the checks too.

    \b
    treadle merge R-0001
    treadle merge R-0001 --head 9c41e07
    treadle merge R-0002 --force --reason "The reviewer is down, and I have read it"
    """
    _see_through(run_steering.merge, arguments, ("merged",))
