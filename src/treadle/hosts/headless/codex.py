"""Run Codex headless.

The settings for a launch go on the command line, which overrides every settings file.
"""

import hashlib
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from treadle.home import RUN_TOKEN_VARIABLE
from treadle.hosts import HOSTS, treadle_commands
from treadle.hosts.base import MCP_SERVER_NAME
from treadle.hosts.codex_trust import snake_case_event
from treadle.hosts.headless.base import (
    HeadlessHost,
    LaunchRequest,
    LaunchSpec,
    OutputParser,
    Role,
    append_destination,
    describe_api_key,
    format_log_line,
    optional_flag,
)
from treadle.hosts.json_value import JsonValue, load_settings
from treadle.hosts.marketplace_plugin import LANE_VARIABLE
from treadle.sandbox.host_state import StateFolder

_KEYS = ("CODEX_API_KEY", "OPENAI_API_KEY")

_DISCARDED_STATE = (
    *("*.sqlite*", "*lock*", "*tmp", "log", "shell_snapshots", "*.jsonl"),
    *("*cache*", "installation_id", "version.json"),
)

_MAX_FOLDERS_SEARCHED = 10_000
"""A bound on the search, since a symlink among the skills may lead anywhere."""

_COMMAND_LINE_SOURCE = (
    r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
)
"""The file name to which Codex attributes hooks that are given on its command line."""


def _format_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{_format_toml(key)}={_format_toml(item)}" for key, item in value.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_format_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _codex_home(request: LaunchRequest) -> str:
    return request.folder_from_variable("CODEX_HOME", ".codex")


def _trust_hash(event: str, group: dict[str, Any]) -> str:
    """Compute the hash that Codex records when a user trusts this hook."""
    handlers = [{**handler, "async": False} for handler in group["hooks"]]
    identity = {**group, "event_name": snake_case_event(event), "hooks": handlers}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _connected_hook_keys(request: LaunchRequest) -> Iterator[str]:
    """Yield the keys of the hooks that `connect` installed."""
    folder = _codex_home(request)
    events = load_settings(os.path.join(folder, "hooks.json"), json.loads)["hooks"]
    keys = [
        f"hooks.json:{snake_case_event(event)}:{group_index}:{handler_index}"
        for event in events.keys
        for group_index, group in enumerate(events[event])
        for handler_index, handler in enumerate(group["hooks"])
        if treadle_commands.is_hook_command(handler["command"].text)
    ]
    for variant in (folder, os.path.realpath(folder)):
        yield from (os.path.join(variant, key) for key in keys)


def _user_config(request: LaunchRequest) -> JsonValue:
    return load_settings(os.path.join(_codex_home(request), "config.toml"), tomllib.loads)


def _trust_settings(request: LaunchRequest, level: str) -> dict[str, object]:
    folders = (request.folder, os.path.realpath(request.folder))
    return {"projects": {folder: {"trust_level": level} for folder in folders}} if level else {}


def _agent_settings(request: LaunchRequest) -> dict[str, object]:
    hooks = request.hook_settings("codex")
    state: dict[str, object] = {key: {"enabled": False} for key in _connected_hook_keys(request)}
    for event, (group,) in hooks.items():
        state[f"{_COMMAND_LINE_SOURCE}:{snake_case_event(event)}:0:0"] = {
            "trusted_hash": _trust_hash(event, group)
        }
    entries = HOSTS["codex"].settings_entries("", request.server_command(), list(request.tools))
    server: Any = next(entry.value for entry in entries if entry.keys[0] == "mcp_servers")
    variables = list(dict.fromkeys([*server["env_vars"], RUN_TOKEN_VARIABLE]))
    return {
        # To Codex the run's checkout is another repository than the one that the user trusts.
        **_trust_settings(
            request, _user_config(request)["projects"][request.clone]["trust_level"].text
        ),
        "features.hooks": True,
        "hooks": {**hooks, "state": state},
        f"mcp_servers.{MCP_SERVER_NAME}": {**server, "env_vars": variables, "enabled": True},
        # The environment is already filtered, and the defaults would hide the run's token.
        "shell_environment_policy": {"inherit": "all", "ignore_default_excludes": True},
    }


