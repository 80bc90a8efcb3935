"""The live table of a worker's active runs. A closed terminal does not stop the worker."""

from collections import Counter
from contextlib import suppress
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from treadle.operations.core.progress_reporter import ActiveRun
from treadle.platform import system
from treadle.util.text import escape_controls, format_duration


def _build_table(active_runs: list[ActiveRun]) -> Table:
    table = Table.grid(padding=(0, 2), expand=True)
    for ratio in (None, None, None, None, 1, 1):
        table.add_column(no_wrap=True, ratio=ratio)
    for run in active_runs:
        table.add_row(
            Text(run["run"], "bold"),
            Text(run["task"]),
            Text(run["state"], "cyan"),
            Text(format_duration(system.now() - run["since"]), "dim"),
            Text(escape_controls(run["title"])),
            Text(escape_controls(run["activity"]), "dim"),
        )
    return table


def _build_footer(jobs: int, outcomes: list[str], spent_usd: float) -> Text:
    parts = [f"{jobs} at work", *(f"{count} {state}" for state, count in Counter(outcomes).items())]
    parts += [f"${spent_usd:,.2f} spent"] if spent_usd else []
    return Text(f"{', '.join(parts)}. Ctrl-C stops.", "dim")


class LiveTable:
    """A table at the bottom of the terminal that is redrawn in place."""

    def __init__(self, stream: TextIO) -> None:
        self._live = Live(
            console=Console(file=stream),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with suppress(OSError):
            self._live.start()

    def print_above(self, parts: list[tuple[str, str]]) -> None:
        """Print a line of (text, style) pairs above the table."""
        with suppress(OSError):
            self._live.console.print(
                Text.assemble(*((escape_controls(text), style) for text, style in parts))
            )

    def update(self, active_runs: list[ActiveRun], outcomes: list[str], spent_usd: float) -> None:
        footer = _build_footer(len(active_runs), outcomes, spent_usd)
        with suppress(OSError):
            self._live.update(Group(Text(), _build_table(active_runs), footer), refresh=True)

    def close(self) -> None:
        with suppress(OSError):
            self._live.stop()
