"""The interface for starting a host headless, and for parsing its output."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from treadle.home import Home
from treadle.hosts import HOSTS, treadle_commands
from treadle.hosts.headless import provider_errors
from treadle.hosts.json_value import JsonValue
from treadle.platform import system
from treadle.sandbox.host_state import StateFolder
from treadle.util.text import MINUTE, truncate

Role = Literal["write", "read", "review"]

_MAX_RETRY_WAIT = 5 * MINUTE
"""The longest wait for a host's own retry, which uses up its deadline and a job slot."""
_MAX_ERROR_LENGTH = 10_000
_MAX_LINE_LENGTH = 500
PLACEHOLDER_KEY = "no-key"
"""The key for a `base_url` that has none, which would otherwise get the stored login."""
_CLOUD_LOGINS = {"bedrock": ".aws", "vertex": ".config/gcloud", "foundry": ".azure"}
"""Credential folders, by the provider's name in a host's variables or its model's name."""
_FALSE_VALUES = ("", "0", "false")
_SUBJECT_ARGUMENTS = (
    *("command", "pattern", "file_path", "filePath"),
    *("path", "dir_path", "url", "query"),
)


@dataclass(frozen=True)
class LaunchRequest:
    """A lane's request to start a host: the role, prompt, folders, model and limits."""

    role: Role
    """`write` edits and runs commands; `read` does not; `review` also lacks Treadle's tools."""
    prompt: str
    folder: str
    """The working directory: a worktree that the host has never seen."""
    scratch: str
    """A private folder outside the worktree, which need not exist yet."""
    home: Home
    tools: Sequence[str]
    """Treadle's MCP tools to approve in advance."""
    environment: Mapping[str, str]
    """The process's whole environment, apart from the launch's own additions."""
    model: str | None = None
    base_url: str | None = None
    arguments: Sequence[str] = ()
    max_usd: float | None = None
    clone: str = ""
    """The user's own checkout."""
    is_sandboxed: bool = False
    """Whether the host starts inside Treadle's sandbox."""
    writable: Sequence[str] = ()
    """The paths that a host's own sandbox must let commands write to."""
    hidden: Sequence[str] = ()
    """The credentials that the host's sandbox should hide from commands."""

    def escaped_prompt(self) -> str:
        """Return the prompt, prefixed if a host would take it for one of its own commands."""
        is_command = self.prompt.lstrip("\ufeff").lstrip().startswith(("/", "!"))
        return f"Your instructions:\n\n{self.prompt}" if is_command else self.prompt

    def server_command(self) -> list[str]:
        return treadle_commands.treadle_command(self.home, "mcp")

    def hook_settings(self, host: str) -> dict[str, list[Any]]:
        """Return the hooks by event, exactly as `connect` writes them.

        Some hosts run identical hooks only once.
        """
        entries = HOSTS[host].settings_entries(
            treadle_commands.hook_command(self.home, host), self.server_command(), []
        )
        return {entry.keys[1]: [entry.value] for entry in entries if entry.keys[0] == "hooks"}

    def first_set_variable(self, names: Iterable[str]) -> str | None:
        return next(filter(self.environment.get, names), None)

    def user_home(self) -> str:
        """Return the home folder of the user that the host will run as."""
        named = self.environment.get("HOME") or self.environment.get("USERPROFILE")
        return named or os.path.expanduser("~")

    def folder_from_variable(self, variable: str, default: str) -> str:
        """Return the folder that a variable names, or else `default` in the user's home."""
        return self.environment.get(variable) or os.path.join(self.user_home(), default)


@dataclass(frozen=True)
class LaunchSpec:
    """The command, input, variables and files that start a host."""

    command: list[str]
    stdin: str
    environment: dict[str, str]
    """Additions to the request's environment."""
    files: dict[str, str]
    """Text by absolute path, for the caller to write first, creating any missing folders."""


@dataclass
class LaunchResult:
    """A host's report of one launch. A figure that the host omitted is None, never 0."""

    text: str = ""
    """The final message."""
    error: str | None = None
    """A one-line error, whatever the exit code. Set until the host reports success."""
    is_out_of_quota: bool = False
    resumes_at: int | None = None
    """When the provider may be tried again, in milliseconds since 1970."""
    is_waiting: bool = False
    """Whether the host intends to wait until `resumes_at`, and should be stopped instead."""
    is_unavailable: bool = False
    """Whether the provider is overloaded or unreachable."""
    is_over_budget: bool = False
    input_tokens: int | None = None
    """Input tokens, including cached ones."""
    output_tokens: int | None = None
    cost_usd: float | None = None
    model: str | None = None


