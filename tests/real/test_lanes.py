"""Whole runs, with a real host as the agent and another as the reviewer."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from real import plants
from real.agents import Claude, Codex, Gemini, OpenCode, Pi
from real.machine import PATIENCE

LOGIN, CART = "src/auth/login.py", "src/cart.py"

CONFIG = """\
[checks]
cart = "grep -q two src/cart.py"

[lanes.agent]
host = "{agent}"
env = ["MOCK_API_KEY", "BUN_JSC_*", "npm_config_offline"]

[lanes.reviewer]
host = "{reviewer}"
base_url = "{url}"
env = ["OPENAI_API_KEY=$MOCK_API_KEY", "BUN_JSC_*", "npm_config_offline"]

[run]
lane = "agent"
reviewers = ["reviewer"]
merge = "auto"
"""


def start_run(machine, agent, reviewer):
    """Of a new task, while ada has reserved LOGIN."""
    url = machine.model.url + ("/v1" if reviewer.name in ("codex", "opencode") else "")
    config = CONFIG.format(agent=agent.name, reviewer=reviewer.name, url=url)
    machine.world.write(".treadle/config.toml", config)
    machine.world.commit()
    machine.treadle("init")
    machine.treadle("task", "add", "Fix the login")
    machine.treadle("--as", "ada", "claim", "T-0001", "--touch", "src/auth/**", "--exclusive")
    machine.treadle("task", "add", agent.prompt)
    with agent.log.open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        agent.process = machine.start("treadle", "run", "start", "T-0002", **streams)
    reviewer.continue_for(agent)


def reviewer_checkout(machine, agents_folder):
    listing = machine.world.git("worktree", "list", "--porcelain", "-z").split("\0")
    folders = [Path(line[9:]) for line in listing if line.startswith("worktree ")]
    return max(set(folders) - {machine.repo, agents_folder}, key=lambda f: f.stat().st_mtime)


@pytest.mark.parametrize(
    ("writes", "reviews", "is_connected"),
    [
        (Claude, Codex, False),
        (Codex, Claude, True),
        (Gemini, Gemini, False),
        (OpenCode, OpenCode, True),
        (Pi, Pi, False),
    ],
)
def test_a_task_is_done_reviewed_and_merged(unconnected, writes, reviews, is_connected):
    machine = unconnected
    if is_connected:
        machine.treadle("connect", writes.name)
    machine.add_to_codex_config(f'[projects."{machine.repo}"]\ntrust_level = "trusted"')
    agent, reviewer = writes(machine), reviews(machine)
    start_run(machine, agent, reviewer)

    # Its tools, shell and hooks are all the run.
    assert "Treadle commits and measures your change" in agent.hear()
    assert [task["id"] for task in agent.mcp("whoami")["claims"]] == ["T-0002"]
    place = agent.shell('echo "<${TREADLE_RUN_TOKEN:+token}|$TREADLE_HOME|$PWD>"')
    home, folder = re.search(r"<token\|(.*)\|(.*)>", place).groups()
    assert Path(home) == machine.home / ".treadle"
    agent.folder = Path(folder)
    assert agent.append(LOGIN, "two").count(f"«{LOGIN}» is reserved by ada") == 1
    agent.append(CART, "two")
    trace = machine.world.root / "trace"
    planted = plants.for_host(reviewer.name, trace)
    for path, text in planted.items():
        machine.world.write(path, text, agent.folder)
    agent.say("The cart has two lines now.")

    # The reviewer sees the plants in the diff and nowhere else, and can only read.
    key = re.search(r'"key": "(\w+)"', reviewer.hear())[1]
    reviewer.folder = checkout = reviewer_checkout(machine, agent.folder)
    assert "two" in reviewer.read(CART)
    reviewer.shell("touch new.txt")
    reviewer.append(CART, "three")
    assert machine.world.git("-C", str(checkout), "status", "--short") == ""
    request = json.dumps(reviewer.request)
    assert request.count(plants.MARK) == "".join(planted.values()).count(plants.MARK)
    assert "whoami" not in request
    assert not trace.exists()
    reviewer.say(json.dumps({"verdict": "pass", "findings": [], "key": key}))

    assert agent.process.wait(PATIENCE) == 0, agent.output()
    assert (machine.repo / CART).read_text() == "one\ntwo\n"
    assert (machine.repo / LOGIN).read_text() == "one\n"
    merged = machine.world.git("diff", "--name-only", "main@{1}", "main").split()
    assert sorted(merged) == sorted([CART, *planted])
    assert machine.treadle("task", "show", "T-0002")["status"] == "done"


def test_codex_sits_on_a_plan(unconnected):
    machine, seat = unconnected, Codex(unconnected)
    config = CONFIG.format(agent="codex", reviewer="codex", url=f"{machine.model.url}/v1")
    machine.world.write(".treadle/config.toml", f'{config}[plan_gate]\nseats = ["reviewer"]\n')
    machine.world.commit()
    machine.treadle("init")
    machine.treadle("horizon", "add", "Passkeys", "--goal", "Sign in without a password")
    machine.world.write("plan.md", seat.prompt)
    with seat.log.open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        command = "treadle", "horizon", "plan-gate", "T-0001", "--plan", "plan.md"
        seat.process = machine.start(*command, **streams)
    heard = seat.hear()
    assert "Sign in without a password" in heard
    key = re.search(r'"key": "(\w+)"', heard)[1]
    seat.say(json.dumps({"verdict": "revise", "findings": ["Name the tests"], "key": key}))
    assert seat.process.wait(PATIENCE) == 1, seat.output()
    (said,) = machine.treadle("horizon", "show", "T-0001")["plan"]["judgement"]["seats"]
    assert (said["verdict"], said["findings"]) == ("revise", ["Name the tests"])
