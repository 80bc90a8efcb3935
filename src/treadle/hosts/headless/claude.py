"""Run Claude Code headless."""

import json
import os
import shutil
import sys
from collections.abc import Mapping, Sequence

from treadle.hosts.base import MCP_SERVER_NAME
from treadle.hosts.headless.base import (
    PLACEHOLDER_KEY,
    HeadlessHost,
    LaunchRequest,
    LaunchSpec,
    OutputParser,
    Role,
    append_destination,
    describe_api_key,
    format_tool_call,
    optional_flag,
)
from treadle.hosts.json_value import JsonValue, load_settings
from treadle.hosts.marketplace_plugin import LANE_VARIABLE
from treadle.platform import system
from treadle.sandbox import detection
from treadle.sandbox.host_state import StateFolder

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
_DISCARDED_STATE = (
    *("debug", "todos", "tasks", "plans", "statsig", "telemetry", "ide", "backups", "sessions"),
    *("session-env", "shell-snapshots", "file-history", "history.jsonl", "*cache*", "*.lock"),
)
_KEYS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
_LANE_KEY_VARIABLE = "TREADLE_LANE_KEY"
_READ_TOOLS = "Read,Grep,Glob"
_INPUT_TOKEN_FIELDS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def _has_sandbox() -> bool:
    """Return whether Claude Code's sandbox works here.

    It has the same requirements as Treadle's sandbox, plus socat on Linux.
    """
    has_socat = sys.platform != "linux" or shutil.which("socat") is not None
    return has_socat and isinstance(detection.find(), detection.Sandbox)


def _config_folder(request: LaunchRequest) -> str:
    return request.folder_from_variable("CLAUDE_CONFIG_DIR", ".claude")


def _provider_settings(request: LaunchRequest) -> tuple[dict[str, object], dict[str, str]]:
    """Return the settings and variables that send `base_url` one key and no other.

    `env` in the user's settings overrides the environment, and only other settings override that.
    """
    if not request.base_url:
        return {}, {}
    key, helper, variables = request.first_set_variable(_KEYS), "", {}
    env = {"ANTHROPIC_BASE_URL": request.base_url, **dict.fromkeys([*_CLOUDS, *_KEYS], "")}
    user_settings = load_settings(
        os.path.join(_config_folder(request), "settings.json"), json.loads
    )
    if key is None:
        env[_KEYS[0]] = PLACEHOLDER_KEY
    elif key in user_settings["env"].keys:
        script = f"import os; print(os.environ['{_LANE_KEY_VARIABLE}'])"
        helper = system.shell_command([sys.executable, "-I", "-c", script])
        variables[_LANE_KEY_VARIABLE] = request.environment[key]
    else:
        del env[key]
    return {"env": env, "apiKeyHelper": helper}, variables


def _role_settings(request: LaunchRequest) -> dict[str, object]:
    settings: dict[str, object] = {}
    if request.role == "review":
        return settings | {"disableAllHooks": True}
    allowed = [f"mcp__{MCP_SERVER_NAME}__{tool}" for tool in request.tools]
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
    hooks = {"hooks": request.hook_settings("claude"), "disableAllHooks": False}
    return settings | hooks | {"permissions": {"allow": allowed}}


def _permission_options(role: Role) -> list[str]:
    if role == "write":
        return ["--permission-mode", "acceptEdits", "--permission-prompts", "none"]
    reading = ["--permission-mode", "dontAsk", "--tools", _READ_TOOLS]
    return reading if role == "read" else [*reading, "--safe-mode", "--setting-sources", "user"]


