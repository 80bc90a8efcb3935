"""`treadle who` and `report`."""

from typing import Any

import click

from treadle.cli import radar, screen, task_views
from treadle.cli.screen import ago, line
from treadle.cli.shared import TEXT, call, command, paged, show
from treadle.cli.task_views import labelled
from treadle.operations import agents
from treadle.text import age, plural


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
    if used := agent["context"]:
        of_window = f" of {used['window']:,}" if used["window"] else ""
        labelled("  context", f"{used['tokens']:,}{of_window} tokens", 10)
    if turn := agent["turn"]:
        counts = plural(turn["files_changed"], "file")
        counts += f", +{turn['lines_added']} -{turn['lines_removed']}"
        labelled(
            "  turn", f"{counts} on {(turn['head'] or 'no commit')[:9]} ({ago(turn['at'])} ago)", 10
        )


@command
@paged
def who(**arguments: Any) -> None:
    """Show the agents here, with their claims, edits and conflicts."""

    def view(page: agents.Company) -> None:
        for agent in page["items"]:
            _agent(agent)
        if not page["total"]:
            line("No agent is at work here.")
        screen.rest_of(page, arguments["offset"])
        found = page["radar"]
        if found["total"] or found["unchecked"]:
            task_views.heading("Radar")
            radar.pairs(found)
        if more := found["total"] - len(found["items"]):
            line((f"{more:,} more: `treadle radar`", "dim"))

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
