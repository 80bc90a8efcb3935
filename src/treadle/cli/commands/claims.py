"""`treadle claim`, `release` and `guard`."""

import sys
from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, call, command, force_options, global_options, show
from treadle.cli.terminal import print_block, print_line
from treadle.cli.views import review_views, task_views
from treadle.errors import TreadleError
from treadle.operations.tasks import claims, reservations
from treadle.util.text import plural


def _print_claimed(result: claims.ClaimResult) -> None:
    task = result["task"]
    task_views.print_summary(task, "Claimed")
    if task["claim"] and task["claim"]["touches"]:
        print_line("It ", task_views.format_paths(task["claim"]))
    for warning in result["related"]:
        terminal.warn(warning["message"])
    if result["body"].strip():
        print_line()
        print_block(result["body"], 2)
    review_views.print_goals(result)
    task_views.print_handoffs(result["handoffs"])
    task_views.print_operator_requests("Questions", result["questions"])
    review_views.print_hand_in(result["hand_in"])
    task_views.print_notes(result["notes"])
    review_views.print_runs_and_memory(result)


def _print_released(result: claims.ReleaseResult) -> None:
    task_views.print_summary(result["task"], "Released")
    if hand_in := result["hand_in"]:
        print_line(f"Handed in: {review_views.describe_work(hand_in)}.")
    for warning in result["warnings"]:
        terminal.warn(warning)


@command
@click.argument("task", required=False)
@click.option("--next", is_flag=True, help="Claim the most urgent ready task.")
@click.option("--label", metavar="L", help="With --next: only tasks with this label.")
@click.option(
    "--touch", "touches", multiple=True, metavar="GLOB", help="A path you will edit. Repeatable."
)
@click.option(
    "--exclusive/--shared", default=None, help="Block others' edits to those paths, or only warn."
)
@click.option(
    "--minutes", type=int, metavar="N", help="Idle time before the claim expires (1-240)."
)
@click.option("--ask", is_flag=True, help="Ask its holder for it, or only for the --touch paths.")
@click.option("--note", type=TEXT, help="A note to attach to the claim or request.")
@force_options
def claim(**arguments: Any) -> None:
    """Claim a task, and the paths it will touch.

    \b
    treadle claim --next
    treadle claim T-0004 --touch 'src/auth/**' --exclusive
    """
    show(call(claims.claim, **arguments), _print_claimed)


@command
@click.argument("task")
@click.option("--done", is_flag=True, help="The work is finished: hand it in for review.")
@click.option("--branch", metavar="B", help="With --done: its branch, if you are not on it.")
@click.option("--to", metavar="HANDLE", help="Hand the task and its paths to this agent.")
@click.option("--let-go", is_flag=True, help="The work is unfinished: let others claim it.")
@click.option("--note", type=TEXT, help="What the next person should know.")
@force_options
def release(**arguments: Any) -> None:
    """Release your claim on a task, or another agent's with --force.

    \b
    treadle release T-0004 --done --note "Tests are in test_limits.py"
    """
    show(call(claims.release, **arguments), _print_released)


def _run_pre_commit_guard() -> None:
    """Check the staged files as git's pre-commit hook.

    Only a reserved path stops a commit. If the store cannot be asked, cached reservations apply.
    """
    try:
        if not global_options().executor().home.is_paused():
            call(claims.guard, staged=True)
    except TreadleError as error:
        if error.code == "paths_reserved":
            raise
        if error.code != "no_project":
            reservations.check_staged_against_cache(global_options().executor())
            print_line("treadle: this commit was not checked. ", error.message, stream=sys.stderr)


@command
@click.argument("paths", nargs=-1)
@click.option("--staged", is_flag=True, help="Check the files staged for a commit.")
@click.option("--pre-commit", is_flag=True, help="Run as git's hook: fail only on a reservation.")
def guard(pre_commit: bool, **arguments: Any) -> None:
    """Check that no other agent has reserved these files.

    \b
    treadle guard src/auth/login.py && sed -i s/old/new/ src/auth/login.py
    """
    if pre_commit:
        _run_pre_commit_guard()
    elif not any(arguments.values()):
        raise click.UsageError("Give some paths, or --staged.")
    else:
        result = call(claims.guard, **arguments)
        show(
            result,
            lambda _: print_line(f"Checked {plural(result['checked'], 'file')}: none is reserved."),
        )
