"""A team on loopback: hubs that share one store, and machines with a home and a clone each."""

import http.client
import json
import os
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

from support.world import TREADLE, World


def free_port():
    """Return a closed port. It is left in TIME_WAIT, so that no other test is given it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


class Reply:
    """A hub's HTTP response."""

    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def code(self):
        return self.json["error"]["code"]


class Hub:
    """A real `treadle hub serve` on the world's store, with a home of its own if given one."""

    def __init__(self, world, *options, env=None):
        self.world, self.options, self.env = world, options, os.environ | (env or {})
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = [TREADLE, "hub", "serve", "--port", str(self.port), *self.options]
        self.process = self.world.fork(
            *command, env=self.env, cwd=self.world.root, stdout=subprocess.DEVNULL
        )
        while self.process.poll() is None:
            with suppress(OSError):
                return self.request("GET", "/healthz")
            time.sleep(0.01)
        raise AssertionError(f"the hub ended with status {self.process.returncode}")

    @property
    def token(self):
        """The hub's own token, which only the first hub of a home has."""
        return Path(self.env.get("TREADLE_HOME", self.world.home), "hub-token").read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, path, body=None, token=None, headers=None):
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            sent["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, sent | (headers or {}))
            return Reply(connection.getresponse())


class Machine(World):
    """A team member's laptop. It reaches the store only through the hub, unless `env` has a URL."""

    def __init__(self, team, name):
        world = team.world
        self.root, self.forks, self.engine = world.root / name, world.forks, world.engine
        self.is_cold, self.cleanup = world.is_cold, world.cleanup
        self.home, self.repo = self.root / "home/.treadle", self.root / "shop"
        self.env = {"HOME": str(self.root / "home"), "TREADLE_DATABASE_URL": ""}
        (self.root / "home").mkdir(parents=True)
        self.git("clone", "--quiet", str(team.origin), "shop", cwd=self.root)

    def cli(self, *arguments, env=None, **options):
        return super().cli(*arguments, env=self.env | (env or {}), **options)

    def mcp(self, *arguments, env=None, **options):
        return super().mcp(*arguments, env=self.env | (env or {}), **options)

    def client(self, handle=None, folder=None, **options):
        client = super().client(handle, folder, home=self.home, **options)
        client._executor.home.database_url = self.env["TREADLE_DATABASE_URL"] or None
        return client


class Team:
    """A hub and its origin. `world` is the hub's machine, whose clone made the project shop."""

    def __init__(self, world):
        self.world, self.origin = world, world.add_origin()
        world.ok("init")
        self.hub = Hub(world)

    def token(self, name, role="agent", *options):
        return self.world.ok("hub", "token", "create", name, "--role", role, *options)["token"]

    def machine(self, name, role="agent", hub=None):
        """Create a machine with a new clone, logged in with a new token of this name."""
        machine = Machine(self, name)
        machine.token = self.token(name, role)
        machine.ok("hub", "login", (hub or self.hub).url, stdin=machine.token)
        return machine
