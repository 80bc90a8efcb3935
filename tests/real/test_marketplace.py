"""This repository as a plugin of Claude Code and Codex."""

import json
import re

import pytest
from real.agents import Claude, Codex, started
from real.conftest import CHECKOUT

from treadle.install.skills import PACKAGED_SKILLS

SKILLS = ["treadle:treadle", "treadle:treadle-runs"]


def diagnosis(machine, host):
    checks = machine.run("treadle", "doctor", "--json").json["checks"]
    return [check["message"] for check in checks if check["name"] in (host.name, "skills")]


def test_the_wheel_holds_the_skills(installed):
    def files(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    (folder,) = installed.parent.glob("venv/lib/*/site-packages/treadle/plugin/skills")
    assert files(folder) == files(PACKAGED_SKILLS) != {}


@pytest.mark.parametrize("host", [Claude, Codex])
def test_the_plugin_works_alone_and_defers_to_connect(unconnected, host):
    machine, handle = unconnected, f"{host.name}-1"
    machine.treadle("init")
    machine.treadle("task", "add", "Fix the login")
    install = ["install" if host is Claude else "add", "treadle@treadle"]
    for words in (["marketplace", "add", CHECKOUT], install):
        ran = machine.run(host.name, "plugin", *words)
        assert ran.status == 0, ran.out + ran.err
    if host is Codex:
        assert "does not trust" in diagnosis(machine, host)[0]
        machine.trust_plugin_hooks()
    assert diagnosis(machine, host)[0].endswith("is connected by the plugin")

    agent, tool = host(machine), "mcp__plugin_treadle_treadle__whoami"
    agent.prompt = f"{'/' if host is Claude else '$treadle:'}standup {agent.prompt}"
    wait_for_tools = ["-c", "mcp_optional_startup_grace_ms=30000"]
    agent.start(*(["--allowedTools", tool] if host is Claude else wait_for_tools))
    assert agent.hear().count(f"You are {handle} in the project shop.") == 1
    assert "Give a standup from the Treadle board" in agent.heard
    assert agent.skills() == SKILLS
    if host is Claude:
        assert f'"handle":"{handle}"' in agent.call(tool, {})
        manifest = json.loads((PACKAGED_SKILLS.parent / ".claude-plugin/plugin.json").read_text())
        assert re.fullmatch(manifest["hooks"]["PreToolUse"][0]["matcher"], tool)
    else:
        assert agent.mcp("task_add", title="Approved in advance")["id"] == "T-0002"
    agent.finish()

    machine.treadle("connect", host.name, "--apply")
    if host is Codex:
        machine.trust_hooks()
    (agent,) = started(host(machine))
    assert agent.heard.count(f"You are {host.name}-2 in the project shop.") == 1
    assert agent.skills() == SKILLS
    told = json.dumps(agent.request)
    assert (told.count("Other agents may share this repository"), tool in told) == (1, False)
    machine.treadle("--as", "ada", "claim", "T-0001", "--touch", "README.md", "--exclusive")
    assert agent.append("README.md", "two").count("is reserved by ada") == 1