class HeadlessClaude(HeadlessHost):
    """Claude Code as a lane."""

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

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        settings = os.path.join(request.scratch, "claude-settings.json")
        servers = os.path.join(request.scratch, "claude-mcp.json")
        program, *words = request.server_command()
        server = {"type": "stdio", "command": program, "args": words, "alwaysLoad": True}
        command = [
            *("claude", "--print", "--verbose"),
            *("--input-format", "stream-json", "--output-format", "stream-json"),
            *("--settings", settings, "--mcp-config", servers, "--strict-mcp-config"),
            *_permission_options(request.role),
            *optional_flag("--model", request.model),
            *optional_flag("--max-budget-usd", request.max_usd),
            *request.arguments,
        ]
        # `client_composed` keeps Claude Code from attaching the files that follow an @.
        content = {"role": "user", "content": request.escaped_prompt()}
        message = {"type": "user", "message": content, "client_composed": True}
        definitions = {} if request.role == "review" else {MCP_SERVER_NAME: server}
        provider, variables = _provider_settings(request)
        files = {
            settings: json.dumps(provider | _role_settings(request), indent=2),
            servers: json.dumps({"mcpServers": definitions}, indent=2),
        }
        environment = {LANE_VARIABLE: self.name, **variables}
        if temporary := request.environment.get("TMPDIR"):  # or Claude Code would use /tmp
            environment["CLAUDE_CODE_TMPDIR"] = temporary
        return LaunchSpec(command, f"{json.dumps(message)}\n", environment, files)

    def create_parser(self) -> OutputParser:
        return _ClaudeParser("Claude Code")

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        for variable, cloud in _CLOUDS.items():
            if not base_url and environment.get(variable, "").lower() in ("1", "true"):
                return f"{cloud}, by {variable}"
        payer = describe_api_key(environment, ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"))
        if not payer and environment.get("CLAUDE_CODE_OAUTH_TOKEN"):
            payer = "the subscription in CLAUDE_CODE_OAUTH_TOKEN"
        url = base_url or environment.get("ANTHROPIC_BASE_URL")
        return append_destination(
            payer or ("no key" if base_url else "Claude Code's own login"), url
        )

    def key_variables(self, model: str | None) -> Sequence[str]:
        return _KEYS

    def describe_permissions(self, role: Role) -> str:
        if self.has_sandbox(role):
            return (
                "edits the worktree; runs commands in Claude Code's sandbox, which writes only to "
                "the worktree and temporary folders, with no network unless your settings allow it"
            )
        return super().describe_permissions(role)

    def has_sandbox(self, role: Role) -> bool:
        return role == "write" and _has_sandbox()

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        return [
            StateFolder(
                _config_folder(request), [".credentials.json"], ["projects"], _DISCARDED_STATE
            )
        ]


class _ClaudeParser(OutputParser):
    """A parser of Claude Code's `stream-json` output."""

    _resets_at: int | None = None

    def _parse_record(self, record: JsonValue) -> str | None:
        match record["type"].text, record["subtype"].text:
            case "system", "init":
                self.result.model = record["model"].text or None
            case "system", "api_retry":
                status, delay = record["error_status"].count, record["retry_delay_ms"].count
                cause = record["error"].text if status else "Connection error."
                return self._mark_retrying(cause, status, system.now() + delay)
            case "rate_limit_event", _:
                limit = record["rate_limit_info"]
                is_reached = limit["status"].text == "rejected"
                self._resets_at = limit["resetsAt"].count * 1000 if is_reached else None
            case "assistant", _ if not record["error"]:  # the result repeats an error
                self._mark_in_progress()
                return "\n".join(filter(None, map(_format_block, record["message"]["content"])))
            case "result", _:
                return self._parse_result(record)
        return None

    def _parse_result(self, result: JsonValue) -> str | None:
        launch, models = self.result, result["modelUsage"]
        # These are running totals, and unlike `usage` they count subagents.
        launch.input_tokens = launch.output_tokens = None
        for usage in (models[name] for name in models.keys):
            self._add_usage(
                sum(usage[key].count for key in _INPUT_TOKEN_FIELDS), usage["outputTokens"].count
            )
        is_estimate = any(models[name]["costBasis"].text == "unknown" for name in models.keys)
        launch.cost_usd = None if is_estimate else result["total_cost_usd"].number or None
        subtype, text = result["subtype"].text, result["result"].text
        if subtype == "success" and not result["is_error"]:
            self._mark_succeeded()
            launch.text = text
            return None
        errors = " ".join(error.text for error in result["errors"])
        log_line = self._mark_failed(text or errors or subtype, result["api_error_status"].count)
        launch.is_over_budget = subtype == "error_max_budget_usd"
        if launch.is_out_of_quota:
            launch.resumes_at = self._resets_at or launch.resumes_at
        return log_line


def _format_block(block: JsonValue) -> str:
    if block["type"].text == "tool_use":
        return format_tool_call(block["name"].text, block["input"])
    return block["text"].text
