"""Which programs that start `treadle mcp` stay the operator's, and what no agent's shell may do."""

import json
import os
import subprocess
import sys

import pytest

from support.world import TREADLE

PROGRAM = """
import json, os, subprocess, sys
from treadle import Client

treadle, names, changes = sys.argv[1], json.loads(sys.argv[2]), json.loads(sys.argv[3])
os.environ.update(changes)
servers = []
for name in names:
    servers.append(subprocess.Popen([treadle, "mcp"], stdin=-1, stdout=-1, text=True))
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": name, "version": "0"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    print(json.dumps(message), file=servers[-1].stdin, flush=True)
    servers[-1].stdout.readline()
commands = [treadle, "--json", "whoami"], ["bash", "-c", treadle + " --json whoami"]
found = [Client().whoami(), *(json.loads(subprocess.check_output(each)) for each in commands)]
print(*(each["host"] or each["kind"] for each in found))
for server in servers:
    server.communicate()
"""

SCRIPT = """#!/bin/sh
"$1" mcp < ../in > ../out &
exec 3> ../in 4< ../out
echo "$2" >&3
read -r answer <&4
"$1" --json whoami
exec 3>&-
wait
"""


def output(world, *command, **env):
    options = {"cwd": world.repo, "env": os.environ | env, "process_group": 0, "timeout": 120}
    return subprocess.check_output(command, text=True, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "sets", "directly", "in_a_shell"),
    [
        (["editor"], None, "editor", "editor"),
        (["mcp"], None, "operator", "mcp"),
        (["editor"], "TREADLE_HOME", "operator", "editor"),
        (["editor", "editor"], None, "operator", "editor"),
        (["ann", "bob"], None, "operator", "operator"),
        (["test"], "HOME", "operator", "operator"),
        (["Kilo Code"], "HOME", "operator", "kilo-code"),
    ],
)
def test_a_python_program(local, names, sets, directly, in_a_shell):
    right = {"HOME": os.environ["HOME"], "TREADLE_HOME": str(local.home)}
    inherited = right | ({sets: str(local.root / "elsewhere")} if sets else {})
    command = sys.executable, "-c", PROGRAM, TREADLE, json.dumps(names), json.dumps(right)
    assert output(local, *command, **inherited).split() == ["operator", directly, in_a_shell]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "handle"), [("nightly", "operator"), ("cline", "cline-1")])
def test_a_shell_script(local, name, handle):
    script = local.root / "drive"
    script.write_text(SCRIPT)
    script.chmod(0o755)
    os.mkfifo(local.root / "in")
    os.mkfifo(local.root / "out")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": name, "version": "0"}
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    assert json.loads(output(local, script, TREADLE, message))["handle"] == handle


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CLINE_ACTIVE"])
def test_an_agent_cannot_turn_the_guards_off(local, variable):
    local.ok("connect", "git", "--apply")
    for command in ("pause", "uninstall --yes", "connect git --remove --apply", "--as ann pause"):
        assert local.cli(*command.split(), env={variable: "1"}).status == 3
    assert (local.repo / ".git/hooks/pre-commit").exists()
    assert not (local.home / "paused").exists()
    local.ok("pause", env={"TREADLE_AGENT": "ann"})
    local.ok("resume", env={variable: "1"})
