"""`treadle radar`."""

from typing import Any

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import call, command, paged, show
from treadle.cli.task_views import labelled
from treadle.operations import radar as operations
from treadle.text import some

_PATHS_SHOWN = 12


def _heading(between: operations.Between, verdict: screen.Part) -> None:
    where = " and ".join(between["worktrees"])
    line((" and ".join(between["agents"]), "bold"), "  ", verdict, (f"  in {where}", "dim"))


def _paths(label: str, paths: list[str]) -> None:
    if paths:
        labelled(f"  {label}", some(paths, _PATHS_SHOWN), 12)


def pairs(found: operations.Radar) -> None:
    for item in found["items"]:
        _heading(item, ("would conflict", "red") if item["conflict"] else ("overlap", "yellow"))
        _paths("conflict", item["conflicts"])
        _paths("clean", sorted(set(item["paths"]) - set(item["conflicts"])))
    for each in found["unchecked"]:
        _heading(each, ("not checked", "yellow"))
        _paths("files", each["paths"])
        labelled("  because", each["reason"], 12)


@command
@paged
def radar(**arguments: Any) -> None:
    """Show whose changes overlap, and whose would conflict.

    It compares the agents' worktrees, committed or not, and changes nothing in them.
    """

    def view(found: operations.Radar) -> None:
        pairs(found)
        if not found["total"] and not found["unchecked"]:
            line("No two agents have changed the same file in separate worktrees.")
        screen.rest_of(found, arguments["offset"])

    show(call(operations.radar, **arguments), view)
