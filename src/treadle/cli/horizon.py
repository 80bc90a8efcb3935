"""`treadle horizon ...`"""

from typing import Any, get_args

import click

from treadle.cli import horizon_views, task_views, work_view
from treadle.cli.shared import TEXT, Group, call, exit_unless, paged, show
from treadle.operations import horizon as operations
from treadle.operations import horizon_closing

_BANDS = get_args(operations.Band)
_tracks = click.argument("tracks", metavar="[TRACK]...", nargs=-1)


@click.group(cls=Group)
def horizon() -> None:
    """Plan long work as tracks, and close them when git says so."""


@horizon.command()
@click.argument("title", type=TEXT)
@click.option("--band", type=click.Choice(_BANDS), help="When it is due.  [default: next]")
@click.option("--goal", "--body", type=TEXT, help="What it is to reach; - reads standard input.")
@click.option("--after", multiple=True, metavar="TASK", help="Must be done first. Repeatable.")
@click.option("--priority", type=int, metavar="0-4", help="0 is most urgent; the default is 2.")
@click.option("--label", "labels", multiple=True, metavar="L", help="Add a label. Repeatable.")
def add(**arguments: Any) -> None:
    """Add a track. Its deliverables are tasks that have it as their parent.

    \b
    treadle horizon add "Passkeys" --band now --goal "Sign in without a password"
    treadle task add "Store credentials" --parent T-0001
    """
    show(call(operations.horizon_add, **arguments), lambda t: task_views.summary(t, "Added"))


@horizon.command()
@click.argument("task")
@click.argument("band", type=click.Choice([*_BANDS, "none"]))
def band(**arguments: Any) -> None:
    """Move a track to another band, or make a track of a task.

    \b
    treadle horizon band T-0001 now
    """
    show(call(operations.horizon_band, **arguments), horizon_views.banded)


@horizon.command("list")
@click.option("--band", type=click.Choice(_BANDS), help="Only this band.")
@click.option("--status", metavar="S", help="Only those in this status.")
@click.option("--all", is_flag=True, help="Closed ones too.")
@paged
def list_(**arguments: Any) -> None:
    """List open tracks by band, with their progress."""
    page = call(operations.horizon_list, **arguments)
    show(page, lambda page: horizon_views.listing(page, arguments["offset"]))


@horizon.command("show")
@click.argument("track")
def show_(track: str) -> None:
    """Show a track's goal, plan, dependency tree and critical path.

    \b
    treadle horizon show T-0001
    """
    show(call(operations.horizon_show, track=track), horizon_views.detail)


@horizon.command()
@_tracks
@paged
def queue(**arguments: Any) -> None:
    """List each deliverable's state, its branch or PR, and what it waits for.

    \b
    treadle horizon queue
    treadle horizon queue T-0001
    """
    page = call(operations.horizon_queue, **arguments)
    show(page, lambda page: horizon_views.queue(page, arguments["offset"]))


@horizon.command()
@_tracks
@click.option("--all", is_flag=True, help="Ask git about closed tracks too.")
@paged
def drift(**arguments: Any) -> None:
    """List the tracks whose status is not what their work amounts to.

    \b
    treadle horizon drift
    treadle horizon drift T-0001
    """
    page = call(horizon_closing.horizon_drift, **arguments)
    show(page, lambda page: horizon_views.drift(page, arguments["offset"]))


@horizon.command()
@_tracks
@click.option("--apply", is_flag=True, help="Close them. Without it, nothing is written.")
@paged
def reconcile(**arguments: Any) -> None:
    """Find the work that git or the forge confirms merged, and close it.

    \b
    treadle horizon reconcile
    treadle horizon reconcile T-0001 --apply
    """
    found = call(horizon_closing.horizon_reconcile, **arguments)
    show(found, lambda found: horizon_views.reconciled(found, arguments["offset"]))
    exit_unless(found["ok"])


@horizon.command()
@click.argument("track")
@click.option(
    "--approval", "--approval-id", metavar="ID", help="The operator's grant, for an agent."
)
@click.option("--force", is_flag=True, help="Leave its open deliverables open; needs --reason.")
@click.option("--reason", type=TEXT, help="One line, kept in the history.")
def close(**arguments: Any) -> None:
    """Close a track by hand. An agent needs the operator's approval.

    \b
    treadle horizon close T-0001
    treadle horizon close T-0001 --approval E-0003
    """
    found = call(horizon_closing.horizon_close, **arguments)
    show(found, lambda track: task_views.summary(track, "Closed"))


@horizon.command("plan-gate")
@click.argument("track")
@click.option("--plan", metavar="FILE", help="- reads standard input.  [default: the last plan]")
@click.option("--again", is_flag=True, help="Have a plan that has a verdict judged afresh.")
@click.option("--force", is_flag=True, help="Pass it without a panel; needs --reason.")
@click.option("--reason", type=TEXT, help="One line, kept in the journal.")
@click.option("--detach", is_flag=True, help="Leave the panel sitting in the background.")
@click.pass_context
def plan_gate(context: click.Context, /, plan: str | None, **arguments: Any) -> None:
    """Have the panel judge a track's plan. --again and --force are the operator's.

    \b
    treadle horizon plan-gate T-0001 --plan docs/passkeys.md
    """
    from treadle.operations.plan_gate import horizon_plan_gate  # no other starts a lane

    given = {"text": TEXT.convert(plan, None, context)} if plan == "-" else {"plan": plan}
    with work_view.watching():
        gated = call(horizon_plan_gate, **given, **arguments)
    show(gated, horizon_views.gated)
    exit_unless(gated["outcome"] in ("pass", None) and not gated["warnings"])
