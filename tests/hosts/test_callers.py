"""Identifying the session behind a command or a tool call."""

import json
import subprocess

import pytest

from support.world import TREADLE


def test_a_host_with_no_variable_is_not_taken_for_the_session_that_started_it(local):
    """Two shells stand in for the hosts; a process takes its name from the link that ran it."""
    (local.root / "kimi").symlink_to("/bin/sh")
    start = json.dumps({"session_id": "s", "hook_event_name": "SessionStart", "source": "startup"})
    inner = 'echo "$1" | "$0" hook --host kimi; "$0" --json whoami; :'
    outer = (
        'export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=s; echo "$1" | "$0" hook --host claude >&2; '
        '"$2" -c "$3" "$0" "$1"; "$0" --json whoami; :'
    )
    command = ["sh", "-c", outer, TREADLE, start, local.root / "kimi", inner]
    done = subprocess.run(command, cwd=local.repo, capture_output=True, text=True)
    handles = [json.loads(line)["handle"] for line in done.stdout.splitlines()]
    assert handles == ["kimi-1", "claude-1"]


@pytest.mark.slow
def test_only_opencodes_own_server_takes_a_session_from_an_argument(local):
    start = {"session_id": "s", "hook_event_name": "SessionStart", "source": "startup"}
    local.cli("hook", "--host", "opencode", stdin=json.dumps(start))
    stamp = {"treadle/opencode": "s"}
    assert local.mcp(client="opencode").call("whoami", **stamp)["handle"] == "opencode-1"
    assert "error" in local.mcp(client="claude-code").call("whoami", **stamp)
