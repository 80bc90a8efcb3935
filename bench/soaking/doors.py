"""Real processes behind each of Treadle's doors, which may be killed in the middle of a call."""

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
_AIM = 0, 1.1, 0.9
"""A kill's earliest, latest and likeliest moment, in lengths of the last such call.

A call commits near its end.
"""
_SECONDS = 120
_FLAGS = {"labels": "label", "touches": "touch"}
_POSITIONAL = ("task", "title", "text", "query", "status", "ids")


class Killed(Exception):
    """Its reply is lost, so the caller cannot know whether the call took effect."""


class Door(ABC):
    kind: str

    def __init__(self, handle: str, risk: float, chance: random.Random) -> None:
        self.handle, self.risk, self._chance = handle, risk, chance
        """`risk` is the share of calls during which it is killed."""
        self.process: subprocess.Popen[str] | None = None
        self.kills = 0
        self._lengths: dict[str, float] = {}

    def _spawn(self, *command: str, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env)
        return self.process

    def _say(self, message: object) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _hear(self) -> Any:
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
        process, began, struck = self.process, time.monotonic(), threading.Event()

        def strike() -> None:
            if process.poll() is None:
                struck.set()
                process.kill()

        delay = self._chance.triangular(*_AIM) * self._lengths.get(operation, 0)
        timer = threading.Timer(delay, strike)
        if is_aimed_at := self._chance.random() < self.risk:
            timer.start()
        try:
            reply = self._exchange(operation, arguments)
        except (OSError, ValueError, http.client.HTTPException):
            if struck.is_set():
                raise Killed from None
            raise
        else:
            self._lengths[operation] = time.monotonic() - began
        finally:
            if is_aimed_at:
                timer.join()
            self.kills += struck.is_set()
            if struck.is_set() or process.returncode is not None:
                self.close()
        if struck.is_set():  # few kills fall between a commit and its reply, so lose this one too
            raise Killed
        return reply


class Cli(Door):
    kind = "command"

    def _open(self, operation: str, arguments: Arguments) -> None:
        words = operation.replace("update", "move").split("_")
        for name, value in arguments.items():
            flag = [] if name in _POSITIONAL else [f"--{_FLAGS.get(name, name).replace('_', '-')}"]
            for each in value if isinstance(value, list) else [value]:
                words += flag if each is True else [*flag, str(each)]
        self._spawn(TREADLE, "--json", "--as", self.handle, *words)

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        return json.loads(self.process.communicate(timeout=_SECONDS)[0])


class Hook(Door):
    """Its operations are a host's events, and their arguments the rest of the payload."""

    kind = "hook"
    env: dict[str, str] | None = None

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "hook", "--host", "claude", env=self.env)

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        payload = json.dumps({"hook_event_name": operation, **arguments})
        output = self.process.communicate(payload, _SECONDS)[0]
        if self.process.returncode:
            raise OSError(f"a hook ended with status {self.process.returncode}")
        return json.loads(output or "{}")


class Library(Door):
    kind = "Client"

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(sys.executable, str(Path(__file__).with_name("client_process.py")), self.handle)
        self._hear()

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        self._say([operation, arguments])
        return self._hear()


class Mcp(Door):
    kind = "MCP server"
    _requests = 0

    def _request(self, method: str, **params: object) -> Any:
        self._requests += 1
        self._say({"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params})
        return self._hear()["result"]

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "--as", self.handle, "mcp", "--no-shell")
        client = {"name": "soak", "version": "0"}
        self._request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client
        )
        self._say({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        result = self._request("tools/call", name=operation, arguments=arguments)
        return json.loads(result["content"][0]["text"])


class Hub(Door):
    """Each call has a connection of its own, so that a leak of those would show."""

    kind = "hub"
    token = ""

    def _open(self, operation: str, arguments: Arguments) -> None:
        self._spawn(TREADLE, "--json", "hub", "serve", "--port", "0")
        self._address = self._hear()["origin"].removeprefix("http://")

    def _exchange(self, operation: str, arguments: Arguments) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection(self._address, timeout=_SECONDS)) as connection:
            connection.request("POST", f"/api/v1/{operation}", json.dumps(arguments), headers)
            return json.load(connection.getresponse())
