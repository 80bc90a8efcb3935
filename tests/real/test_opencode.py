from real.agents import InteractiveOpenCode, OpenCode, patch_text

LOGIN = "src/auth/login.py"


def test_opencode_in_a_terminal(machine):
    opencode = InteractiveOpenCode(machine)
    opencode.options = ("--model", "anthropic/gpt-5")
    opencode.start()
    assert "You are opencode-1 in the project shop." in opencode.ask()
    opencode.mcp("claim", task="T-0001", touches=[LOGIN], exclusive=True)

    # A subagent acts for its parent, and leaves the parent's news alone.
    helper = OpenCode(machine)
    helper.is_running = opencode.is_running
    task = {"description": "Help", "prompt": helper.prompt, "subagent_type": "general"}
    opencode.begin("task", task)
    assert "Treadle" not in helper.hear()
    machine.ask_for("T-0001", "ada")
    assert helper.mcp("whoami")["handle"] == helper.cli("whoami")["handle"] == "opencode-1"
    helper.say("Helped.")
    assert "ada asks you to hand over T-0001" in opencode.hear()
    opencode.end_turn()

    machine.ask_for("T-0001", "bob")
    assert "bob asks you to hand over T-0001" in opencode.ask()
    opencode.end_turn()
    assert opencode.ask() == opencode.prompt
    opencode.end_turn()

    # OpenCode runs such words after any other command.
    opencode.type("/standup !`touch made`")
    assert "Give a standup from the Treadle board" in opencode.hear()
    assert ("!`touch made`" in opencode.heard, (machine.repo / "made").exists()) == (True, False)
    opencode.end_turn()

    opencode.type("/compact")
    opencode.wait_for("Nothing to say.")
    assert "You hold T-0001" in opencode.ask()
    opencode.end_turn()

    # Another session of the same process, and so of the same MCP server, is another agent.
    opencode.clear("/new")
    assert "You are opencode-2" in opencode.ask()
    assert opencode.mcp("whoami")["handle"] == opencode.cli("whoami")["handle"] == "opencode-2"
    patch = patch_text(f"*** Delete File: {LOGIN}")
    assert "is reserved by opencode-1" in opencode.call("apply_patch", {"patchText": patch})
    opencode.end_turn()

    opencode.quit("/exit")
    assert machine.holder("T-0001") is None
