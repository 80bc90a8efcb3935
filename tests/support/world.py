"""A scratch home with a real repository, and the ways in which people and agents use it."""

import itertools
import json
import os
import subprocess
import sys
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from support.forks import Fork, can_fork
from treadle import Client, TreadleError
from treadle.home import Home
from treadle.store import open_store

TREADLE = str(Path(sys.executable).with_name("treadle"))
SESSION_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_SESSION_ID"}


@contextmanager
def refused(code):
    """Expect a TreadleError with this code, and yield pytest's record of it."""
    with pytest.raises(TreadleError) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    assert caught.value.hint


def sqlite_steps(client, work):
    """Count the SQLite instructions that `work` takes. Unlike time, these are repeatable."""
    ticks, connection = [], client._executor.store()._connection
    connection.set_progress_handler(lambda: ticks.append(None), 10)
    work()
    connection.set_progress_handler(None, 0)
    return len(ticks) * 10


class CommandResult:
    """A finished command's status and output."""

    def __init__(self, done):
        self.status = done.returncode
        self.out = done.stdout.decode()
        self.err = done.stderr.decode()

    @property
    def json(self):
        return json.loads(self.out)


class World:
    """A scratch home and a git repository called shop, with one commit.

    `repo` is the repository, and `home` is Treadle's folder. `cli` forks its commands, unless
    `is_cold` has it start them as a shell would.
    """

    def __init__(self, root, forks, engine, *, is_cold=False):
        self.root, self.forks, self.engine, self.is_cold = root, forks, engine, is_cold
        self.home = Path(Home().folder)
        self.cleanup = ExitStack()
        self.repo = self.make_repo("shop")

    def git(self, *arguments, cwd=None):
        done = subprocess.run(
            ["git", *arguments], cwd=cwd or self.repo, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, path, content, cwd=None):
        path = (cwd or self.repo) / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, cwd=None):
        self.git("add", "--all", cwd=cwd)
        commit = ["commit", "--quiet", "--allow-empty", "--message", "change"]
        self.git("-c", "maintenance.auto=false", *commit, cwd=cwd)

    def add_origin(self):
        """Give `repo` a bare copy of itself as its origin, and return that copy's path."""
        origin = self.root / "origin.git"
        self.git("clone", "--quiet", "--bare", ".", str(origin))
        self.git("remote", "add", "origin", str(origin))
        return origin

    def make_repo(self, name):
        folder = self.root / name
        for path in ("README.md", "src/cart.py", "src/auth/login.py"):
            self.write(path, "one\n", folder)
        self.git("init", "--quiet", "--initial-branch=main", cwd=folder)
        self.commit(folder)
        return folder

    def worktree(self, name):
        self.git("worktree", "add", "--quiet", "-b", name, str(self.root / name))
        return self.root / name

    def client(self, handle=None, folder=None, **options):
        """Open a client for the operator, or for a plain handle."""
        return self.cleanup.enter_context(Client(folder or self.repo, handle=handle, **options))

    def add(self, count=1, **fields):
        """Add tasks as the operator, and return their ids."""
        with Client(self.repo) as client:
            return [client.task_add(f"Task {n}", **fields)["id"] for n in range(1, count + 1)]

    def cli(self, *arguments, stdin="", env=None, cwd=None):
        command = [TREADLE, *arguments]
        options = {
            "input": stdin if isinstance(stdin, bytes) else stdin.encode(),
            "cwd": cwd or self.repo,
            "env": os.environ | (env or {}),
            "timeout": 120,
        }
        if not self.is_cold and can_fork(options["env"]):
            return CommandResult(self.forks.run(command, **options))
        return CommandResult(subprocess.run(command, capture_output=True, **options))

    def ok(self, *arguments, **options):
        """Run a command that must succeed, and return its JSON."""
        ran = self.cli("--json", *arguments, **options)
        assert ran.status == 0, ran.out + ran.err
        return ran.json

    def sql(self, statement, *parameters):
        """Run SQL directly on the store, and return its rows."""
        with closing(open_store(Home())) as db:
            return [dict(row) for row in db.query(statement, *parameters)]

    @contextmanager
    def locked(self):
        """Hold the project's write lock, as a stuck writer would."""
        with closing(open_store(Home())) as db, db.write("shop"):
            yield

    def snapshot(self):
        """Return the tasks and the journal, to show that something changed nothing."""
        return [
            self.sql("SELECT * FROM tasks ORDER BY project, num"),
            self.sql("SELECT * FROM events ORDER BY project, seq"),
        ]

    def idle(self, handle, minutes, *, asleep=False):
        """Move an actor's last sign of life into the past; `asleep` moves only the wall clock."""
        shift = int(minutes * 60_000)
        self.sql(
            "UPDATE actors SET seen_at = seen_at - ?, seen_awake = seen_awake - ? WHERE handle = ?",
            shift,
            0 if asleep else shift,
            handle,
        )

    def spawn(self, *command, **options):
        """Start a process that is killed when the test ends."""
        return self._kill_at_end(subprocess.Popen(command, **options))

    def fork(self, *command, **options):
        """Start `treadle` or `python -c` as `spawn` does, but with the imports already done."""
        if not can_fork(options.get("env") or os.environ):
            return self.spawn(*command, **options)
        return self._kill_at_end(Fork(self.forks, command, **options))

    def _kill_at_end(self, process):
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def session(self, host="claude", cwd=None, *, start=True, **env):
        session = Session(self, host, cwd or self.repo, env)
        if start:
            session.briefing = session.hook_context("SessionStart", source="startup")
        return session

    def mcp(self, *arguments, cwd=None, env=None, client="test-client"):
        return McpServer(self, arguments, cwd or self.repo, env or {}, client)


