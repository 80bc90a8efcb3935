import re

from real.agents import InteractiveGemini

LOGIN = "src/auth/login.py"


def test_gemini_in_a_terminal(machine):
    """With no approval but that which `connect` wrote."""
    gemini = InteractiveGemini(machine)
    gemini.start()
    assert "You are gemini-1 in the project shop." in gemini.ask()
    assert gemini.mcp("claim", task="T-0001")["task"]["assignee"] == "gemini-1"

    # Given only the end of a path, `replace` goes looking for the file.
    task = machine.treadle("task", "add", "Reserve the login")["id"]
    machine.treadle("--as", "ada", "claim", task, "--touch", LOGIN, "--exclusive")
    change = {"instruction": "Count on", "old_string": "one", "new_string": "two"}
    for path in ("login.py", f"@{LOGIN}"):
        assert "is reserved by ada" in gemini.call("replace", {"file_path": path, **change})
    gemini.end_turn()

    machine.ask_for("T-0001", "ada")
    assert "ada asks you to hand over T-0001" in gemini.ask()
    gemini.end_turn()
    assert gemini.ask() == gemini.prompt
    gemini.end_turn()

    gemini.type("/compress")
    machine.wait_until(lambda: re.search("(?i)compress(ed|ion) ", gemini.output()), gemini.output)
    assert "You hold T-0001" in gemini.ask()
    gemini.end_turn()

    gemini.clear("/clear")
    assert "You hold T-0001" in gemini.ask()
    assert gemini.mcp("whoami")["handle"] == "gemini-1"
