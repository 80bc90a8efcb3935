"""`treadle mcp`, `hook` and `demo`."""

import gc
import os
import sys
from collections.abc import Callable

import click

from treadle.cli.screen import line
from treadle.cli.shared import command, exit_unless, options, show
from treadle.hosts import HOSTS, bundle
from treadle.mcp.toolsets import NAMES


@command
@click.option(
    "--toolset",
    "toolsets",
    multiple=True,
    type=click.Choice(NAMES),
    help="treadle (the default) is an agent's daily work; all is everything an agent may call. "
    "The others have other programs' tool names. Repeat it to combine them.",
)
@click.option(
    "--no-shell",
    is_flag=True,
    help="For a program of your own that starts servers: its other commands are not this agent's.",
)
def mcp(toolsets: tuple[str, ...], no_shell: bool) -> None:
    """Serve MCP on standard input and output.

    \b
    treadle mcp --toolset treadle --toolset kanban
    """
    from treadle.mcp import models

    models.build_on_first_use()
    from treadle.mcp import server

    gc.freeze()  # what the SDK has just loaded is there for good, and need never be scanned
    gc.enable()
    host = HOSTS.get(os.environ.get(bundle.SERVER_VARIABLE, ""))
    is_spare = host and bundle.gives_way(host)
    names = [] if is_spare else list(toolsets) or ["treadle"]
    server.serve(options().site, names, has_shell=not no_shell)


@command
@click.option("--host", required=True, metavar="HOST", help=f"One of: {', '.join(HOSTS)}.")
def hook(host: str) -> None:
    """Answer a host's hook event. `connect` sets this up.

    \b
    treadle hook --host claude < event.json
    """
    from treadle import hook  # only when an option came first; see __main__

    home = options().home
    hook.main(["--host", host, *(["--home", home] if home else [])])


@command
@click.option("--hub", is_flag=True, help="Show them in the dashboard, until Ctrl-C.")
@click.option("--check", is_flag=True, help="Exit 1 unless every outcome was observed.")
def demo(hub: bool, check: bool) -> None:
    """Watch scripted agents share a throwaway repository."""
    from treadle.cli.hub import browse
    from treadle.demo import showroom, story

    def tell(text: str, style: str) -> None:
        if not options().json:
            line((text, style))
            sys.stdout.flush()

    def invite(new_link: Callable[[], str]) -> None:
        url = new_link()
        show({"scripted": True, "url": url}, lambda _: line((url, "bold")))
        sys.stdout.flush()
        if browse(new_link()):  # each link works once
            tell("Opened the dashboard in your browser.", "dim")

    if hub and not check:
        gc.enable()
        showroom.keep_open(tell, invite)
        return
    outcomes = showroom.check(tell) if hub else story.play(tell)
    ok = all(outcomes.values())

    def view(_: object) -> None:
        line()
        for outcome, observed in outcomes.items():
            line(("observed  ", "green") if observed else ("MISSING   ", "red"), outcome)

    items = [{"outcome": outcome, "observed": observed} for outcome, observed in outcomes.items()]
    show({"ok": ok, "scripted": True, "outcomes": items}, view)
    exit_unless(ok or not check)
