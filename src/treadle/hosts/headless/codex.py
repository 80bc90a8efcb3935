"""Run Codex headless.

The settings for a launch go on the command line, which overrides every settings file.
"""

import os
import re
from collections.abc import Mapping, Sequence

from treadle.hosts.bundle import LANE_VARIABLE
from treadle.hosts.headless import codex_config
from treadle.hosts.headless.base import (
    HeadlessHost,
    LaunchRequest,
    LaunchSpec,
    OutputParser,
    Role,
    append_destination,
    describe_api_key,
    optional_flag,
)
from treadle.hosts.headless.records import JsonValue, one_line
from treadle.sandbox.state import StateFolder

_DISCARDED_STATE = (
    *("*.sqlite*", "*lock*", "*tmp", "log", "shell_snapshots", "*.jsonl"),
    *("*cache*", "installation_id", "version.json"),
)


class HeadlessCodex(HeadlessHost):
    """Codex as a lane."""

    name = "codex"
    variables = (
        "CODEX_HOME",
        "CODEX_API_KEY",
        "CODEX_CA_CERTIFICATE",
        "OPENAI_*",
        "AZURE_OPENAI_API_KEY",
    )
    reports_cost = False

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        sandbox = "workspace-write" if request.role == "write" else "read-only"
        folders = filter(os.path.isdir, request.writable) if request.role == "write" else ()
        command = [
            *("codex", "exec", "--json", "--sandbox", sandbox),
            # A rule that allows a command also lets it out of the sandbox.
            *([] if request.role == "write" else ["--ignore-rules"]),
            *(word for folder in folders for word in ("--add-dir", folder)),
            *codex_config._config_overrides(request),
            *optional_flag("--model", request.model),
            *request.arguments,
            "-",
        ]
        return LaunchSpec(command, request.escaped_prompt(), {LANE_VARIABLE: self.name}, {})

    def create_parser(self) -> OutputParser:
        return _CodexParser("Codex")

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        if base_url:
            return append_destination(
                describe_api_key(environment, codex_config._KEYS) or "no key", base_url
            )
        return describe_api_key(environment, ["CODEX_API_KEY"]) or "Codex's own login or provider"

    def key_variables(self, model: str | None) -> Sequence[str]:
        return codex_config._KEYS

    def describe_permissions(self, role: Role) -> str:
        if role == "write":
            return (
                "edits and runs commands in Codex's workspace-write sandbox, which writes only to "
                "the worktree and temporary folders, with no network unless your settings allow it"
            )
        return "reads files and runs commands in Codex's read-only sandbox, with no network"

    def has_sandbox(self, role: Role) -> bool:
        return True

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        logins = ["auth.json", ".credentials.json"]
        return [
            StateFolder(codex_config._codex_home(request), logins, ["sessions"], _DISCARDED_STATE)
        ]


class _CodexParser(OutputParser):
    """A parser of the output of `codex exec --json`."""

    def _parse_record(self, record: JsonValue) -> str | None:
        item = record["item"]
        match record["type"].text, item["type"].text:
            case "item.started", "command_execution":
                return self._on_tool_call("shell", item["command"].text)
            case "item.started", "mcp_tool_call":
                return self._on_tool_call(item["server"].text, item["tool"].text)
            case "item.completed", "file_change":
                return self._on_tool_call(
                    "edit", " ".join(each["path"].text for each in item["changes"])
                )
            case "item.completed", "agent_message":
                self._mark_in_progress()
                self.result.text = item["text"].text
                return self.result.text
            case "item.completed", "error":
                return one_line(f"Warning: {item['message'].text}")
            case "error", _:  # it may yet reconnect
                return self._on_error(record["message"].text)
            case "turn.failed", _:
                before, shown = self.result.error, self._on_error(record["error"]["message"].text)
                return None if before == self.result.error else shown
            case "turn.completed", _:
                usage = record["usage"]
                self._add_usage(usage["input_tokens"].count, usage["output_tokens"].count)
                self._mark_succeeded()
        return None

    def _on_tool_call(self, tool: str, subject: str) -> str:
        self._mark_in_progress()
        self.result.text = ""  # what came before was not the final message
        return one_line(f"> {tool}: {subject}")

    def _on_error(self, message: str) -> str:
        status = re.search(r"\bstatus:? (\d{3})\b", message)
        return self._mark_failed(message, int(status[1]) if status else None)
