"""`treadle demo`."""

import gc
import sys
from collections.abc import Callable

import click

from treadle.cli.commands.hub import open_browser
from treadle.cli.shared import command, exit_unless, global_options, show
from treadle.cli.terminal import print_line


@command
@click.option("--hub", is_flag=True, help="Show the demo in the dashboard, until Ctrl-C.")
@click.option("--check", is_flag=True, help="Exit 1 unless every outcome was observed.")
def demo(hub: bool, check: bool) -> None:
    """Watch scripted agents share a throwaway repository."""
    from treadle.demo import hub_demo, terminal_demo  # `--help` need not load them

    def narrate(text: str, style: str) -> None:
        if not global_options().json:
            print_line((text, style))
            sys.stdout.flush()

    def offer_link(new_link: Callable[[], str]) -> None:
        url = new_link()
        show({"scripted": True, "url": url}, lambda _: print_line((url, "bold")))
        sys.stdout.flush()
        if open_browser(new_link()):  # each link works once
            narrate("Opened the dashboard in your browser.", "dim")

    if hub and not check:
        gc.enable()
        hub_demo.run_until_interrupted(narrate, offer_link)
        return
    outcomes = hub_demo.check(narrate) if hub else terminal_demo.run_demo(narrate)
    ok = all(outcomes.values())

    def view(_: object) -> None:
        print_line()
        for outcome, observed in outcomes.items():
            print_line(("observed  ", "green") if observed else ("MISSING   ", "red"), outcome)

    items = [{"outcome": outcome, "observed": observed} for outcome, observed in outcomes.items()]
    show({"ok": ok, "scripted": True, "outcomes": items}, view)
    exit_unless(ok or not check)
