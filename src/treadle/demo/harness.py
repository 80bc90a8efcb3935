"""The demos' harness: a temporary repository and store, and simulated agent CLIs."""

import json
import os
import shutil
import site
import subprocess
import sys
import textwrap
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from treadle.errors import Unavailable
from treadle.util import files

Narrate = Callable[[str, str], None]
"""A callback that prints a line in a style."""

TREADLE_COMMAND = [sys.executable, "-P", "-m", "treadle"]
_TIMEOUT_SECONDS = 20
_INHERITED_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "COMPUTERNAME", "LD_LIBRARY_PATH")
SCRIPT_ERRORS = (ValueError, LookupError, OSError, RuntimeError, subprocess.SubprocessError)
"""The exceptions that an unexpected reply from Treadle can cause in a demo script."""


class DemoEnvironment:
    """A temporary folder with its own home and repository, in which commands run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.repository = folder / "shop"
        self.variables = {
            name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ
        }
        self.variables |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
        self.variables |= {"GIT_CONFIG_NOSYSTEM": "1", "PYTHONUTF8": "1"}
        # Finds the packages of a `pip install --user`, which a new HOME would hide.
        self.variables["PYTHONUSERBASE"] = site.getuserbase()
        self.variables["TREADLE_HOOK_TIMEOUT_MS"] = str(_TIMEOUT_SECONDS * 1000)

    def run(
        self,
        *command: str,
        cwd: Path | None = None,
        stdin: str = "",
        timeout: int = _TIMEOUT_SECONDS,
        **variables: str,
    ) -> str:
        """Run a command, and return its standard output whatever its exit status."""
        completed = subprocess.run(
            command,
            cwd=cwd or self.repository,
            env=self.variables | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        return completed.stdout

    def treadle(self, *arguments: str) -> Any:
        """Run a `treadle` command with --json, and return the parsed result."""
        return json.loads(self.run(*TREADLE_COMMAND, "--json", *arguments))

    def create_repository(self, files: dict[str, str], repository: Path | None = None) -> None:
        """Create a git repository whose first commit has these files."""
        repository = repository or self.repository
        for name, content in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(content)
        self.run("git", "init", "--quiet", "--initial-branch=main", cwd=repository)
        self.commit(repository, "Start")

    def commit(self, checkout: Path, message: str) -> None:
        """Commit all the files of a checkout."""
        self.run("git", "add", ".", cwd=checkout)
        author = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
        self.run("git", *author, "commit", "--quiet", "--message", message, cwd=checkout)


@contextmanager
def temporary_environment() -> Iterator[DemoEnvironment]:
    """Yield a demo environment, and delete it afterwards."""
    if shutil.which("git") is None:
        raise Unavailable(
            "git_failed", "The demo needs git, which is not on the PATH.", "Install git."
        )
    with files.temporary_folder() as folder:
        yield DemoEnvironment(Path(folder).resolve())


class Narrator:
    """The base class of scenarios, which prints headings and quoted output."""

    def __init__(self, env: DemoEnvironment, narrate: Narrate) -> None:
        self.env, self.narrate = env, narrate

    def heading(self, title: str) -> None:
        self.narrate("", "")
        self.narrate(title, "bold")

    def quote(self, speaker: str, text: str) -> None:
        """Print wrapped text beside the name of its speaker."""
        for number, line in enumerate(textwrap.wrap(" ".join(text.split()), 62)):
            self.narrate(f"  {speaker if number == 0 else '':11} {line}", "")


class SimulatedSession:
    """A simulated session that sends its host's hook events, from its own worktree.

    `program` stands in for the host's process: when it ends, Treadle sees the agent as dead.
    """

    def __init__(self, env: DemoEnvironment, host: str, branch: str, program: list[str]) -> None:
        self.env = env
        self.host = host
        self.session_id = str(uuid.uuid4())
        self.worktree = env.folder / f"shop-{branch}"
        self.transcript = env.folder / f"{self.session_id}.jsonl"
        env.run("git", "worktree", "add", "--quiet", "-b", branch, str(self.worktree))
        self.process = subprocess.Popen(
            program,
            cwd=self.worktree,
            env=env.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def hook_context(self, event: str, **fields: object) -> str:
        """Send a hook event, and return what it adds to the agent's context."""
        return str(self.send_hook(event, **fields).get("additionalContext", ""))

    def send_hook(self, event: str, **fields: object) -> dict[str, Any]:
        """Send a hook event, and return the hook's `hookSpecificOutput`."""
        payload = {
            "session_id": self.session_id,
            "cwd": str(self.worktree),
            "hook_event_name": event,
        }
        command = [*TREADLE_COMMAND, "hook", "--host", self.host]
        text = json.dumps(payload | {"transcript_path": str(self.transcript)} | fields)
        output = self.env.run(
            *command, cwd=self.worktree, stdin=text, CLAUDE_PID=str(self.process.pid)
        )
        return dict(json.loads(output)["hookSpecificOutput"]) if output else {}

    def edit(self, name: str, content: str) -> tuple[bool, str]:
        """Write a file if the hook allows. Return whether it was written, and the hook's text."""
        tool: dict[str, object]
        if self.host == "claude":
            tool = {"tool_name": "Write", "tool_input": {"file_path": str(self.worktree / name)}}
        else:
            patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n+{content}\n*** End Patch"
            tool = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        reply = self.send_hook("PreToolUse", **tool)
        if reply.get("permissionDecision") == "deny":
            return False, reply["permissionDecisionReason"]
        (self.worktree / name).write_text(content)
        self.send_hook("PostToolUse", **tool)
        return True, reply.get("additionalContext", "")

    def kill(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()


class McpAgent(SimulatedSession):
    """A simulated session that also makes its host's MCP calls. No model is involved."""

    def __init__(self, env: DemoEnvironment, host: str) -> None:
        super().__init__(env, host, host, [*TREADLE_COMMAND, "mcp", "--no-shell"])
        self._last_request_id = 0

    def start(self) -> str:
        """Begin the session, and return its briefing."""
        client = {"name": "scripted-agent", "version": "0"}
        self._send(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )
        self._receive()
        self._send("notifications/initialized", None)
        return self.hook_context("SessionStart", source="startup")

    def _send(self, method: str, params: dict[str, object] | None) -> None:
        message: dict[str, object] = {"jsonrpc": "2.0", "method": method}
        if params is not None:
            self._last_request_id += 1
            message |= {"id": self._last_request_id, "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _receive(self) -> Any:
        assert self.process.stdout is not None
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool: str, barrier: threading.Barrier | None = None, **arguments: object) -> Any:
        """Call an MCP tool, after waiting at `barrier` if one is given."""
        meta = {"sessionId": self.session_id}
        if self.host == "claude":
            meta = {"claudecode/toolUseId": f"toolu_{uuid.uuid4().hex}"}
            self.send_hook(
                "PreToolUse",
                tool_name=f"mcp__treadle__{tool}",
                tool_use_id=meta["claudecode/toolUseId"],
            )
        if barrier:
            barrier.wait(_TIMEOUT_SECONDS)
        self._send("tools/call", {"name": tool, "arguments": arguments, "_meta": meta})
        return json.loads(self._receive()["content"][0]["text"])
