"""`treadle import` and `export`."""

from itertools import groupby
from typing import Any, get_args

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import Command, call, command, show
from treadle.operations import transfer, transfer_store
from treadle.text import plural

_TOOLS = {"backlog": "Backlog.md", "taskmaster": "Task Master", "treadle": "an export"}
_EXAMPLES = 3
_ALL_NAMED = ("credential_withheld", "deleted")


def _remarks(title: str, remarks: list[transfer_store.Remark]) -> None:
    ordered = sorted(remarks, key=lambda remark: remark["code"])
    for code, grouped in groupby(ordered, lambda remark: remark["code"]):
        alike = list(grouped)
        line((f"{title}: {code}", "yellow"), f" ({len(alike):,})")
        for remark in alike[:_EXAMPLES]:
            name = remark["id"] or remark["where"]
            screen.block(f"{name}: {remark['reason']}" if name else remark["reason"], 2)
        if code in _ALL_NAMED and title == "warning" and alike[_EXAMPLES:]:
            screen.block(f"and {', '.join(str(each['id']) for each in alike[_EXAMPLES:])}", 2)
        elif more := len(alike[_EXAMPLES:]):
            line((f"  and {more:,} more, which --json lists", "dim"))


def _imported(result: transfer_store.Imported) -> None:
    line(f"From {_TOOLS.get(result['format'], result['format'])} at {result['path']}")
    _remarks("skipped", result["skipped"])
    _remarks("warning", result["warnings"])
    if result["statuses"]:
        line(f"New in the workflow: {', '.join(result['statuses'])}")
    counts = f"{plural(result['created'], 'task')} created, {result['updated']:,} updated, "
    counts += f"{result['unchanged']:,} unchanged, {len(result['skipped']):,} skipped"
    if result["others"]:
        counts += f"; {result['others']:,} of mail, notices and questions added"
    line((counts, "bold"), ".")
    if result["dry_run"]:
        line("That was a dry run: nothing has changed.")
    elif result["created"]:
        line(("See `treadle board`. Old ids work wherever a task is named.", "dim"))


@click.command("import", cls=Command)
@click.argument("path", type=click.Path())
@click.option("--dry-run", is_flag=True, help="Only say what would happen.")
@click.option(
    "--status",
    "statuses",
    metavar="NAME=MEANING",
    multiple=True,
    help="What a status means: waiting, parked, active, review, done or cancelled.",
)
@click.option(
    "--missing",
    type=click.Choice(get_args(transfer.Missing)),
    help="For tasks that a later file lacks. [default: cancel, unless they are most]",
)
def import_(**arguments: Any) -> None:
    """Import a kanban, beads, Backlog.md or Task Master board.

    PATH is its file, its folder or its repository, or else an export of Treadle's. Importing
    again adds only what is new.

    \b
    treadle import . --dry-run
    treadle import ~/shop/.beads/issues.jsonl
    treadle import . --status 'Livré au client=done'
    """
    show(call(transfer.board_import, **arguments), _imported)


@command
@click.argument("path", type=click.Path())
@click.option(
    "--format", type=click.Choice(get_args(transfer_store.Format)), help="[default: treadle]"
)
def export(**arguments: Any) -> None:
    """Write the project as JSON Lines, or its board as a kanban folder.

    \b
    treadle export shop.jsonl
    treadle export --format kanban .pi/kanban
    """
    show(
        call(transfer.board_export, **arguments),
        lambda result: line(f"Wrote {plural(result['tasks'], 'task')} to {result['path']}"),
    )
