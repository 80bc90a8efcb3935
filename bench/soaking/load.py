"""The mixed load. Each kind of user has a `step`, which its own thread repeats."""

import os
import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from measure import TREADLE

from soaking.doors import Door, Hook, Killed
from soaking.ledger import Ledger, Tenure, Write
from treadle import Client

CONTESTED = "contested"
WORDS = ("parser", "export", "login", "cache", "invoice", "search", "upload", "retry")
_REPEATED = 0.05
"""Of acknowledged writes, those that are sent again all the same."""
_RACE_LOST = ("held", "closed")
_FILES = 20


class Refusal(Exception):
    """With the error's code, and then where it was met."""


class Agent:
    """It retries a call that was killed, with the same key, until it has an answer."""

    def __init__(self, door: Door, ledger: Ledger, peers: list[str], chance: random.Random) -> None:
        self.door, self._ledger, self._peers, self._chance = door, ledger, peers, chance
        self._acknowledged: set[str] = set()
        self.calls = 0

    def _call(self, operation: str, **arguments: Any) -> tuple[Any, float | None]:
        killed_at = None
        while True:
            self.calls += 1
            try:
                reply = self.door.call(operation, arguments)
            except Killed:
                killed_at = killed_at or time.time()
                continue
            if error := reply.get("error"):
                raise Refusal(error["code"], self.door.kind, operation, error["message"])
            return reply, killed_at

    def _read(self, operation: str, **arguments: Any) -> list[Any]:
        return self._call(operation, **arguments)[0]["items"]

    def _write(self, operation: str, marked: str, **arguments: Any) -> None:
        mark = self._ledger.new_mark()
        arguments |= {marked: f"{self._words()}, {mark}", "key": mark.replace(" ", "-")}
        _, killed_at = self._call(operation, **arguments)
        self._ledger.writes[mark] = Write(operation, killed_at)
        if self._chance.random() < _REPEATED:
            self._call(operation, **arguments)

    def _words(self) -> str:
        return " ".join(self._chance.sample(WORDS, 3))

    def _race(self) -> None:
        """Everyone goes for the first ready task."""
        if not (ready := self._read("task_list", ready=True, label=CONTESTED, limit=3)):
            self._write("task_add", "title", labels=[CONTESTED])
            return
        task, path = ready[0]["id"], f"file{self._chance.randrange(_FILES)}.txt"
        try:
            self._write("claim", "note", task=task, touches=[path])
        except Refusal as refusal:
            if refusal.args[0] not in _RACE_LOST:
                raise
            self._ledger.lost_races.append(task)
            return
        since = time.monotonic()
        self._write("task_note", "text", task=task)
        self._ledger.tenures.append(Tenure(task, since, time.monotonic(), self.door.handle))
        if self._chance.random() < 0.5:
            self._write("release", "note", task=task, let_go=True)
        else:
            self._call("task_update", task=task, status="done", key=f"close-{task}")

    def _mail(self) -> None:
        self._write("mail_send", "text", to=f"@{self._chance.choice(self._peers)}")
        if unread := [message["id"] for message in self._read("mail_inbox")]:
            if again := self._acknowledged.intersection(unread):
                self._ledger.errors.append(f"{again} is unread again for {self.door.handle}")
            self._call("mail_ack", ids=unread)
            self._acknowledged.update(unread)

    def _notice(self) -> None:
        self._write("notice_post", "text", ttl="1m")

    def _remember(self) -> None:
        self._write("memory_write", "text", type="note", summary=self._words())

    def _recall(self) -> None:
        self._read("memory_recall", query=self._words())

    def step(self) -> None:
        mix = {self._race: 12, self._mail: 4, self._notice: 1, self._remember: 2, self._recall: 1}
        self._chance.choices(list(mix), list(mix.values()))[0]()


class Sessions:
    """One short session after another, through hooks. Half end, and half die with their host."""

    def __init__(self, door: Hook, worktree: Path, chance: random.Random) -> None:
        self.door, self._worktree, self._chance = door, worktree, chance
        self.calls = 0

    def _send(self, event: str, session: int, **payload: object) -> None:
        self.calls += 1
        with suppress(Killed):
            self.door.call(
                event, {"session_id": f"s{session}", "cwd": str(self._worktree)} | payload
            )

    def step(self) -> None:
        session, path = self.calls, self._worktree / f"file{self._chance.randrange(_FILES)}.txt"
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as host:
            self.door.env = os.environ | {"CLAUDE_PID": str(host.pid)}
            self._send("SessionStart", session, source="startup")
            self._send("UserPromptSubmit", session, prompt=" ".join(self._chance.sample(WORDS, 4)))
            self._send("PreToolUse", session, **tool)
            path.write_text(f"{session}\n")
            self._send("PostToolUse", session, **tool)
            self._send("Stop", session)
            if self._chance.random() < 0.5:
                self._send("SessionEnd", session)


class Worker:
    """A `treadle work` that is fed tasks. Each may take over the runs that the other leaves."""

    kind = "worker"

    def __init__(self, label: str, risk: float, ledger: Ledger, chance: random.Random) -> None:
        self._label, self.risk, self._ledger, self._chance = label, risk, ledger, chance
        self.kills = 0
        self._start()

    def _start(self, *options: str) -> None:
        command = [TREADLE, "work", "--label", self._label, *options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def step(self) -> None:
        with Client() as operator:
            task = operator.task_add("Write a file", labels=[self._label])["id"]
            self._ledger.for_workers.append(task)
            if self._chance.random() < self.risk:
                self._kill_during(operator, task)
        if self.process.poll() is not None:
            raise RuntimeError(f"a worker ended by itself, with status {self.process.returncode}")

    def _kill_during(self, operator: Client, task: str) -> None:
        """Within about the length of a run from when it is taken."""
        while operator.task_show(task)["ready"] and self.process.poll() is None:
            time.sleep(0.05)
        time.sleep(self._chance.uniform(0, 1))
        if self.process.poll() is None:
            self.close()
            self.kills += 1
            self._start()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def finish(self, seconds: float) -> None:
        """Stop it, and have another do whatever is left."""
        self.process.terminate()
        self.process.wait(seconds)
        with Client() as operator:
            if operator.task_list(label=self._label)["total"]:
                self._start("--until-idle")
                self.process.wait(seconds)
