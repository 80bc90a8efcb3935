"""Claude Code, headless."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence

from treadle import system
from treadle.hosts.base import SERVER
from treadle.hosts.bundle import LANE_VARIABLE
from treadle.hosts.headless.base import (
    NO_KEY,
    Headless,
    Launch,
    Reader,
    Request,
    Role,
    key_in,
    option,
    sent_to,
    tool_line,
)
from treadle.hosts.headless.records import Record, read_settings
from treadle.sandbox import detection
from treadle.sandbox.state import StateFolder

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
_DISCARDED = (
    *("debug", "todos", "tasks", "plans", "statsig", "telemetry", "ide", "backups", "sessions"),
    *("session-env", "shell-snapshots", "file-history", "history.jsonl", "*cache*", "*.lock"),
)
_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
_LANE_KEY = "TREADLE_LANE_KEY"
_READING = "Read,Grep,Glob"
_INPUT = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _has_sandbox() -> bool:
    """Its own is built on the same programs as Treadle's, and on Linux also needs socat."""
    has_socat = sys.platform != "linux" or shutil.which("socat") is not None
    return has_socat and isinstance(detection.find(), detection.Sandbox)


def _folder(request: Request) -> str:
    return request.folder_in("CLAUDE_CONFIG_DIR", ".claude")


def _provider(request: Request) -> tuple[dict[str, object], dict[str, str]]:
    """The settings and variables by which `base_url` gets one key, and no other that is at hand.

    `env` in the user's settings beats the environment, and only other settings beat that.
    """
    if not request.base_url:
        return {}, {}
    key, helper, variables = request.first_set(_KEYS), "", {}
    env = {"ANTHROPIC_BASE_URL": request.base_url, **dict.fromkeys([*_CLOUDS, *_KEYS], "")}
    users = read_settings(os.path.join(_folder(request), "settings.json"), json.loads)
    if key is None:
        env[_KEYS[0]] = NO_KEY
    elif key in users["env"].names:
        script = f"import os; print(os.environ['{_LANE_KEY}'])"
        helper = system.shell_command([sys.executable, "-I", "-c", script])
        variables[_LANE_KEY] = request.environment[key]
    else:
        del env[key]
    return {"env": env, "apiKeyHelper": helper}, variables


def _settings(request: Request) -> dict[str, object]:
    settings: dict[str, object] = {}
    if request.role == "review":
        return settings | {"disableAllHooks": True}
    allowed = [f"mcp__{SERVER}__{tool}" for tool in request.tools]
    if request.role == "write":
        allowed += ["Bash", "PowerShell"] if system.IS_WINDOWS else ["Bash"]
        if _has_sandbox():
            settings["sandbox"] = {
                "enabled": True,
                "failIfUnavailable": True,
                "allowUnsandboxedCommands": False,
                # Treadle's sandbox has a /proc of its own already, and may not allow another.
                "enableWeakerNestedSandbox": request.is_sandboxed,
                "filesystem": {"allowWrite": request.writable, "denyRead": request.hidden},
            }
    hooks = {"hooks": request.hooks("claude"), "disableAllHooks": False}
    return settings | hooks | {"permissions": {"allow": allowed}}


def _rights(role: Role) -> list[str]:
    if role == "write":
        return ["--permission-mode", "acceptEdits", "--permission-prompts", "none"]
    reading = ["--permission-mode", "dontAsk", "--tools", _READING]
    return reading if role == "read" else [*reading, "--safe-mode", "--setting-sources", "user"]


