"""`treadle mcp` and `hook`, which agent CLIs start."""

import gc
import os

import click

from treadle.cli.shared import command, global_options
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

    gc.freeze()  # the SDK's objects are permanent, so the collector need not scan them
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
    from treadle import hook  # __main__ handles `hook` itself unless an option precedes it

    home = global_options().home
    hook.main(["--host", host, *(["--home", home] if home else [])])
