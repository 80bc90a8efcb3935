from real.agents import InteractivePi, Pi, started


def test_pi_in_a_terminal(machine):
    pi = InteractivePi(machine)
    pi.start()
    pi.type("/kanban")
    pi.wait_for("Fix the login")
    pi.type("/kanban T-0001")
    pi.wait_for("History")
    for words in ("init", "$(touch owned)"):
        pi.type(f"/kanban {words}")
        pi.wait_for(f"'{words}'")
    assert machine.world.git("status", "--short", "--ignored") == ""

    assert "You are pi-1 in the project shop." in pi.ask()
    assert "Fix the login" not in str(pi.request)
    offered = [tool["name"] for tool in pi.request["tools"] if tool["name"].startswith("treadle_")]
    listed = machine.world.mcp().request("tools/list")["tools"]
    assert offered == [f"treadle_{tool['name']}" for tool in listed]

    # A server that has died is started again.
    (server,) = machine.servers()
    server.kill()
    machine.wait_until(lambda: not server.is_running())
    pi.mcp("claim", task="T-0001")
    pi.end_turn()

    machine.ask_for("T-0001", "ada")
    assert "ada asks you to hand over T-0001" in pi.ask()
    # Not at the first turn, whose system prompt a busy machine builds before the tools are there.
    assert str(pi.request["system"]).count("Claim a task before you work on it") == 1
    pi.end_turn()
    assert pi.ask() == pi.prompt
    pi.end_turn()

    pi.clear("/new")
    assert "You hold T-0001" in pi.ask()
    assert pi.mcp("whoami")["handle"] == pi.cli("whoami")["handle"] == "pi-1"
    assert len(machine.servers()) == 1

    machine.kill_host_of("pi-1")
    machine.wait_until(lambda: not machine.servers())


def test_every_spelling_of_a_path_that_pi_takes_is_guarded(machine):
    file = machine.world.write("docs/Zoe\u0308\u2019s notes.md", "one\n")
    machine.treadle("--as", "ada", "claim", "T-0001", "--touch", "docs/Z*\u2019s*", "--exclusive")
    (pi,) = started(Pi(machine))
    edits = [{"oldText": "one", "newText": "two"}]
    assert "reserved by ada" in pi.call("write", {"path": file.as_uri(), "content": "two"})
    for path in (file.as_uri(), "docs/Zo\u00eb's\u00a0notes.md"):
        assert "reserved by ada" in pi.call("edit", {"path": path, "edits": edits})
    assert file.read_text() == "one\n"

    machine.treadle("--as", "ada", "release", "T-0001", "--let-go")
    pi.call("edit", {"path": path, "edits": edits})
    assert file.read_text() == "two\n"
