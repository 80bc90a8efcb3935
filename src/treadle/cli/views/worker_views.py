"""A worker's progress: plain lines, and on a terminal a live table below them."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Any

from treadle.cli import terminal
from treadle.cli.shared import global_options
from treadle.cli.terminal import print_labelled, print_line
from treadle.cli.views import run_views
from treadle.operations.core.executor import Executor
from treadle.operations.core.progress_reporter import ActiveRun, ProgressReporter
from treadle.util.text import plural

if TYPE_CHECKING:
    from treadle.cli.views.worker_table import LiveTable
    from treadle.operations.runs.worker import WorkResult

_LABEL_WIDTH = 13


def _print_row(label: str, text: str) -> None:
    print_labelled(f"  {label}", text, _LABEL_WIDTH)


def _print_options(options: Mapping[str, Any]) -> None:
    """Print what a worker will do: its tasks, permissions and limits."""
    limits = options["limits"]
    print_line(
        (f"{plural(options['total'], 'task')} for {options['target']}", "bold"),
        (f" at {options['base'][:10]}", "dim"),
    )
    for task in options["tasks"]:
        note = "" if task["ready"] else " (once it is ready)"
        note = f" ({task['run']})" if task["run"] else note
        title = terminal.truncate(task["title"], terminal.width() - 12 - len(note))
        print_line(f"  {task['id']}  ", title, (note, "dim"))
    if more := options["total"] - len(options["tasks"]):
        print_line((f"  and {more:,} more", "dim"))
    print_line(("Permissions", "bold"))
    if options["owners"]:
        names = " and ".join(options["owners"])
        _print_row("runs of", "anyone" if options["anyone"] else f"{names}, and nobody else")
    for role, lanes in (("agent", options["lanes"]), ("reviewer", options["reviewers"])):
        for lane in lanes:
            name = run_views.format_lane(lane)
            _print_row(role, f"{name}: {lane['permissions']}. Billing: {lane['billing']}.")
    _print_row("sandbox", run_views.format_sandbox(options["sandbox"]))
    for name, check in options["checks"].items():
        _print_row("check", f"{name}: {check}")
    _print_row("merge", run_views.format_delivery(options))
    print_line(("Limits", "bold"))
    budget = "none" if limits["budget_usd"] is None else f"${limits['budget_usd']:,.2f}"
    _print_row("budget", budget)
    waiting = f"at most {limits['max_waiting']} runs waiting for a merge"
    _print_row("jobs", f"{limits['jobs']} at once; {waiting}")
    per_task = f"{plural(limits['attempts'], 'run')} of {plural(limits['rounds'], 'round')}"
    _print_row("each task", f"{per_task}; {run_views.format_deadline(limits)}")
    for warning in options["warnings"]:
        terminal.warn(warning)
    print_line()


class _LineReporter(ProgressReporter):
    """A reporter that prints a line for each event, to standard error with --json.

    A closed output stream does not stop the worker.
    """

    def __init__(self) -> None:
        self.stream = sys.stderr if global_options().json else sys.stdout

    def _format_event(self, run: str | None, text: str) -> list[tuple[str, str]]:
        style = run_views.STYLES.get(text.partition(" ")[0].rstrip(":"), "")
        return [
            (time.strftime("%H:%M:%S "), "dim"),
            (f"{run}  " if run else "", "bold"),
            (text, style),
        ]

    def begin(self, options: Mapping[str, Any]) -> None:
        with redirect_stdout(self.stream):
            _print_options(options)
        self.stream.flush()

    def notify(self, run: str | None, text: str) -> None:
        with suppress(OSError):
            print_line(*self._format_event(run, text.partition("\n")[0]), stream=self.stream)
            self.stream.flush()

    def close(self) -> None:
        pass


class _TableReporter(_LineReporter):
    """A reporter that also keeps a live table of the active runs."""

    def __init__(self) -> None:
        super().__init__()
        self._table: LiveTable | None = None

    def notify(self, run: str | None, text: str) -> None:
        if self._table is None:
            super().notify(run, text)
        else:
            self._table.print_above(self._format_event(run, text.partition("\n")[0]))

    def tick(self, at_work: list[ActiveRun], outcomes: list[str], spent_usd: float) -> None:
        from treadle.cli.views.worker_table import LiveTable  # rich is slow to load

        self._table = self._table or LiveTable(self.stream)
        self._table.update(at_work, outcomes, spent_usd)

    def close(self) -> None:
        if self._table:
            self._table.close()


@contextmanager
def foreground_worker() -> Iterator[Executor]:
    """Let the command's own process act as the worker, and print its progress."""
    gc.enable()
    executor = global_options().executor()
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    executor.owns_process = True
    reporter = _TableReporter() if is_terminal and not global_options().json else _LineReporter()
    executor.reporter = reporter
    try:
        yield executor
    finally:
        reporter.close()


def print_summary(result: WorkResult) -> None:
    """Print a stopped worker's runs, the tasks that it left, and why it stopped."""
    if result["runs"]:
        print_line()
        run_views.print_rows(result["runs"])
    for task, reason in result["left"].items():
        print_line((f"{task} is left to you: ", "yellow"), reason)
    terminal.print_block(
        f"Stopped ({result['reason']}). {result['detail']}{run_views.format_spent(result)}", 0
    )
