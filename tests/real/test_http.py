"""A real host that has only a hub's address and a token."""

import subprocess

from real.agents import Claude


def test_two_claude_sessions_that_share_a_token_are_two_agents(unconnected):
    machine = unconnected
    machine.treadle("init")
    machine.treadle("task", "add", "Fix the login")
    token = machine.treadle("hub", "token", "create", "ana")["token"]
    hub = machine.start("treadle", "hub", "serve", "--port", "7000", stdout=subprocess.DEVNULL)
    machine.cleanup.enter_context(hub)
    machine.cleanup.callback(hub.kill)
    machine.wait_until((machine.home / ".treadle/hub.json").exists)
    added = machine.run(
        *("claude", "mcp", "add", "--transport", "http", "treadle", "http://127.0.0.1:7000/mcp"),
        *("--header", f"Authorization: Bearer {token}"),
    )
    assert added.status == 0, added.out + added.err

    one, two = Claude(machine), Claude(machine)
    for claude in (one, two):
        claude.start("--allowedTools", "mcp__treadle")
        claude.hear()
    assert one.mcp("claim", task="T-0001")["task"]["assignee"] == "claude-1"
    assert two.mcp("claim", task="T-0001")["error"]["code"] == "held"
