"""Following a worker: plain lines, and on a terminal a live table below them."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any

from treadle.cli import run_views, screen
from treadle.cli.screen import line
from treadle.cli.shared import options
from treadle.cli.task_views import labelled
from treadle.operations.site import Site
from treadle.operations.watchers import AtWork, Watcher
from treadle.text import plural

if TYPE_CHECKING:
    from treadle.cli.work_table import LiveTable
    from treadle.operations.working import Worked

_LABEL = 13


def _row(label: str, text: str) -> None:
    labelled(f"  {label}", text, _LABEL)


def _orders(orders: Mapping[str, Any]) -> None:
    limits = orders["limits"]
    line(
        (f"{plural(orders['total'], 'task')} for {orders['target']}", "bold"),
        (f" at {orders['base'][:10]}", "dim"),
    )
    for task in orders["tasks"]:
        note = "" if task["ready"] else " (once it is ready)"
        note = f" ({task['run']})" if task["run"] else note
        title = screen.fit(task["title"], screen.width() - 12 - len(note))
        line(f"  {task['id']}  ", title, (note, "dim"))
    if more := orders["total"] - len(orders["tasks"]):
        line((f"  and {more:,} more", "dim"))
    line(("Permissions", "bold"))
    if orders["owners"]:
        names = " and ".join(orders["owners"])
        _row("runs of", "anyone" if orders["anyone"] else f"{names}, and nobody else")
    for role, lanes in (("agent", orders["lanes"]), ("reviewer", orders["reviewers"])):
        for lane in lanes:
            name = run_views.lane_name(lane)
            _row(role, f"{name}: {lane['permissions']}. Billing: {lane['billing']}.")
    _row("sandbox", run_views.sandbox(orders["sandbox"]))
    for name, check in orders["checks"].items():
        _row("check", f"{name}: {check}")
    _row("merge", run_views.delivery(orders))
    line(("Limits", "bold"))
    budget = "none" if limits["budget_usd"] is None else f"${limits['budget_usd']:,.2f}"
    _row("budget", budget)
    waiting = f"at most {limits['max_waiting']} runs waiting for a merge"
    _row("jobs", f"{limits['jobs']} at once; {waiting}")
    each = f"{plural(limits['attempts'], 'run')} of {plural(limits['rounds'], 'round')}"
    _row("each task", f"{each}; {run_views.deadline(limits)}")
    for warning in orders["warnings"]:
        screen.warn(warning)
    line()


class _Lines(Watcher):
    """With --json they go to standard error. A reader that has gone does not stop the work."""

    def __init__(self) -> None:
        self.stream = sys.stderr if options().json else sys.stdout

    def _parts(self, run: str | None, text: str) -> list[tuple[str, str]]:
        style = run_views.STYLES.get(text.partition(" ")[0].rstrip(":"), "")
        return [
            (time.strftime("%H:%M:%S "), "dim"),
            (f"{run}  " if run else "", "bold"),
            (text, style),
        ]

    def begin(self, orders: Mapping[str, Any]) -> None:
        with redirect_stdout(self.stream):
            _orders(orders)
        self.stream.flush()

    def say(self, run: str | None, text: str) -> None:
        with suppress(OSError):
            line(*self._parts(run, text.partition("\n")[0]), stream=self.stream)
            self.stream.flush()

    def close(self) -> None:
        pass


class _Table(_Lines):
    def __init__(self) -> None:
        super().__init__()
        self._table: LiveTable | None = None

    def say(self, run: str | None, text: str) -> None:
        if self._table is None:
            super().say(run, text)
        else:
            self._table.print_above(self._parts(run, text.partition("\n")[0]))

    def tick(self, at_work: list[AtWork], outcomes: list[str], spent_usd: float) -> None:
        from treadle.cli.work_table import LiveTable  # rich is slow to load

        self._table = self._table or LiveTable(self.stream)
        self._table.update(at_work, outcomes, spent_usd)

    def close(self) -> None:
        if self._table:
            self._table.close()


@contextmanager
def watching() -> Iterator[Site]:
    """Lets the command's own process be the worker."""
    gc.enable()
    site, is_terminal = options().site(), sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    site.owns_process = True
    site.watcher = watcher = _Table() if is_terminal and not options().json else _Lines()
    try:
        yield site
    finally:
        watcher.close()


def summary(worked: Worked) -> None:
    if worked["runs"]:
        line()
        run_views.rows(worked["runs"])
    for task, why in worked["left"].items():
        line((f"{task} is left to you: ", "yellow"), why)
    screen.block(f"Stopped ({worked['reason']}). {worked['detail']}{run_views.spent(worked)}", 0)
