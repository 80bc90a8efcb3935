"""`treadle radar`."""

from typing import Any

from treadle.cli import screen
from treadle.cli.screen import print_line
from treadle.cli.shared import call, command, paging_options, show
from treadle.cli.task_views import print_labelled
from treadle.operations import radar as operations
from treadle.text import abbreviate_list

_MAX_PATHS_SHOWN = 12


def _print_pair_heading(pair: operations.AgentPair, verdict: screen.Span) -> None:
    where = " and ".join(pair["worktrees"])
    print_line((" and ".join(pair["agents"]), "bold"), "  ", verdict, (f"  in {where}", "dim"))


def _print_paths(label: str, paths: list[str]) -> None:
    if paths:
        print_labelled(f"  {label}", abbreviate_list(paths, _MAX_PATHS_SHOWN), 12)


def _print_overlaps(result: operations.RadarResult) -> None:
    """Print each pair of agents whose changes overlap or could not be checked."""
    for item in result["items"]:
        _print_pair_heading(
            item, ("would conflict", "red") if item["conflict"] else ("overlap", "yellow")
        )
        _print_paths("conflict", item["conflicts"])
        _print_paths("clean", sorted(set(item["paths"]) - set(item["conflicts"])))
    for each in result["unchecked"]:
        _print_pair_heading(each, ("not checked", "yellow"))
        _print_paths("files", each["paths"])
        print_labelled("  because", each["reason"], 12)


@command
@paging_options
def radar(**arguments: Any) -> None:
    """Show which agents' changes overlap, and which would conflict.

    Compares the agents' worktrees, including uncommitted changes, without modifying them.
    """

    def view(result: operations.RadarResult) -> None:
        _print_overlaps(result)
        if not result["total"] and not result["unchecked"]:
            print_line("No two agents have changed the same file in separate worktrees.")
        screen.print_paging_hint(result, arguments["offset"])

    show(call(operations.radar, **arguments), view)
