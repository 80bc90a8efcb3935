"""A real process for each of Treadle's interfaces, which may be killed during a call."""

import http.client
import json
import random
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from measure import TREADLE

Arguments = dict[str, Any]
_KILL_TIMING = 0, 1.1, 0.9
"""A kill's earliest, latest and likeliest time, as multiples of the last such call's duration.

A call commits near its end.
"""
_TIMEOUT = 120
_FLAGS = {"labels": "label", "touches": "touch"}
_POSITIONAL = ("task", "title", "text", "query", "status", "ids")


class Killed(Exception):
    """A call whose reply is lost, so that the caller cannot know whether it took effect."""


class Interface(ABC):
    """A process that serves calls, and is killed during the share `kill_rate` of them."""

    kind: str

    def __init__(self, handle: str, kill_rate: float, rng: random.Random) -> None:
        self.handle, self.kill_rate, self._rng = handle, kill_rate, rng
        self.process: subprocess.Popen[str] | None = None
        self.kills = 0
        self._durations: dict[str, float] = {}

    def _spawn(self, *command: str, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env)
        return self.process

    def _send_line(self, message: object) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _read_line(self) -> Any:
        return json.loads(self.process.stdout.readline())

    def close(self) -> None:
        if process := self.process:
            self.process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    @abstractmethod
    def _open(self, operation: str, arguments: Arguments) -> None:
        """Start the process that will take this call."""

    @abstractmethod
    def _exchange(self, operation: str, arguments: Arguments) -> Any: ...

    def call(self, operation: str, arguments: Arguments) -> Any:
        if self.process is None:
            self._open(operation, arguments)
        process, began, killed = self.process, time.monotonic(), threading.Event()

        def kill() -> None:
            if process.poll() is None:
                killed.set()
                process.kill()

        delay = self._rng.triangular(*_KILL_TIMING) * self._durations.get(operation, 0)
        timer = threading.Timer(delay, kill)
        if will_kill := self._rng.random() < self.kill_rate:
            timer.start()
        try:
            reply = self._exchange(operation, arguments)
        except (OSError, ValueError, http.client.HTTPException):
            if killed.is_set():
                raise Killed from None
            raise
        else:
            self._durations[operation] = time.monotonic() - began
        finally:
            if will_kill:
                timer.join()
            self.kills += killed.is_set()
            if killed.is_set() or process.returncode is not None:
                self.close()
        if killed.is_set():  # few kills fall between a commit and its reply, so lose this one too
            raise Killed
        return reply


class Cli(Interface):
    """A `treadle` command for each call."""

    kind = "command"

    def _open(self, operation: str, arguments: Arguments) -> None:
        words = operation.replace("update", "move").split("_")
        for name, value in arguments.items():
            flag = [] if name in _POSITIONAL else [f"--{_FLAGS.get(name, name).replace('_', '-')}"]
            for each in value if isinstance(value, list) else [value]:
                words += flag if each is True else [*flag, str(each)]
        self._spawn(TREADLE, "--json", "--as", self.handle, *words)

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        return json.loads(self.process.communicate(timeout=_TIMEOUT)[0])


class Hook(Interface):
    """A hook for each call. The operation is the event, and the arguments are its payload."""

    kind = "hook"
    env: dict[str, str] | None = None

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "hook", "--host", "claude", env=self.env)

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        payload = json.dumps({"hook_event_name": operation, **arguments})
        output = self.process.communicate(payload, _TIMEOUT)[0]
        if self.process.returncode:
            raise OSError(f"a hook ended with status {self.process.returncode}")
        return json.loads(output or "{}")


class Library(Interface):
    """A long-lived process that calls the Python client."""

    kind = "Client"

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(sys.executable, str(Path(__file__).with_name("client_process.py")), self.handle)
        self._read_line()

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        self._send_line([operation, arguments])
        return self._read_line()


class Mcp(Interface):
    """A long-lived MCP server."""

    kind = "MCP server"
    _requests = 0

    def _request(self, method: str, **params: object) -> Any:
        self._requests += 1
        self._send_line(
            {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        )
        return self._read_line()["result"]

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "--as", self.handle, "mcp", "--no-shell")
        client = {"name": "soak", "version": "0"}
        self._request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self._send_line({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        result = self._request("tools/call", name=operation, arguments=arguments)
        return json.loads(result["content"][0]["text"])


class Hub(Interface):
    """A hub. Each call has its own connection, so that a leak of connections would show."""

    kind = "hub"
    token = ""

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "--json", "hub", "serve", "--port", "0")
        self._address = self._read_line()["origin"].removeprefix("http://")

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(self._address, timeout=_TIMEOUT)) as connection:
            connection.request("POST", f"/api/v1/{operation}", json.dumps(arguments), headers)
            return json.load(connection.getresponse())
