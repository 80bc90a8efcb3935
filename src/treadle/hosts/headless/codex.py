"""Codex, headless."""

import os
import re
from collections.abc import Mapping, Sequence

from treadle.hosts.bundle import LANE_VARIABLE
from treadle.hosts.headless import codex_config
from treadle.hosts.headless.base import (
    Headless,
    Launch,
    Reader,
    Request,
    Role,
    key_in,
    option,
    sent_to,
)
from treadle.hosts.headless.records import Record, one_line
from treadle.sandbox.state import StateFolder

_DISCARDED = (
    *("*.sqlite*", "*lock*", "*tmp", "log", "shell_snapshots", "*.jsonl"),
    *("*cache*", "installation_id", "version.json"),
)


class Codex(Headless):
    name = "codex"
    variables = (
        "CODEX_HOME",
        "CODEX_API_KEY",
        "CODEX_CA_CERTIFICATE",
        "OPENAI_*",
        "AZURE_OPENAI_API_KEY",
    )
    reports_cost = False

    def launch(self, request: Request) -> Launch:
        sandbox = "workspace-write" if request.role == "write" else "read-only"
        folders = filter(os.path.isdir, request.writable) if request.role == "write" else ()
        command = [
            *("codex", "exec", "--json", "--sandbox", sandbox),
            # A rule that allows a command also lets it out of the sandbox.
            *([] if request.role == "write" else ["--ignore-rules"]),
            *(word for folder in folders for word in ("--add-dir", folder)),
            *codex_config.overrides(request),
            *option("--model", request.model),
            *request.arguments,
            "-",
        ]
        return Launch(command, request.text(), {LANE_VARIABLE: self.name}, {})

    def reader(self) -> Reader:
        return _Reader("Codex")

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        if base_url:
            return sent_to(key_in(environment, codex_config.KEYS) or "no key", base_url)
        return key_in(environment, ["CODEX_API_KEY"]) or "Codex's own login or provider"

    def keys(self, model: str | None) -> Sequence[str]:
        return codex_config.KEYS

    def permissions(self, role: Role) -> str:
        if role == "write":
            return (
                "edits and runs commands in Codex's workspace-write sandbox, which writes only to "
                "the worktree and temporary folders, with no network unless your settings allow it"
            )
        return "reads files and runs commands in Codex's read-only sandbox, with no network"

    def has_sandbox(self, role: Role) -> bool:
        return True

    def state(self, request: Request) -> list[StateFolder]:
        logins = ["auth.json", ".credentials.json"]
        return [StateFolder(codex_config.home(request), logins, ["sessions"], _DISCARDED)]


class _Reader(Reader):
    def _read(self, record: Record) -> str | None:
        item = record["item"]
        match record["type"].text, item["type"].text:
            case "item.started", "command_execution":
                return self._call("shell", item["command"].text)
            case "item.started", "mcp_tool_call":
                return self._call(item["server"].text, item["tool"].text)
            case "item.completed", "file_change":
                return self._call("edit", " ".join(each["path"].text for each in item["changes"]))
            case "item.completed", "agent_message":
                self._carry_on()
                self.completion.text = item["text"].text
                return self.completion.text
            case "item.completed", "error":
                return one_line(f"Warning: {item['message'].text}")
            case "error", _:  # it may yet reconnect
                return self._error(record["message"].text)
            case "turn.failed", _:
                before, shown = self.completion.error, self._error(record["error"]["message"].text)
                return None if before == self.completion.error else shown
            case "turn.completed", _:
                usage = record["usage"]
                self._spend(usage["input_tokens"].count, usage["output_tokens"].count)
                self._succeed()
        return None

    def _call(self, tool: str, subject: str) -> str:
        self._carry_on()
        self.completion.text = ""  # what came before was not the final message
        return one_line(f"> {tool}: {subject}")

    def _error(self, message: str) -> str:
        status = re.search(r"\bstatus:? (\d{3})\b", message)
        return self._fail(message, int(status[1]) if status else None)
