"""Machines that reach the database themselves, and exchange runs through one origin."""

import os

from support.github import GitHub
from support.team import Machine


class Cluster:
    """Worker machines around `shop`, which has a machine of its own too.

    `host` is a `Team` or a `GitHub`, which provides the origin.
    """

    def __init__(self, shop, host=None):
        self.shop, self.world = shop, shop.world
        self.origin = host.origin if host else self.world.add_origin()
        self._github = host if isinstance(host, GitHub) else None
        self.world.ok("init")

    def configure(self, *checks, **settings):
        self.shop.configure(*checks, **settings)
        self.world.git("push", "--quiet", "origin", "main")

    def connect(self, machine):
        machine.env["TREADLE_DATABASE_URL"] = os.environ["TREADLE_DATABASE_URL"]
        return machine

    def worker(self, name):
        machine = self.connect(Machine(self, name))
        if self._github:
            self._github.connect(machine)
        machine.ok("init")
        return machine

    def start(self, machine, *choice, env=None):
        """Start `treadle work` in the background; by default for the first run, whoever owns it."""
        arguments = ["-C", str(machine.repo), "work", *(choice or ["--anyone", "--run", "R-0001"])]
        return self.shop.background(*arguments, env=machine.env | (env or {}))

    def at_origin(self, *arguments):
        return self.world.git(*arguments, cwd=self.origin).strip()

    def merges(self):
        return self.shop.merges(cwd=self.origin)

    def assert_merged(self, *runs):
        """Assert that each run was merged once, and left nothing else at origin."""
        assert self.merges() == list(runs)
        for run in (self.shop.show(each, full=True) for each in runs):
            assert [event["kind"] for event in run["history"]].count("run.receipt") == 1
            assert (run["state"], self.shop.status_of(run["task"])) == ("merged", "done")
        assert "treadle" not in self.at_origin("for-each-ref")
        assert self.shop.operator.audit()["problems"] == []
