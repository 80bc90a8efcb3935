"""What reaches a model on every host, among 100 live agents and 100,000 records."""

import json
import re

import pytest

from support import large_project
from support.world import sqlite_steps
from treadle.hosts import HOSTS
from treadle.platform import system

LIMITS = {"start": 2_000, "prompt": 4_000, "before_tool": 600, "after_tool": 600, "stop": 600}


class Model:
    """A session on one host. Whatever it is shown must be within the limits."""

    def __init__(self, world, host):
        self.world, self.host, self.is_briefed = world, host, False

    def at(self, event_type, **fields):
        event = next(name for name, meant in self.host.event_types.items() if meant == event_type)
        payload = {"session_id": "s", "cwd": str(self.world.repo), "hook_event_name": event}
        stdin = json.dumps(payload | fields)
        ran = self.world.cli("hook", "--host", self.host.name, stdin=stdin)
        assert (ran.status, ran.err) == (0, "")
        shown = ran.out
        if shown.startswith("{"):
            reply = ran.json.get("hookSpecificOutput", ran.json)
            (shown,) = (text for text in reply.values() if text.startswith("Treadle: "))
        first, *others = [f"Treadle: {part}".strip() for part in shown.split("Treadle: ")[1:]] or [
            ""
        ]
        size = len(shown.encode())
        if first.startswith("Treadle: You are "):  # a host may have had to defer the start
            assert len(first.encode()) <= LIMITS["start"]
            size -= len(first.encode()) + 1
        elif others and "before_tool" in self.host.silent_event_types:  # or a warning
            assert len(first.encode()) <= LIMITS["before_tool"]
            size -= len(first.encode()) + 1
        assert size <= LIMITS.get(event_type, 0), (self.host.name, event_type, shown)
        return shown

    def edit(self, event_type, path):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch\n"
        given = dict.fromkeys(("file_path", "filePath", "path"), path) | {"command": patch}
        tool = next(tool for tool in self.host.edit_tools if tool != self.host.write_tool)
        return self.at(event_type, tool_name=tool, tool_input=given)

    def begin(self):
        return self.at("start", source="startup") + self.at("prompt", prompt="Carry on")


def test_alone_a_session_gets_one_line_and_then_nothing(local):
    local.is_cold = False
    for name, host in HOSTS.items():
        model = Model(local, host)
        assert model.begin() == f"Treadle: You are {name}-1 in the project shop."
        assert model.edit("before_tool", "a.py") + model.edit("after_tool", "a.py") == ""
        assert model.at("end", reason="exit") == ""


@pytest.mark.slow
def test_the_limits_hold_in_a_crowd(local):
    local.is_cold = False
    agent = large_project.fill(local, tasks=60_000, mail=28_000, broadcasts=2_000, notices=10_000)
    assert len(agent.status()["agents"]) == large_project.AGENTS
    for look in (agent.whoami, agent.who, agent.status):
        assert 0 < sqlite_steps(agent, look) < 100_000, f"{look.__name__} goes through the records"
    for name, host in HOSTS.items():
        model = Model(local, host)
        begun = model.begin()
        for said in ("60,001 tasks ready", "unread messages", "more left out", "Notice from"):
            assert said in begun, name
        assert "is reserved by" in model.edit("before_tool", large_project.FILES[0])
        declared = large_project.FILES[1:6:2]
        warned = [model.edit("before_tool", path) for path in declared]
        agent.mail_send("One more", to=f"@{name}-1")
        warned += [model.edit("after_tool", path) for path in declared]
        if "after_tool" in host.silent_event_types:
            warned += [model.at("prompt") for _ in declared]
        numbers = re.findall(r"«src/(\d+)-é+…» holds uncommitted edits", "".join(warned))
        assert {*numbers} == {"1", "3", "5"}, name
        assert "unread messages" in "".join(warned)
        shell = {
            "tool_name": next(iter(host.shell_tools)),
            "tool_input": {"command": "git clean -fd"},
        }
        assert "uncommitted" in model.at("before_tool", **shell)
        assert model.at("stop") == ""
        local.sql(
            "INSERT INTO said SELECT ?, 'notice shop ' || seq, ? FROM notices"
            " WHERE project = 'shop' ON CONFLICT DO NOTHING",
            *(f"{name}:s", system.now()),
        )
        assert model.at("prompt") + model.at("after_tool", tool_name="Read") == ""
    assert not (local.home / "hooks.log").exists()
