import pytest
from real.agents import Claude, Codex, started

LOGIN = "src/auth/login.py"


@pytest.mark.parametrize(("first", "second"), [(Claude, Codex), (Codex, Claude)])
def test_a_claim_keeps_the_other_agent_out_until_it_is_released(machine, first, second):
    left, right = machine.world.worktree("left"), machine.world.worktree("right")
    holder, other = started(first(machine, left), second(machine, right))
    handle = f"{first.name}-1"
    claimed = holder.mcp("claim", task="T-0001", touches=["src/auth/**"], exclusive=True)
    assert claimed["task"]["assignee"] == handle

    assert handle in other.mcp("claim", task="T-0001")["error"]["message"]
    assert f"«{LOGIN}» is reserved by {handle}" in other.append(LOGIN, "too soon")
    assert (right / LOGIN).read_text() == "one\n"
    assert "Treadle" not in holder.append(LOGIN, "mine")
    assert (left / LOGIN).read_text() == "one\nmine\n"

    assert holder.mcp("release", task="T-0001", let_go=True)["task"]["assignee"] is None
    assert other.mcp("claim", task="T-0001")["task"]["assignee"] == f"{second.name}-1"
    other.append(LOGIN, "at last")
    assert (right / LOGIN).read_text() == "one\nat last\n"

    holder.finish()
    other.finish()
    assert machine.holder("T-0001") is None
    assert machine.treadle("audit")["ok"]
    assert {check["status"] for check in machine.treadle("doctor")["checks"]} == {"ok"}


@pytest.mark.parametrize("host", [Claude, Codex])
def test_two_agents_in_one_folder_stay_two_and_are_warned_without_a_task(untrusting, host):
    machine = untrusting
    machine.trust_hooks()
    one, two = started(host(machine), host(machine))
    handles = [agent.mcp("whoami")["handle"] for agent in (one, two)]
    assert sorted(handles) == [f"{host.name}-1", f"{host.name}-2"]

    assert "Treadle" not in one.append("src/cart.py", "first")
    warning = f"«src/cart.py» holds uncommitted edits by {handles[0]} in this same checkout"
    if host is Claude:  # which writes the file whole
        assert handles[0] in two.append("src/cart.py", "second")
        assert (machine.repo / "src/cart.py").read_text() == "one\nfirst\n"
    assert warning in two.append("src/cart.py", "second")
    assert "Treadle" not in two.append("src/cart.py", "third")
    assert (machine.repo / "src/cart.py").read_text() == "one\nfirst\nsecond\nthird\n"
    agents = machine.treadle("who")["items"]
    assert {a["handle"]: a["files"] for a in agents} == {h: ["src/cart.py"] for h in handles}


def test_claude_does_not_discard_its_worktree_under_another_agent(machine):
    (claude,) = started(Claude(machine))
    claude.call("EnterWorktree", {"name": "shared"})
    folder = machine.repo / ".claude/worktrees/shared"
    assert machine.world.session("codex", folder, HOME=str(machine.home)).edit("src/cart.py")[0]
    assert "codex-1" in claude.call("ExitWorktree", {"action": "remove", "discard_changes": True})
    assert (folder / "src/cart.py").exists()
