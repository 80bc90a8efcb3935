import json
import shlex

import pytest
from real.agents import (
    Claude,
    Codex,
    Gemini,
    InteractiveClaude,
    InteractiveCodex,
    InteractiveGemini,
    started,
)

RIGHTS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
ODD = "Keep $(touch pwned); `touch pwned` #(touch pwned) 'single' \"double\" «Zoë» 雪 \\;"


def test_claude_code_in_tmux_fills_up_and_hands_its_goal_and_claim_to_a_successor(machine):
    machine.env["TREADLE_ORCHESTRATOR"] = "1"
    # At 60%, Claude Code would be asking the model for a summary in the background.
    settings = f"[context]\nhard = 0.2\nsuccessor = {json.dumps(['claude', *RIGHTS])}\n"
    machine.world.write(".treadle/config.toml", settings)
    machine.treadle("task", "add", "Write the docs")
    machine.world.write("private.txt", "zebrafish\n")
    old, new = InteractiveClaude(machine), InteractiveClaude(machine)
    old.options = RIGHTS
    old.start()
    old.ask()
    old.mcp("claim", task="T-0001", touches=["src/auth/**"], exclusive=True)
    message = machine.treadle("mail", "send", "Mind the cache", "--to", "@claude-1")["id"]

    old.fill(200_000)
    old.shell("true")
    assert old.mcp("claim", task="T-0002")["error"]["code"] == "context_full"
    assert "may start no new work" in old.shell("touch opened && gh pr create --fill")
    old.say("That is all.")
    assert "Rotate now" in old.hear()
    old.end_turn()
    old.type("/goal all tests pass")
    old.wait_for("may start no new work")

    goal = "\n".join([ODD, *(f"Requirement {n}: keep this line." for n in range(1_500))])
    file = machine.world.write("goal.md", goal, machine.world.root)
    steps = f"--step 'Read @private.txt' --step '{new.prompt}'"
    old.ask()
    rotated = old.cli(f"rotate --goal - --remaining 'The tests' {steps} < {shlex.quote(str(file))}")
    assert (rotated["opened"], rotated["claims"]) == (True, ["T-0001"])
    new.id = old.id  # of the tmux session, whose current window is now the successor's
    heard = new.hear()
    assert goal in heard
    assert f"2. {new.prompt}" in heard
    assert "You have taken over by the rotation H-0001" in heard
    assert "zebrafish" not in json.dumps(new.request)
    me = new.mcp("whoami")
    assert [(t["id"], t["claim"]["exclusive"]) for t in me["claims"]] == [("T-0001", True)]
    assert [m["id"] for m in new.mcp("mail_inbox")["items"]] == [message]
    assert new.mcp("claim", task="T-0002")["task"]["assignee"] == me["handle"]

    assert "Your successor has taken over" in old.shell("true")
    assert old.mcp("whoami")["claims"] == []
    machine.kill_host_of("claude-2")
    assert machine.treadle("task", "show", "T-0001")["claim"]["life"] == "live"
    assert machine.treadle("audit")["ok"]
    assert not {"pwned", "opened"} & {path.name for path in machine.repo.iterdir()}


@pytest.mark.parametrize("host", [InteractiveCodex, InteractiveGemini])
def test_a_successor_may_be_of_another_host(machine, host):
    machine.world.write(".treadle/config.toml", f'[context]\nsuccessor = ["{host.name}"]\n')
    machine.add_to_codex_config(f'[projects."{machine.repo}"]\ntrust_level = "trusted"')
    old, new = InteractiveClaude(machine), host(machine)
    old.options = RIGHTS
    old.start()
    old.ask()
    old.mcp("claim", task="T-0001")
    machine.world.write("private.txt", "zebrafish\n")
    goal = "Ship refunds, and ask ann@private.txt"
    assert old.cli(f"rotate --goal '{goal}' --step '{new.prompt}'")["opened"]
    new.id = old.id
    heard = new.hear()
    assert f"## Goal\n{goal}" in heard.replace("\\@", "@")
    assert "zebrafish" not in json.dumps(new.request)
    assert "You have taken over by the rotation H-0001" in heard
    assert [task["id"] for task in new.mcp("whoami")["claims"]] == ["T-0001"]


@pytest.mark.parametrize(
    ("host", "tokens", "size"),
    [
        (Claude, 650_000, "650,000 of 1,000,000"),
        (Codex, 160_000, "160,000 of 258,400"),
        (Gemini, 500_001, "500,001"),
    ],
)
def test_a_hosts_own_transcript_is_measured_and_its_stop_is_blocked_once(
    machine, host, tokens, size
):
    machine.env["TREADLE_ORCHESTRATOR"] = "1"
    machine.world.write(".treadle/config.toml", "[context]\nhard = 0.5\n")
    (agent,) = started(host(machine))
    agent.fill(tokens)
    agent.shell("true")
    refusal = agent.mcp("claim", task="T-0001")["error"]
    assert (refusal["code"], refusal["tokens"]) == ("context_full", tokens)
    assert f"holds {size} tokens" in refusal["message"]
    agent.say("That is all.")
    assert "Rotate now" in agent.hear()
    agent.finish()
    folder = {Claude: ".claude/projects", Codex: ".codex/sessions", Gemini: ".gemini/tmp"}[host]
    (transcript,) = (machine.home / folder).rglob("*.jsonl")
    found = machine.treadle("context", transcript)
    assert (found["tokens"], found["host"]) == (tokens, host.name)


@pytest.mark.parametrize("options", [(), ("--no-daemon",)], ids=["shared", "alone"])
def test_codex_opts_in_by_its_environment_only_where_that_is_its_own(machine, options):
    machine.env["TREADLE_ORCHESTRATOR"] = "1"
    machine.add_to_codex_config(f'[projects."{machine.repo}"]\ntrust_level = "trusted"')
    agent = InteractiveCodex(machine)
    agent.options = options
    agent.start()
    agent.ask()
    agent.fill(140_000)
    agent.shell("true")
    assert ("error" in agent.mcp("claim", task="T-0001")) == bool(options)
