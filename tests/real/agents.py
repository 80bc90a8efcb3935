"""The real Claude Code and Codex, with the test in the model's seat."""

import json
import subprocess
import time
import uuid
from queue import Empty

from real.machine import PATIENCE
from real.model import turns


def _text(value):
    if isinstance(value, dict):
        return _text([value.get(key) for key in ("text", "content", "output")])
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value or ""


def _json_in(text):
    return json.JSONDecoder().raw_decode(text, text.index('{"'))[0]


class Agent:
    """Between calls the host is waiting for the model, so the agent is alive and does nothing."""

    def __init__(self, machine, folder=None):
        self.machine, self.folder = machine, folder or machine.repo
        self.id = uuid.uuid4().hex
        self.prompt = f"Carry on, AGENT:{self.id}"
        self._conversation = machine.model.conversations[self.id]
        self._log = machine.world.root / f"{self.id}.log"

    def _start(self, *arguments, stdin):
        with self._log.open("ab") as log:
            self.process = self.machine.start(
                *arguments, cwd=self.folder, stdin=stdin, stdout=log, stderr=log
            )

    def output(self):
        return self._log.read_text()

    def is_running(self):
        return self.process.poll() is None

    def hear(self):
        """Wait for the host's next request. Returns what is new in it since the model spoke."""
        deadline = time.monotonic() + PATIENCE
        while self.is_running() and time.monotonic() < deadline:
            try:
                self.request = self._conversation.requests.get(timeout=0.2)
            except Empty:
                continue
            new = []
            for turn in turns(self.request):
                ours = turn.get("role") == "assistant" or turn.get("type") == "custom_tool_call"
                new = [] if ours else [*new, turn]
            self.heard = _text(new)
            return self.heard
        raise AssertionError(f"The host asked the model nothing more:\n{self.output()}")

    def say(self, text):
        self._conversation.replies.put({"text": text})

    def _call(self, tool, arguments):
        self._conversation.replies.put({"tool": tool, "input": arguments})
        return self.hear()

    def finish(self):
        self.say("All done.")
        if self.process.stdin:
            self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0, self.output()

    def cli(self, arguments):
        """The JSON of a `treadle` command in the agent's own shell."""
        return _json_in(self.shell(f"treadle --json {arguments}"))

    def _reported(self, key):
        lines = [line for line in self.output().split("\n")[:-1] if line.startswith("{")]
        return [record[key] for record in map(json.loads, lines) if key in record][-1]


class Claude(Agent):
    name = "claude"

    def start(self, *arguments):
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        rights = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        self._start("claude", "-p", *streams, *rights, *arguments, stdin=subprocess.PIPE)
        self.machine.cleanup.callback(self.process.stdin.close)
        self.type(self.prompt)

    def resume(self):
        self.start("--resume", self._reported("session_id"))

    def type(self, text):
        message = {"type": "user", "message": {"role": "user", "content": text}}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def mcp(self, tool, **arguments):
        return _json_in(self._call(f"mcp__treadle__{tool}", arguments))

    def shell(self, command):
        return self._call("Bash", {"command": command})

    def append(self, path, line):
        file = self.folder / path
        self._call("Read", {"file_path": str(file)})
        content = f"{file.read_text()}{line}\n"
        return self._call("Write", {"file_path": str(file), "content": content})


class Codex(Agent):
    """Its default model reaches every tool through JavaScript."""

    name = "codex"

    def start(self, *arguments, sandbox="workspace-write"):
        command = ["codex", "exec", "--json", "--sandbox", sandbox, *arguments, self.prompt]
        self._start(*command, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("resume", self._reported("thread_id"))

    def script(self, tool, argument, part=""):
        return self._call("exec", f"text((await tools.{tool}({json.dumps(argument)})){part})")

    def mcp(self, tool, **arguments):
        return _json_in(self.script(f"mcp__treadle__{tool}", arguments, ".content[0].text"))

    def shell(self, command, **options):
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000, **options}
        return self.script("exec_command", arguments, ".output")

    def patch(self, *lines):
        return self.script("apply_patch", patch_text(*lines))

    def append(self, path, line):
        return self.patch(f"*** Update File: {path}", "@@", f"+{line}")


class InteractiveCodex(Codex):
    """Codex in a terminal, whose sessions all live in one background server."""

    def _tmux(self, *arguments):
        # A relative path, as that of a socket has to be short.
        return self.machine.run("tmux", "-S", "tmux", *arguments, cwd=self.machine.home)

    def start(self):
        size = ["-x", "120", "-y", "40"]
        ran = self._tmux("new-session", "-d", "-s", self.id, "-c", self.folder, *size, "codex")
        assert ran.status == 0, ran.err

    def output(self):
        return self._tmux("capture-pane", "-p", "-t", self.id).out

    def is_running(self):
        return self._tmux("has-session", "-t", self.id).status == 0

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE
        while text not in (screen := self.output()):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)

    def press(self, key):
        self._tmux("send-keys", "-t", self.id, key)

    def ask(self):
        self.wait_for("Ask Codex to do anything")
        # As a paste: Codex takes an Enter that follows fast typing for a line break.
        self._tmux("set-buffer", self.prompt, ";", "paste-buffer", "-p", "-t", self.id)
        self.wait_for(self.prompt)
        self.press("Enter")
        return self.hear()


def patch_text(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def started(*agents):
    """Start them side by side, and wait until each has asked the model what to do."""
    for agent in agents:
        agent.start()
    for agent in agents:
        agent.hear()
    return agents
