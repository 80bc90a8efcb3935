"""OpenCode, headless."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from treadle.hosts import HOSTS
from treadle.hosts.base import SERVER
from treadle.hosts.headless import providers
from treadle.hosts.headless.base import NO_KEY, Headless, Launch, Reader, Request, option, tool_line
from treadle.hosts.headless.records import Record
from treadle.sandbox.state import StateFolder

_AGENT = "treadle-lane"
"""An agent of our own, because its rules beat all others."""

_FOLDERS = {"DATA": ".local/share", "STATE": ".local/state", "CONFIG": ".config"}
_DISCARDED = ("*.db*", "log", "snapshot", "tool-output")

_REVIEWER = """\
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

_RETRIES = """\
export const Retries = async () => ({
  async event({ event }) {
    const status = event.type === "session.status" && event.properties.status;
    if (status?.type === "retry") process.stdout.write(`${JSON.stringify(status)}\\n`);
  },
});
"""
"""OpenCode waits for as long as a provider asks, be it days, and prints nothing of that."""


def _rules(request: Request) -> dict[str, object]:
    """The last rule that matches wins. None may ask: a question ends a headless run."""
    if request.role == "write":
        never = ("external_directory", "doom_loop", "question", "plan_enter", "plan_exit")
        return {"*": "allow", **dict.fromkeys(never, "deny")}
    reading: dict[str, object] = {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}
    if request.role == "read":
        return reading | {f"{SERVER}_{tool}": "allow" for tool in request.tools}
    folders = (request.folder, os.path.realpath(request.folder))
    return reading | {"external_directory": {os.path.join(f, "*"): "allow" for f in folders}}


class OpenCode(Headless):
    name = "opencode"
    variables = (
        *providers.KEYS,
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

    def launch(self, request: Request) -> Launch:
        plugin = os.path.join(request.scratch, "opencode-plugin.js")
        retries = os.path.join(request.scratch, "opencode-retries.js")
        config: dict[str, object] = {
            "plugin": [[Path(plugin).as_uri(), {"isOfLane": True}], Path(retries).as_uri()],
            "agent": {_AGENT: {"mode": "primary", "permission": _rules(request)}},
            "experimental": {"continue_loop_on_deny": True},
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
        }
        environment, folder, model = {"TREADLE_OPENCODE_LANE": "1"}, request.folder, request.model
        if request.role == "review":
            # Even with --pure it runs its folder's plugins, and it reads an AGENTS.md beside any
            # file there. So it works elsewhere, and our plugin points its tools at the checkout.
            folder = request.scratch
            script = _REVIEWER % json.dumps([os.path.realpath(folder), request.folder])
            config |= {"lsp": False, "formatter": False}  # these run the checkout's programs
            for source in ("PROJECT_CONFIG", "EXTERNAL_SKILLS", "CLAUDE_CODE"):
                environment[f"OPENCODE_DISABLE_{source}"] = "1"
        else:
            script = HOSTS["opencode"].own_files(request.server(), [])[0].text
        if request.base_url:
            provider, name = providers.split(model)
            models: dict[str, object] = {name: {}} if name else {}
            options = {"baseURL": request.base_url}
            if key := providers.key_for_base_url(request):
                options["apiKey"] = f"{{env:{key}}}" if request.environment.get(key) else NO_KEY
                environment["OPENCODE_AUTH_CONTENT"] = "{}"  # in place of its stored logins
            config["provider"] = {provider: {"options": options, "models": models}}
            config["enabled_providers"] = [provider]
            model = f"{provider}/{name}" if name else None
        environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
        command = [
            *("opencode", "run", "--format", "json", "--dir", folder, "--agent", _AGENT),
            *("--title", "Treadle run"),  # which saves the request that would make one up
            *option("--model", model),
            *request.arguments,
        ]
        return Launch(command, request.text(), environment, {plugin: script, retries: _RETRIES})

    def reader(self) -> Reader:
        return _Reader("OpenCode")

    def keys(self, model: str | None) -> Sequence[str]:
        return providers.keys(model)

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        return providers.billing("OpenCode", environment, base_url)

    def state(self, request: Request) -> list[StateFolder]:
        data, state, config = (
            os.path.join(request.folder_in(f"XDG_{kind}_HOME", default), "opencode")
            for kind, default in _FOLDERS.items()
        )
        cache = os.path.join(request.folder_in("XDG_CACHE_HOME", ".cache"), "opencode")
        return [
            StateFolder(data, ["auth.json", "mcp-auth.json"], ["storage"], _DISCARDED),
            StateFolder(state, discarded=["locks", "*.lock"]),
            StateFolder(config),
            StateFolder(cache, discarded=["*.json"]),
        ]


class _Reader(Reader):
    def _read(self, record: Record) -> str | None:
        part = record["part"]
        match record["type"].text:
            case "step_start":
                self._carry_on()
                self.completion.text = ""
            case "text":
                self.completion.text = part["text"].text
                return self.completion.text
            case "tool_use":
                return tool_line(part["tool"].text, part["state"]["input"])
            case "step_finish":
                return self._end_step(part)
            case "retry":
                return self._retry(record["message"].text, None, record["next"].count)
            case "error":
                error, data = record["error"], record["error"]["data"]
                message = data["message"].text or error["name"].text
                return self._fail(message, data["statusCode"].count)
        return None

    def _end_step(self, step: Record) -> str | None:
        tokens, reason = step["tokens"], step["reason"].text
        cached = tokens["cache"]["read"].count + tokens["cache"]["write"].count
        written = tokens["output"].count + tokens["reasoning"].count
        self._spend(tokens["input"].count + cached, written, step["cost"].number)
        if reason == "stop":
            self._succeed()
        elif reason in ("length", "content-filter", "error"):
            return self._fail(f"The model's answer was cut short ({reason}).")
        return None
