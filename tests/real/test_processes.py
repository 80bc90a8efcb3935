import json

import pytest
from real.agents import Claude, Codex, InteractiveCodex, started
from real.machine import TIMEOUT


@pytest.mark.parametrize("host", [Claude, Codex])
def test_the_claim_of_a_killed_host_blocks_nobody(machine, host):
    (agent,), handle = started(host(machine)), f"{host.name}-1"
    agent.mcp("claim", task="T-0001")
    assert machine.host_of(handle) == (host.name, False)
    assert machine.run("treadle", "--as", "ada", "claim", "T-0001").status == 3
    machine.kill_host_of(handle)
    agent.process.wait(TIMEOUT)
    assert machine.treadle("--as", "ada", "claim", "T-0001")["task"]["assignee"] == "ada"


def test_claude_is_found_as_the_parent_of_its_hooks_without_its_variable(machine):
    path = machine.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    for (group,) in settings["hooks"].values():
        group["hooks"][0]["command"] = f"unset CLAUDE_PID; {group['hooks'][0]['command']}"
    path.write_text(json.dumps(settings))
    started(Claude(machine))
    assert machine.host_of("claude-1") == ("claude", False)


def test_two_codex_terminals_are_two_agents_under_one_shared_server(untrusting):
    machine = untrusting
    machine.add_to_codex_config(f'[projects."{machine.repo}"]\ntrust_level = "trusted"')
    first, second = InteractiveCodex(machine), InteractiveCodex(machine)
    first.start()
    first.choose("2. Trust all")
    assert "You are codex-1" in first.ask()
    assert machine.treadle("doctor")["ok"]
    second.start()
    assert "You are codex-2" in second.ask()

    task = first.mcp("task_add", title="Fix the cart")["id"]
    first.mcp("claim", task=task, touches=["src/cart.py"], exclusive=True)
    assert "is reserved by codex-1" in second.append("src/cart.py", "two")
    assert second.mcp("whoami")["handle"] == "codex-2"
    assert machine.host_of("codex-1") == machine.host_of("codex-2") == ("codex", True)
