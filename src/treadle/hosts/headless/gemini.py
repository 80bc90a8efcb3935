"""Gemini CLI, headless.

It takes settings for one launch only from a file that root owns, so it gets a home of its own.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence

from treadle.home import RUN_TOKEN
from treadle.hosts import jsonc
from treadle.hosts.base import SERVER
from treadle.hosts.headless.base import (
    Headless,
    Launch,
    Reader,
    Request,
    key_in,
    option,
    sent_to,
    tool_line,
)
from treadle.hosts.headless.records import Record, one_line, read_settings

_READING = ["read_file", "list_directory", "glob", "grep_search"]
_LONGEST_MESSAGE = 1_000_000
_GOOGLE_LOGIN = "oauth-personal"


def _with_comments(text: str) -> object:
    return json.loads(jsonc.bare(text))


def _sign_in(environment: Mapping[str, str], base_url: str | None) -> str | None:
    """The way to sign in that the environment asks for."""
    if not base_url and environment.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return "vertex-ai"
    return "gemini-api-key" if base_url or environment.get("GEMINI_API_KEY") else None


def _settings(request: Request, users: Record, sign_in: str) -> dict[str, object]:
    security: dict[str, object] = {"auth": {"selectedType": sign_in}}
    settings: dict[str, object] = {
        **{key: users[key].value for key in ("model", "privacy") if users[key].names},
        "general": {"enableAutoUpdate": False, "plan": {"enabled": False}},
        "advanced": {"ignoreLocalEnv": True},
        "security": security,
    }
    if request.role == "review":
        # Headless, it refuses an untrusted folder unless this is off. It then still leaves out the
        # folder's settings, but not its instructions, skills and agents.
        security["folderTrust"] = {"enabled": False}
        return settings | {
            "context": {"fileName": f"{_unforeseeable(request)}.md"},
            "skills": {"enabled": False},
            "experimental": {"enableAgents": False},
            "hooksConfig": {"enabled": False},
        }
    security["environmentVariableRedaction"] = {"allowed": [RUN_TOKEN, "TREADLE_HOME"]}
    program, *words = request.server()
    server = {"command": program, "args": words, "env": {RUN_TOKEN: f"${{{RUN_TOKEN}:-}}"}}
    return settings | {"hooks": request.hooks("gemini"), "mcpServers": {SERVER: server}}


def _policy(request: Request) -> str:
    """Nothing but reading, and Treadle's tools."""
    ours = [f"mcp_{SERVER}_{tool}" for tool in request.tools] if request.role == "read" else []
    return (
        '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n\n'
        f'[[rule]]\ntoolName = {json.dumps(_READING + ours)}\ndecision = "allow"\npriority = 999\n'
    )


def _unforeseeable(request: Request) -> str:
    """A name that no file in the checkout has."""
    seed = f"{request.scratch}{request.prompt}".encode(errors="replace")
    return f"treadle-{hashlib.sha256(seed).hexdigest()[:12]}"


class Gemini(Headless):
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

    def launch(self, request: Request) -> Launch:
        given, home = request.environment, os.path.join(request.scratch, "gemini")
        ours = os.path.join(home, ".gemini")
        theirs = os.path.join(given.get("GEMINI_CLI_HOME") or request.user_folder(), ".gemini")
        users = read_settings(os.path.join(theirs, "settings.json"), _with_comments)
        chosen = users["security"]["auth"]["selectedType"].text
        sign_in = _sign_in(given, request.base_url) or chosen or _GOOGLE_LOGIN
        environment = {
            "GEMINI_CLI_HOME": home,
            "GEMINI_CLI_TRUST_WORKSPACE": "false" if request.role == "review" else "true",
            "NO_BROWSER": "true",
        }
        if sign_in == _GOOGLE_LOGIN:  # where it looks when its home holds no login
            environment["GOOGLE_APPLICATION_CREDENTIALS"] = os.path.join(theirs, "oauth_creds.json")
        if request.base_url:
            environment["GOOGLE_GEMINI_BASE_URL"] = request.base_url
        # It attaches the file after any @ in a prompt, but leaves a command's arguments alone.
        name = _unforeseeable(request)
        files = {
            os.path.join(ours, "settings.json"): json.dumps(
                _settings(request, users, sign_in), indent=2
            ),
            os.path.join(ours, "commands", f"{name}.toml"): 'prompt = "Your instructions:"\n',
        }
        if request.role != "write":
            files[os.path.join(ours, "policies", "read-only.toml")] = _policy(request)
        command = [
            *("gemini", "--output-format", "stream-json"),
            *("--approval-mode", "yolo" if request.role == "write" else "default"),
            *("--allowed-mcp-server-names", SERVER),
            *option("--model", request.model),
            *request.arguments,
        ]
        return Launch(command, f"/{name}\n{request.prompt}", environment, files)

    def reader(self) -> Reader:
        return _Reader("Gemini CLI")

    def own_logins(self, request: Request) -> list[str]:
        theirs = os.path.join(request.folder_in("GEMINI_CLI_HOME", ""), ".gemini")
        return [os.path.join(theirs, name) for name in ("oauth_creds.json", ".env")]

    def keys(self, model: str | None) -> Sequence[str]:
        return "GEMINI_API_KEY", "GOOGLE_API_KEY"

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        if _sign_in(environment, base_url) == "vertex-ai":
            return "Google Vertex AI, by GOOGLE_GENAI_USE_VERTEXAI"
        otherwise = "no key" if base_url else "Gemini CLI's own login"
        payer = key_in(environment, ["GEMINI_API_KEY"]) or otherwise
        return sent_to(payer, base_url or environment.get("GOOGLE_GEMINI_BASE_URL"))


class _Reader(Reader):
    _unshown = ""
    """The start of a line of the message, which comes in pieces."""
    _complaint = ""
    """The reason for a failed result that gives none itself."""

    def _read(self, record: Record) -> str | None:
        total = self.completion
        match record["type"].text:
            case "init":
                total.model = record["model"].text or None
            case "message" if record["role"].text == "assistant":
                piece = record["content"].text
                total.text = (total.text + piece)[-_LONGEST_MESSAGE:]
                lines, _, rest = (self._unshown + piece).rpartition("\n")
                self._unshown = rest[-_LONGEST_MESSAGE:]
                return lines
            case "tool_use":
                total.text = ""
                return self._after_text(tool_line(record["tool_name"].text, record["parameters"]))
            case "error":
                self._complaint = one_line(record["message"].text)
                return self._after_text(f"Warning: {self._complaint}")
            case "result":
                return self._after_text(self._end(record))
        return None

    def _after_text(self, line: str) -> str:
        text, self._unshown = self._unshown, ""
        return "\n".join(filter(None, (text, line)))

    def _end(self, result: Record) -> str:
        stats = result["stats"]
        self._spend(stats["input_tokens"].count, stats["output_tokens"].count)
        message = result["error"]["message"].text or self._complaint
        if result["status"].text != "success":
            if not message.startswith("The model returned an empty response"):
                return self._fail(message)
            self.completion.text = ""
        self._succeed()
        return ""
