"""What `doctor` reports about hosts, git and SQLite."""

import json
import os
import shutil
import subprocess
import sys

import pytest

EVENTS = [
    "session_start",
    "user_prompt_submit",
    "pre_tool_use",
    "post_tool_use",
    "stop",
    "session_end",
]


def diagnosis(world, name, **options):
    ran = world.cli("--json", "doctor", **options)
    assert ran.status == (0 if ran.json["ok"] else 1)
    (check,) = (check for check in ran.json["checks"] if check["name"] == name)
    return check


def trust(home, events, extra=""):
    with (home / ".codex/config.toml").open("a") as config:
        for event in events:
            config.write(f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]\n')
            config.write(f'trusted_hash = "sha256:0"\n{extra}\n')


@pytest.fixture
def connected(blank, home):
    blank.ok("setup", "--yes")
    return blank


def test_a_host_that_is_not_connected_is_a_warning(blank, home):
    blank.ok("init")
    ran = blank.cli("doctor")
    assert ran.status == 0
    assert "Claude Code is installed but not connected." in ran.out
    assert "treadle connect claude --apply" in ran.out


def test_hooks_that_codex_does_not_trust_are_named(connected, home):
    trust(home, EVENTS[:-2])
    trust(home, ["stop"], "enabled = false")
    check = diagnosis(connected, "codex")
    assert (check["status"], check["message"].split(": ")[1]) == ("problem", "Stop, SessionEnd.")
    assert "Trust all" in check["hint"]


def test_doctor_passes_once_the_hooks_are_trusted(connected, home, sandbox):
    trust(home, EVENTS)
    assert {check["status"] for check in connected.ok("doctor")["checks"]} == {"ok"}


@pytest.mark.parametrize("foreign", [{"hooks": [{"command": "beep"}]}, "odd", {"hooks": 3}])
def test_a_hook_that_has_moved_down_has_lost_its_trust(connected, home, foreign):
    trust(home, EVENTS)
    path = home / ".codex/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"].insert(0, foreign)
    path.write_text(json.dumps(settings))
    assert diagnosis(connected, "codex")["message"].endswith("these hooks: Stop.")


def test_a_missing_entry_or_another_store_is_a_problem(connected, home):
    assert diagnosis(connected, "claude")["status"] == "ok"
    elsewhere = diagnosis(connected, "claude", env={"TREADLE_HOME": str(home / "other")})
    assert (elsewhere["status"], "TREADLE_HOME" in elsewhere["message"]) == ("problem", True)
    (home / ".claude.json").write_text("{}")
    assert diagnosis(connected, "claude")["message"].startswith(f"{home / '.claude.json'} lacks")


def test_a_broken_settings_file_is_a_problem_of_that_host_alone(connected, home):
    (home / ".codex/hooks.json").write_text("{")
    assert "cannot be parsed" in diagnosis(connected, "codex")["message"]
    assert diagnosis(connected, "claude")["status"] == "ok"


def test_a_git_that_is_too_old_is_named(connected, home):
    old = 'case "$*" in *version) echo git version 2.34.1; exit;; esac'
    script = f'#!/bin/sh\n{old}\nexec {shutil.which("git")} "$@"\n'
    connected.write("old/git", script, home).chmod(0o755)
    ran = connected.cli("doctor", env={"PATH": f"{home}/old:{os.environ['PATH']}"})
    assert (ran.status, "git 2.34.1 is too old" in ran.out) == (1, True)


def test_a_sqlite_that_is_too_old_is_named_once(connected):
    script = (
        "import sqlite3, runpy; sqlite3.sqlite_version_info = (3, 31, 1)\n"
        "sqlite3.sqlite_version = '3.31.1'; runpy.run_module('treadle', run_name='__main__')"
    )
    command = [sys.executable, "-c", script, "doctor"]
    done = subprocess.run(command, cwd=connected.repo, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("3.31.1, is too old")) == (1, 1)
