"""The adapter for Kimi Code."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.hosts.base import (
    MCP_SERVER_NAME,
    TOOL_FAILED_EVENT,
    HookEvent,
    Host,
    SettingsEntry,
    approval_summary,
    hook_summary,
    script_arguments,
    server_summary,
)
from treadle.platform import system


class Kimi(Host):
    """The adapter for Kimi Code."""

    name = "kimi"
    title = "Kimi Code"
    mcp_client = "kimi-code"
    edit_tools = ("Edit", "Write")
    write_tool = "Write"
    shell_cwd_argument = "cwd"
    main_agent_id = "main"
    runs_hooks_in_cmd = True
    event_types: Mapping[str, str] = {
        **Host.event_types,
        "PostCompact": "start",
        TOOL_FAILED_EVENT: "after_tool",
    }
    silent_event_types = ("start", "before_tool", "after_tool")
    takes_first_prompt = False
    post_connect_hint = "Restart Kimi Code."

    def settings_folder(self) -> str:
        return os.environ.get("KIMI_CODE_HOME") or os.path.join(
            os.path.expanduser("~"), ".kimi-code"
        )

    def settings_entries(
        self, hook: str, server: list[str], tools: list[str]
    ) -> list[SettingsEntry]:
        config = os.path.join(self.settings_folder(), "config.toml")
        entries = []
        for event in self.event_types:
            # Any key that Kimi does not know keeps the whole file from loading.
            rule: dict[str, object] = {"event": event, "command": hook, "timeout": 3}
            if event == "PreToolUse":
                rule["matcher"] = f"^({'|'.join([*self.edit_tools, *self.shell_tools])})$"
            entries.append(
                SettingsEntry(config, ["hooks"], rule, [hook_summary(hook, event)], in_list=True)
            )
        for tool in tools:
            rule = {"decision": "allow", "pattern": f"mcp__{MCP_SERVER_NAME}__{tool}"}
            summary = [approval_summary(tool)]
            entries.append(
                SettingsEntry(config, ["permission", "rules"], rule, summary, in_list=True)
            )
        servers = os.path.join(self.settings_folder(), "mcp.json")
        definition = {"command": server[0], "args": server[1:]}
        keys = ["mcpServers", MCP_SERVER_NAME]
        return [*entries, SettingsEntry(servers, keys, definition, [server_summary(server)])]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("path")
        return [os.path.expanduser(path)] if isinstance(path, str) else []

    def replaced_paths(self, tool: str, tool_input: Mapping[str, object]) -> list[str]:
        appends = tool_input.get("mode") == "append"
        return [] if appends else super().replaced_paths(tool, tool_input)

    def is_host_process(self, process: system.Process) -> bool:
        return super().is_host_process(process) or any(
            self.name in w for w in script_arguments(process)
        )

    def format_reply(self, event: HookEvent, text: str, deny: bool) -> str:
        """Format a hook's output: plain text to add to a prompt, or Kimi's one form of refusal."""
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return json.dumps({"hookSpecificOutput": refusal}) if deny else text
