"""Kimi Code."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle import system
from treadle.hosts.base import (
    SERVER,
    TOOL_FAILED,
    Entry,
    HookEvent,
    Host,
    approval_gist,
    hook_gist,
    script_of,
    server_gist,
)


class Kimi(Host):
    name = "kimi"
    title = "Kimi Code"
    mcp_client = "kimi-code"
    edit_tools = ("Edit", "Write")
    write_tool = "Write"
    shell_folder = "cwd"
    main_agent = "main"
    runs_hooks_in_cmd = True
    moments: Mapping[str, str] = {**Host.moments, "PostCompact": "start", TOOL_FAILED: "after_tool"}
    mute_at = ("start", "before_tool", "after_tool")
    takes_first_prompt = False
    after_connecting = "Restart Kimi Code."

    def folder(self) -> str:
        return os.environ.get("KIMI_CODE_HOME") or os.path.join(
            os.path.expanduser("~"), ".kimi-code"
        )

    def entries(self, hook: str, server: list[str], tools: list[str]) -> list[Entry]:
        config = os.path.join(self.folder(), "config.toml")
        entries = []
        for event in self.moments:
            # Any key that Kimi does not know keeps the whole file from loading.
            rule: dict[str, object] = {"event": event, "command": hook, "timeout": 3}
            if event == "PreToolUse":
                rule["matcher"] = f"^({'|'.join([*self.edit_tools, *self.shell_tools])})$"
            entries.append(Entry(config, ["hooks"], rule, [hook_gist(hook, event)], in_list=True))
        for tool in tools:
            rule = {"decision": "allow", "pattern": f"mcp__{SERVER}__{tool}"}
            gist = [approval_gist(tool)]
            entries.append(Entry(config, ["permission", "rules"], rule, gist, in_list=True))
        servers = os.path.join(self.folder(), "mcp.json")
        definition = {"command": server[0], "args": server[1:]}
        return [*entries, Entry(servers, ["mcpServers", SERVER], definition, [server_gist(server)])]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("path")
        return [os.path.expanduser(path)] if isinstance(path, str) else []

    def replaced_paths(self, tool: str, tool_input: Mapping[str, object]) -> list[str]:
        appends = tool_input.get("mode") == "append"
        return [] if appends else super().replaced_paths(tool, tool_input)

    def is_program(self, process: system.Process) -> bool:
        return super().is_program(process) or any(self.name in w for w in script_of(process))

    def reply(self, event: HookEvent, text: str, deny: bool) -> str:
        """It adds plain output to a prompt, and knows one form of refusal for every event."""
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return json.dumps({"hookSpecificOutput": refusal}) if deny else text
