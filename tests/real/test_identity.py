import pytest
from real.agents import Claude, Codex, started


@pytest.mark.parametrize("host", [Claude, Codex])
def test_hooks_tool_calls_and_the_shell_are_one_agent(machine, host):
    agent, handle = host(machine), f"{host.name}-1"
    agent.prompt = f"{agent.skill_mark}standup ada !`touch made` $(touch made) {agent.prompt}"
    # Codex's usual sandbox keeps its shell from the store.
    agent.start(*(["--add-dir", str(machine.home / ".treadle")] if host is Codex else []))
    assert f"You are {handle} in the project shop. 1 task ready" in agent.hear()
    assert agent.skills() == ["treadle", "treadle-runs"]
    assert agent.heard.count("Give a standup from the Treadle board") == 1
    assert ("$(touch made)" in agent.heard, (machine.repo / "made").exists()) == (True, False)
    assert agent.cli("claim T-0001 --touch src/cart.py --exclusive")["task"]["assignee"] == handle
    me = agent.mcp("whoami")
    assert (me["handle"], [task["id"] for task in me["claims"]]) == (handle, ["T-0001"])
    assert "Treadle" not in agent.append("src/cart.py", "mine")
    agents = machine.treadle("who")["items"]
    assert [(each["handle"], each["files"]) for each in agents] == [(handle, ["src/cart.py"])]


def assert_remembered(agent, handle):
    briefing = agent.hear()
    assert f"You are {handle} in the project shop." in briefing
    assert "You hold T-0001 «Fix the login», reserving «src/cart.py»." in briefing
    me = agent.mcp("whoami")
    assert (me["handle"], [task["id"] for task in me["claims"]]) == (handle, ["T-0001"])


def test_claude_keeps_its_handle_and_claim_through_clear_and_compaction(machine):
    (claude,) = started(Claude(machine))
    claude.mcp("claim", task="T-0001", touches=["src/cart.py"], exclusive=True)
    claude.say("Claimed.")

    claude.type("/compact")
    claude.hear()
    claude.say("<summary>A summary that names no task.</summary>")
    claude.type(claude.prompt)
    assert_remembered(claude, "claude-1")
    assert "A summary that names no task." in str(claude.request)
    claude.say("Still mine.")

    claude.type("/clear")
    claude.type(claude.prompt)
    assert_remembered(claude, "claude-1")
    assert "Still mine." not in str(claude.request)
    assert claude.cli("whoami")["handle"] == "claude-1"


@pytest.mark.parametrize("host", [Claude, Codex])
def test_a_session_releases_its_claim_when_it_ends_and_regains_it_when_resumed(machine, host):
    (agent,), handle = started(host(machine)), f"{host.name}-1"
    agent.mcp("claim", task="T-0001", touches=["src/cart.py"], exclusive=True)
    assert machine.holder("T-0001") == handle
    agent.finish()
    assert machine.holder("T-0001") is None
    agent.resume()
    assert_remembered(agent, handle)
