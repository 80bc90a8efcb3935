"""What it takes to start a host headless, and to learn from its output how that went."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from treadle import system
from treadle.home import Home
from treadle.hosts import HOSTS, launch
from treadle.hosts.headless import refusals
from treadle.hosts.headless.records import Record, one_line
from treadle.sandbox.state import StateFolder
from treadle.text import MINUTE

Role = Literal["write", "read", "review"]

_LONGEST_WAIT = 5 * MINUTE
"""For a host's own retry. Its deadline runs meanwhile, and it takes up a job."""
_LONGEST_ERROR = 10_000
NO_KEY = "no-key"
"""For a `base_url` that has none of its own, which would otherwise get the host's stored login."""
_CLOUD_LOGINS = {"bedrock": ".aws", "vertex": ".config/gcloud", "foundry": ".azure"}
"""By the word for that provider in a host's variables or its model's name."""
_OFF = ("", "0", "false")
_SUBJECTS = ("command", "pattern", "file_path", "filePath", "path", "dir_path", "url", "query")


@dataclass(frozen=True)
class Request:
    role: Role
    """`write` edits and runs commands. `read` does not. `review` also gets nothing of Treadle's."""
    prompt: str
    folder: str
    """The working directory: a worktree that the host has never seen."""
    scratch: str
    """A private folder outside it, which need not exist yet."""
    home: Home
    tools: Sequence[str]
    """Treadle's MCP tools to approve in advance."""
    environment: Mapping[str, str]
    """All that the process gets, but for the launch's own additions."""
    model: str | None = None
    base_url: str | None = None
    arguments: Sequence[str] = ()
    max_usd: float | None = None
    clone: str = ""
    """The user's own checkout."""
    is_sandboxed: bool = False
    """Whether the host starts inside Treadle's sandbox."""
    writable: Sequence[str] = ()
    """What a host's own sandbox must let commands write to."""
    hidden: Sequence[str] = ()
    """The credentials that it should keep from them."""

    def text(self) -> str:
        """The prompt, such that no host takes it for a command of its own."""
        is_command = self.prompt.lstrip("\ufeff").lstrip().startswith(("/", "!"))
        return f"Your instructions:\n\n{self.prompt}" if is_command else self.prompt

    def server(self) -> list[str]:
        return launch.command(self.home, "mcp")

    def hooks(self, host: str) -> dict[str, list[Any]]:
        """By event, just as `connect` writes them: some hosts run identical hooks only once."""
        entries = HOSTS[host].entries(launch.hook(self.home, host), self.server(), [])
        return {entry.keys[1]: [entry.value] for entry in entries if entry.keys[0] == "hooks"}

    def first_set(self, names: Iterable[str]) -> str | None:
        return next(filter(self.environment.get, names), None)

    def user_folder(self) -> str:
        """The home of the user as whom the host will run."""
        named = self.environment.get("HOME") or self.environment.get("USERPROFILE")
        return named or os.path.expanduser("~")

    def folder_in(self, variable: str, default: str) -> str:
        """The folder that a variable names, or else this one in the user's home."""
        return self.environment.get(variable) or os.path.join(self.user_folder(), default)


@dataclass(frozen=True)
class Launch:
    command: list[str]
    stdin: str
    environment: dict[str, str]
    """Additions to the request's."""
    files: dict[str, str]
    """Text by absolute path, for the caller to write first, along with any missing folders."""


@dataclass
class Completion:
    """A figure that the host did not give is None, never 0."""

    text: str = ""
    """The final message."""
    error: str | None = None
    """In one line, whatever the exit code. Set until the host says that its turn ended well."""
    is_out_of_quota: bool = False
    resumes_at: int | None = None
    """In milliseconds since 1970."""
    is_waiting: bool = False
    """Whether the host means to wait until then, and should be ended instead."""
    is_unavailable: bool = False
    """Whether the provider is overloaded or out of reach."""
    is_over_budget: bool = False
    input_tokens: int | None = None
    """Cached ones included."""
    output_tokens: int | None = None
    cost_usd: float | None = None
    model: str | None = None


