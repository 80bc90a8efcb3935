"""Run Gemini CLI headless.

It accepts settings for one launch only from a file that root owns, so it gets its own home.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence

from treadle.home import RUN_TOKEN_VARIABLE
from treadle.hosts import jsonc
from treadle.hosts.base import MCP_SERVER_NAME
from treadle.hosts.headless.base import (
    HeadlessHost,
    LaunchRequest,
    LaunchSpec,
    OutputParser,
    append_destination,
    describe_api_key,
    format_log_line,
    format_tool_call,
    optional_flag,
)
from treadle.hosts.json_value import JsonValue, load_settings

_READ_TOOLS = ["read_file", "list_directory", "glob", "grep_search"]
_MAX_MESSAGE_LENGTH = 1_000_000
_GOOGLE_LOGIN = "oauth-personal"


def _parse_jsonc(text: str) -> object:
    return json.loads(jsonc.strip_comments(text))


def _user_folder(request: LaunchRequest) -> str:
    return os.path.join(request.folder_from_variable("GEMINI_CLI_HOME", ""), ".gemini")


def _auth_type(environment: Mapping[str, str], base_url: str | None) -> str | None:
    """Return the authentication type that the environment selects, if any."""
    if not base_url and environment.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return "vertex-ai"
    return "gemini-api-key" if base_url or environment.get("GEMINI_API_KEY") else None


def _build_settings(
    request: LaunchRequest, user_settings: JsonValue, auth_type: str
) -> dict[str, object]:
    security: dict[str, object] = {"auth": {"selectedType": auth_type}}
    settings: dict[str, object] = {
        **{
            key: user_settings[key].value for key in ("model", "privacy") if user_settings[key].keys
        },
        "general": {"enableAutoUpdate": False, "plan": {"enabled": False}},
        "advanced": {"ignoreLocalEnv": True},
        "security": security,
    }
    if request.role == "review":
        # Headless Gemini refuses an untrusted folder unless this is off. It then still ignores the
        # folder's settings, but not its instructions, skills and agents.
        security["folderTrust"] = {"enabled": False}
        return settings | {
            "context": {"fileName": f"{_unguessable_name(request)}.md"},
            "skills": {"enabled": False},
            "experimental": {"enableAgents": False},
            "hooksConfig": {"enabled": False},
        }
    security["environmentVariableRedaction"] = {"allowed": [RUN_TOKEN_VARIABLE, "TREADLE_HOME"]}
    program, *words = request.server_command()
    server = {
        "command": program,
        "args": words,
        "env": {RUN_TOKEN_VARIABLE: f"${{{RUN_TOKEN_VARIABLE}:-}}"},
    }
    return settings | {
        "hooks": request.hook_settings("gemini"),
        "mcpServers": {MCP_SERVER_NAME: server},
    }


def _read_only_policy(request: LaunchRequest) -> str:
    """Build a policy that allows only the reading tools and Treadle's tools."""
    approved = request.tools if request.role == "read" else []
    names = json.dumps(_READ_TOOLS + [f"mcp_{MCP_SERVER_NAME}_{tool}" for tool in approved])
    return (
        '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n\n'
        f'[[rule]]\ntoolName = {names}\ndecision = "allow"\npriority = 999\n'
    )


def _unguessable_name(request: LaunchRequest) -> str:
    """Return a name that no file in the checkout has."""
    seed = f"{request.scratch}{request.prompt}".encode(errors="replace")
    return f"treadle-{hashlib.sha256(seed).hexdigest()[:12]}"


