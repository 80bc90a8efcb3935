"""The real agent CLIs, with the test in the model's seat.

Every class in HOSTS has `start`, `resume`, `finish`, `hear`, `mcp`, `shell`, `cli`, `read` and
`append`. The last two and `shell` return what is new in the model's next `request`.
"""

import json
import re
import subprocess
import time
import uuid
from queue import Empty

from real.machine import TIMEOUT
from real.model import turns

_TEXT_KEYS = ("text", "content", "output", "parts", "functionResponse", "response", "error")


def _text(value):
    if isinstance(value, dict):
        return _text([value.get(key) for key in _TEXT_KEYS])
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value or ""


def json_in(text):
    return json.JSONDecoder().raw_decode(text, text.index('{"'))[0]


class Agent:
    """Between calls the host is waiting for the model, so the agent is alive and does nothing."""

    def __init__(self, machine, folder=None):
        self.machine, self.folder = machine, folder or machine.repo
        self.id = uuid.uuid4().hex
        self.prompt = f"Carry on, AGENT:{self.id}"
        self._conversation = machine.model.conversations[self.id]
        self.log = machine.world.root / f"{self.id}.log"

    def _start(self, *arguments, stdin):
        with self.log.open("ab") as log:
            self.process = self.machine.start(
                *arguments, cwd=self.folder, stdin=stdin, stdout=log, stderr=log
            )

    def continue_for(self, other):
        """Be the next host that the same process starts, with a prompt that names the other."""
        self.process, self.log, self._conversation = other.process, other.log, other._conversation

    def output(self):
        return self.log.read_text()

    def is_running(self):
        return self.process.poll() is None

    def hear(self):
        """Wait for the host's next request. Returns what is new in it since the model spoke."""
        deadline = time.monotonic() + TIMEOUT
        while self.is_running() and time.monotonic() < deadline:
            try:
                self.request = self._conversation.requests.get(timeout=0.2)
            except Empty:
                continue
            new = []
            for turn in turns(self.request):
                ours = (
                    turn.get("role") in ("assistant", "model")
                    or turn.get("type") == "custom_tool_call"
                )
                new = [] if ours else [*new, turn]
            self.heard = _text(new)
            return self.heard
        raise AssertionError(f"The host asked the model nothing more:\n{self.output()}")

    def fill(self, tokens):
        """From the next reply on, the model reports a context of this size."""
        self._conversation.tokens = tokens

    def say(self, text):
        self._conversation.replies.put({"text": text})

    def begin(self, tool, arguments):
        self._conversation.replies.put({"tool": tool, "input": arguments})

    def call(self, tool, arguments):
        self.begin(tool, arguments)
        return self.hear()

    def finish(self):
        self.say("All done.")
        if self.process.stdin:
            self.process.stdin.close()
        assert self.process.wait(TIMEOUT) == 0, self.output()

    def cli(self, arguments):
        """The JSON of a `treadle` command in the agent's own shell."""
        return json_in(self.shell(f"treadle --json {arguments}"))

    def skills(self):
        """Ours among those that Claude Code or Codex has listed for the model."""
        return sorted(re.findall(r"\\n- (treadle[\w:-]*|standup): ", json.dumps(self.request)))

    def _reported(self, key):
        lines = [line for line in self.output().split("\n")[:-1] if line.startswith("{")]
        return [record[key] for record in map(json.loads, lines) if key in record][-1]


class Claude(Agent):
    name, skill_mark = "claude", "/"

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
        return json_in(self.call(f"mcp__treadle__{tool}", arguments))

    def shell(self, command):
        return self.call("Bash", {"command": command})

    def read(self, path):
        return self.call("Read", {"file_path": str(self.folder / path)})

    def append(self, path, line):
        file = self.folder / path
        self.read(path)
        content = f"{file.read_text()}{line}\n"
        return self.call("Write", {"file_path": str(file), "content": content})


