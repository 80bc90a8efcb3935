"""`treadle horizon` and its subcommands."""

from typing import Any, get_args

import click

from treadle.cli.shared import TEXT, Group, call, exit_unless, paging_options, show
from treadle.cli.views import horizon_views, task_views, worker_views
from treadle.operations.horizon import plan_review, reconciliation, tracks

_BANDS = get_args(tracks.Band)
_tracks_argument = click.argument("tracks", metavar="[TRACK]...", nargs=-1)


@click.group(cls=Group)
def horizon() -> None:
    """Plan long-term work as tracks, and close them once merged."""


@horizon.command()
@click.argument("title", type=TEXT)
@click.option("--band", type=click.Choice(_BANDS), help="When it is due.  [default: next]")
@click.option("--goal", "--body", type=TEXT, help="The track's goal; - reads standard input.")
@click.option("--after", multiple=True, metavar="TASK", help="A task it depends on. Repeatable.")
@click.option("--priority", type=int, metavar="0-4", help="0 is most urgent; the default is 2.")
@click.option("--label", "labels", multiple=True, metavar="L", help="Add a label. Repeatable.")
def add(**arguments: Any) -> None:
    """Add a track. Its deliverables are tasks that have it as their parent.

    \b
    treadle horizon add "Passkeys" --band now --goal "Sign in without a password"
    treadle task add "Store credentials" --parent T-0001
    """
    show(call(tracks.horizon_add, **arguments), lambda t: task_views.print_summary(t, "Added"))


@horizon.command()
@click.argument("task")
@click.argument("band", type=click.Choice([*_BANDS, "none"]))
def band(**arguments: Any) -> None:
    """Move a track to another band, or turn a task into a track.

    \b
    treadle horizon band T-0001 now
    """
    show(call(tracks.horizon_band, **arguments), horizon_views.print_band)


@horizon.command("list")
@click.option("--band", type=click.Choice(_BANDS), help="Only this band.")
@click.option("--status", metavar="S", help="Only tracks in this status.")
@click.option("--all", is_flag=True, help="Include closed tracks.")
@paging_options
def list_(**arguments: Any) -> None:
    """List open tracks by band, with their progress."""
    page = call(tracks.horizon_list, **arguments)
    show(page, lambda page: horizon_views.print_list(page, arguments["offset"]))


@horizon.command("show")
@click.argument("track")
def show_(track: str) -> None:
    """Show a track's goal, plan, dependency tree and critical path.

    \b
    treadle horizon show T-0001
    """
    show(call(tracks.horizon_show, track=track), horizon_views.print_detail)


@horizon.command()
@_tracks_argument
@paging_options
def queue(**arguments: Any) -> None:
    """List each deliverable's state, its branch or PR, and what it waits for.

    \b
    treadle horizon queue
    treadle horizon queue T-0001
    """
    page = call(tracks.horizon_queue, **arguments)
    show(page, lambda page: horizon_views.print_queue(page, arguments["offset"]))


@horizon.command()
@_tracks_argument
@click.option("--all", is_flag=True, help="Also check closed tracks against git.")
@paging_options
def drift(**arguments: Any) -> None:
    """List the tracks whose status does not match the state of their work.

    \b
    treadle horizon drift
    treadle horizon drift T-0001
    """
    page = call(reconciliation.horizon_drift, **arguments)
    show(page, lambda page: horizon_views.print_drift(page, arguments["offset"]))


@horizon.command()
@_tracks_argument
@click.option("--apply", is_flag=True, help="Close what is merged. Otherwise, write nothing.")
@paging_options
def reconcile(**arguments: Any) -> None:
    """Find work that git or the forge shows as merged; close it with --apply.

    \b
    treadle horizon reconcile
    treadle horizon reconcile T-0001 --apply
    """
    result = call(reconciliation.horizon_reconcile, **arguments)
    show(result, lambda result: horizon_views.print_reconcile_result(result, arguments["offset"]))
    exit_unless(result["ok"])


@horizon.command()
@click.argument("track")
@click.option(
    "--approval", "--approval-id", metavar="ID", help="The operator's approval, for an agent."
)
@click.option("--force", is_flag=True, help="Leave its open deliverables open; needs --reason.")
@click.option("--reason", type=TEXT, help="Why, in one line. Kept in the history.")
def close(**arguments: Any) -> None:
    """Close a track by hand. An agent needs the operator's approval.

    \b
    treadle horizon close T-0001
    treadle horizon close T-0001 --approval E-0003
    """
    result = call(reconciliation.horizon_close, **arguments)
    show(result, lambda track: task_views.print_summary(track, "Closed"))


@horizon.command("plan-gate")
@click.argument("track")
@click.option("--plan", metavar="FILE", help="- reads standard input.  [default: the last plan]")
@click.option("--again", is_flag=True, help="Review a plan that already has a verdict again.")
@click.option("--force", is_flag=True, help="Pass it without a panel; needs --reason.")
@click.option("--reason", type=TEXT, help="Why, in one line. Kept in the journal.")
@click.option("--detach", is_flag=True, help="Run the review in the background.")
@click.pass_context
def plan_gate(context: click.Context, /, plan: str | None, **arguments: Any) -> None:
    """Have the panel review a track's plan. --again and --force are operator only.

    \b
    treadle horizon plan-gate T-0001 --plan docs/passkeys.md
    """
    plan_argument = {"text": TEXT.convert(plan, None, context)} if plan == "-" else {"plan": plan}
    with worker_views.foreground_worker():
        result = call(plan_review.horizon_plan_gate, **plan_argument, **arguments)
    show(result, horizon_views.print_plan_gate_result)
    exit_unless(result["outcome"] in ("pass", None) and not result["warnings"])
