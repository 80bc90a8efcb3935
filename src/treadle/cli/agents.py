"""`treadle who`, `report` and `radar`."""

from typing import Any

import click

from treadle.cli import radar, screen, task_views
from treadle.cli.screen import format_age, print_line
from treadle.cli.shared import TEXT, call, command, paging_options, show
from treadle.cli.task_views import print_labelled
from treadle.operations import agents
from treadle.text import format_duration, plural


def _print_agent(agent: agents.AgentResponse) -> None:
    where = " on ".join(filter(None, (agent["worktree"], agent["branch"])))
    print_line(
        (agent["handle"], "bold"),
        " (you)" if agent["you"] else "",
        (f"  {agent['life']}", task_views.LIVENESS_STYLES[agent["life"]]),
        (
            ", idle "
            f"{format_duration(agent['idle_seconds'] * 1000)}{f', in {where}' if where else ''}",
            "dim",
        ),
    )
    for task in agent["claims"]:
        print_labelled("  holds", f"{task['id']} {task['title']}", 10)
        if task["claim"] and task["claim"]["touches"]:
            print_labelled("", task_views.format_paths(task["claim"]), 10)
    if last_report := agent["report"]:
        note = f": {last_report['note']}" if last_report["note"] else ""
        print_labelled(
            "  says", f"{last_report['stage']}{note} ({format_age(last_report['at'])} ago)", 10
        )
    if files := agent["files"]:
        more = agent["files_total"] - len(files)
        print_labelled("  edited", ", ".join(files) + (f" and {more} more" if more else ""), 10)
    if context := agent["context"]:
        of_window = f" of {context['window']:,}" if context["window"] else ""
        print_labelled("  context", f"{context['tokens']:,}{of_window} tokens", 10)
    if turn := agent["turn"]:
        counts = plural(turn["files_changed"], "file")
        counts += f", +{turn['lines_added']} -{turn['lines_removed']}"
        print_labelled(
            "  turn",
            f"{counts} on {(turn['head'] or 'no commit')[:9]} ({format_age(turn['at'])} ago)",
            10,
        )


@command
@paging_options
def who(**arguments: Any) -> None:
    """Show the project's agents, with their claims, edits and conflicts."""

    def view(page: agents.WhoResult) -> None:
        for agent in page["items"]:
            _print_agent(agent)
        if not page["total"]:
            print_line("No agent is at work here.")
        screen.print_paging_hint(page, arguments["offset"])
        overlaps = page["radar"]
        if overlaps["total"] or overlaps["unchecked"]:
            task_views.print_heading("Radar")
            radar._print_overlaps(overlaps)
        if more := overlaps["total"] - len(overlaps["items"]):
            print_line((f"{more:,} more: `treadle radar`", "dim"))

    show(call(agents.who, **arguments), view)


@command
@click.argument("stage", type=TEXT)
@click.option("--note", type=TEXT, help="One more line of detail.")
def report(**arguments: Any) -> None:
    """Report what you are working on, for `who` to show.

    \b
    treadle report "writing tests" --note "3 of 5 pass"
    """
    show(call(agents.report, **arguments), lambda said: print_line("Reported: ", said["stage"]))
