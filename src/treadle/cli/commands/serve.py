"""`treadle mcp`, `hook` and `demo`."""

import gc
import os
import sys
from collections.abc import Callable

import click

from treadle.cli.shared import command, exit_unless, global_options, show
from treadle.cli.terminal import print_line
from treadle.hosts import HOSTS, marketplace_plugin
from treadle.mcp.compat import TOOLSET_NAMES


@command
@click.option(
    "--toolset",
    "toolsets",
    multiple=True,
    type=click.Choice(TOOLSET_NAMES),
    help="treadle (the default) has an agent's daily tools; all has every tool it may call. "
    "The others use other programs' tool names. Repeat it to combine them.",
)
@click.option(
    "--no-shell",
    is_flag=True,
    help="For your own program that starts servers: its other commands do not act as this agent.",
)
def mcp(toolsets: tuple[str, ...], no_shell: bool) -> None:
    """Serve MCP on standard input and output.

    \b
    treadle mcp --toolset treadle --toolset kanban
    """
    from treadle.mcp import deferred_models

    deferred_models.build_on_first_use()
    from treadle.mcp import stdio

    gc.freeze()  # what the SDK has just loaded is permanent, and need never be scanned
    gc.enable()
    host = HOSTS.get(os.environ.get(marketplace_plugin.SERVER_VARIABLE, ""))
    is_redundant = host and marketplace_plugin.is_superseded(host)
    names = [] if is_redundant else list(toolsets) or ["treadle"]
    stdio.serve(global_options().executor, names, has_shell=not no_shell)


@command
@click.option("--host", required=True, metavar="HOST", help=f"One of: {', '.join(HOSTS)}.")
def hook(host: str) -> None:
    """Handle an agent CLI's hook event. `connect` sets this up.

    \b
    treadle hook --host claude < event.json
    """
    from treadle import hook  # only when an option came first; see __main__

    home = global_options().home
    hook.main(["--host", host, *(["--home", home] if home else [])])


@command
@click.option("--hub", is_flag=True, help="Show the demo in the dashboard, until Ctrl-C.")
@click.option("--check", is_flag=True, help="Exit 1 unless every outcome was observed.")
def demo(hub: bool, check: bool) -> None:
    """Watch scripted agents share a throwaway repository."""
    from treadle.cli.commands.hub import open_browser
    from treadle.demo import hub_demo, terminal_demo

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
