"""`treadle board ...` and `standup`."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import Group, call, command, exit_unless, paging_options, show
from treadle.cli.terminal import display_width, print_block, print_heading, print_line, truncate
from treadle.cli.views import task_views
from treadle.errors import BadInput
from treadle.operations.tasks import boards, tasks
from treadle.util.text import plural


def _print_column_header(column: boards.Column, *, collapsed: bool) -> None:
    count = f" {column['total']:,}"
    remaining = terminal.width() - len(count) - 3
    label = truncate(
        column["label"] + (" (not in the workflow)" if column["drifted"] else ""), remaining - 1
    )
    style = "red" if column["drifted"] else "dim" if collapsed else "bold"
    divider = ("·" if collapsed else "─") * (remaining - display_width(label))
    print_line((f"{'◆' if column['active'] else '◇'} {label} ", style), (divider, "dim"), count)


def _print_board(view: boards.BoardView, *, show_closed: bool) -> None:
    print_block(f"{view['project']} (workflow: {view['workflow']})", 0, "bold")
    print_line()
    for column in view["columns"]:
        collapsed = column["terminal"] and not show_closed
        _print_column_header(column, collapsed=collapsed)
        task_views.print_rows(column["items"], 4)
        if not collapsed and (more := column["total"] - len(column["items"])):
            print_block(f"{more:,} more: treadle board status {column['status']}", 4, "dim")
    print_line()
    closed_count = sum(column["total"] for column in view["columns"] if column["terminal"])
    totals = f"{plural(view['total'], 'task')}, {view['total'] - closed_count:,} open"
    print_block(
        totals if view["total"] else "No tasks yet. Add one with: treadle task add TITLE", 0, "dim"
    )


class _BoardGroup(Group):
    """The `board` group, which treats an argument with a digit as a task to show."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if any(character.isdigit() for character in args[0]):
            return "show", _show_task, args
        return super().resolve_command(ctx, args)


@command
@click.argument("task")
@click.option("--all", is_flag=True, expose_value=False, hidden=True)
def _show_task(task: str) -> None:
    show(call(tasks.task_show, task=task), task_views.print_detail)


@click.group(cls=_BoardGroup, invoke_without_command=True, subcommand_metavar="[TASK | COMMAND]")
@click.option("--all", is_flag=True, help="List closed tasks too.")
@click.option("--limit", type=int, metavar="N", help="Show at most N per status.  [default: 50]")
def board(**arguments: Any) -> None:
    """Show the board, or one task. Only `board init` writes anything.

    \b
    treadle board --all
    treadle board T-0004
    """
    if click.get_current_context().invoked_subcommand is None:
        show(
            call(boards.board, **arguments),
            lambda view: _print_board(view, show_closed=arguments["all"]),
        )


def _list_tasks(**arguments: Any) -> None:
    show(
        call(tasks.task_list, **arguments),
        lambda page: task_views.print_list(page, arguments["offset"]),
    )


@board.command()
@click.argument("status")
@paging_options
def status(**arguments: Any) -> None:
    """List the tasks in one status.

    \b
    treadle board status review
    """
    _list_tasks(**arguments)


@board.command()
@click.argument("assignee", metavar="HANDLE")
@paging_options
def mine(**arguments: Any) -> None:
    """List the tasks that an agent has claimed.

    \b
    treadle board mine claude-1
    """
    _list_tasks(**arguments)


def _print_validation(result: boards.ValidationResult) -> None:
    if workflow := result["workflow"]:
        moves = (f"{key} is {workflow[key]}" for key in ("on_claim", "on_release", "on_done"))
        print_block(f"Workflow {workflow['name']}: {', '.join(moves)}.", 0, "dim")
    for label, style, findings in (
        ("problem", "red", result["problems"]),
        ("warning", "yellow", result["warnings"]),
    ):
        for finding in findings:
            print_line((f"{label} ", style), f"{finding['code']} {finding['task'] or ''}")
            print_block(finding["message"], 4)
    problems, warnings = len(result["problems"]), len(result["warnings"])
    print_line(f"{plural(problems, 'problem')}, {plural(warnings, 'warning')}.")


@board.command()
@click.option(
    "--stale", metavar="AGE", help="Report claims older than this; 0 for none.  [default: 24h]"
)
@click.option("--from", "source", metavar="DIR", help="Check this .pi/kanban folder instead.")
def validate(stale: str | None, source: str | None) -> None:
    """Check the workflow and the tasks. Exits 1 if there is a problem.

    \b
    treadle board validate --stale 2h
    treadle board validate --from .pi/kanban
    """
    if source is None:
        result = call(boards.board_validate, stale=stale)
    else:
        result = call(boards.board_validate_folder, folder=source, stale=stale)
    exit_unless(show(result, _print_validation)["ok"])


@board.command()
def init() -> None:
    """Write the default workflow to .treadle/workflow.yaml for you to edit."""
    show(call(boards.board_init), lambda result: print_line("Wrote ", result["path"]))


@board.command(context_settings={"ignore_unknown_options": True})
@click.argument("ignored", nargs=-1, metavar="[TASK]")
def release(ignored: tuple[str, ...]) -> None:
    """Explain how to release a claim. Changes nothing.

    \b
    treadle board release T-0004
    """
    task = ignored[0] if ignored else "TASK"
    raise BadInput(
        "read_only",
        "`board` only reads, so nothing was released.",
        f"Release your own claim with `treadle release {task} --let-go`, or another's with "
        f"`treadle release {task} --let-go --force --reason TEXT`.",
    )


@board.command("repair-ids")
def repair_ids() -> None:
    """Explain why ids never need repair. Changes nothing."""
    raise BadInput(
        "read_only",
        "There is nothing to repair: ids come from the store, so branches cannot duplicate them.",
        "Check the board with `treadle board validate`, and the store with `treadle audit`.",
    )


def _print_standup(result: boards.Standup) -> None:
    for_handle = f" for {result['handle']}" if result["handle"] else ""
    print_block(f"Standup{for_handle}: the last {terminal.format_age(result['since'])}", 0, "bold")
    print_heading(f"Finished ({result['finished']['total']:,})")
    for change in result["finished"]["items"]:
        outcome = f"  {truncate(change['to'] or '', 12)} @{truncate(change['by'], 16)}"
        title = terminal.pad(
            result["titles"][change["task"]], terminal.width() - 4 - len(change["task"] + outcome)
        )
        print_line("  ", (change["task"], "cyan"), "  ", title, (outcome, "dim"))
    for title, page in (
        ("In progress", result["in_progress"]),
        ("Blocked", result["blocked"]),
        ("Ready", result["ready"]),
    ):
        print_heading(f"{title} ({page['total']:,})")
        task_views.print_rows(page["items"], 2)


@command
@click.argument("handle", required=False)
@click.option("--since", metavar="AGE", help="How far back to look.  [default: 24h]")
@click.option("--limit", type=int, metavar="N", help="Show at most N per section.  [default: 10]")
def standup(**arguments: Any) -> None:
    """Summarise what was finished, and what is in progress or blocked.

    \b
    treadle standup claude-1 --since 3d
    """
    show(call(boards.standup, **arguments), _print_standup)
