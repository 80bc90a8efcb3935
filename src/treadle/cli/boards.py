"""`treadle board ...` and `standup`."""

from typing import Any

import click

from treadle.cli import screen, task_views
from treadle.cli.screen import block, cells, fit, line
from treadle.cli.shared import Group, call, command, exit_unless, paged, show
from treadle.errors import BadInput
from treadle.operations import boards, tasks
from treadle.text import plural


def _rule(column: boards.Column, *, folded: bool) -> None:
    count = f" {column['total']:,}"
    room = screen.width() - len(count) - 3
    label = fit(column["label"] + (" (not in the workflow)" if column["drifted"] else ""), room - 1)
    style = "red" if column["drifted"] else "dim" if folded else "bold"
    rule = ("·" if folded else "─") * (room - cells(label))
    line((f"{'◆' if column['active'] else '◇'} {label} ", style), (rule, "dim"), count)


def _board(view: boards.BoardView, *, closed: bool) -> None:
    block(f"{view['project']} (workflow: {view['workflow']})", 0, "bold")
    line()
    for column in view["columns"]:
        folded = column["terminal"] and not closed
        _rule(column, folded=folded)
        task_views.rows(column["items"], 4)
        if not folded and (more := column["total"] - len(column["items"])):
            block(f"{more:,} more: treadle board status {column['status']}", 4, "dim")
    line()
    closed_count = sum(column["total"] for column in view["columns"] if column["terminal"])
    totals = f"{plural(view['total'], 'task')}, {view['total'] - closed_count:,} open"
    block(
        totals if view["total"] else "No tasks yet. Add one with: treadle task add TITLE", 0, "dim"
    )


class _BoardGroup(Group):
    """`board T-0004` shows that task."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if any(character.isdigit() for character in args[0]):
            return "show", _one_task, args
        return super().resolve_command(ctx, args)


@command
@click.argument("task")
@click.option("--all", is_flag=True, expose_value=False, hidden=True)
def _one_task(task: str) -> None:
    show(call(tasks.task_show, task=task), task_views.detail)


@click.group(cls=_BoardGroup, invoke_without_command=True, subcommand_metavar="[TASK | COMMAND]")
@click.option("--all", is_flag=True, help="List closed tasks too.")
@click.option("--limit", type=int, metavar="N", help="At most this many a status.  [default: 50]")
def board(**arguments: Any) -> None:
    """Show the board, or one task. Only `board init` writes anything.

    \b
    treadle board --all
    treadle board T-0004
    """
    if click.get_current_context().invoked_subcommand is None:
        show(call(boards.board, **arguments), lambda view: _board(view, closed=arguments["all"]))


def _list(**arguments: Any) -> None:
    show(
        call(tasks.task_list, **arguments),
        lambda page: task_views.listing(page, arguments["offset"]),
    )


@board.command()
@click.argument("status")
@paged
def status(**arguments: Any) -> None:
    """List the tasks in one status.

    \b
    treadle board status review
    """
    _list(**arguments)


@board.command()
@click.argument("assignee", metavar="HANDLE")
@paged
def mine(**arguments: Any) -> None:
    """List the tasks that one handle holds.

    \b
    treadle board mine claude-1
    """
    _list(**arguments)


def _validation(result: boards.Validation) -> None:
    if workflow := result["workflow"]:
        moves = (f"{key} is {workflow[key]}" for key in ("on_claim", "on_release", "on_done"))
        block(f"Workflow {workflow['name']}: {', '.join(moves)}.", 0, "dim")
    for label, style, findings in (
        ("problem", "red", result["problems"]),
        ("warning", "yellow", result["warnings"]),
    ):
        for finding in findings:
            line((f"{label} ", style), f"{finding['code']} {finding['task'] or ''}")
            block(finding["message"], 4)
    line(
        plural(len(result["problems"]), "problem"),
        ", ",
        plural(len(result["warnings"]), "warning"),
        ".",
    )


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
    exit_unless(show(result, _validation)["ok"])


@board.command()
def init() -> None:
    """Write the default workflow to .treadle/workflow.yaml, to edit."""
    show(call(boards.board_init), lambda result: line("Wrote ", result["path"]))


@board.command(context_settings={"ignore_unknown_options": True})
@click.argument("ignored", nargs=-1, metavar="[TASK]")
def release(ignored: tuple[str, ...]) -> None:
    """Say how to release a claim.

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
    """Say why ids need no repair."""
    raise BadInput(
        "read_only",
        "There is nothing to repair: ids come from the store, so branches cannot duplicate them.",
        "Check the board with `treadle board validate`, and the store with `treadle audit`.",
    )


def _standup(result: boards.Standup) -> None:
    whose = f" for {result['handle']}" if result["handle"] else ""
    block(f"Standup{whose}: the last {screen.ago(result['since'])}", 0, "bold")
    task_views.heading(f"Finished ({result['finished']['total']:,})")
    for change in result["finished"]["items"]:
        outcome = f"  {fit(change['to'] or '', 12)} @{fit(change['by'], 16)}"
        title = screen.pad(
            result["titles"][change["task"]], screen.width() - 4 - len(change["task"] + outcome)
        )
        line("  ", (change["task"], "cyan"), "  ", title, (outcome, "dim"))
    for title, page in (
        ("In progress", result["in_progress"]),
        ("Blocked", result["blocked"]),
        ("Ready", result["ready"]),
    ):
        task_views.heading(f"{title} ({page['total']:,})")
        task_views.rows(page["items"], 2)


@command
@click.argument("handle", required=False)
@click.option("--since", metavar="AGE", help="How far back to look.  [default: 24h]")
@click.option("--limit", type=int, metavar="N", help="At most this many a section.  [default: 10]")
def standup(**arguments: Any) -> None:
    """Sum up what was finished, and what is in progress or blocked.

    \b
    treadle standup claude-1 --since 3d
    """
    show(call(boards.standup, **arguments), _standup)
