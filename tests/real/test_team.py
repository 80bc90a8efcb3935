from real.agents import Claude, Codex, started

LOGIN = "src/auth/login.py"


def test_claude_and_codex_share_a_board_that_is_only_on_a_hub(untrusting):
    machine = untrusting
    machine.trust_hooks()
    server = ["--home", str(machine.world.root / "server")]
    origin = machine.treadle(*server, "hub", "start")["origin"]
    for name, role in [("lead", "operator"), ("ana", "agent")]:
        arguments = ["hub", "token", "create", name, "--role", role, "--project", "team"]
        token = machine.treadle(*server, "-C", "/", *arguments)["token"]
        machine.treadle("hub", "login", origin, "--token", token)
    machine.treadle("task", "add", "Fix the login")

    left, right = machine.world.worktree("left"), machine.world.worktree("right")
    holder, other = started(Claude(machine, left), Codex(machine, right))
    assert "You are claude-1 in the project team" in holder.heard
    claimed = holder.mcp("claim", task="T-0001", touches=["src/auth"], exclusive=True)
    assert claimed["task"]["assignee"] == holder.cli("whoami")["handle"] == "claude-1"
    assert f"«{LOGIN}» is reserved by claude-1" in other.append(LOGIN, "too soon")
    assert (right / LOGIN).read_text() == "one\n"
    other.mcp("mail_send", to="@claude-1", text="I need the login")
    assert "1 unread message, from codex-1" in holder.read(LOGIN)

    holder.finish()
    other.finish()
    assert machine.holder("T-0001") is None
    assert {check["status"] for check in machine.treadle("doctor")["checks"]} == {"ok"}
