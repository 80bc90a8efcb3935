"""The commands that `connect` writes, run as a host runs them."""

import json
import os
import subprocess
import tomllib

import pytest

from support.world import TREADLE

HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
each_host = pytest.mark.parametrize("host", HOOK_FILES)


@pytest.fixture
def program(home):
    """A link to Treadle in the home folder, as pipx and uv make one."""
    (home / "bin").mkdir()
    (home / "bin/treadle").symlink_to(TREADLE)
    return home / "bin/treadle"


def set_up(blank, *program, **env):
    command = [*program, "setup", "--yes"]
    subprocess.run(command, cwd=blank.repo, env=os.environ | env, check=True, capture_output=True)


def start_session(blank, home, host):
    (group,) = json.loads((home / HOOK_FILES[host]).read_text())["hooks"]["SessionStart"]
    payload = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(blank.repo)}
    command = ["sh", "-c", group["hooks"][0]["command"]]
    return subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)


@each_host
def test_the_hook_works_from_a_home_with_spaces_and_accents(blank, home, program, host):
    set_up(blank, program)
    assert f"You are {host}-1 in the project shop" in start_session(blank, home, host).stdout


@each_host
def test_a_hook_that_outlives_the_program_succeeds_and_says_nothing(blank, home, program, host):
    set_up(blank, program)
    program.unlink()
    done = start_session(blank, home, host)
    assert (done.returncode, done.stdout) == (0, "")


def test_another_treadle_home_is_written_into_every_command(blank, home):
    other = str(home / "my störe")
    set_up(blank, TREADLE, TREADLE_HOME=other)
    for host in HOOK_FILES:
        assert f"You are {host}-1" in start_session(blank, home, host).stdout
    claude = json.loads((home / ".claude.json").read_text())["mcpServers"]["treadle"]
    codex = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["treadle"]
    assert claude["args"] == codex["args"] == ["mcp", "--home", other]
    assert blank.mcp(*codex["args"][1:]).call("whoami")["project"] == "shop"
    assert not (home / ".treadle").exists()


@pytest.mark.parametrize(
    ("host", "tools"),
    [
        ("claude", "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|ExitWorktree"),
        ("codex", "apply_patch|Bash"),
    ],
)
def test_the_hook_definitions_never_change(blank, home, host, tools):
    """Codex trusts a hash of each one, so a change would switch off every user's guard."""
    blank.ok("connect", host, "--apply")
    command = f"{TREADLE} hook --host {host} || exit 0"
    group = {"hooks": [{"type": "command", "command": command, "timeout": 3}]}
    pinned = {
        "SessionStart": [group],
        "UserPromptSubmit": [group],
        "PreToolUse": [{"matcher": f"{tools}|mcp__treadle__.*", **group}],
        "PostToolUse": [group],
        "Stop": [group],
        "SessionEnd": [group],
    } | ({"PostToolUseFailure": [group]} if host == "claude" else {})
    text = json.dumps({"hooks": pinned}, indent=2, ensure_ascii=False).removesuffix("\n}")
    assert (home / HOOK_FILES[host]).read_text().startswith(text)
