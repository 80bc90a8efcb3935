"""The live table of what a worker has in hand. A terminal that has gone does not stop the work."""

from collections import Counter
from contextlib import suppress
from typing import TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from treadle import system
from treadle.operations.watchers import AtWork
from treadle.text import age, inert


def _rows(at_work: list[AtWork]) -> Table:
    table = Table.grid(padding=(0, 2), expand=True)
    for ratio in (None, None, None, None, 1, 1):
        table.add_column(no_wrap=True, ratio=ratio)
    for job in at_work:
        table.add_row(
            Text(job["run"], "bold"),
            Text(job["task"]),
            Text(job["state"], "cyan"),
            Text(age(system.now() - job["since"]), "dim"),
            Text(inert(job["title"])),
            Text(inert(job["activity"]), "dim"),
        )
    return table


def _footer(jobs: int, outcomes: list[str], spent_usd: float) -> Text:
    parts = [f"{jobs} at work", *(f"{count} {state}" for state, count in Counter(outcomes).items())]
    parts += [f"${spent_usd:,.2f} spent"] if spent_usd else []
    return Text(f"{', '.join(parts)}. Ctrl-C stops.", "dim")


class LiveTable:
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
        with suppress(OSError):
            self._live.console.print(Text.assemble(*((inert(t), style) for t, style in parts)))

    def update(self, at_work: list[AtWork], outcomes: list[str], spent_usd: float) -> None:
        footer = _footer(len(at_work), outcomes, spent_usd)
        with suppress(OSError):
            self._live.update(Group(Text(), _rows(at_work), footer), refresh=True)

    def close(self) -> None:
        with suppress(OSError):
            self._live.stop()
