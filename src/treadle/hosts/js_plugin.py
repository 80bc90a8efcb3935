"""The base for hosts that have no command hooks, and load a JavaScript plugin instead.

The plugin sends Claude Code's events with the host's own tool names, and reads the same replies.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.hosts.base import (
    MANAGED_FILE_MARKER,
    MCP_SERVER_NAME,
    Host,
    ManagedFile,
    server_summary,
)


def _read_script(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), f"{name}.js"), encoding="utf-8") as file:
        return file.read()


class JsPluginHost(Host):
    """A host that is connected by a JavaScript file in its settings folder."""

    plugin_folder: str
    """The subfolder of its settings in which the host looks for plugins."""
    shell_tools: tuple[str, ...] = ("bash",)
    silent_event_types = ("start", "before_tool")

    def managed_files(self, server: list[str], tools: list[str]) -> list[ManagedFile]:
        """Return the plugin as one self-contained file, so that it loads even without Treadle."""
        mcp_index = server.index("mcp")
        launch = json.dumps({"program": server[:mcp_index], "options": server[mcp_index + 1 :]})
        shared = _read_script("plugin").replace('{ program: ["treadle"], options: [] }', launch)
        host_lines = [
            line for line in _read_script(self.name).split("\n") if '"./plugin.js"' not in line
        ]
        # Unexported, because OpenCode takes every export for a plugin.
        text = "\n".join(
            [f"// {MANAGED_FILE_MARKER}", shared.replace("\nexport ", "\n"), *host_lines]
        )
        path = os.path.join(self.settings_folder(), self.plugin_folder, f"{MCP_SERVER_NAME}.js")
        summary = [("a script that passes on", f"{self.title}'s events"), server_summary(server)]
        return [ManagedFile(path, text, summary)]

    def session_id_from_meta(self, meta: Mapping[str, object]) -> object:
        return meta.get(f"{MCP_SERVER_NAME}/{self.mcp_client}")
