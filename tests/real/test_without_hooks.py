"""Real hosts whose hooks are off: `doctor` says so, and their shells are still agents."""

import json

from real.agents import Claude, Gemini, OpenCode, Pi


def work_without_hooks(machine, agent, key):
    ran = machine.run("treadle", "doctor")
    assert (ran.status, key in ran.out) == (1, True)
    agent.start()
    assert "in the project shop" not in agent.hear()
    assert (
        agent.cli("effect request publish shop --why now")["error"]["code"] == "approval_required"
    )
    assert agent.cli("approve E-0001")["error"]["code"] == "operator_only"
    task = agent.mcp("claim", task="T-0001", touches=["src/cart.py"], exclusive=True)["task"]
    assert agent.cli("whoami")["handle"] == task["assignee"] == f"{agent.name}-1"
    agent.shell("echo two > src/cart.py && git commit -qam mine")
    assert machine.run("git", "log", "-1", "--format=%s").out == "mine\n"
    machine.treadle("approve", "E-0001")


def test_claude_code_is_an_agent_without_hooks(machine):
    machine.world.write(".claude/settings.local.json", json.dumps({"disableAllHooks": True}))
    work_without_hooks(machine, Claude(machine), "disableAllHooks")


def test_gemini_is_an_agent_without_hooks(machine):
    settings = {"hooksConfig": {"disabled": ["treadle"]}}
    machine.world.write(".gemini/settings.json", json.dumps(settings))
    work_without_hooks(machine, Gemini(machine), "hooksConfig.disabled")


def work_without_tools(machine, agent, key, *options):
    ran = machine.run("treadle", "doctor")
    assert (ran.status, key in ran.out) == (1, True)
    agent.start(*options)
    assert "in the project shop" not in agent.hear()
    assert agent.cli("whoami")["handle"] == f"{agent.name}-shell"


def test_opencodes_shell_is_an_agent_without_the_plugin(machine):
    machine.env["OPENCODE_PURE"] = "1"
    work_without_tools(machine, OpenCode(machine), "OPENCODE_PURE")


def test_pis_shell_is_an_agent_without_the_extension(machine):
    ours = machine.home / ".pi/agent/extensions/treadle.js"
    machine.world.write(".pi/settings.json", json.dumps({"extensions": [str(ours), f"-{ours}"]}))
    work_without_tools(machine, Pi(machine), ".pi/settings.json", "--approve")
