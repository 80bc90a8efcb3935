"""The way from an agent's work to main: hand-ins, send-backs, questions and notes."""

import json
import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
from real.agents import Claude, Codex, InteractiveClaude, started
from real.machine import TIMEOUT

CART = "src/cart.py"
CONFIG = """\
[checks]
cart = "grep -q one src/cart.py"

[lanes.agent]
host = "{host}"
env = ["MOCK_API_KEY"]

[run]
lane = "agent"
merge = "auto"
deliver = "{deliver}"
"""
REASON = "The cart needs a third line"
QUESTION, ANSWER = "How many lines does the cart need?", "Three, and the last says so"


class Project:
    """The project shop, with its store on the agent's machine or behind a hub.

    A hub and its workers have a home and a clone of their own, and only they reach the database.
    """

    def __init__(self, machine, host, has_hub):
        self.machine, world = machine, machine.world
        config = CONFIG.format(host=host.name, deliver="push" if has_hub else "local")
        world.write(".treadle/config.toml", config)
        world.commit()
        self.target = world.repo
        """The repository whose main a merge moves."""
        self.as_operator = self.as_worker = ("treadle",)
        if has_hub:
            self._start_hub()
        else:
            machine.treadle("init")

    def _start_hub(self):
        machine, world = self.machine, self.machine.world
        self.target, clone = world.add_origin(), world.root / "server/shop"
        world.git("clone", "--quiet", str(self.target), str(clone))
        database = f"TREADLE_DATABASE_URL={machine.env.pop('TREADLE_DATABASE_URL', '')}"
        server = ("env", f"--chdir={clone}", f"TREADLE_HOME={clone.parent}/home", database)
        self.as_operator = self.as_worker = (*server, "treadle")
        self.operator("init")
        url = self.operator("hub", "start")["origin"]
        create = ("hub", "token", "create", "--owner", "ana")
        agents = self.operator(*create, "laptop")["token"]
        operators = self.operator(*create, "lead", "--role", "operator")["token"]
        machine.treadle("hub", "login", url, "--token", agents)
        self.as_operator = ("env", f"TREADLE_TOKEN={operators}", "treadle")

    def operator(self, *arguments):
        """The JSON of an operator's command that must succeed."""
        ran = self.machine.run(*self.as_operator, "--json", *arguments)
        assert ran.status == 0, ran.out + ran.err
        return ran.json

    def connect(self, host, *options):
        self.machine.treadle("connect", host.name, *options, "--apply")
        if host.name == "codex":
            self.machine.trust_hooks()

    def start_work(self, agent, *options):
        """Start a `treadle work` on all tasks, and return the prompt that it gives the agent."""
        command = (*self.as_worker, "work", "--all-ready", *options)
        with agent.log.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            agent.process = self.machine.start(*command, **streams)
        prompt = agent.hear()
        agent.folder = Path(re.search(r"<(/.*)>", agent.shell('echo "<$PWD>"'))[1])
        return prompt

    def accept(self, *options):
        """Accept T-0001, and wait for its merge."""
        if self.machine.world.engine == "postgresql" and self.as_operator != self.as_worker:
            # A hub on PostgreSQL starts no worker for a member's run.
            self.operator("task", "accept", "T-0001", *options, "--detach")
            ran = self.machine.run(*self.as_worker, "work", "--for", "ana", "--until-idle")
            assert ran.status == 0, ran.out + ran.err
        else:
            assert self.operator("task", "accept", "T-0001", *options)["run"]["state"] == "merged"

    def run(self):
        """The project's only run."""
        (run,) = self.operator("run", "list")["items"]
        return self.operator("run", "show", run["id"])

    def waiting(self):
        return [(item["kind"], item["id"]) for item in self.operator("waiting")["items"]]

    def assert_merged_once(self):
        git = partial(self.machine.world.git, cwd=self.target)
        assert git("show", f"main:{CART}") == "one\ntwo\nthree\n"
        assert git("log", "--format=%s", "--first-parent", "main").count("T-0001") == 1
        assert self.operator("task", "show", "T-0001")["status"] == "done"
        assert self.waiting() == []


@pytest.fixture
def reachable_engine(engine, request):
    """The engine. Root's PostgreSQL runs as another user, over whom the namespace has no power."""
    if engine == "postgresql":
        folder = request.getfixturevalue("postgres").folder
        os.chown(folder, -1, os.getgid())
        folder.chmod(0o710)


@pytest.fixture
def project(reachable_engine, unconnected, host, place):
    return Project(unconnected, host, has_hub=place == "hub")


def assert_sent_back(heard):
    assert "operator sent T-0001 back. It is yours again" in heard
    assert f"to act on: {REASON}" in heard


def combinations(*chosen):
    """Parametrize by host, engine and place. All eight of each test would take minutes."""
    return pytest.mark.parametrize(("host", "engine", "place"), chosen, indirect=["engine"])


def at_work(project, host):
    """Return an agent that has claimed a task, and edited a file in a worktree of its own."""
    machine = project.machine
    project.connect(host)
    project.operator("task", "add", "Fill the cart")
    (agent,) = started(host(machine, machine.world.worktree("cart")))
    agent.mcp("claim", task="T-0001")
    agent.append(CART, "two")
    return agent


