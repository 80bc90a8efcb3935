"""Run OpenCode headless."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from treadle.hosts import HOSTS
from treadle.hosts.base import MCP_SERVER_NAME
from treadle.hosts.headless import providers
from treadle.hosts.headless.base import (
    PLACEHOLDER_KEY,
    HeadlessHost,
    LaunchRequest,
    LaunchSpec,
    OutputParser,
    format_tool_call,
    optional_flag,
)
from treadle.hosts.json_value import JsonValue
from treadle.sandbox.host_state import StateFolder

_AGENT_NAME = "treadle-lane"
"""The name of Treadle's own OpenCode agent, whose rules override all others."""

_XDG_FOLDERS = {"DATA": ".local/share", "STATE": ".local/state", "CONFIG": ".config"}
_DISCARDED_STATE = ("*.db*", "log", "snapshot", "tool-output")

_REVIEWER_PLUGIN = """\
import { resolve } from "node:path";
const [empty, checkout] = %s;
export const Reviewer = async () => ({
  async "experimental.chat.system.transform"(_input, { system }) {
    system.forEach((text, index) => (system[index] = text.split(empty).join(checkout)));
  },
  async "tool.execute.before"({ tool }, { args }) {
    const key = tool === "read" ? "filePath" : "path";
    args[key] = resolve(checkout, args[key] ?? ".");
  },
});
"""

_RETRY_PLUGIN = """\
export const Retries = async () => ({
  async event({ event }) {
    const status = event.type === "session.status" && event.properties.status;
    if (status?.type === "retry") process.stdout.write(`${JSON.stringify(status)}\\n`);
  },
});
"""
"""A plugin that prints retries. OpenCode silently waits as long as told, even days."""


def _permission_rules(request: LaunchRequest) -> dict[str, object]:
    """Build the permission rules, of which the last match wins.

    None may be `ask`, since a prompt ends a headless run.
    """
    if request.role == "write":
        never = ("external_directory", "doom_loop", "question", "plan_enter", "plan_exit")
        return {"*": "allow", **dict.fromkeys(never, "deny")}
    reading: dict[str, object] = {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}
    if request.role == "read":
        return reading | {f"{MCP_SERVER_NAME}_{tool}": "allow" for tool in request.tools}
    folders = (request.folder, os.path.realpath(request.folder))
    return reading | {"external_directory": {os.path.join(f, "*"): "allow" for f in folders}}


class HeadlessOpenCode(HeadlessHost):
    """OpenCode as a lane."""

    name = "opencode"
    variables = (
        *providers.KEY_VARIABLES,
        "AWS_PROFILE",
        "AWS_REGION",
        "OPENCODE_CONFIG",
        "OPENCODE_CONFIG_DIR",
        "OPENCODE_DISABLE_*",
        "OPENCODE_GIT_BASH_PATH",
        "OPENCODE_MODELS_*",
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
    )
    reports_cost = True

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        plugin = os.path.join(request.scratch, "opencode-plugin.js")
        retries = os.path.join(request.scratch, "opencode-retries.js")
        config: dict[str, object] = {
            "plugin": [[Path(plugin).as_uri(), {"isOfLane": True}], Path(retries).as_uri()],
            "agent": {_AGENT_NAME: {"mode": "primary", "permission": _permission_rules(request)}},
            "experimental": {"continue_loop_on_deny": True},
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
        }
        environment, folder, model = {"TREADLE_OPENCODE_LANE": "1"}, request.folder, request.model
        if request.role == "review":
            # Even with --pure, OpenCode runs its folder's plugins and reads any AGENTS.md there.
            # So it starts in `scratch`, and our plugin points its tools at the checkout.
            folder = request.scratch
            script = _REVIEWER_PLUGIN % json.dumps([os.path.realpath(folder), request.folder])
            config |= {"lsp": False, "formatter": False}  # these run the checkout's programs
            for source in ("PROJECT_CONFIG", "EXTERNAL_SKILLS", "CLAUDE_CODE"):
                environment[f"OPENCODE_DISABLE_{source}"] = "1"
        else:
            script = HOSTS["opencode"].managed_files(request.server_command(), [])[0].text
        if request.base_url:
            provider, name = providers.split_model(model)
            models: dict[str, object] = {name: {}} if name else {}
            options = {"baseURL": request.base_url}
            if key := providers.key_for_base_url(request):
                options["apiKey"] = (
                    f"{{env:{key}}}" if request.environment.get(key) else PLACEHOLDER_KEY
                )
                environment["OPENCODE_AUTH_CONTENT"] = "{}"  # in place of its stored logins
            config["provider"] = {provider: {"options": options, "models": models}}
            config["enabled_providers"] = [provider]
            model = f"{provider}/{name}" if name else None
        environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
        command = [
            *("opencode", "run", "--format", "json", "--dir", folder, "--agent", _AGENT_NAME),
            *("--title", "Treadle run"),  # saves the request that would generate one
            *optional_flag("--model", model),
            *request.arguments,
        ]
        return LaunchSpec(
            command, request.escaped_prompt(), environment, {plugin: script, retries: _RETRY_PLUGIN}
        )

    def create_parser(self) -> OutputParser:
        return _OpenCodeParser("OpenCode")

    def key_variables(self, model: str | None) -> Sequence[str]:
        return providers.key_variables(model)

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return providers.describe_billing("OpenCode", environment, base_url)

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        data, state, config = (
            os.path.join(request.folder_from_variable(f"XDG_{kind}_HOME", default), "opencode")
            for kind, default in _XDG_FOLDERS.items()
        )
        cache = os.path.join(request.folder_from_variable("XDG_CACHE_HOME", ".cache"), "opencode")
        return [
            StateFolder(data, ["auth.json", "mcp-auth.json"], ["storage"], _DISCARDED_STATE),
            StateFolder(state, discarded=["locks", "*.lock"]),
            StateFolder(config),
            StateFolder(cache, discarded=["*.json"]),
        ]


class _OpenCodeParser(OutputParser):
    """A parser of OpenCode's JSON output."""

    def _parse_record(self, record: JsonValue) -> str | None:
        part = record["part"]
        match record["type"].text:
            case "step_start":
                self._mark_in_progress()
                self.result.text = ""
            case "text":
                self.result.text = part["text"].text
                return self.result.text
            case "tool_use":
                return format_tool_call(part["tool"].text, part["state"]["input"])
            case "step_finish":
                return self._end_step(part)
            case "retry":
                return self._mark_retrying(record["message"].text, None, record["next"].count)
            case "error":
                error, data = record["error"], record["error"]["data"]
                message = data["message"].text or error["name"].text
                return self._mark_failed(message, data["statusCode"].count)
        return None

    def _end_step(self, step: JsonValue) -> str | None:
        tokens, reason = step["tokens"], step["reason"].text
        cached = tokens["cache"]["read"].count + tokens["cache"]["write"].count
        written = tokens["output"].count + tokens["reasoning"].count
        self._add_usage(tokens["input"].count + cached, written, step["cost"].number)
        if reason == "stop":
            self._mark_succeeded()
        elif reason in ("length", "content-filter", "error"):
            return self._mark_failed(f"The model's answer was cut short ({reason}).")
        return None