def _find_skills(checkout: str) -> Iterator[str]:
    """Yield the checkout's skill files as Codex finds them, following symlinks."""
    seen = set()
    for root in (".agents", ".codex"):
        walk = os.walk(os.path.join(checkout, root, "skills"), followlinks=True)
        for folder, inner, files in islice(walk, _MAX_FOLDERS_SEARCHED):
            if (real := os.path.realpath(folder)) in seen:
                inner.clear()
            elif "SKILL.md" in files:
                yield os.path.join(real, "SKILL.md")
            seen.add(real)


def _reviewer_settings(request: LaunchRequest) -> dict[str, object]:
    config = _user_config(request)
    return {
        "features.hooks": False,
        "features.plugins": False,
        "features.apps": False,
        # Servers run outside the sandbox.
        "mcp_servers": {name: {"enabled": False} for name in config["mcp_servers"].keys},
        **_trust_settings(request, "untrusted"),
        "project_doc_max_bytes": 0,
        "skills.include_instructions": False,
        # Unlisted, a skill is still loaded by its $name in the prompt, which holds the diff.
        "skills.config": [
            {"path": path, "enabled": False} for path in _find_skills(request.folder)
        ],
    }


def _provider_settings(request: LaunchRequest) -> dict[str, object]:
    if not request.base_url:
        return {}
    provider = {"name": "The lane's provider", "base_url": request.base_url}
    if key := request.first_set_variable(_KEYS):
        provider["env_key"] = key
    return {"model_provider": "treadle_lane", "model_providers.treadle_lane": provider}


def _config_overrides(request: LaunchRequest) -> list[str]:
    """Return the `-c` options that hold the settings for a launch."""
    settings = {
        "approval_policy": "never",
        # Otherwise Codex waits for ever on a provider that is down.
        "features.unbounded_connection_retries": False,
        **(_reviewer_settings(request) if request.role == "review" else _agent_settings(request)),
        **_provider_settings(request),
    }
    return [
        word for key, value in settings.items() for word in ("-c", f"{key}={_format_toml(value)}")
    ]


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
            *_config_overrides(request),
            *optional_flag("--model", request.model),
            *request.arguments,
            "-",
        ]
        return LaunchSpec(command, request.escaped_prompt(), {LANE_VARIABLE: self.name}, {})

    def create_parser(self) -> OutputParser:
        return _CodexParser("Codex")

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        if base_url:
            return append_destination(describe_api_key(environment, _KEYS) or "no key", base_url)
        return describe_api_key(environment, ["CODEX_API_KEY"]) or "Codex's own login or provider"

    def key_variables(self, model: str | None) -> Sequence[str]:
        return _KEYS

    def describe_permissions(self, role: Role) -> str:
        if role == "write":
            return (
                "edits and runs commands in Codex's workspace-write sandbox, which writes only to "
                "the worktree and temporary folders, with no network unless your settings allow it"
            )
        return "reads files and runs commands in Codex's read-only sandbox, with no network"

    def has_sandbox(self, role: Role) -> bool:
        return True

    def required_folders(self) -> list[str]:
        """Return the folder for its daemon's socket, without which its own sandbox cannot start."""
        return [f"/tmp/codex-daemon-{os.getuid()}"] if sys.platform == "linux" else []

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        logins = ["auth.json", ".credentials.json"]
        return [StateFolder(_codex_home(request), logins, ["sessions"], _DISCARDED_STATE)]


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
                    "edit", " ".join(change["path"].text for change in item["changes"])
                )
            case "item.completed", "agent_message":
                self._mark_in_progress()
                self.result.text = item["text"].text
                return self.result.text
            case "item.completed", "error":
                return format_log_line(f"Warning: {item['message'].text}")
            case "error", _:  # Codex may still reconnect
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
        return format_log_line(f"> {tool}: {subject}")

    def _on_error(self, message: str) -> str:
        status = re.search(r"\bstatus:? (\d{3})\b", message)
        return self._mark_failed(message, int(status[1]) if status else None)
