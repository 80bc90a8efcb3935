"""The adapter for Claude Code."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.hosts.base import (
    EXIT_WOKEN,
    MCP_SERVER_NAME,
    TOOL_FAILED_EVENT,
    WAITER_TIMEOUT,
    ContextUsage,
    Host,
    SettingsEntry,
    approval_summary,
    parse_token_count,
    server_summary,
)
from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONTEXT_TOKEN_FIELDS = ("input", "cache_creation_input", "cache_read_input", "output")


class Claude(Host):
    """The adapter for Claude Code."""

    name = "claude"
    title = "Claude Code"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    mcp_client = "claude-code"
    edit_tools = ("Edit", "Write", "MultiEdit", "NotebookEdit")
    write_tool = "Write"
    shell_tools = ("Bash", "PowerShell", "Monitor", "ExitWorktree")
    event_types = {**Host.event_types, TOOL_FAILED_EVENT: "after_tool"}  # noqa: RUF012
    usage_markers = (b'"usage"', b'"compact_boundary"')
    prompt_options = ("--",)  # or an option that takes a list would take the prompt too
    post_connect_hint = "Restart Claude Code."

    def settings_folder(self) -> str:
        return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(
            os.path.expanduser("~"), ".claude"
        )

    def hooks_file(self) -> str:
        return os.path.join(self.settings_folder(), "settings.json")

    def other_skills_folders(self) -> list[str]:
        return []

    def has_plugin(self) -> bool:
        from treadle.hosts import marketplace_plugin
        from treadle.hosts.json_value import load_settings

        plugins = load_settings(self.hooks_file(), json.loads)["enabledPlugins"]
        return any(
            marketplace_plugin.is_treadle_plugin(name) and plugins[name] for name in plugins.keys
        )

    def settings_entries(
        self, hook: str, server: list[str], tools: list[str]
    ) -> list[SettingsEntry]:
        settings = self.hooks_file()
        state_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
        state, allow = os.path.join(state_folder, ".claude.json"), ["permissions", "allow"]
        # Without alwaysLoad the model sees the tools only after searching for them.
        definition = {"type": "stdio", "command": server[0], "args": server[1:], "alwaysLoad": True}
        entries = self.hook_entries(settings, hook)
        for tool in tools:
            name, summary = f"mcp__{MCP_SERVER_NAME}__{tool}", [approval_summary(tool)]
            entries.append(SettingsEntry(settings, allow, name, summary, in_list=True))
        keys = ["mcpServers", MCP_SERVER_NAME]
        return [*entries, SettingsEntry(state, keys, definition, [server_summary(server)])]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("file_path") or tool_input.get("notebook_path")
        return [os.path.expanduser(path)] if isinstance(path, str) else []

    def extract_command(self, tool: str, tool_input: Mapping[str, object]) -> str:
        if tool == "ExitWorktree" and tool_input.get("discard_changes"):
            removal = 'git worktree remove --force "$(git rev-parse --show-toplevel)"'
            return removal if tool_input.get("action") == "remove" else ""
        return super().extract_command(tool, tool_input)

    def parse_usage(self, record: Any) -> ContextUsage | None:
        if record.get("isSidechain"):
            return None
        if record.get("subtype") == "compact_boundary":
            remaining = (record.get("compactMetadata") or {}).get("postTokens")
            return ContextUsage.from_counts(remaining) or ContextUsage.compacted()
        if record["type"] != "assistant" or record["message"].get("model") == "<synthetic>":
            return None
        used = record["message"]["usage"]
        counts = (parse_token_count(used.get(f"{part}_tokens")) for part in _CONTEXT_TOKEN_FIELDS)
        return ContextUsage.from_counts(sum(filter(None, counts)))

    def waiter_handler(self, command: str) -> dict[str, object]:
        # Exit status 2 wakes the session, and the model reads standard error.
        handler = {"type": "command", "command": f"{command}; [ $? != {EXIT_WOKEN} ] || exit 2"}
        if system.IS_WINDOWS:  # where the default depends on whether Git Bash is installed
            ending = f"if ($LASTEXITCODE -eq {EXIT_WOKEN}) {{ exit 2 }}; exit 0"
            handler |= {"command": f"{command}; {ending}", "shell": "powershell"}
        return {**handler, "asyncRewake": True, "timeout": WAITER_TIMEOUT}

    def is_attended(self) -> bool:
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def wake(self, session: str, text: str) -> None:
        os.write(2, text.encode())

    def call_id_from_meta(self, meta: Mapping[str, object]) -> object:
        # The session id in the server's environment is stale after /clear and --continue.
        return meta.get("claudecode/toolUseId")

    def find_process(self) -> system.Process | None:
        pid = os.environ.get("CLAUDE_PID", "")
        return system.find_process(int(pid)) if pid.isdecimal() else self.parent_process()
