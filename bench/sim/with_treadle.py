"""The arm with Treadle: sessions, exclusive claims, the edit hook, gates and the merge queue.

Each agent is a Claude Code session as far as Treadle can tell. An idle process stands in for its
host, so that it can be killed. Commands and hooks are forked from a parent that has done their
imports, as in the tests.
"""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import tomlkit
from measure import TREADLE

from sim import check
from sim.arm import WORK, Arm, Outcome, Pause
from sim.project import Checkout
from sim.scenario import Scenario, Task
from support.forks import Forks
from treadle import Client, TreadleError

_CHECK = shlex.join([sys.executable, "-I", "-S", check.__file__])
_SETTINGS = {"checks": {"test": _CHECK}, "run": {"merge": "auto"}}
_TIMEOUT = 300
_REFUSED = 3
_AFTER_FAILURE = {
    "conflict": Outcome.BEHIND,
    "checks_failed": Outcome.SENT_BACK,
    "no_change": Outcome.SENT_BACK,
    "out_of_scope": Outcome.SENT_BACK,
}


class _Session(NamedTuple):
    """An agent's worktree, stand-in host process, client and environment variables."""

    checkout: Checkout
    host: subprocess.Popen[bytes]
    client: Client
    variables: dict[str, str]


class TreadleArm(Arm):
    """Agents that share work through Treadle."""

    title, has_gate = "Treadle", True
    files = {".treadle/config.toml": tomlkit.dumps(_SETTINGS)}  # noqa: RUF012

    def __init__(self, folder: Path, scenario: Scenario, forks: Forks | None = None) -> None:
        super().__init__(folder, scenario)
        self._stack = ExitStack()
        self._forks = forks or self._stack.enter_context(closing(Forks()))
        self._sessions: dict[str, _Session] = {}
        self._last_call: dict[str, float] = {}
        """The simulated time of each agent's last call. Treadle has it only by the real clock."""
        self._claimed: dict[str, list[str]] = {}
        with Client(self.project.root) as operator:
            operator.init()
            for task in scenario.tasks:
                assert operator.task_add(f"Do {task}")["id"] == task

    def close(self) -> None:
        for agent in self._sessions:
            self.kill(agent)
        self._stack.close()

    def _run(self, agent: str, *arguments: str, text: str = "") -> Any:
        session, self._last_call[agent] = self._sessions[agent], self.now
        cwd_and_env = session.checkout.root, os.environ | session.variables
        done = self._forks.run([TREADLE, *arguments], *cwd_and_env, text.encode(), _TIMEOUT)
        if done.returncode not in (0, 1, _REFUSED):
            raise RuntimeError(f"{arguments}: {done.stdout + done.stderr}")
        return json.loads(done.stdout or "{}")

    def _call(self, agent: str, operation: str, *arguments: Any, **options: Any) -> Any:
        """Call an operation as the agent. Return None if it is refused."""
        session, self._last_call[agent] = self._sessions[agent], self.now
        with mock.patch.dict(os.environ, session.variables):
            try:
                return getattr(session.client, operation)(*arguments, **options)
            except TreadleError as error:
                if error.exit_code != _REFUSED:
                    raise
        return None

    def _hook(self, agent: str, event: str, path: str = "") -> dict[str, str]:
        root = self._sessions[agent].checkout.root
        payload = {"session_id": agent, "cwd": str(root), "hook_event_name": event}
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(root / path)}} if path else {}
        reply = self._run(agent, "hook", "--host", "claude", text=json.dumps(payload | tool))
        return reply.get("hookSpecificOutput", {})

    def start_session(self, agent: str, checkout: Checkout) -> None:
        host = self._stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        variables = {
            "CLAUDE_CODE_SESSION_ID": agent,
            "CLAUDE_PID": str(host.pid),
            "TREADLE_AGENT": agent,
        }
        client = self._stack.enter_context(Client(checkout.root))
        self._sessions[agent] = _Session(checkout, host, client, variables)
        self._hook(agent, "SessionStart")

    def kill(self, agent: str) -> None:
        self._sessions[agent].host.kill()
        self._sessions[agent].host.wait()

    def _is_stale(self, task: dict[str, Any]) -> bool:
        return self.now - self._last_call.get(task["assignee"], self.now) >= self.assumptions.stale

    def list_free(self, agent: str) -> list[str] | None:
        tasks = self._call(agent, "task_list", limit=self.assumptions.tasks)["items"]
        held = [task for task in tasks if task["claim"] and not task["ready"]]
        reserved = {path for task in held for path in task["claim"]["touches"]}
        ready = [task["id"] for task in tasks if task["ready"]]
        free = [task for task in ready if reserved.isdisjoint(self.needs[task])]
        stale = [task["id"] for task in held if self._is_stale(task)]
        return sorted(free + stale) if tasks else None

    def _claim(self, agent: str, task: Task, **options: object) -> bool:
        paths = [*self.needs[task.id]]
        if claimed := self._call(agent, "claim", task.id, touches=paths, exclusive=True, **options):
            self._claimed[agent] = paths
        return claimed is not None

    def take(self, agent: str, task: Task) -> Generator[Pause, None, bool]:
        yield WORK, self.assumptions.call
        if self._claim(agent, task):
            return True
        if not self._is_stale(self._call(agent, "task_show", task.id)):
            return False
        return self._claim(agent, task, force=True, reason="Its holder has long been silent")

    def renew(self, agent: str, task: Task) -> None:
        self._hook(agent, "PostToolUse")

    def may_edit(self, agent: str, task: Task, path: str) -> bool:
        if self._hook(agent, "PreToolUse", path).get("permissionDecision") == "deny":
            return False
        return path in self._claimed[agent] or self._claim(agent, task)

    def after_edit(self, agent: str, path: str) -> None:
        self._hook(agent, "PostToolUse", path)

    def release(self, agent: str, task: Task) -> None:
        self._call(agent, "release", task.id, let_go=True)

    def submit(self, agent: str, task: Task, checkout: Checkout) -> Outcome:
        if not self._call(agent, "release", task.id, done=True):
            return Outcome.LOST
        (branch,) = checkout.git("branch", "--show-current")
        run = self._run(agent, "--json", "run", "start", task.id, "--branch", branch)
        if run.get("error", {}).get("code") == "attempts_used":
            return Outcome.LOST
        if run.get("state") == "merged":
            return Outcome.ACCEPTED
        if run.get("reason") not in _AFTER_FAILURE:
            raise RuntimeError(f"The script does not handle {run}")
        return _AFTER_FAILURE[run["reason"]] if self._claim(agent, task) else Outcome.LOST
