"""`treadle task` and its subcommands."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.commands import review
from treadle.cli.shared import (
    TEXT,
    Group,
    call,
    combine_parameters,
    force_options,
    global_options,
    paging_options,
    show,
)
from treadle.cli.views import task_views
from treadle.operations.core.declare import Operation
from treadle.operations.core.responses import TaskResponse
from treadle.operations.tasks import tasks

_expected_rev_option = click.option(
    "--expected-rev", type=int, metavar="N", help="Refuse if the task has changed since revision N."
)
_field_options = combine_parameters(
    click.option("--body", type=TEXT, help="The description; - reads standard input."),
    click.option("--priority", type=int, metavar="0-4", help="0 is most urgent; the default is 2."),
    click.option("--label", "labels", multiple=True, metavar="L", help="Add a label. Repeatable."),
    click.option("--parent", metavar="TASK", help="The parent task."),
    click.option("--source", metavar="REPO:PATH#ROW", help="The backlog row that it comes from."),
    click.option(
        "--accept",
        "criteria",
        multiple=True,
        metavar="TEXT",
        help="An acceptance criterion. Repeatable; an edit replaces all.",
    ),
    click.option(
        "--check",
        "checks",
        multiple=True,
        metavar="COMMAND",
        help="A command that must pass on the result. Operator only; repeatable, like --accept.",
    ),
    click.option(
        "--hidden-check",
        "hidden_checks",
        multiple=True,
        metavar="COMMAND",
        help="The same, for a command that no agent is shown.",
    ),
)


def _write_and_confirm(
    operation: Operation[..., TaskResponse], verb: str, **arguments: Any
) -> None:
    def view(task: TaskResponse) -> None:
        task_views.print_summary(task, verb)
        for warning in task.get("warnings", ()):
            terminal.warn(warning)

    show(call(operation, **arguments), view)


@click.group(cls=Group)
def task() -> None:
    """Add, find, change, link and review tasks."""


for review_command in (review.diff, review.accept, review.revise):
    task.add_command(review_command)


@task.command()
@click.argument("title", type=TEXT)
@_field_options
@click.option("--after", multiple=True, metavar="TASK", help="A task it depends on. Repeatable.")
def add(**arguments: Any) -> None:
    """Add a task.

    \b
    treadle task add "Rate-limit the login" --after T-0003 --priority 1
    """
    _write_and_confirm(tasks.task_add, "Added", **arguments)


@task.command("list")
@click.option("--ready", is_flag=True, help="Only tasks ready to claim, most urgent first.")
@click.option("--status", metavar="S", help="Only tasks in this status.")
@click.option("--assignee", metavar="H", help="Only tasks that this agent holds.")
@click.option("--label", metavar="L", help="Only tasks with this label.")
@click.option(
    "--search", type=TEXT, metavar="WORDS", help="Match titles, bodies, labels and notes."
)
@click.option("--all", is_flag=True, help="Include closed tasks.")
@paging_options
def list_(**arguments: Any) -> None:
    """List or search tasks.

    \b
    treadle task list --ready
    treadle task list --search "login limit" --all
    """
    show(
        call(tasks.task_list, **arguments),
        lambda page: task_views.print_list(page, arguments["offset"]),
    )


@task.command("show")
@click.argument("task")
def show_(task: str) -> None:
    """Show a task with its handoffs, history and notes.

    \b
    treadle task show T-0004
    """
    show(call(tasks.task_show, task=task), task_views.print_detail)


@task.command()
@click.argument("task")
@click.argument("status")
@_expected_rev_option
@force_options
def move(**arguments: Any) -> None:
    """Set a task's status. An active one claims it; a terminal one closes it.

    A move to review hands its work in. Code that was handed in needs `treadle task accept`.

    \b
    treadle task move T-0004 cancelled
    """
    _write_and_confirm(tasks.task_update, "Moved", **arguments)


@task.command()
@click.argument("task")
@click.argument("handle", required=False)
@click.option("--none", is_flag=True, help="Unassign the task.")
@_expected_rev_option
@force_options
def assign(handle: str | None, none: bool, **arguments: Any) -> None:
    """Reassign a task without changing its status.

    The former holder's paths are dropped. `treadle release --to` hands them over too.

    \b
    treadle task assign T-0004 codex-1
    treadle task assign T-0004 --none
    """
    if none == bool(handle):
        raise click.UsageError("Give either a HANDLE or --none.")
    before = None if global_options().json else call(tasks.task_show, task=arguments["task"])

    def view(task: TaskResponse) -> None:
        task_views.print_summary(task, "Unassigned" if none else "Assigned")
        old_claim, new_claim = before and before["claim"], task["claim"]
        if old_claim and old_claim["touches"] and not (new_claim and new_claim["touches"]):
            terminal.warn(f"It no longer {task_views.format_paths(old_claim)}.")

    show(call(tasks.task_update, assignee=handle or "", **arguments), view)


@task.command()
@click.argument("task")
@click.option("--title", type=TEXT, help="A new title.")
@_field_options
@click.option(
    "--remove-label",
    "remove_labels",
    multiple=True,
    metavar="L",
    help="Remove a label. Repeatable.",
)
@_expected_rev_option
@force_options
def edit(**arguments: Any) -> None:
    """Edit a task's fields. An empty value clears a field.

    \b
    treadle task edit T-0004 --priority 0 --label security --parent ""
    """
    _write_and_confirm(tasks.task_update, "Edited", **arguments)


@task.command()
@click.argument("task")
@click.option("--after", multiple=True, metavar="TASK", help="Add a dependency. Repeatable.")
@click.option(
    "--remove-after", multiple=True, metavar="TASK", help="Remove a dependency. Repeatable."
)
@click.option("--pr", type=int, metavar="N", help="Its pull request; 0 clears it.")
@click.option("--branch", metavar="B", help="Its branch; an empty value clears it.")
@_expected_rev_option
def link(**arguments: Any) -> None:
    """Set a task's dependencies, branch or pull request.

    \b
    treadle task link T-0004 --after T-0002
    """
    _write_and_confirm(tasks.task_update, "Linked", **arguments)


@task.command()
@click.argument("task")
@click.argument("text", type=TEXT)
@_expected_rev_option
def note(**arguments: Any) -> None:
    """Add a note to a task.

    \b
    treadle task note T-0004 "The limiter must skip health checks"
    """
    _write_and_confirm(tasks.task_note, "Noted on", **arguments)


@task.command()
@click.argument("task")
@click.argument("handoff", metavar="NAME")
@click.argument("text", type=TEXT)
@_expected_rev_option
def handoff(**arguments: Any) -> None:
    """Record a named result for the tasks that depend on this one.

    \b
    treadle task handoff T-0003 schema "attempts(user_id, at), indexed on both"
    """
    _write_and_confirm(tasks.task_note, "Recorded a handoff on", **arguments)
