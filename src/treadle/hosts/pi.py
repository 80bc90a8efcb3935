"""pi. Its half of the adapter is pi.js."""

from __future__ import annotations

import os
from collections.abc import Mapping

from treadle import system
from treadle.hosts.plugin import PluginHost

_ODD_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")


class Pi(PluginHost):
    name = "pi"
    title = "pi"
    session_variable = "TREADLE_PI_SESSION"
    mcp_client = "pi"
    edit_tools = ("edit", "write")
    write_tool = "write"
    plugin_folder = "extensions"
    after_connecting = "Restart pi, or type /reload in it."

    def folder(self) -> str:
        default = os.path.join("~", ".pi", "agent")
        return os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or default)

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        """As pi reads a path."""
        path = tool_input.get("path")
        if not isinstance(path, str):
            return []
        return [os.path.expanduser(path.removeprefix("@").translate(_ODD_SPACES))]

    def is_program(self, process: system.Process) -> bool:
        return process.name == self.name  # not pip or pipx
