"""pi, headless."""

import json
import os
import re
from collections.abc import Mapping, Sequence

from treadle.hosts import HOSTS
from treadle.hosts.base import SERVER
from treadle.hosts.headless import providers
from treadle.hosts.headless.base import NO_KEY, Headless, Launch, Reader, Request, option, tool_line
from treadle.hosts.headless.records import Record
from treadle.sandbox.state import StateFolder

_READING = ["read", "grep", "find", "ls"]

_PROVIDER = """\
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

_REVIEWER = """\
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


class Pi(Headless):
    name = "pi"
    variables = (
        *providers.KEYS,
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

    def launch(self, request: Request) -> Launch:
        # Without discovery, the extension that `connect` installed does not run beside ours.
        command = ["pi", "--print", "--mode", "json", "--no-extensions", "--no-prompt-templates"]
        extensions, files, model = {}, {}, request.model
        if request.role == "review":
            # No flag keeps pi from its folder's .pi/settings.json, which can install packages. But
            # it works in the folder that a session names, and the extension points its tools back.
            session = os.path.join(request.scratch, "pi-session.jsonl")
            header = {"type": "session", "version": 3, "id": "review", "cwd": request.scratch}
            files[session] = f"{json.dumps(header)}\n"
            extensions["reviewer"] = _REVIEWER % json.dumps([request.scratch, request.folder])
            command += ["--session", session, "--no-skills", "--no-context-files"]
            command += ["--tools", ",".join(_READING)]
        else:
            extensions[SERVER] = HOSTS["pi"].own_files(request.server(), [])[0].text
        if request.role == "read":
            ours = [f"{SERVER}_{tool}" for tool in request.tools]
            command += ["--tools", ",".join(_READING + ours)]
        if request.base_url:
            provider, name = providers.split(model)
            key = providers.key_for_base_url(request)
            extensions["provider"] = _PROVIDER % json.dumps([provider, request.base_url, key])
            command += ["--provider", provider, *option("--api-key", key and NO_KEY)]
            model = name or "sonnet"  # pi ignores a provider that comes without a model
        for title, source in extensions.items():
            path = os.path.join(request.scratch, f"pi-{title}.js")
            files[path] = source
            command += ["--extension", path]
        command += [*option("--model", model), *request.arguments]
        return Launch(command, request.text(), {}, files)

    def reader(self) -> Reader:
        return _Reader("pi")

    def keys(self, model: str | None) -> Sequence[str]:
        return providers.keys(model)

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return providers.billing("pi", environment, base_url)

    def state(self, request: Request) -> list[StateFolder]:
        folder = request.folder_in("PI_CODING_AGENT_DIR", ".pi/agent")
        return [StateFolder(folder, ["auth.json"], ["sessions"], ["*.lock", "*.log"])]


class _Reader(Reader):
    def _read(self, record: Record) -> str | None:
        match record["type"].text:
            case "message_end" if record["message"]["role"].text == "assistant":
                return self._message(record["message"])
            case "tool_execution_start":
                return tool_line(record["toolName"].text, record["args"])
            # Not `agent_end`: pi exits without printing that while an extension is handling it.
            case "turn_end" if record["message"]["stopReason"].text == "stop":
                self._succeed()
        return None

    def _message(self, message: Record) -> str:
        usage, reason = message["usage"], message["stopReason"].text
        read = sum(usage[key].count for key in ("input", "cacheRead", "cacheWrite"))
        self._spend(read, usage["output"].count, usage["cost"]["total"].number)
        self.completion.model = message["model"].text or None
        self.completion.text = "".join(block["text"].text for block in message["content"])
        if reason in ("stop", "toolUse"):
            self._carry_on()
            return self.completion.text
        error = message["errorMessage"].text or f"The model's answer was cut short ({reason})."
        status = re.match(r"[45]\d\d\b", error)
        return self._fail(error, int(status[0]) if status else None)
