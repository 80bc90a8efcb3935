"""A throwaway repository and store, and stand-ins for the agent CLIs that work in it."""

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

from treadle import files
from treadle.errors import Unavailable

Tell = Callable[[str, str], None]
"""Prints a line in a style."""

TREADLE = [sys.executable, "-P", "-m", "treadle"]
_SECONDS = 20
_NEEDED_VARIABLES = ("PATH", "PYTHONPATH", "SYSTEMROOT", "COMPUTERNAME", "LD_LIBRARY_PATH")
MISHAPS = (ValueError, LookupError, OSError, RuntimeError, subprocess.SubprocessError)
"""What comes of an answer that the script did not expect."""


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.repository = folder / "shop"
        self.environment = {
            name: os.environ[name] for name in _NEEDED_VARIABLES if name in os.environ
        }
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
        self.environment |= {"GIT_CONFIG_NOSYSTEM": "1", "PYTHONUTF8": "1"}
        # Finds the packages of a `pip install --user`, which a new HOME would hide.
        self.environment["PYTHONUSERBASE"] = site.getuserbase()
        self.environment["TREADLE_HOOK_TIMEOUT_MS"] = str(_SECONDS * 1000)

    def run(
        self,
        *command: str,
        cwd: Path | None = None,
        text: str = "",
        seconds: int = _SECONDS,
        **variables: str,
    ) -> str:
        done = subprocess.run(
            command,
            cwd=cwd or self.repository,
            env=self.environment | variables,
            input=text,
            capture_output=True,
            encoding="utf-8",
            timeout=seconds,
        )
        return done.stdout

    def treadle(self, *arguments: str) -> Any:
        return json.loads(self.run(*TREADLE, "--json", *arguments))

    def build(self, files: dict[str, str], repository: Path | None = None) -> None:
        repository = repository or self.repository
        for name, content in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(content)
        self.run("git", "init", "--quiet", "--initial-branch=main", cwd=repository)
        self.run("git", "add", ".", cwd=repository)
        author = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
        self.run("git", *author, "commit", "--quiet", "--message", "Start", cwd=repository)


@contextmanager
def throwaway() -> Iterator[Stage]:
    if shutil.which("git") is None:
        raise Unavailable(
            "git_failed", "The demo needs git, which is not on the PATH.", "Install git."
        )
    with files.temporary_folder() as folder:
        yield Stage(Path(folder).resolve())


class Narrator:
    def __init__(self, stage: Stage, tell: Tell) -> None:
        self.stage, self.tell = stage, tell

    def scene(self, title: str) -> None:
        self.tell("", "")
        self.tell(title, "bold")

    def quote(self, speaker: str, text: str) -> None:
        for number, line in enumerate(textwrap.wrap(" ".join(text.split()), 62)):
            self.tell(f"  {speaker if number == 0 else '':11} {line}", "")


class Session:
    """Sends the hook payloads that its host would, from a worktree of its own.

    `program` stands in for the host's process: Treadle sees the agent die with it.
    """

    def __init__(self, stage: Stage, host: str, branch: str, program: list[str]) -> None:
        self.stage = stage
        self.host = host
        self.session = str(uuid.uuid4())
        self.worktree = stage.folder / f"shop-{branch}"
        self.transcript = stage.folder / f"{self.session}.jsonl"
        stage.run("git", "worktree", "add", "--quiet", "-b", branch, str(self.worktree))
        self.process = subprocess.Popen(
            program,
            cwd=self.worktree,
            env=stage.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def says(self, event: str, **fields: object) -> str:
        """What a hook adds to the agent's context."""
        return str(self.hook(event, **fields).get("additionalContext", ""))

    def hook(self, event: str, **fields: object) -> dict[str, Any]:
        payload = {"session_id": self.session, "cwd": str(self.worktree), "hook_event_name": event}
        command = [*TREADLE, "hook", "--host", self.host]
        text = json.dumps(payload | {"transcript_path": str(self.transcript)} | fields)
        output = self.stage.run(
            *command, cwd=self.worktree, text=text, CLAUDE_PID=str(self.process.pid)
        )
        return dict(json.loads(output)["hookSpecificOutput"]) if output else {}

    def edit(self, name: str, content: str) -> tuple[bool, str]:
        """Write a file if the hook allows it. Returns whether it did, and what the hook said."""
        tool: dict[str, object]
        if self.host == "claude":
            tool = {"tool_name": "Write", "tool_input": {"file_path": str(self.worktree / name)}}
        else:
            patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n+{content}\n*** End Patch"
            tool = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        reply = self.hook("PreToolUse", **tool)
        if reply.get("permissionDecision") == "deny":
            return False, reply["permissionDecisionReason"]
        (self.worktree / name).write_text(content)
        self.hook("PostToolUse", **tool)
        return True, reply.get("additionalContext", "")

    def kill(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()


class ScriptedAgent(Session):
    """Also makes the MCP calls that its host would. No model is involved."""

    def __init__(self, stage: Stage, host: str) -> None:
        super().__init__(stage, host, host, [*TREADLE, "mcp", "--no-shell"])
        self._requests = 0

    def start(self) -> str:
        """Begin the session, and return its briefing."""
        client = {"name": "scripted-agent", "version": "0"}
        self._send(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )
        self._receive()
        self._send("notifications/initialized", None)
        return self.says("SessionStart", source="startup")

    def _send(self, method: str, params: dict[str, object] | None) -> None:
        message: dict[str, object] = {"jsonrpc": "2.0", "method": method}
        if params is not None:
            self._requests += 1
            message |= {"id": self._requests, "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _receive(self) -> Any:
        assert self.process.stdout is not None
        return json.loads(self.process.stdout.readline())["result"]

    def call(
        self, tool: str, together: threading.Barrier | None = None, **arguments: object
    ) -> Any:
        meta = {"sessionId": self.session}
        if self.host == "claude":
            meta = {"claudecode/toolUseId": f"toolu_{uuid.uuid4().hex}"}
            self.hook(
                "PreToolUse",
                tool_name=f"mcp__treadle__{tool}",
                tool_use_id=meta["claudecode/toolUseId"],
            )
        if together:
            together.wait(_SECONDS)
        self._send("tools/call", {"name": tool, "arguments": arguments, "_meta": meta})
        return json.loads(self._receive()["content"][0]["text"])
