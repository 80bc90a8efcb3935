"""Hosts that have no command hooks, and load a JavaScript file of ours instead.

That file sends Claude Code's events with the host's own tool names, and reads the same replies.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.hosts.base import OWN_FILE_MARK, SERVER, Host, OwnFile, server_gist


def _source(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.js"), encoding="utf-8") as file:
        return file.read()


class PluginHost(Host):
    plugin_folder: str
    """Where within its settings the host looks for such files."""
    shell_tools: tuple[str, ...] = ("bash",)
    mute_at = ("start", "before_tool")

    def own_files(self, server: list[str], tools: list[str]) -> list[OwnFile]:
        """One file that needs no other, so that it still loads when Treadle has gone."""
        at = server.index("mcp")
        launch = json.dumps({"program": server[:at], "options": server[at + 1 :]})
        shared = _source("plugin").replace('{ program: ["treadle"], options: [] }', launch)
        own = [line for line in _source(self.name).split("\n") if '"./plugin.js"' not in line]
        # Unexported, because OpenCode takes every export for a plugin.
        text = "\n".join([f"// {OWN_FILE_MARK}", shared.replace("\nexport ", "\n"), *own])
        path = os.path.join(self.folder(), self.plugin_folder, f"{SERVER}.js")
        gist = [("a script that passes on", f"{self.title}'s events"), server_gist(server)]
        return [OwnFile(path, text, gist)]

    def session_in_call(self, meta: Mapping[str, object]) -> object:
        return meta.get(f"{SERVER}/{self.mcp_client}")
