"""`treadle digest`."""

from typing import Any

import click

from treadle.cli.shared import call, command, show
from treadle.cli.views import digest_views
from treadle.operations.runs import digest as digest_operations


@command
@click.option(
    "--since", metavar="DURATION", help="How far back.  [default: 24h, or since `work` began]"
)
@click.option("--limit", type=int, metavar="N", help="Show at most N tasks.  [default: 20]")
@click.option("--offset", type=int, metavar="N", help="Skip the first N.")
def digest(**arguments: Any) -> None:
    """Show how recent work ended, with what needs a person first.

    \b
    treadle digest --since 12h
    """
    result = call(digest_operations.digest, **arguments)
    show(result, lambda result: digest_views.print_digest(result, arguments["offset"] or 0))