class Claude(Headless):
    name = "claude"
    variables = (
        "ANTHROPIC_*",
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_OAUTH_TOKEN",
        *_CLOUDS,
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH",
        "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
        "CLAUDE_CODE_DISABLE_*",
        "CLAUDE_CODE_GIT_BASH_PATH",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
        "CLAUDE_CODE_MAX_RETRIES",
        "API_TIMEOUT_MS",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_TELEMETRY",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_PROFILE",
        "AWS_REGION",
        "CLOUD_ML_REGION",
    )
    reports_cost = True

    def launch(self, request: Request) -> Launch:
        settings = os.path.join(request.scratch, "claude-settings.json")
        servers = os.path.join(request.scratch, "claude-mcp.json")
        program, *words = request.server()
        server = {"type": "stdio", "command": program, "args": words, "alwaysLoad": True}
        command = [
            *("claude", "--print", "--verbose"),
            *("--input-format", "stream-json", "--output-format", "stream-json"),
            *("--settings", settings, "--mcp-config", servers, "--strict-mcp-config"),
            *_rights(request.role),
            *option("--model", request.model),
            *option("--max-budget-usd", request.max_usd),
            *request.arguments,
        ]
        # `client_composed` keeps it from attaching the files that follow an @.
        content = {"role": "user", "content": request.text()}
        message = {"type": "user", "message": content, "client_composed": True}
        definitions = {} if request.role == "review" else {SERVER: server}
        provider, variables = _provider(request)
        files = {
            settings: json.dumps(provider | _settings(request), indent=2),
            servers: json.dumps({"mcpServers": definitions}, indent=2),
        }
        environment = {LANE_VARIABLE: self.name, **variables}
        if temporary := request.environment.get("TMPDIR"):  # it would use /tmp
            environment["CLAUDE_CODE_TMPDIR"] = temporary
        return Launch(command, f"{json.dumps(message)}\n", environment, files)

    def reader(self) -> Reader:
        return _Reader("Claude Code")

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        for variable, cloud in _CLOUDS.items():
            if not base_url and environment.get(variable, "").lower() in ("1", "true"):
                return f"{cloud}, by {variable}"
        payer = key_in(environment, ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"))
        if not payer and environment.get("CLAUDE_CODE_OAUTH_TOKEN"):
            payer = "the subscription in CLAUDE_CODE_OAUTH_TOKEN"
        url = base_url or environment.get("ANTHROPIC_BASE_URL")
        return sent_to(payer or ("no key" if base_url else "Claude Code's own login"), url)

    def keys(self, model: str | None) -> Sequence[str]:
        return _KEYS

    def permissions(self, role: Role) -> str:
        if self.has_sandbox(role):
            return (
                "edits the worktree; runs commands in Claude Code's sandbox, which writes only to "
                "the worktree and temporary folders, with no network unless your settings allow it"
            )
        return super().permissions(role)

    def has_sandbox(self, role: Role) -> bool:
        return role == "write" and _has_sandbox()

    def state(self, request: Request) -> list[StateFolder]:
        return [StateFolder(_folder(request), [".credentials.json"], ["projects"], _DISCARDED)]


class _Reader(Reader):
    _resets_at: int | None = None

    def _read(self, record: Record) -> str | None:
        match record["type"].text, record["subtype"].text:
            case "system", "init":
                self.completion.model = record["model"].text or None
            case "system", "api_retry":
                status, delay = record["error_status"].count, record["retry_delay_ms"].count
                cause = record["error"].text if status else "Connection error."
                return self._retry(cause, status, system.now() + delay)
            case "rate_limit_event", _:
                limit = record["rate_limit_info"]
                is_reached = limit["status"].text == "rejected"
                self._resets_at = limit["resetsAt"].count * 1000 if is_reached else None
            case "assistant", _ if not record["error"]:  # the result repeats an error
                self._carry_on()
                return "\n".join(filter(None, map(_shown, record["message"]["content"])))
            case "result", _:
                return self._end(record)
        return None

    def _end(self, result: Record) -> str | None:
        total, models = self.completion, result["modelUsage"]
        # These are running totals, and unlike `usage` they count subagents.
        total.input_tokens = total.output_tokens = None
        for usage in (models[name] for name in models.names):
            self._spend(sum(usage[key].count for key in _INPUT), usage["outputTokens"].count)
        is_guess = any(models[name]["costBasis"].text == "unknown" for name in models.names)
        total.cost_usd = None if is_guess else result["total_cost_usd"].number or None
        subtype, text = result["subtype"].text, result["result"].text
        if subtype == "success" and not result["is_error"]:
            self._succeed()
            total.text = text
            return None
        errors = " ".join(error.text for error in result["errors"])
        shown = self._fail(text or errors or subtype, result["api_error_status"].count)
        total.is_over_budget = subtype == "error_max_budget_usd"
        if total.is_out_of_quota:
            total.resumes_at = self._resets_at or total.resumes_at
        return shown


def _shown(block: Record) -> str:
    if block["type"].text == "tool_use":
        return tool_line(block["name"].text, block["input"])
    return block["text"].text
