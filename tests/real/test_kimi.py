from real.agents import Kimi, started

LOGIN = "src/auth/login.py"


def test_two_sessions_in_one_folder_from_start_to_resume(machine):
    one, two = Kimi(machine), Kimi(machine)
    trap = ["--type", "trap", "--summary", "Stripe webhook signatures", "Use the raw body."]
    machine.treadle("memory", "write", *trap)
    two.prompt = f"Why do Stripe webhook signatures fail? {two.prompt}"
    started(one, two)
    assert ["Use the raw body." in agent.heard for agent in (one, two)] == [False, True]
    first, second = (a.heard.partition("You are kimi")[2].split()[0] for a in (one, two))
    first, second = f"kimi{first}", f"kimi{second}"
    assert sorted([first, second]) == ["kimi-1", "kimi-2"]

    # Hooks, tool calls and the shell are one agent.
    assert one.cli("claim T-0001 --touch 'src/auth/**' --exclusive")["task"]["assignee"] == first
    me = one.mcp("whoami")
    assert (me["handle"], [task["id"] for task in me["claims"]]) == (first, ["T-0001"])
    assert two.mcp("whoami")["handle"] == two.cli("whoami")["handle"] == second

    refusal = f"«{LOGIN}» is reserved by {first}"
    assert refusal in two.append(LOGIN, "too soon")
    assert refusal in two.call("Edit", {"path": LOGIN, "old_string": "one", "new_string": "two"})
    assert "Treadle" not in one.append(LOGIN, "mine")
    assert first in two.shell("git checkout -- login.py", cwd="src/auth")
    assert (machine.repo / LOGIN).read_text() == "one\nmine\n"

    # An overlap goes ahead. Its warning and the mail wait for a prompt.
    one.append("src/cart.py", "first")
    assert "Treadle" not in two.append("src/cart.py", "second")
    assert (machine.repo / "src/cart.py").read_text() == "one\nfirst\nsecond\n"
    assert first in two.call("Write", {"path": "src/cart.py", "content": "mine alone"})
    machine.treadle("--as", "ann", "mail", "send", "zebrafish", "--to", f"@{second}")
    two.finish()
    two.resume()
    assert f"You are {second} in the project shop." in two.hear()
    assert f"«src/cart.py» holds uncommitted edits by {first}" in two.heard
    assert "1 unread message" in two.heard
    assert two.mcp("mail_inbox")["items"][0]["body"] == "zebrafish"

    one.finish()
    assert machine.treadle("--as", "ada", "claim", "T-0001")["task"]["assignee"] == "ada"
    assert {check["status"] for check in machine.treadle("doctor")["checks"]} == {"ok"}


def test_a_windows_launcher_before_treadle_leaves_it_one_agent(machine, installed):
    """A process takes its name from the script that it runs."""
    launcher = machine.world.write("python.exe", '#!/bin/sh\ntreadle "$@"\nexit\n', machine.home)
    launcher.chmod(0o755)
    for name in ("config.toml", "mcp.json"):
        file = machine.home / ".kimi-code" / name
        lines = file.read_text().split("\n")
        hook = f"command = \"'{launcher}' hook --host kimi\""
        text = "\n".join(hook if " hook --host " in line else line for line in lines)
        file.write_text(text.replace(f"{installed}/treadle", str(launcher)))
        assert str(launcher) in file.read_text()
    (kimi,) = started(Kimi(machine))
    kimi.mcp("claim", task="T-0001", touches=["src/cart.py"], exclusive=True)
    kimi.append("src/cart.py", "mine")
    assert (machine.repo / "src/cart.py").read_text() == "one\nmine\n"
    assert [agent["handle"] for agent in machine.treadle("who")["items"]] == ["kimi-1"]
