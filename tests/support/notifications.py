"""A real command and a loopback webhook that record the notifications of one home."""

import json
import os
import shlex
import signal
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import tomlkit

from support.runs import wait_until

SECRET_PATH = "/hooks/only-the-operator-knows"


def notifiers(home, job=""):
    """Return the ids of the home's running notifiers, or of those that have this job."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_notifier = f"\0treadle.operations.notify\0{job}" in (folder / "cmdline").read_text()
            if is_notifier and (folder / "cwd").resolve() == home.resolve():
                found.append(int(folder.name))
    return found


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        receiver.posts.append(body)
        receiver.answering.wait()
        self.send_response(receiver.statuses.pop(0) if receiver.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Receiver:
    """The other end of `[notify]`. `statuses` are the webhook's next answers."""

    def __init__(self, world):
        self.world, self.posts, self.statuses, self._homes = world, [], [], set()
        self.file = world.root / "notified"
        self.command = f"cat >> {shlex.quote(str(self.file))}"
        self.answering = threading.Event()
        self.answering.set()
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.receiver = self
        self.url = f"http://127.0.0.1:{server.server_port}{SECRET_PATH}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        for close in (server.server_close, server.shutdown, self.answering.set, self._kill):
            world.cleanup.callback(close)

    def _kill(self):
        for pid in (pid for home in self._homes for pid in notifiers(home)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def enable(self, home=None, **settings):
        """Write a home's `[notify]`; by default with both the command and the webhook."""
        self._homes.add(home := home or self.world.home)
        settings = settings or {"command": self.command, "webhook": self.url}
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(tomlkit.dumps({"notify": settings}))

    @staticmethod
    def age_items():
        """Let what waits now count as older than any settings that are saved afterwards."""
        time.sleep(0.1)

    def settle(self):
        """Wait until every notifier but a worker's watcher has ended."""
        jobs = [(home, job) for home in self._homes for job in ("check", "stopped")]
        wait_until(lambda: not any(notifiers(*job) for job in jobs))

    @property
    def calls(self):
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        return [json.loads(line) for line in lines]

    def told(self):
        """Return the kind and id of all that was sent, which both destinations must have got."""
        self.settle()
        by_command, by_webhook = (
            sorted((each["kind"] or "", each["id"] or "") for each in got)
            for got in (self.calls, self.posts)
        )
        assert by_command == by_webhook
        failure = self.world.home / "notify-failure"
        assert not failure.exists(), failure.read_text()
        return by_command
