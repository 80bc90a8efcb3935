"""The adapter for OpenCode. The part that runs inside it is opencode.js."""

from __future__ import annotations

import os
from collections.abc import Mapping

from treadle.hosts.base import POWERSHELLS
from treadle.hosts.codex import patch_paths
from treadle.hosts.js_plugin import JsPluginHost
from treadle.platform import system


class OpenCode(JsPluginHost):
    """The adapter for OpenCode."""

    name = "opencode"
    title = "OpenCode"
    session_variable = "TREADLE_OPENCODE_SESSION"
    mcp_client = "opencode"
    edit_tools = ("edit", "write", "apply_patch")
    write_tool = "write"
    shell_cwd_argument = "workdir"
    plugin_folder = "plugins"
    prompt_options = ("--prompt",)
    post_connect_hint = "Restart OpenCode."

    def settings_folder(self) -> str:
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
        """Return whether the `bash` tool's shell, from settings or `SHELL`, is PowerShell."""
        shell = str(payload.get("shell") or os.environ.get("SHELL", "")).lower()
        name = os.path.basename(shell).removesuffix(".exe")
        return name in POWERSHELLS if name else system.IS_WINDOWS

    def outlives_sessions(self, process: system.Process) -> bool:
        """Return True: even in a terminal, a session that the user switches from never ends."""
        return True
