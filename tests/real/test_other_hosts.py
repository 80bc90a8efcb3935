"""What Gemini CLI, OpenCode and pi all get. They take seconds to start, so each test does much."""

import pytest
from real.agents import Gemini, OpenCode, Pi, started

LOGIN = "src/auth/login.py"
ASKS = "ada asks you to hand over T-0001"


@pytest.mark.parametrize("host", [Gemini, OpenCode, Pi])
def test_two_sessions_in_one_folder_from_start_to_resume(machine, host):
    one, two = host(machine), host(machine)
    trap = ["memory", "write", "--type", "trap", "--summary"]
    machine.treadle(*trap, "Stripe webhook signatures", "Use the raw body.")
    machine.treadle(*trap, "Careful", "It is generated.", "--file", "README.md")
    two.prompt = f"Why do Stripe webhook signatures fail? {two.prompt}"
    started(one, two)
    assert ["Use the raw body." in agent.heard for agent in (one, two)] == [False, True]
    first, second = (agent.heard.partition("You are ")[2].split()[0] for agent in (one, two))
    assert sorted([first, second]) == [f"{host.name}-1", f"{host.name}-2"]

    # Hooks, tool calls and the shell are one agent.
    assert one.cli("claim T-0001 --touch 'src/auth/**' --exclusive")["task"]["assignee"] == first
    me = one.mcp("whoami")
    assert (me["handle"], [task["id"] for task in me["claims"]]) == (first, ["T-0001"])
    assert two.mcp("whoami")["handle"] == two.cli("whoami")["handle"] == second
    assert first in two.mcp("claim", task="T-0001")["error"]["message"]
    assert f"treadle/{host.name}" not in str(one.request)

    # The guard refuses, and warns once.
    assert f"«{LOGIN}» is reserved by {first}" in two.append(LOGIN, "too soon")
    assert (machine.repo / LOGIN).read_text() == "one\n"
    assert "Treadle" not in one.append("src/cart.py", "first")
    warning = f"«src/cart.py» holds uncommitted edits by {first} in this same checkout"
    assert first in two.append("src/cart.py", "second")  # a whole file is refused once
    assert (machine.repo / "src/cart.py").read_text() == "one\nfirst\n"
    assert two.append("src/cart.py", "second").count(warning) == 1
    assert "Treadle" not in two.append("src/cart.py", "third")
    agents = machine.treadle("who")["items"]
    assert {a["handle"]: a["files"] for a in agents} == {
        h: ["src/cart.py"] for h in (first, second)
    }

    assert one.append("README.md", "more").count("«Careful — It is generated.»") == 1

    # News follows any tool, once. A call that fails may put it off, and never loses it.
    machine.ask_for("T-0001", "ada")
    assert one.shell("false").count(ASKS) == 1
    assert "Treadle" not in one.shell("true")
    machine.ask_for("T-0001", "bob")
    one.mcp("task_list")
    assert one.heard.count("bob asks you") == 1
    machine.ask_for("T-0001", "cy")
    assert one.mcp("task_show", task="T-0099")["error"]
    assert (one.heard + one.shell("true")).count("cy asks you") == 1

    one.finish()
    assert machine.holder("T-0001") is None
    turns = [e for e in machine.treadle("log")["items"] if e["kind"] == "agent.turn"]
    assert [turn["by"] for turn in turns] == [first]
    one.resume()
    assert f"You are {first} in the project shop." in one.hear()
    assert "You hold T-0001 «Fix the login», reserving «src/auth/**»." in one.heard

    machine.kill_host_of(first)
    assert machine.treadle("--as", "ada", "claim", "T-0001")["task"]["assignee"] == "ada"
    assert {check["status"] for check in machine.treadle("doctor")["checks"]} == {"ok"}
