"""The mixed load. Each kind of user has a `step`, which its own thread repeats."""

import os
import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from measure import TREADLE

from soak_parts.interfaces import Hook, Interface, Killed
from soak_parts.ledger import ClaimPeriod, Ledger, Write
from treadle import Client

CONTESTED = "contested"
WORDS = ("parser", "export", "login", "cache", "invoice", "search", "upload", "retry")
_REPEAT_RATE = 0.05
"""The share of acknowledged writes that are sent again anyway."""
_RACE_LOST = ("held", "closed")
_FILES = 20


class Refusal(Exception):
    """An error reply. Its arguments are the code, the interface, the operation and the message."""


class Agent:
    """An agent that retries a killed call, with the same key, until it gets a reply."""

    def __init__(
        self, interface: Interface, ledger: Ledger, peers: list[str], rng: random.Random
    ) -> None:
        self.interface, self._ledger, self._peers, self._rng = interface, ledger, peers, rng
        self._acknowledged: set[str] = set()
        self.calls = 0

    def _call(self, operation: str, **arguments: Any) -> tuple[Any, float | None]:
        killed_at = None
        while True:
            self.calls += 1
            try:
                reply = self.interface.call(operation, arguments)
            except Killed:
                killed_at = killed_at or time.time()
                continue
            if error := reply.get("error"):
                raise Refusal(error["code"], self.interface.kind, operation, error["message"])
            return reply, killed_at

    def _read(self, operation: str, **arguments: Any) -> list[Any]:
        return self._call(operation, **arguments)[0]["items"]

    def _write(self, operation: str, marked: str, **arguments: Any) -> None:
        mark = self._ledger.new_mark()
        arguments |= {marked: f"{self._words()}, {mark}", "key": mark.replace(" ", "-")}
        _, killed_at = self._call(operation, **arguments)
        self._ledger.writes[mark] = Write(operation, killed_at)
        if self._rng.random() < _REPEAT_RATE:
            self._call(operation, **arguments)

    def _words(self) -> str:
        return " ".join(self._rng.sample(WORDS, 3))

    def _race(self) -> None:
        """Compete with the other agents for the first ready task."""
        if not (ready := self._read("task_list", ready=True, label=CONTESTED, limit=3)):
            self._write("task_add", "title", labels=[CONTESTED])
            return
        task, path = ready[0]["id"], f"file{self._rng.randrange(_FILES)}.txt"
        try:
            self._write("claim", "note", task=task, touches=[path])
        except Refusal as refusal:
            if refusal.args[0] not in _RACE_LOST:
                raise
            self._ledger.lost_races.append(task)
            return
        since = time.monotonic()
        self._write("task_note", "text", task=task)
        self._ledger.claims.append(
            ClaimPeriod(task, since, time.monotonic(), self.interface.handle)
        )
        if self._rng.random() < 0.5:
            self._write("release", "note", task=task, let_go=True)
        else:
            self._call("task_update", task=task, status="done", key=f"close-{task}")

    def _mail(self) -> None:
        self._write("mail_send", "text", to=f"@{self._rng.choice(self._peers)}")
        if unread := [message["id"] for message in self._read("mail_inbox")]:
            if again := self._acknowledged.intersection(unread):
                self._ledger.errors.append(f"{again} is unread again for {self.interface.handle}")
            self._call("mail_ack", ids=unread)
            self._acknowledged.update(unread)

    def _notice(self) -> None:
        self._write("notice_post", "text", ttl="1m")

    def _write_memory(self) -> None:
        self._write("memory_write", "text", type="note", summary=self._words())

    def _recall(self) -> None:
        self._read("memory_recall", query=self._words())

    def step(self) -> None:
        mix = {
            self._race: 12,
            self._mail: 4,
            self._notice: 1,
            self._write_memory: 2,
            self._recall: 1,
        }
        self._rng.choices(list(mix), list(mix.values()))[0]()


class Sessions:
    """One short session after another, through hooks. Half end, and half die with their host."""

    def __init__(self, interface: Hook, worktree: Path, rng: random.Random) -> None:
        self.interface, self._worktree, self._rng = interface, worktree, rng
        self.calls = 0

    def _send(self, event: str, session: int, **payload: object) -> None:
        self.calls += 1
        with suppress(Killed):
            self.interface.call(
                event, {"session_id": f"s{session}", "cwd": str(self._worktree)} | payload
            )

    def step(self) -> None:
        session, path = self.calls, self._worktree / f"file{self._rng.randrange(_FILES)}.txt"
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as host:
            self.interface.env = os.environ | {"CLAUDE_PID": str(host.pid)}
            self._send("SessionStart", session, source="startup")
            self._send("UserPromptSubmit", session, prompt=" ".join(self._rng.sample(WORDS, 4)))
            self._send("PreToolUse", session, **tool)
            path.write_text(f"{session}\n")
            self._send("PostToolUse", session, **tool)
            self._send("Stop", session)
            if self._rng.random() < 0.5:
                self._send("SessionEnd", session)


class Worker:
    """A `treadle work` that is given tasks. It may take over the runs of a killed worker."""

    kind = "worker"

    def __init__(self, label: str, kill_rate: float, ledger: Ledger, rng: random.Random) -> None:
        self._label, self.kill_rate, self._ledger, self._rng = label, kill_rate, ledger, rng
        self.kills = 0
        self._start()

    def _start(self, *options: str) -> None:
        command = [TREADLE, "work", "--label", self._label, *options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def step(self) -> None:
        with Client() as operator:
            task = operator.task_add("Write a file", labels=[self._label])["id"]
            self._ledger.worker_tasks.append(task)
            if self._rng.random() < self.kill_rate:
                self._kill_during(operator, task)
        if self.process.poll() is not None:
            raise RuntimeError(f"a worker ended by itself, with status {self.process.returncode}")

    def _kill_during(self, operator: Client, task: str) -> None:
        """Kill and restart the worker, within about one run's duration of the task being taken."""
        while operator.task_show(task)["ready"] and self.process.poll() is None:
            time.sleep(0.05)
        time.sleep(self._rng.uniform(0, 1))
        if self.process.poll() is None:
            self.close()
            self.kills += 1
            self._start()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def finish(self, seconds: float) -> None:
        """Stop the worker, and have a new one do whatever is left."""
        self.process.terminate()
        self.process.wait(seconds)
        with Client() as operator:
            if operator.task_list(label=self._label)["total"]:
                self._start("--until-idle")
                self.process.wait(seconds)