class Reader:
    """Follows the output of one launch."""

    _has_answer = False

    def __init__(self, title: str) -> None:
        self._unfinished = f"{title} stopped before the end of its turn."
        self.completion = Completion(error=self._unfinished)

    def feed(self, line: str) -> str | None:
        """Take any line of standard output. Returns what the run's log should say of it."""
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            return one_line(line) or None
        return self._read(Record(value)) or None

    def finish(self, status: int | None) -> Completion:
        """After the last line, with the exit status if there is one."""
        said = self.completion
        has_worked = self._has_answer or said.text or said.input_tokens
        if (said.is_out_of_quota or said.is_unavailable) and not has_worked:
            said.input_tokens, said.output_tokens, said.cost_usd = 0, 0, 0
        return said

    def _read(self, record: Record) -> str | None:
        raise NotImplementedError

    def _carry_on(self) -> None:
        """The turn goes on, so an earlier failure was got over and an earlier end was none."""
        self._succeed()
        self.completion.error, self._has_answer = self._unfinished, True

    def _succeed(self) -> None:
        said = self.completion
        said.error = said.resumes_at = None
        said.is_out_of_quota = said.is_unavailable = said.is_waiting = False

    def _fail(self, message: str, status: int | None = None) -> str:
        error = one_line(message) or "An error with no message."
        if status and str(status) not in error:
            error = f"HTTP {status}: {error}"
        said, message = self.completion, message[:_LONGEST_ERROR]
        said.error, is_outage = error, refusals.is_outage(message, status)
        said.is_out_of_quota = refusals.is_limit(error, status) and not (status and is_outage)
        said.is_unavailable = is_outage and not said.is_out_of_quota
        said.resumes_at = refusals.end_of_limit(message) if said.is_out_of_quota else None
        return f"Error: {error}"

    def _retry(self, message: str, status: int | None, at: int) -> str:
        """The host will repeat a failed request at this time."""
        self._fail(message, status)
        said = self.completion
        if at > system.now() + _LONGEST_WAIT:
            said.is_out_of_quota = not said.is_unavailable
            said.is_waiting, said.resumes_at = True, at
        return f"Retrying after an API error: {said.error}"

    def _spend(self, tokens_in: int, tokens_out: int, usd: float = 0) -> None:
        """Add to the totals. Hosts say 0 of a failed request or a model without a price."""
        total = self.completion
        if tokens_in or tokens_out:
            total.input_tokens = (total.input_tokens or 0) + tokens_in
            total.output_tokens = (total.output_tokens or 0) + tokens_out
        if usd:
            total.cost_usd = (total.cost_usd or 0) + usd


class Headless:
    name: str
    variables: tuple[str, ...]
    """Passed on from the worker's environment when set. A trailing `*` matches a prefix."""
    reports_cost: bool

    def launch(self, request: Request) -> Launch:
        """May read the user's settings, but writes nothing and starts nothing."""
        raise NotImplementedError

    def reader(self) -> Reader:
        raise NotImplementedError

    def billing(self, environment: Mapping[str, str], base_url: str | None) -> str:
        """Who pays, in words that hold no secret."""
        raise NotImplementedError

    def keys(self, model: str | None) -> Sequence[str]:
        """The variables whose values it may send to the provider of this model."""
        return ()

    def permissions(self, role: Role) -> str:
        """What the host lets the agent do, in one line."""
        if role == "write":
            return "edits files and runs any command"
        return "reads files; has no tool that edits or runs commands"

    def has_sandbox(self, role: Role) -> bool:
        """Whether it runs the agent's commands in a sandbox of its own."""
        return False

    def state(self, request: Request) -> list[StateFolder]:
        """The user's folders that it must write to, even in Treadle's sandbox."""
        return []

    def own_logins(self, request: Request) -> list[str]:
        """Those that it only reads, and that are in no folder of its `state`."""
        return []

    def cloud_logins(self, request: Request) -> list[str]:
        """The credentials that it needs to reach its model, where a cloud provider serves that."""
        given = {name for name, value in request.environment.items() if value not in _OFF}
        said = " ".join([*given, request.model or ""]).lower()
        paths = (path for cloud, path in _CLOUD_LOGINS.items() if cloud in said)
        return [os.path.join(request.user_folder(), path) for path in paths]


def option(name: str, value: object) -> list[str]:
    return [] if value is None else [name, str(value)]


def key_in(environment: Mapping[str, str], names: Iterable[str]) -> str | None:
    return next((f"API key in {name}" for name in names if environment.get(name)), None)


def sent_to(payer: str, base_url: str | None) -> str:
    """Names the URL's host alone, since the rest may hold a secret."""
    if not base_url:
        return payer
    authority = re.split(r"[/?#]", base_url.split("://", 1)[-1])[0]
    return f"{payer}, sent to {authority.rpartition('@')[2]}"


def tool_line(name: str, arguments: Record) -> str:
    subject = next(filter(None, (arguments[key].text for key in _SUBJECTS)), "")
    return one_line(f"> {name}: {subject}" if subject else f"> {name}")
