"""Gemini CLI."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from treadle import system
from treadle.hosts.base import (
    OWN_FILE_MARK,
    SERVER,
    Entry,
    HookEvent,
    Host,
    OwnFile,
    Usage,
    approval_gist,
    hook_gist,
    script_of,
    server_gist,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDERS_SEARCHED = 300
"""Gemini looks through 50, but passes over those that git ignores."""


def _files_ending_in(path: str, root: str) -> list[str]:
    folders, found = [root], []
    for count, folder in enumerate(folders):  # which grows as we go, breadth first
        if count == _FOLDERS_SEARCHED:
            break
        if os.path.isfile(candidate := os.path.join(folder, path)):
            found.append(candidate)
        names = next(os.walk(folder), ("", [], []))[1]
        folders += [os.path.join(folder, n) for n in names if n not in (".git", "node_modules")]
    return found


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    mcp_client = "gemini-cli-mcp-client"
    edit_tools = ("write_file", "replace")
    write_tool = "write_file"
    shell_tools = ("run_shell_command",)
    shell_folder = "dir_path"
    moments: Mapping[str, str] = {
        "SessionStart": "start",
        "PreCompress": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before_tool",
        "AfterTool": "after_tool",
        "AfterAgent": "stop",
        "SessionEnd": "end",
    }
    mute_at = ("start", "before_tool")  # it drops what a start says after /clear
    allows_comments = True
    usage_marks = (b'"tokens"', b'"removeIds"', b'"$rewindTo"')
    prompt_options = ("--prompt-interactive",)
    file_mention = r"(?<!\\)@"
    after_connecting = "Restart Gemini CLI. It runs hooks and servers only in folders it trusts."

    def folder(self) -> str:
        return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")

    def entries(self, hook: str, server: list[str], tools: list[str]) -> list[Entry]:
        settings = os.path.join(self.folder(), "settings.json")
        # An automatic PreCompress comes before every request, whether or not it compresses.
        matchers = {
            "BeforeTool": f"^({'|'.join([*self.edit_tools, *self.shell_tools])})$",
            "PreCompress": "manual",
        }
        handler = {"name": SERVER, "type": "command", "command": hook, "timeout": 3000}
        entries = []
        for event in self.moments:
            group: dict[str, object] = {"matcher": matchers[event]} if event in matchers else {}
            group["hooks"] = [handler]
            gist = [hook_gist(hook, event)]
            entries.append(Entry(settings, ["hooks", event], group, gist, in_list=True))
        definition = {"command": server[0], "args": server[1:]}
        return [
            *entries,
            Entry(settings, ["mcpServers", SERVER], definition, [server_gist(server)]),
        ]

    def own_files(self, server: list[str], tools: list[str]) -> list[OwnFile]:
        # Full names: beside `mcpName`, Gemini warns at each start that "who" may be a typo.
        names = json.dumps([f"mcp_{SERVER}_{tool}" for tool in tools])
        # The lowest priority lets the user's own rules win.
        policy = (
            f'# {OWN_FILE_MARK}\n[[rule]]\ntoolName = {names}\ndecision = "allow"\npriority = 0\n'
        )
        path = os.path.join(self.folder(), "policies", f"{SERVER}.toml")
        return [OwnFile(path, policy, [*map(approval_gist, tools)])]

    def is_program(self, process: system.Process) -> bool:
        return any(self.name in word for word in script_of(process))

    def serves_many(self, process: system.Process) -> bool:
        return bool({"--acp", "--experimental-acp"} & set(process.arguments()))

    def parse(self, payload: Mapping[str, Any]) -> HookEvent | None:
        event = super().parse(payload)
        if event and event.prompt.startswith("<hook_context>"):  # our own briefing
            event.prompt = event.prompt.partition("</hook_context>")[2]
        if event and self.has_failed(payload):
            event.can_speak = False  # the model is shown the error alone
        return event

    def has_failed(self, payload: Mapping[str, Any]) -> bool:
        response = payload.get("tool_response")
        return isinstance(response, dict) and bool(response.get("error"))

    def is_powershell(self, payload: Mapping[str, Any]) -> bool:
        return system.IS_WINDOWS

    def resolve(self, path: str, cwd: str, tool_input: Mapping[str, Any]) -> list[str]:
        """It mends a path that leads nowhere: it drops an `@`, and `replace` hunts for the file."""
        if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.split("/")[0])):
            path = path[1:].lstrip("/")
        direct = os.path.join(cwd, path)
        if not tool_input.get("old_string") or os.path.isabs(path) or os.path.exists(direct):
            return [direct]
        return _files_ending_in(path, cwd) or [direct]

    def edited_paths(self, tool_input: Mapping[str, object]) -> list[str]:
        path = tool_input.get("file_path")
        return [path] if isinstance(path, str) else []

    def usage(self, record: Any) -> Usage | None:
        if record.get("$rewindTo") or record.get("$patch", {}).get("removeIds"):
            return Usage.compacted()
        return Usage.of(record["tokens"]["total"]) if record["type"] == "gemini" else None

    def reply(self, event: HookEvent, text: str, deny: bool) -> str:
        if deny:
            return json.dumps({"decision": "deny", "reason": text})
        return super().reply(event, text, deny)
