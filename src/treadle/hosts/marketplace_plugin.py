"""The plugin that Claude Code and Codex install from Treadle's repository.

Its files are in `treadle/plugin`. Its hooks and server defer to those of `connect` and of a lane,
so that nothing runs twice.
"""

from __future__ import annotations

import os

from treadle.hosts.base import MCP_SERVER_NAME, Host

SERVER_VARIABLE = "TREADLE_PLUGIN"
"""The variable that names the host to the plugin's server.

Codex needs none: it prefers the server in its own settings.
"""
LANE_VARIABLE = "TREADLE_LANE_HOST"
"""The variable that names a host which a lane has started with its own hooks."""


def is_treadle_plugin(plugin: str) -> bool:
    """Return whether a plugin, which hosts list as NAME@MARKETPLACE, is Treadle's."""
    return plugin.partition("@")[0] == MCP_SERVER_NAME


def is_superseded(host: Host) -> bool:
    """Return whether a lane or `connect` has hooked the host, so the plugin must not run."""
    if os.environ.get(LANE_VARIABLE) == host.name:
        return True
    try:
        with open(host.hooks_file(), "rb") as file:
            return f" hook --host {host.name} ".encode() in file.read()
    except OSError:
        return False