class Codex(Agent):
    """Its default model reaches every tool through JavaScript."""

    name, skill_mark = "codex", "$"

    def start(self, *arguments, sandbox="workspace-write"):
        command = ["codex", "exec", "--json", "--sandbox", sandbox, *arguments, self.prompt]
        self._start(*command, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("resume", self._reported("thread_id"))

    def script(self, tool, argument, part=""):
        return self.call("exec", f"text((await tools.{tool}({json.dumps(argument)})){part})")

    def mcp(self, tool, **arguments):
        return json_in(self.script(f"mcp__treadle__{tool}", arguments, ".content[0].text"))

    def shell(self, command, **options):
        arguments = {"cmd": command, "login": False, "yield_time_ms": 30_000, **options}
        return self.script("exec_command", arguments, ".output")

    def patch(self, *lines):
        return self.script("apply_patch", patch_text(*lines))

    def read(self, path):
        return self.shell(f"cat {path}")

    def append(self, path, line):
        return self.patch(f"*** Update File: {path}", "@@", f"+{line}")


class Gemini(Agent):
    name = "gemini"

    def start(self, *arguments):
        rights = ["--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command"]
        command = ["gemini", "-o", "stream-json", *rights, *arguments, "-p", self.prompt]
        self._start(*command, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("--resume", self._reported("session_id"))

    def mcp(self, tool, **arguments):
        heard = self.call(f"mcp_treadle_{tool}", arguments)
        if "with response:" in heard:  # an error, inside the JSON of the whole exchange
            heard = _text(json_in(heard.partition("with response:")[2]))
        return json_in(heard)

    def shell(self, command, **options):
        return self.call("run_shell_command", {"command": command, **options})

    def read(self, path):
        return self.call("read_file", {"file_path": path})

    def append(self, path, line):
        content = f"{(self.folder / path).read_text()}{line}\n"
        return self.call("write_file", {"file_path": path, "content": content})


class Kimi(Agent):
    name = "kimi"

    def start(self, *arguments):
        command = ["kimi", "--output-format", "stream-json", *arguments, "-p", self.prompt]
        self._start(*command, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("--session", self._reported("session_id"))

    def mcp(self, tool, **arguments):
        return json_in(self.call(f"mcp__treadle__{tool}", arguments))

    def shell(self, command, **options):
        return self.call("Bash", {"command": command, **options})

    def read(self, path):
        return self.call("Read", {"path": path})

    def append(self, path, line):
        self.read(path)
        return self.call("Write", {"path": path, "content": f"{line}\n", "mode": "append"})


class OpenCode(Agent):
    name = "opencode"

    def start(self, *arguments):
        command = ["opencode", "run", "--format", "json", "--dir", self.folder, *arguments]
        self._start(*command, self.prompt, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("--session", self._reported("sessionID"))

    def mcp(self, tool, **arguments):
        return json_in(self.call(f"treadle_{tool}", arguments))

    def shell(self, command, **options):
        return self.call("bash", {"command": command, "description": "A command", **options})

    def read(self, path):
        return self.call("read", {"filePath": path})

    def append(self, path, line):
        file = self.folder / path
        return self.call("write", {"filePath": str(file), "content": f"{file.read_text()}{line}\n"})


class Pi(Agent):
    name = "pi"

    def start(self, *arguments):
        self._start("pi", "-p", "--mode", "json", *arguments, self.prompt, stdin=subprocess.DEVNULL)

    def resume(self):
        self.start("--session", self._reported("id"))

    def mcp(self, tool, **arguments):
        return json_in(self.call(f"treadle_{tool}", arguments))

    def shell(self, command):
        return self.call("bash", {"command": command})

    def read(self, path):
        return self.call("read", {"path": path})

    def append(self, path, line):
        content = f"{(self.folder / path).read_text()}{line}\n"
        return self.call("write", {"path": path, "content": content})


class Terminal:
    """Runs a host as a person does. Its screen shows `ready` once up, and `busy` in a turn."""

    options = ()
    pause = 0

    def _tmux(self, *arguments):
        # A relative path, as that of a socket has to be short. It holds from the repository too.
        return self.machine.run("tmux", "-S", "../tmux", *arguments, cwd=self.machine.home)

    def start(self):
        size = ["-x", "120", "-y", "150"]
        command = ["env", self.name, *self.options]
        ran = self._tmux("new-session", "-d", "-s", self.id, "-c", self.folder, *size, *command)
        assert ran.status == 0, ran.err

    def output(self):
        return self._tmux("capture-pane", "-p", "-t", self.id).out

    def is_running(self):
        return self._tmux("has-session", "-t", self.id).status == 0

    def wait_for(self, text, times=1):
        self.machine.wait_until(lambda: self.output().count(text) >= times, self.output)

    def press(self, key):
        self._tmux("send-keys", "-t", self.id, key)

    def choose(self, option):
        """By its number, and again until it is marked: a dialog may drop its first keys."""

        def is_marked():
            self.press(option[0])
            return f"› {option}" in self.output()

        self.wait_for(option)
        self.machine.wait_until(is_marked, self.output)
        self.press("Enter")

    def type(self, text):
        self.wait_for(self.ready)
        before = self.output().count(text)
        # As a paste: an Enter that follows fast typing is taken for a line break.
        self._tmux("set-buffer", text, ";", "paste-buffer", "-p", "-t", self.id)
        self.wait_for(text, times=before + 1)
        time.sleep(self.pause)
        self.press("Enter")

    def ask(self):
        self.type(self.prompt)
        return self.hear()

    def end_turn(self):
        self._last_words = f"Done {uuid.uuid4().hex[:8]}."
        self.say(self._last_words)
        self.wait_for(self._last_words)
        self.machine.wait_until(lambda: self.busy not in self.output(), self.output)

    def clear(self, command):
        self.type(command)
        self.machine.wait_until(lambda: self._last_words not in self.output(), self.output)

    def quit(self, command):
        self.type(command)
        self.machine.wait_until(lambda: not self.is_running(), self.output)


class InteractiveClaude(Terminal, Claude):
    ready, busy = "shift+tab to cycle", "esc to interrupt"

    def start(self):
        state = self.machine.home / ".claude.json"
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [self.machine.env["ANTHROPIC_API_KEY"]]},
            "projects": {str(self.folder): {"hasTrustDialogAccepted": True}},
        }
        state.write_text(json.dumps(json.loads(state.read_text()) | answers))
        super().start()


class InteractiveCodex(Terminal, Codex):
    """Its sessions all live in one background server."""

    ready, busy = "Ask Codex to do anything", "esc to interrupt"


class InteractiveGemini(Terminal, Gemini):
    ready, busy = "Type your message", "esc to cancel"
    pause = 0.6  # it ignores an Enter that comes hard on a paste


class InteractiveOpenCode(Terminal, OpenCode):
    ready, busy = "ctrl+p", "interrupt"


class InteractivePi(Terminal, Pi):
    ready, busy = "(mock) mock", "Working..."


HOSTS = [Claude, Codex, Gemini, OpenCode, Pi]


def patch_text(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def started(*agents):
    """Start them side by side, and wait until each has asked the model what to do."""
    if sum(isinstance(agent, OpenCode) for agent in agents) > 1:
        # On a new machine, two at once race to create OpenCode's own database.
        return (*started(agents[0]), *started(*agents[1:]))
    for agent in agents:
        agent.start()
    for agent in agents:
        agent.hear()
    return agents