@combinations((Claude, "postgresql", "hub"), (Claude, "sqlite", "local"))
def test_committed_work_is_handed_in_sent_back_fixed_and_merged(project, host):
    machine, agent = project.machine, at_work(project, host)
    agent.shell("git commit --all --message Two")
    released = agent.mcp("release", task="T-0001", done=True, note="It has two lines")
    assert (released["hand_in"]["work"]["files"], released["warnings"]) == ([CART], [])
    assert project.waiting() == [("review", "T-0001")]
    assert project.operator("task", "diff", "T-0001")["diff"].endswith(" one\n+two\n")

    project.operator("task", "revise", "T-0001", REASON)
    assert_sent_back(agent.read(CART))
    agent.append(CART, "three")
    agent.shell("git commit --all --message Three")
    assert json.dumps(agent.request).count(REASON) == 1
    agent.mcp("release", task="T-0001", done=True)

    project.accept()
    project.assert_merged_once()
    assert "Three\nTwo\n" in machine.world.git("log", "--format=%s", "main^2", cwd=project.target)
    agent.finish()


@combinations((Codex, "sqlite", "hub"))
def test_work_that_codex_cannot_commit_goes_the_same_way(project, host):
    machine, agent = project.machine, at_work(project, host)
    assert "Read-only file system" in agent.shell("git commit --all --message Two")
    released = agent.mcp("release", task="T-0001", done=True)
    assert released["hand_in"]["work"]["uncommitted"] == [CART]
    assert CART in released["warnings"][0]
    assert "all uncommitted" in project.operator("waiting")["items"][0]["text"]
    assert project.operator("task", "diff", "T-0001")["diff"].endswith(" one\n+two\n")

    project.operator("task", "revise", "T-0001", REASON)
    assert_sent_back(agent.read(CART))
    agent.append(CART, "three")
    agent.mcp("release", task="T-0001", done=True)

    refused = machine.run(*project.as_operator, "--json", "task", "accept", "T-0001")
    assert "`treadle task accept T-0001 --uncommitted`" in refused.json["error"]["hint"]
    project.accept("--uncommitted")
    project.assert_merged_once()
    agent.finish()


@combinations((Claude, "sqlite", "local"), (Codex, "postgresql", "hub"))
def test_a_run_waits_for_its_answer_beyond_its_workers_death_and_is_merged_once(project, host):
    machine, agent = project.machine, host(project.machine)
    project.operator("task", "add", agent.prompt)
    assert "Asking is better than guessing" in project.start_work(agent)
    agent.append(CART, "two")
    question = agent.mcp("ask", text=QUESTION)["id"]
    agent.say("I have asked.")
    machine.wait_until(lambda: project.run()["state"] == "waiting", agent.output)
    assert ("question", question) in project.waiting()

    (worker,) = (p for p in machine.servers("--all-ready") if p.ppid() == agent.process.pid)
    worker.kill()
    assert agent.process.wait(TIMEOUT) == -signal.SIGKILL
    assert (project.run()["state"], project.run()["reason"]) == ("waiting", "question")
    assert project.operator("answer", question, ANSWER)["resumed"] == ["R-0001"]

    prompt = project.start_work(agent, "--until-idle")
    assert QUESTION in prompt
    assert ANSWER in prompt
    agent.append(CART, "three")
    agent.finish()
    project.assert_merged_once()
    run = project.run()
    assert (run["state"], run["round"], len(run["launches"])) == ("merged", 1, 2)


@pytest.mark.parametrize(
    ("host", "engine", "place", "command"),
    [
        (Claude, "sqlite", "hub", "task note T-0001"),
        (Codex, "sqlite", "local", "run revise R-0001"),
    ],
    indirect=["engine"],
)
def test_what_is_said_to_a_working_run_follows_its_next_tool_call_and_costs_no_round(
    project, host, command
):
    agent = host(project.machine)
    project.operator("task", "add", agent.prompt)
    project.start_work(agent, "--until-idle")
    agent.append(CART, "two")
    project.operator(*command.split(), REASON)
    assert f"to act on: {REASON}" in agent.read(CART)
    agent.append(CART, "three")
    assert json.dumps(agent.request).count(REASON) == 1
    agent.finish()
    project.assert_merged_once()
    run = project.run()
    assert (run["round"], len(run["launches"])) == (1, 1)


@combinations((InteractiveClaude, "sqlite", "local"))
def test_a_send_back_wakes_an_idle_terminal(project, host):
    machine = project.machine
    project.connect(host, "--wake")
    project.operator("task", "add", "Fill the cart")
    agent = host(machine)
    agent.start()
    agent.ask()
    agent.mcp("claim", task="T-0001")
    agent.mcp("release", task="T-0001", done=True)
    agent.end_turn()
    project.operator("task", "revise", "T-0001", REASON)
    assert_sent_back(agent.hear())
    assert json.dumps(agent.request).count(REASON) == 1
