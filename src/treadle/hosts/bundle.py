"""The plugin that Claude Code and Codex install from our repository. See `treadle/plugin`.

Its hooks and its server give way to those of `connect` and of a lane, so that nothing runs twice.
"""

from __future__ import annotations

import os

from treadle.hosts.base import SERVER, Host

SERVER_VARIABLE = "TREADLE_PLUGIN"
"""Names the host to the plugin's server. Codex needs none: it prefers its own settings' server."""
LANE_VARIABLE = "TREADLE_LANE_HOST"
"""Names a host that a lane has started with hooks of its own."""


def is_ours(plugin: str) -> bool:
    """Hosts list plugins as NAME@MARKETPLACE."""
    return plugin.partition("@")[0] == SERVER


def gives_way(host: Host) -> bool:
    if os.environ.get(LANE_VARIABLE) == host.name:
        return True
    try:
        with open(host.hooks_file(), "rb") as file:
            return f" hook --host {host.name} ".encode() in file.read()
    except OSError:
        return False
