"""The adapter for Gemini CLI."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle.hosts.base import (
    MANAGED_FILE_MARKER,
    MCP_SERVER_NAME,
    ContextUsage,
    HookEvent,
    Host,
    ManagedFile,
    SettingsEntry,
    approval_summary,
    hook_summary,
    script_arguments,
    server_summary,
)
from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_FOLDERS_SEARCHED = 300
"""Gemini searches only 50, but does not count those that git ignores."""


def _files_ending_in(path: str, root: str) -> list[str]:
    folders, matches = [root], []
    for count, folder in enumerate(folders):  # breadth first: the loop extends `folders`
        if count == _MAX_FOLDERS_SEARCHED:
            break
        if os.path.isfile(candidate := os.path.join(folder, path)):
            matches.append(candidate)
        names = next(os.walk(folder), ("", [], []))[1]
        folders += [os.path.join(folder, n) for n in names if n not in (".git", "node_modules")]
    return matches


class Gemini(Host):
    """The adapter for Gemini CLI."""

    name = "gemini"
    title = "Gemini CLI"
    mcp_client = "gemini-cli-mcp-client"
    edit_tools = ("write_file", "replace")
    write_tool = "write_file"
    shell_tools = ("run_shell_command",)
    shell_cwd_argument = "dir_path"
    event_types: Mapping[str, str] = {
        "SessionStart": "start",
        "PreCompress": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
        "AfterAgent": "stop",
        "SessionEnd": "end",
    }
    silent_event_types = ("start", "before_tool")  # Gemini drops SessionStart output after /clear
    allows_comments = True
    usage_markers = (b'"tokens"', b'"removeIds"', b'"$rewindTo"')
    prompt_options = ("--prompt-interactive",)
    file_mention = r"(?<!\\)@"
    post_connect_hint = "Restart Gemini CLI. It runs hooks and servers only in folders it trusts."

    def settings_folder(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")

    def settings_entries(
        self, hook: str, server: list[str], tools: list[str]
    ) -> list[SettingsEntry]:
        settings = os.path.join(self.settings_folder(), "settings.json")
        # An automatic PreCompress comes before every request, whether or not it compresses.
        matchers = {
            "BeforeTool": f"^({'|'.join([*self.edit_tools, *self.shell_tools])})$",
            "PreCompress": "manual",
        }
        handler = {"name": MCP_SERVER_NAME, "type": "command", "command": hook, "timeout": 3000}
        entries = []
        for event in self.event_types:
            group: dict[str, object] = {"matcher": matchers[event]} if event in matchers else {}
            group["hooks"] = [handler]
            summary = [hook_summary(hook, event)]
            entries.append(SettingsEntry(settings, ["hooks", event], group, summary, in_list=True))
        definition = {"command": server[0], "args": server[1:]}
        keys = ["mcpServers", MCP_SERVER_NAME]
        return [*entries, SettingsEntry(settings, keys, definition, [server_summary(server)])]

    def managed_files(self, server: list[str], tools: list[str]) -> list[ManagedFile]:
        # Full names: beside `mcpName`, Gemini warns at each start that "who" may be a typo.
        names = json.dumps([f"mcp_{MCP_SERVER_NAME}_{tool}" for tool in tools])
        # The lowest priority lets the user's own rules win.
        rule = f'[[rule]]\ntoolName = {names}\ndecision = "allow"\npriority = 0\n'
        policy = f"# {MANAGED_FILE_MARKER}\n{rule}"
        path = os.path.join(self.settings_folder(), "policies", f"{MCP_SERVER_NAME}.toml")
        return [ManagedFile(path, policy, [*map(approval_summary, tools)])]

    def is_host_process(self, process: system.Process) -> bool:
        return any(self.name in word for word in script_arguments(process))

    def outlives_sessions(self, process: system.Process) -> bool:
        return bool({"--acp", "--experimental-acp"} & set(process.arguments()))

    def parse_event(self, payload: Mapping[str, Any]) -> HookEvent | None:
        event = super().parse_event(payload)
        if event and event.prompt.startswith("<hook_context>"):  # our own briefing
            event.prompt = event.prompt.partition("</hook_context>")[2]
        if event and self.has_failed(payload):
            event.can_add_context = False  # the model is shown the error alone
        return event

    def has_failed(self, payload: Mapping[str, Any]) -> bool:
        response = payload.get("tool_response")
        return isinstance(response, dict) and bool(response.get("error"))

    def is_powershell(self, payload: Mapping[str, Any]) -> bool:
        return system.IS_WINDOWS

    def resolve_path(self, path: str, cwd: str, tool_input: Mapping[str, Any]) -> list[str]:
        """Correct a missing path as Gemini does: drop an `@`, and for `replace`, search for it."""
        if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.split("/")[0])):
            path = path[1:].lstrip("/")
        direct = os.path.join(cwd, path)
        if not tool_input.get("old_string") or os.path.isabs(path) or os.path.exists(direct):
            return [direct]
        return _files_ending_in(path, cwd) or [direct]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("file_path")
        return [path] if isinstance(path, str) else []

    def parse_usage(self, record: Any) -> ContextUsage | None:
        if record.get("$rewindTo") or record.get("$patch", {}).get("removeIds"):
            return ContextUsage.compacted()
        if record["type"] != "gemini":
            return None
        return ContextUsage.from_counts(record["tokens"]["total"])

    def format_reply(self, event: HookEvent, text: str, deny: bool) -> str:
        if deny:
            return json.dumps({"decision": "deny", "reason": text})
        return super().format_reply(event, text, deny)