class OutputParser:
    """A parser that builds a `LaunchResult` from one launch's output, line by line."""

    _has_response = False

    def __init__(self, title: str) -> None:
        self._unfinished_error = f"{title} stopped before the end of its turn."
        self.result = LaunchResult(error=self._unfinished_error)

    def feed(self, line: str) -> str | None:
        """Parse one line of standard output. Return the text for the run's log, if any."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            return format_log_line(line) or None
        return self._parse_record(JsonValue(value)) or None

    def finish(self, status: int | None) -> LaunchResult:
        """Return the result after the last line, given the exit status if there is one."""
        result = self.result
        has_worked = self._has_response or result.text or result.input_tokens
        if (result.is_out_of_quota or result.is_unavailable) and not has_worked:
            result.input_tokens, result.output_tokens, result.cost_usd = 0, 0, 0
        return result

    def _parse_record(self, record: JsonValue) -> str | None:
        raise NotImplementedError

    def _mark_in_progress(self) -> None:
        """Record that the turn continues, which clears any earlier failure or success."""
        self._mark_succeeded()
        self.result.error, self._has_response = self._unfinished_error, True

    def _mark_succeeded(self) -> None:
        result = self.result
        result.error = result.resumes_at = None
        result.is_out_of_quota = result.is_unavailable = result.is_waiting = False

    def _mark_failed(self, message: str, status: int | None = None) -> str:
        """Record and classify an error, and return its line for the log."""
        error = format_log_line(message) or "An error with no message."
        if status and str(status) not in error:
            error = f"HTTP {status}: {error}"
        result, message = self.result, message[:_MAX_ERROR_LENGTH]
        result.error, is_outage = error, provider_errors.is_outage(message, status)
        is_limit = provider_errors.is_usage_limit(error, status)
        result.is_out_of_quota = is_limit and not (status and is_outage)
        result.is_unavailable = is_outage and not result.is_out_of_quota
        result.resumes_at = (
            provider_errors.parse_reset_time(message) if result.is_out_of_quota else None
        )
        return f"Error: {error}"

    def _mark_retrying(self, message: str, status: int | None, retry_at: int) -> str:
        """Record that the host will repeat a failed request at `retry_at`."""
        self._mark_failed(message, status)
        result = self.result
        if retry_at > system.now() + _MAX_RETRY_WAIT:
            result.is_out_of_quota = not result.is_unavailable
            result.is_waiting, result.resumes_at = True, retry_at
        return f"Retrying after an API error: {result.error}"

    def _add_usage(self, tokens_in: int, tokens_out: int, usd: float = 0) -> None:
        """Add to the totals. Hosts report 0 for a failed request or a model without a price."""
        total = self.result
        if tokens_in or tokens_out:
            total.input_tokens = (total.input_tokens or 0) + tokens_in
            total.output_tokens = (total.output_tokens or 0) + tokens_out
        if usd:
            total.cost_usd = (total.cost_usd or 0) + usd


class HeadlessHost:
    """An adapter that runs one agent CLI as a lane."""

    name: str
    variables: tuple[str, ...]
    """Variables passed on from the worker's environment. A trailing `*` matches a prefix."""
    reports_cost: bool

    def build_launch(self, request: LaunchRequest) -> LaunchSpec:
        """Build the launch. May read the user's settings, but writes and starts nothing."""
        raise NotImplementedError

    def create_parser(self) -> OutputParser:
        raise NotImplementedError

    def describe_billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        """Describe who pays, without revealing any secret."""
        raise NotImplementedError

    def key_variables(self, model: str | None) -> Sequence[str]:
        """Return the variables whose values the host may send to this model's provider."""
        return ()

    def describe_permissions(self, role: Role) -> str:
        """Describe in one line what the host lets the agent do."""
        if role == "write":
            return "edits files and runs any command"
        return "reads files; has no tool that edits or runs commands"

    def has_sandbox(self, role: Role) -> bool:
        """Return whether the host runs the agent's commands in its own sandbox."""
        return False

    def required_folders(self) -> list[str]:
        """Return the folders that the host needs, and cannot create inside Treadle's sandbox."""
        return []

    def state_folders(self, request: LaunchRequest) -> list[StateFolder]:
        """Return the user's folders that the host must write to, even in Treadle's sandbox."""
        return []

    def login_files(self, request: LaunchRequest) -> list[str]:
        """Return the credential files that the host only reads, outside its `state_folders`."""
        return []

    def cloud_logins(self, request: LaunchRequest) -> list[str]:
        """Return the credential folders needed if a cloud provider serves the model."""
        enabled = {
            name for name, value in request.environment.items() if value not in _FALSE_VALUES
        }
        names = " ".join([*enabled, request.model or ""]).lower()
        paths = (path for cloud, path in _CLOUD_LOGINS.items() if cloud in names)
        return [os.path.join(request.user_home(), path) for path in paths]


def optional_flag(name: str, value: object) -> list[str]:
    """Return a flag and its value as arguments, or nothing if the value is None."""
    return [] if value is None else [name, str(value)]


def describe_api_key(environment: Mapping[str, str], names: Iterable[str]) -> str | None:
    """Describe the first of these API key variables that is set, if any."""
    return next((f"API key in {name}" for name in names if environment.get(name)), None)


def append_destination(payer: str, base_url: str | None) -> str:
    """Add the URL's host to a billing description. The rest of a URL may hold a secret."""
    if not base_url:
        return payer
    authority = re.split(r"[/?#]", base_url.split("://", 1)[-1])[0]
    return f"{payer}, sent to {authority.rpartition('@')[2]}"


def format_log_line(text: str) -> str:
    """Collapse text to one printable line of limited length."""
    line = " ".join(text[: _MAX_LINE_LENGTH * 10].split())
    return truncate("".join(filter(str.isprintable, line)), _MAX_LINE_LENGTH)


def format_tool_call(name: str, arguments: JsonValue) -> str:
    """Format a tool call as one line for the run's log."""
    subject = next(filter(None, (arguments[key].text for key in _SUBJECT_ARGUMENTS)), "")
    return format_log_line(f"> {name}: {subject}" if subject else f"> {name}")
