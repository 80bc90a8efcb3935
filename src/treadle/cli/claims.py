"""`treadle claim`, `release` and `guard`."""

import sys
from typing import Any

import click

from treadle.cli import screen, task_views
from treadle.cli.screen import block, line
from treadle.cli.shared import TEXT, call, command, forcible, options, show
from treadle.errors import TreadleError
from treadle.operations import claims, reservations
from treadle.text import plural


def _claimed(result: claims.Claimed) -> None:
    task = result["task"]
    task_views.summary(task, "Claimed")
    if task["claim"] and task["claim"]["touches"]:
        line("It ", task_views.paths(task["claim"]))
    for warning in result["related"]:
        screen.warn(warning["message"])
    if result["body"].strip():
        line()
        block(result["body"], 2)
    task_views.handoffs(result["handoffs"])
    task_views.petitions("Questions", result["questions"])


@command
@click.argument("task", required=False)
@click.option("--next", is_flag=True, help="Take the most urgent ready task.")
@click.option("--label", metavar="L", help="With --next: only tasks with this label.")
@click.option(
    "--touch", "touches", multiple=True, metavar="GLOB", help="A path you will edit. Repeatable."
)
@click.option(
    "--exclusive/--shared", default=None, help="Refuse others' edits to those paths, or only warn."
)
@click.option("--minutes", type=int, metavar="N", help="Idle time before the claim lapses (1-240).")
@click.option("--ask", is_flag=True, help="If it is held, ask the holder to hand it over.")
@click.option("--note", type=TEXT, help="Goes with the claim or the request.")
@forcible
def claim(**arguments: Any) -> None:
    """Claim a task, and the paths it will touch.

    \b
    treadle claim --next
    treadle claim T-0004 --touch 'src/auth/**' --exclusive
    """
    show(call(claims.claim, **arguments), _claimed)


@command
@click.argument("task")
@click.option("--done", is_flag=True, help="Finished: send it to review.")
@click.option("--to", metavar="HANDLE", help="Hand it over, with its paths.")
@click.option("--let-go", is_flag=True, help="Unfinished: put it back.")
@click.option("--note", type=TEXT, help="What the next person should know.")
@forcible
def release(**arguments: Any) -> None:
    """Give up your claim on a task, or free another's by force.

    \b
    treadle release T-0004 --done --note "Tests are in test_limits.py"
    """
    show(
        call(claims.release, **arguments),
        lambda result: task_views.summary(result["task"], "Released"),
    )


def _before_commit() -> None:
    """Only a reservation stops a commit: one in the store, or else one that was last seen."""
    try:
        if not options().site().home.is_paused():
            call(claims.guard, staged=True)
    except TreadleError as error:
        if error.code == "paths_reserved":
            raise
        if error.code != "no_project":
            reservations.check_staged_by_last_seen(options().site())
            line("treadle: this commit was not checked. ", error.message, stream=sys.stderr)


@command
@click.argument("paths", nargs=-1)
@click.option("--staged", is_flag=True, help="Check the files staged for a commit.")
@click.option("--pre-commit", is_flag=True, help="As git's hook: fail only for a reservation.")
def guard(pre_commit: bool, **arguments: Any) -> None:
    """Check that no other agent has reserved these files.

    \b
    treadle guard src/auth/login.py && sed -i s/old/new/ src/auth/login.py
    """
    if pre_commit:
        _before_commit()
    elif not any(arguments.values()):
        raise click.UsageError("Give some paths, or --staged.")
    else:
        result = call(claims.guard, **arguments)
        show(
            result,
            lambda _: line(f"Checked {plural(result['checked'], 'file')}: none is reserved."),
        )
