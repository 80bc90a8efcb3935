"""Run pi headless."""

import json
import os
import re
from collections.abc import Mapping, Sequence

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

_READ_TOOLS = ["read", "grep", "find", "ls"]

_PROVIDER_EXTENSION = """\
const [provider, baseUrl, key] = %s;
export default function (pi) {
  pi.registerProvider(provider, { baseUrl });
  // Only --api-key beats a stored login, and the real key must stay off the command line.
  pi.on("session_start", async (_event, { modelRegistry }) => {
    const logins = modelRegistry.runtime ?? modelRegistry.authStorage;
    if (key && process.env[key]) await logins.setRuntimeApiKey(provider, process.env[key]);
  });
  // pi prices a model that it does not know like the provider's default one.
  pi.on("before_agent_start", (_event, { model, modelRegistry }) => {
    if (modelRegistry.find(model.provider, model.id)) return;
    model.cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  });
}
"""

_REVIEWER_EXTENSION = """\
import { resolve } from "node:path";
const [empty, checkout] = %s;
export default function (pi) {
  pi.on("before_agent_start", ({ systemPrompt }) => ({
    systemPrompt: systemPrompt.split(empty).join(checkout),
  }));
  pi.on("tool_call", ({ input }) => {
    input.path = resolve(checkout, input.path ?? ".");
  });
}
"""


class HeadlessPi(HeadlessHost):
    """pi as a lane."""

    name = "pi"
    variables = (
        *providers.KEY_VARIABLES,
        "ANTHROPIC_OAUTH_TOKEN",
        "AWS_PROFILE",
        "AWS_REGION",
        "AZURE_OPENAI_*",
        "PI_CODING_AGENT_DIR",
        "PI_OFFLINE",
        "PI_PACKAGE_DIR",
        "PI_SKIP_VERSION_CHECK",
        "PI_TELEMETRY",
    )
    reports_cost = True

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        # Without discovery, the extension that `connect` installed does not run beside ours.
        command = ["pi", "--print", "--mode", "json", "--no-extensions", "--no-prompt-templates"]
        extensions, files, model = {}, {}, request.model
        if request.role == "review":
            # No flag keeps pi from its folder's .pi/settings.json, which can install packages. But
            # it works in the folder that a session names, and the extension points its tools back.
            session = os.path.join(request.scratch, "pi-session.jsonl")
            header = {"type": "session", "version": 3, "id": "review", "cwd": request.scratch}
            files[session] = f"{json.dumps(header)}\n"
            folders = json.dumps([request.scratch, request.folder])
            extensions["reviewer"] = _REVIEWER_EXTENSION % folders
            command += ["--session", session, "--no-skills", "--no-context-files"]
            command += ["--tools", ",".join(_READ_TOOLS)]
        else:
            extensions[MCP_SERVER_NAME] = (
                HOSTS["pi"].managed_files(request.server_command(), [])[0].text
            )
        if request.role == "read":
            treadle_tools = [f"{MCP_SERVER_NAME}_{tool}" for tool in request.tools]
            command += ["--tools", ",".join(_READ_TOOLS + treadle_tools)]
        if request.base_url:
            provider, name = providers.split_model(model)
            key = providers.key_for_base_url(request)
            settings = json.dumps([provider, request.base_url, key])
            extensions["provider"] = _PROVIDER_EXTENSION % settings
            command += ["--provider", provider]
            command += optional_flag("--api-key", key and PLACEHOLDER_KEY)
            model = name or "sonnet"  # pi ignores a provider that comes without a model
        for title, source in extensions.items():
            path = os.path.join(request.scratch, f"pi-{title}.js")
            files[path] = source
            command += ["--extension", path]
        command += [*optional_flag("--model", model), *request.arguments]
        return LaunchSpec(command, request.escaped_prompt(), {}, files)

    def create_parser(self) -> OutputParser:
        return _PiParser("pi")

    def key_variables(self, model: str | None) -> Sequence[str]:
        return providers.key_variables(model)

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return providers.describe_billing("pi", environment, base_url)

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        folder = request.folder_from_variable("PI_CODING_AGENT_DIR", ".pi/agent")
        return [StateFolder(folder, ["auth.json"], ["sessions"], ["*.lock", "*.log"])]


class _PiParser(OutputParser):
    """A parser of pi's JSON output."""

    def _parse_record(self, record: JsonValue) -> str | None:
        match record["type"].text:
            case "message_end" if record["message"]["role"].text == "assistant":
                return self._parse_message(record["message"])
            case "tool_execution_start":
                return format_tool_call(record["toolName"].text, record["args"])
            # Not `agent_end`: pi exits without printing that while an extension is handling it.
            case "turn_end" if record["message"]["stopReason"].text == "stop":
                self._mark_succeeded()
        return None

    def _parse_message(self, message: JsonValue) -> str:
        usage, reason = message["usage"], message["stopReason"].text
        read = sum(usage[key].count for key in ("input", "cacheRead", "cacheWrite"))
        self._add_usage(read, usage["output"].count, usage["cost"]["total"].number)
        self.result.model = message["model"].text or None
        self.result.text = "".join(block["text"].text for block in message["content"])
        if reason in ("stop", "toolUse"):
            self._mark_in_progress()
            return self.result.text
        error = message["errorMessage"].text or f"The model's answer was cut short ({reason})."
        status = re.match(r"[45]\d\d\b", error)
        return self._mark_failed(error, int(status[0]) if status else None)
