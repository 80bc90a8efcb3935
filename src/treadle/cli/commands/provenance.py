"""`treadle why` and `treadle revert`. They load the code of runs only when used."""

from typing import Any

import click

from treadle.cli.shared import TEXT, call, command, detach_option, show
from treadle.cli.views import provenance_views


@command
@click.argument("place", metavar="FILE:LINE")
def why(**arguments: Any) -> None:
    """Show the task, run, evidence and approver behind a line.

    \b
    treadle why src/cart.py:12
    """
    from treadle.operations.runs import why as operations

    show(call(operations.why, **arguments), provenance_views.print_provenance)


@command
@click.argument("run")
@click.option("--reason", type=TEXT, help="Why. The task's next agent gets it, and so does git.")
@detach_option
def revert(**arguments: Any) -> None:
    """Undo a run's merge, and reopen its task. Operator only.

    The revert must pass the project's checks. A task id means its latest merge.

    \b
    treadle revert R-0001 --reason "It rounds the total down"
    """
    from treadle.cli.commands import runs
    from treadle.cli.views import worker_views
    from treadle.operations.runs import revert as operations

    with worker_views.foreground_worker() as executor:
        result = call(operations.revert, **arguments)
    is_detached = arguments["detach"]
    show(result, lambda _: provenance_views.print_revert(result, is_detached=is_detached))
    runs.exit_for_run(result["run"], executor, ("merged",), is_detached=is_detached)
