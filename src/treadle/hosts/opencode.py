"""OpenCode. Its half of the adapter is opencode.js."""

from __future__ import annotations

import os
from collections.abc import Mapping

from treadle import system
from treadle.hosts.base import POWERSHELLS
from treadle.hosts.codex import patch_paths
from treadle.hosts.plugin import PluginHost


class OpenCode(PluginHost):
    name = "opencode"
    title = "OpenCode"
    session_variable = "TREADLE_OPENCODE_SESSION"
    mcp_client = "opencode"
    edit_tools = ("edit", "write", "apply_patch")
    write_tool = "write"
    shell_folder = "workdir"
    plugin_folder = "plugins"
    prompt_options = ("--prompt",)
    after_connecting = "Restart OpenCode."

    def folder(self) -> str:
        base = os.environ.get("XDG_CONFIG_HOME") or os.path.join(os.path.expanduser("~"), ".config")
        return os.environ.get("OPENCODE_CONFIG_DIR") or os.path.join(base, "opencode")

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        if isinstance(patch := tool_input.get("patchText"), str):
            return patch_paths(patch)
        path = tool_input.get("filePath")
        return [path] if isinstance(path, str) else []

    def replaced_paths(self, tool: str, tool_input: Mapping[str, object]) -> list[str]:
        if isinstance(patch := tool_input.get("patchText"), str):
            return patch_paths(patch, only_replaced=True)
        return super().replaced_paths(tool, tool_input)

    def is_powershell(self, payload: Mapping[str, object]) -> bool:
        """Its `bash` tool runs the shell in its settings, or else the user's."""
        shell = str(payload.get("shell") or os.environ.get("SHELL", "")).lower()
        name = os.path.basename(shell).removesuffix(".exe")
        return name in POWERSHELLS if name else system.IS_WINDOWS

    def serves_many(self, process: system.Process) -> bool:
        """Even in a terminal: a session that the user has left for another never ends."""
        return True