class Session:
    """A host's session, which sends hook payloads. A Claude one has a process to kill."""

    def __init__(self, world, host, cwd, env):
        self.world, self.host, self.cwd, self.env = world, host, cwd, env
        self.id = str(uuid.uuid4())
        if host == "claude":
            self.restart()

    def restart(self):
        self.process = self.world.spawn("sleep", "600")
        self.env["CLAUDE_PID"] = str(self.process.pid)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def hook(self, event, **fields):
        """Send a hook, and return its hookSpecificOutput, or {} if it printed nothing."""
        payload = {"session_id": self.id, "cwd": str(self.cwd), "hook_event_name": event, **fields}
        ran = self.world.cli(
            "hook",
            "--host",
            self.host,
            stdin=json.dumps(payload),
            env=self.env,
            cwd=self.world.root,
        )
        assert (ran.status, ran.err) == (0, "")
        return ran.json["hookSpecificOutput"] if ran.out else {}

    def hook_context(self, event, **fields):
        """Send a hook, and return the context that it adds."""
        return self.hook(event, **fields).get("additionalContext", "")

    def prompt(self):
        return self.hook_context("UserPromptSubmit", prompt="Carry on")

    def edit_tool(self, path):
        if self.host == "claude":
            return {"tool_name": "Edit", "tool_input": {"file_path": str(self.cwd / path)}}
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def edit(self, path):
        """Change a file unless the hook refuses. Return whether it did, and the hook's text."""
        reply = self.hook("PreToolUse", **self.edit_tool(path))
        if reply.get("permissionDecision") == "deny":
            return False, reply["permissionDecisionReason"]
        self.world.write(path, f"{uuid.uuid4()}\n", self.cwd)
        self.hook("PostToolUse", **self.edit_tool(path))
        return True, reply.get("additionalContext", "")

    @property
    def shell(self):
        return self.env | {SESSION_VARIABLES[self.host]: self.id}

    def cli(self, *arguments):
        return self.world.cli(*arguments, env=self.shell, cwd=self.cwd)

    def ok(self, *arguments):
        return self.world.ok(*arguments, env=self.shell, cwd=self.cwd)


class McpServer:
    """A real `treadle mcp`, called in plain JSON-RPC."""

    def __init__(self, world, arguments, cwd, env, client):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = world.fork(
            TREADLE, "mcp", *arguments, cwd=cwd, env=os.environ | env, **pipes
        )
        self._ids = itertools.count(1)
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
        self.hello = self.request(
            "initialize", clientInfo={"name": client, "version": "0"}, **hello
        )
        self._send(method="notifications/initialized")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, **params):
        self._send(id=next(self._ids), method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, meta=None, **arguments):
        """Call a tool, and return its JSON, which has `error` exactly when the call failed."""
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=meta or {})
        self.last_text = result["content"][0]["text"]
        answer = json.loads(self.last_text)
        assert result.get("isError", False) == ("error" in answer)
        return answer
