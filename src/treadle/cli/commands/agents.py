"""`treadle who`, `report` and `radar`."""

from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.shared import TEXT, call, command, paging_options, show
from treadle.cli.terminal import format_age, print_heading, print_labelled, print_line
from treadle.cli.views import task_views
from treadle.operations.tasks import agents
from treadle.operations.tasks import radar as radar_operations
from treadle.util.text import abbreviate_list, format_duration, plural

_MAX_PATHS_SHOWN = 12


def _print_pair_heading(pair: radar_operations.AgentPair, verdict: terminal.Span) -> None:
    where = " and ".join(pair["worktrees"])
    print_line((" and ".join(pair["agents"]), "bold"), "  ", verdict, (f"  in {where}", "dim"))


def _print_paths(label: str, paths: list[str]) -> None:
    if paths:
        print_labelled(f"  {label}", abbreviate_list(paths, _MAX_PATHS_SHOWN), 12)


def _print_overlaps(result: radar_operations.RadarResult) -> None:
    """Print each pair of agents whose changes overlap or could not be checked.

    Those who conflict with the trunk come first.
    """
    for behind in result["behind"]:
        verdict = (f"conflicts with {behind['branch']}", "red")
        print_line((behind["agent"], "bold"), "  ", verdict, (f"  in {behind['worktree']}", "dim"))
        _print_paths("conflict", behind["conflicts"])
        print_labelled("  next", f"commit there, then merge {behind['branch']} or rebase", 12)
    for overlap in result["items"]:
        _print_pair_heading(
            overlap, ("would conflict", "red") if overlap["conflict"] else ("overlap", "yellow")
        )
        _print_paths("conflict", overlap["conflicts"])
        _print_paths("clean", sorted(set(overlap["paths"]) - set(overlap["conflicts"])))
    for unchecked in result["unchecked"]:
        _print_pair_heading(unchecked, ("not checked", "yellow"))
        _print_paths("files", unchecked["paths"])
        print_labelled("  because", unchecked["reason"], 12)


@command
@paging_options
def radar(**arguments: Any) -> None:
    """Show which agents' changes overlap, and which would conflict.

    Compares the agents' worktrees, including uncommitted changes, without modifying them.
    """

    def view(result: radar_operations.RadarResult) -> None:
        _print_overlaps(result)
        if not (result["total"] or result["unchecked"] or result["behind"]):
            print_line("No two agents have changed the same file in separate worktrees.")
        terminal.print_paging_hint(result, arguments["offset"])

    show(call(radar_operations.radar, **arguments), view)


def _print_agent(agent: agents.AgentResponse) -> None:
    where = " on ".join(filter(None, (agent["worktree"], agent["branch"])))
    idle = format_duration(agent["idle_seconds"] * 1000)
    print_line(
        (agent["handle"], "bold"),
        " (you)" if agent["you"] else "",
        (f"  {agent['life']}", task_views.LIVENESS_STYLES[agent["life"]]),
        (f", idle {idle}" + (f", in {where}" if where else ""), "dim"),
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
        head = (turn["head"] or "no commit")[:9]
        print_labelled("  turn", f"{counts} on {head} ({format_age(turn['at'])} ago)", 10)


@command
@paging_options
def who(**arguments: Any) -> None:
    """Show the project's agents, with their claims, edits and conflicts."""

    def view(page: agents.WhoResult) -> None:
        for agent in page["items"]:
            _print_agent(agent)
        if not page["total"]:
            print_line("No agent is at work here.")
        terminal.print_paging_hint(page, arguments["offset"])
        overlaps = page["radar"]
        if overlaps["total"] or overlaps["unchecked"] or overlaps["behind"]:
            print_heading("Radar")
            _print_overlaps(overlaps)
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
    show(call(agents.report, **arguments), lambda result: print_line("Reported: ", result["stage"]))
