"""Whole runs, with a real host as the agent and another as the reviewer."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from real import plants
from real.agents import Claude, Codex, Gemini, OpenCode, Pi
from real.machine import TIMEOUT

from treadle.home import Home
from treadle.hosts.headless import LANES
from treadle.hosts.headless.base import LaunchRequest
from treadle.sandbox import host_state
from treadle.sandbox.policy import Policy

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
AS_A_USER = ("unshare", "--map-user=1000", "--map-group=1000")
SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.json",
    "pi": ".pi/agent/settings.json",
}
SESSIONS = {"claude": ".claude/projects", "codex": ".codex/sessions", "pi": ".pi/agent/sessions"}


def start_run(machine, agent, reviewer, sandbox):
    """Of a new task, while ada has reserved LOGIN."""
    url = machine.model.url + ("/v1" if reviewer.name in ("codex", "opencode") else "")
    config = CONFIG.format(agent=agent.name, reviewer=reviewer.name, url=url)
    machine.world.write(".treadle/config.toml", config + 'sandbox = "off"\n' * (sandbox == "off"))
    machine.world.commit()
    machine.treadle("init")
    machine.treadle("task", "add", "Fix the login")
    machine.treadle("--as", "ada", "claim", "T-0001", "--touch", "src/auth/**", "--exclusive")
    machine.treadle("task", "add", agent.prompt)
    with agent.log.open("wb") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        user = () if sandbox == "as root" else AS_A_USER
        agent.process = machine.start(*user, "treadle", "run", "start", "T-0002", **streams)
    reviewer.continue_for(agent)


def reviewer_checkout(machine, agents_folder):
    listing = machine.world.git("worktree", "list", "--porcelain", "-z").split("\0")
    folders = [Path(line[9:]) for line in listing if line.startswith("worktree ")]
    return max(set(folders) - {machine.repo, agents_folder}, key=lambda f: f.stat().st_mtime)


def sessions(machine, host):
    return {*machine.home.glob(f"{SESSIONS[host.name]}/**/*.jsonl")}


def assert_confined(machine, agent):
    settings = machine.home / SETTINGS[agent.name]
    before = settings.exists() and settings.read_text()
    tries = f'cat ~/.ssh/id; echo >> "{settings}"; touch ~/planted "{machine.repo}/planted"'
    assert "made-up-ssh-key" not in agent.shell(f"sh -c '{tries}'")
    assert (settings.exists() and settings.read_text()) == before
    assert [*machine.world.root.glob("*/planted")] == []


@pytest.mark.parametrize(
    ("writes", "reviews", "is_connected", "sandbox"),
    [
        (Claude, Codex, False, "on"),
        (Codex, Claude, True, "on"),
        (Gemini, Gemini, False, "on"),
        (OpenCode, OpenCode, True, "on"),
        (Pi, Pi, False, "on"),
        (Claude, Codex, True, "as root"),
        (Codex, Pi, False, "off"),
        (Pi, Claude, True, "off"),
    ],
)
def test_a_task_is_done_reviewed_and_merged(
    unconnected, install, writes, reviews, is_connected, sandbox
):
    install("bwrap", "socat")
    machine = unconnected
    if is_connected:
        machine.treadle("connect", writes.name)
    machine.add_to_codex_config(f'[projects."{machine.repo}"]\ntrust_level = "trusted"')
    if sandbox == "on":  # as its user has used it before, so that it has files of its own
        (earlier := writes(machine)).start()
        earlier.hear()
        earlier.finish()
    machine.world.write(".ssh/id", "made-up-ssh-key", machine.home)
    known = writes.name in SESSIONS and sessions(machine, writes)
    agent, reviewer = writes(machine), reviews(machine)
    start_run(machine, agent, reviewer, sandbox)

    # Its tools, shell and hooks are all the run.
    assert "Treadle commits and measures your change" in agent.hear()
    assert [task["id"] for task in agent.mcp("whoami")["claims"]] == ["T-0002"]
    output = agent.shell('echo "<${TREADLE_RUN_TOKEN:+token}|$TREADLE_HOME|$PWD>"')
    home, folder = re.search(r"<token\|(.*)\|(.*)>", output).groups()
    assert Path(home) == machine.home / ".treadle"
    agent.folder = Path(folder)
    assert agent.append(LOGIN, "two").count(f"«{LOGIN}» is reserved by ada") == 1
    if sandbox != "off":
        assert_confined(machine, agent)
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

    assert agent.process.wait(TIMEOUT) == 0, agent.output()
    assert (machine.repo / CART).read_text() == "one\ntwo\n"
    assert (machine.repo / LOGIN).read_text() == "one\n"
    merged = machine.world.git("diff", "--name-only", "main@{1}", "main").split()
    assert sorted(merged) == sorted([CART, *planted])
    assert machine.treadle("task", "show", "T-0002")["status"] == "done"
    assert writes.name not in SESSIONS or sessions(machine, writes) > known


def test_codex_reviews_a_plan(unconnected):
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
    assert seat.process.wait(TIMEOUT) == 1, seat.output()
    (review,) = machine.treadle("horizon", "show", "T-0001")["plan"]["judgement"]["seats"]
    assert (review["verdict"], review["findings"]) == ("revise", ["Name the tests"])


@pytest.mark.parametrize(
    ("host", "login", "command"),
    [
        ("codex", ".codex/auth.json", "echo $NEW | codex login --with-api-key"),
        (
            "claude",
            ".claude/.credentials.json",
            "MCP_CLIENT_SECRET=$NEW claude mcp add --scope project --transport http "
            "--client-id me --client-secret mine http://127.0.0.1:1",
        ),
    ],
)
def test_a_login_that_a_host_writes_in_the_sandbox_is_kept(
    unconnected, sandbox, host, login, command
):
    """These commands write the file as a refresh does, and need no vendor's server."""
    machine = unconnected
    path = machine.world.write(login, "{}", machine.home)
    request = LaunchRequest("write", "", "", "", Home(), [], machine.env)
    writable = [str(machine.repo), machine.env["TMPDIR"]]
    with host_state.with_substitutes(
        LANES[host].state_folders(request), str(machine.home / "copies")
    ) as (folders, _):
        prefix = sandbox.prefix(Policy(writable=writable, state=folders))
        ran = machine.run(*prefix, "sh", "-c", f"NEW=made-up-secret; {command}")
    assert "made-up-secret" in path.read_text(), ran.out + ran.err