class HeadlessGemini(HeadlessHost):
    """Gemini CLI as a lane."""

    name = "gemini"
    variables = (
        "GEMINI_API_KEY",
        "GEMINI_API_KEY_AUTH_MECHANISM",
        "GEMINI_CLI_HOME",
        "GEMINI_MODEL",
        "GOOGLE_API_KEY",
        "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_GENAI_*",
        "GOOGLE_VERTEX_BASE_URL",
    )
    reports_cost = False

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        variables, home = request.environment, os.path.join(request.scratch, "gemini")
        lane_folder, user_folder = os.path.join(home, ".gemini"), _user_folder(request)
        user_settings = load_settings(os.path.join(user_folder, "settings.json"), _parse_jsonc)
        chosen = user_settings["security"]["auth"]["selectedType"].text
        auth_type = _auth_type(variables, request.base_url) or chosen or _GOOGLE_LOGIN
        environment = {
            "GEMINI_CLI_HOME": home,
            "GEMINI_CLI_TRUST_WORKSPACE": "false" if request.role == "review" else "true",
            "NO_BROWSER": "true",
        }
        if auth_type == _GOOGLE_LOGIN:  # Gemini's fallback when its home holds no login
            login = os.path.join(user_folder, "oauth_creds.json")
            environment["GOOGLE_APPLICATION_CREDENTIALS"] = login
        if request.base_url:
            environment["GOOGLE_GEMINI_BASE_URL"] = request.base_url
        # Gemini attaches the file after any @ in a prompt, but leaves a command's arguments alone.
        name = _unguessable_name(request)
        settings = _build_settings(request, user_settings, auth_type)
        texts = {
            ("settings.json",): json.dumps(settings, indent=2),
            ("commands", f"{name}.toml"): 'prompt = "Your instructions:"\n',
        }
        if request.role != "write":
            texts["policies", "read-only.toml"] = _read_only_policy(request)
        files = {os.path.join(lane_folder, *parts): text for parts, text in texts.items()}
        command = [
            *("gemini", "--output-format", "stream-json"),
            *("--approval-mode", "yolo" if request.role == "write" else "default"),
            *("--allowed-mcp-server-names", MCP_SERVER_NAME),
            *optional_flag("--model", request.model),
            *request.arguments,
        ]
        return LaunchSpec(command, f"/{name}\n{request.prompt}", environment, files)

    def create_parser(self) -> OutputParser:
        return _GeminiParser("Gemini CLI")

    def login_files(self, request: LaunchRequest) -> list[str]:
        return [os.path.join(_user_folder(request), name) for name in ("oauth_creds.json", ".env")]

    def key_variables(self, model: str | None) -> Sequence[str]:
        return "GEMINI_API_KEY", "GOOGLE_API_KEY"

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        if _auth_type(environment, base_url) == "vertex-ai":
            return "Google Vertex AI, by GOOGLE_GENAI_USE_VERTEXAI"
        otherwise = "no key" if base_url else "Gemini CLI's own login"
        payer = describe_api_key(environment, ["GEMINI_API_KEY"]) or otherwise
        return append_destination(payer, base_url or environment.get("GOOGLE_GEMINI_BASE_URL"))


class _GeminiParser(OutputParser):
    """A parser of Gemini CLI's `stream-json` output."""

    _partial_line = ""
    """The start of a line of the message, which arrives in pieces."""
    _last_error = ""
    """The last error message, for a failed result that gives no reason itself."""

    def _parse_record(self, record: JsonValue) -> str | None:
        launch = self.result
        match record["type"].text:
            case "init":
                launch.model = record["model"].text or None
            case "message" if record["role"].text == "assistant":
                piece = record["content"].text
                launch.text = (launch.text + piece)[-_MAX_MESSAGE_LENGTH:]
                lines, _, rest = (self._partial_line + piece).rpartition("\n")
                self._partial_line = rest[-_MAX_MESSAGE_LENGTH:]
                return lines
            case "tool_use":
                launch.text = ""
                return self._flush_then(
                    format_tool_call(record["tool_name"].text, record["parameters"])
                )
            case "error":
                self._last_error = format_log_line(record["message"].text)
                return self._flush_then(f"Warning: {self._last_error}")
            case "result":
                return self._flush_then(self._parse_result(record))
        return None

    def _flush_then(self, line: str) -> str:
        text, self._partial_line = self._partial_line, ""
        return "\n".join(filter(None, (text, line)))

    def _parse_result(self, result: JsonValue) -> str:
        stats = result["stats"]
        self._add_usage(stats["input_tokens"].count, stats["output_tokens"].count)
        message = result["error"]["message"].text or self._last_error
        if result["status"].text != "success":
            if not message.startswith("The model returned an empty response"):
                return self._mark_failed(message)
            self.result.text = ""
        self._mark_succeeded()
        return ""
