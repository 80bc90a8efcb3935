"""`treadle work`."""

from typing import Any

import click

from treadle.cli.shared import call, command, show
from treadle.cli.views import worker_views
from treadle.operations.runs import worker


@command
@click.option("--label", metavar="L", help="Take the ready tasks that have this label.")
@click.option("--track", metavar="TASK", help="Take the ready tasks under this track.")
@click.option("--all-ready", is_flag=True, help="Take every task, as it becomes ready.")
@click.option("--run", metavar="RUN", help="Take only this fired run; stop when it ends.")
@click.option("--for", "owners", multiple=True, metavar="NAME", help="Take this owner's runs too.")
@click.option("--anyone", is_flag=True, help="Take every owner's runs, and so run their commands.")
@click.option("--jobs", "-j", type=int, metavar="N", help="Parallel runs.  [default: run.jobs, 4]")
@click.option("--budget", type=float, metavar="USD", help="Spend at most this much.")
@click.option("--until-idle", is_flag=True, help="Stop when nothing is left to take.")
@click.option("--dry-run", is_flag=True, help="Show tasks, permissions and limits, and do nothing.")
def work(**arguments: Any) -> None:
    """Turn fired runs and selected tasks into tested merges, unattended.

    \b
    treadle work --all-ready --jobs 4 --budget 20 --until-idle
    treadle work --label chores
    treadle work --for ana --for bob
    """
    with worker_views.foreground_worker():
        result = call(worker.work, **arguments)
    show(result, worker_views.print_summary)
    if not result["ok"]:
        click.get_current_context().exit(130 if result["reason"] == "interrupted" else 1)
