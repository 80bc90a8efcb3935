"""`treadle whoami`, `who`, `report` and `status`."""

from typing import Any

import click

from treadle.cli import screen, task_views
from treadle.cli.screen import ago, line
from treadle.cli.shared import TEXT, call, command, paged, show
from treadle.cli.task_views import labelled
from treadle.operations import agents, boards, shapes
from treadle.text import age, plural, some


def _mine(claims: list[shapes.Task], waiting: list[shapes.Waiting]) -> None:
    if claims:
        task_views.heading("You hold")
        task_views.rows(claims, 2, with_status=True)
    if waiting:
        task_views.heading("For you")
    for item in waiting:
        screen.block(item["message"], 2)


def _identity(me: agents.Identity) -> None:
    kinds = {
        "session": f"a {me['host']} session",
        "handle": "a plain handle",
        "operator": "the person",
    }
    line((me["handle"], "bold"), f" ({kinds[me['kind']]}) in the project ", (me["project"], "bold"))
    if me["access_hint"]:
        screen.block(me["access_hint"], 0, "yellow")
    if me["unread"]:
        line((f"{plural(me['unread'], 'unread message')}: `treadle mail inbox`", "yellow"))
    _mine(me["claims"], me["waiting"])
    task_views.petitions("You wait for the operator on", me["asked"])
    if me["notices"]:
        task_views.heading("Notices")
    for notice in me["notices"]:
        screen.block(f"{notice['by']}, {ago(notice['at'])} ago", 2, "dim")
        screen.block(notice["text"], 4)


@command
def whoami() -> None:
    """Show who Treadle takes you for, and what waits for you."""
    show(call(agents.whoami), _identity)


def _agent(agent: agents.Agent) -> None:
    where = " on ".join(filter(None, (agent["worktree"], agent["branch"])))
    line(
        (agent["handle"], "bold"),
        " (you)" if agent["you"] else "",
        (f"  {agent['life']}", task_views.LIFE_STYLES[agent["life"]]),
        (f", idle {age(agent['idle_seconds'] * 1000)}{f', in {where}' if where else ''}", "dim"),
    )
    for task in agent["claims"]:
        labelled("  holds", f"{task['id']} {task['title']}", 10)
        if task["claim"] and task["claim"]["touches"]:
            labelled("", task_views.paths(task["claim"]), 10)
    if said := agent["report"]:
        note = f": {said['note']}" if said["note"] else ""
        labelled("  says", f"{said['stage']}{note} ({ago(said['at'])} ago)", 10)
    if files := agent["files"]:
        more = agent["files_total"] - len(files)
        labelled("  edited", ", ".join(files) + (f" and {more} more" if more else ""), 10)
    if turn := agent["turn"]:
        counts = plural(turn["files_changed"], "file")
        counts += f", +{turn['lines_added']} -{turn['lines_removed']}"
        labelled(
            "  turn", f"{counts} on {(turn['head'] or 'no commit')[:9]} ({ago(turn['at'])} ago)", 10
        )


@command
@paged
def who(**arguments: Any) -> None:
    """Show the agents here, with their claims and edited files."""

    def view(page: shapes.Page[agents.Agent]) -> None:
        for agent in page["items"]:
            _agent(agent)
        if not page["total"]:
            line("No agent is at work here.")
        screen.rest_of(page, arguments["offset"])

    show(call(agents.who, **arguments), view)


@command
@click.argument("stage", type=TEXT)
@click.option("--note", type=TEXT, help="One more line of detail.")
def report(**arguments: Any) -> None:
    """Say what you are doing now, for `who` to show.

    \b
    treadle report "writing tests" --note "3 of 5 pass"
    """
    show(call(agents.report, **arguments), lambda said: line("Reported: ", said["stage"]))


def _status(found: boards.Status) -> None:
    line((found["project"], "bold"), (f"  you are {found['handle']}", "dim"))
    counts = ", ".join(f"{count:,} {name}" for name, count in found["counts"].items() if count)
    labelled("  tasks", f"{counts} ({found['ready']:,} ready)" if counts else "none", 10)
    labelled("  agents", some(found["agents"], 8) or "none", 10)
    _mine(found["claims"], found["waiting"])
    line()
    line(("Next: ", "bold"), found["next"])


@command
def status() -> None:
    """Show where things stand, and what to do next."""
    show(call(boards.status), _status)
