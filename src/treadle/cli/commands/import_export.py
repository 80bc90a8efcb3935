"""`treadle import` and `export`."""

from itertools import groupby
from typing import Any, get_args

import click

from treadle.cli import terminal
from treadle.cli.shared import Command, call, command, show
from treadle.cli.terminal import print_line
from treadle.operations.admin import import_export, import_export_store
from treadle.util.text import plural

_FORMAT_NAMES = {"backlog": "Backlog.md", "taskmaster": "Task Master", "treadle": "an export"}
_MAX_EXAMPLES = 3
_CODES_LISTED_IN_FULL = ("credential_withheld", "deleted")
_CODES_SHOWN_IN_FULL = ("checks_left_out",)
"""The operator consents to these commands after reading them, so none may be skipped."""


def _print_issues(title: str, issues: list[import_export_store.ImportIssueResponse]) -> None:
    """Print an import's issues grouped by code, with a few examples of each."""
    ordered = sorted(issues, key=lambda issue: issue["code"])
    for code, grouped in groupby(ordered, lambda issue: issue["code"]):
        same_code = list(grouped)
        print_line((f"{title}: {code}", "yellow"), f" ({len(same_code):,})")
        shown = len(same_code) if code in _CODES_SHOWN_IN_FULL else _MAX_EXAMPLES
        for issue in same_code[:shown]:
            name = issue["id"] or issue["where"]
            terminal.print_block(f"{name}: {issue['reason']}" if name else issue["reason"], 2)
        if code in _CODES_LISTED_IN_FULL and title == "warning" and same_code[_MAX_EXAMPLES:]:
            terminal.print_block(
                f"and {', '.join(str(rest['id']) for rest in same_code[_MAX_EXAMPLES:])}", 2
            )
        elif more := len(same_code[shown:]):
            print_line((f"  and {more:,} more, which --json lists", "dim"))


def _print_import_result(result: import_export_store.ImportResult) -> None:
    print_line(f"From {_FORMAT_NAMES.get(result['format'], result['format'])} at {result['path']}")
    _print_issues("skipped", result["skipped"])
    _print_issues("warning", result["warnings"])
    if result["statuses"]:
        print_line(f"New in the workflow: {', '.join(result['statuses'])}")
    counts = f"{plural(result['created'], 'task')} created, {result['updated']:,} updated, "
    counts += f"{result['unchanged']:,} unchanged, {len(result['skipped']):,} skipped"
    if result["others"]:
        counts += f"; {result['others']:,} messages, notices and questions added"
    print_line((counts, "bold"), ".")
    if result["dry_run"]:
        print_line("That was a dry run: nothing has changed.")
    elif result["created"]:
        print_line(("See `treadle board`. Old ids work wherever a task is named.", "dim"))


@click.command("import", cls=Command)
@click.argument("path", type=click.Path())
@click.option("--dry-run", is_flag=True, help="Only show what would happen.")
@click.option(
    "--status",
    "statuses",
    metavar="NAME=MEANING",
    multiple=True,
    help="What a status means: waiting, parked, active, review, done or cancelled.",
)
@click.option(
    "--missing",
    type=click.Choice(get_args(import_export.MissingPolicy)),
    help="What to do with tasks missing on a re-import.  [default: cancel, unless most are]",
)
@click.option(
    "--with-checks", is_flag=True, help="Also take the tasks' check commands. Operator only."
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
    show(call(import_export.board_import, **arguments), _print_import_result)


@command
@click.argument("path", type=click.Path())
@click.option(
    "--format",
    type=click.Choice(get_args(import_export_store.ExportFormat)),
    help="The format to write.  [default: treadle]",
)
def export(**arguments: Any) -> None:
    """Write the project as JSON Lines, or its board as a kanban folder.

    \b
    treadle export shop.jsonl
    treadle export --format kanban .pi/kanban
    """
    show(
        call(import_export.board_export, **arguments),
        lambda result: print_line(f"Wrote {plural(result['tasks'], 'task')} to {result['path']}"),
    )
