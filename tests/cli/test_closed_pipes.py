"""A reader that has gone causes no error, and interrupts no work."""

import json
import os
import subprocess

import pytest

from support.runs import WAIT_TIMEOUT
from support.world import TREADLE


def start(world, *arguments, closed="stdout", stdin=subprocess.DEVNULL):
    """Start a command with nobody reading one stream. The other goes to a pipe."""
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writing}
    process = world.fork(TREADLE, *arguments, cwd=world.repo, stdin=stdin, **streams)
    os.close(writing)
    return process


def finish(world, process):
    """Return a command's exit status and its other stream, once nothing was logged as failed."""
    status = process.wait(WAIT_TIMEOUT)
    assert [log.name for log in world.home.glob("*.log")] == []
    return status, (process.stdout or process.stderr).read()


def unread(world, *arguments, **options):
    return finish(world, start(world, *arguments, **options))


@pytest.mark.parametrize(
    "command", ["task list", "task list --json --limit 200", "--help", "task", "export out.jsonl"]
)
def test_a_command_succeeds_in_silence(local, command):
    local.add(200 if "200" in command else 1)
    assert unread(local, *command.split()) == (0, b"")


def test_a_failure_keeps_its_status(local):
    assert unread(local, "task", "show", "T-9", "--json") == (4, b"")
    assert unread(local, "task", "show", "T-9", closed="stderr") == (4, b"")


def test_an_import_outlasts_the_reader_of_its_progress(local):
    local.add(3)
    local.ok("export", "../out.jsonl")
    local.client(folder=(other := local.make_repo("other"))).init()
    status, out = unread(local, "-C", str(other), "import", "../out.jsonl", closed="stderr")
    assert (status, b"3 tasks created" in out) == (0, True)


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_stream_may_be_closed_from_the_start(local, redirection):
    script = f'"$0" task add One {redirection} && "$0" task show T-9 {redirection}'
    done = subprocess.run(["sh", "-c", script, TREADLE], cwd=local.repo, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (4, False)
    assert local.ok("task", "list")["total"] == 1


@pytest.mark.slow
def test_runs_go_to_their_end_and_the_status_says_how(shop):
    world = shop.world
    lines = shop.script("lines", "line\n" * 20_000)
    first, second = (shop.task(f"cat {lines}; cat {lines} > {name}.txt") for name in "ab")
    assert unread(world, "run", "start", first) == (0, b"")
    assert unread(world, "work", "--all-ready", "--until-idle") == (0, b"")
    assert [shop.status_of(task) for task in (first, second)] == ["done", "done"]
    assert unread(world, "run", "start", shop.task("echo BROKEN > c.txt")) == (1, b"")
    status, out = unread(world, "run", "start", shop.task("echo > d"), "--json", closed="stderr")
    assert (status, json.loads(out)["state"]) == (0, "merged")
    for command in ("logs", "diff"):
        assert unread(world, "run", command, "R-0001") == (0, b"")


def test_a_watch_ends_though_no_mail_comes(local):
    assert unread(local, "--as", "ann", "mail", "watch") == (0, b"")


def test_a_hook_whose_host_has_gone_exits_quietly(local):
    hook = start(local, "hook", "--host", "codex", stdin=subprocess.PIPE)
    payload = {"session_id": "s", "cwd": str(local.repo), "hook_event_name": "SessionStart"}
    with hook.stdin:
        hook.stdin.write(json.dumps(payload).encode())
    assert finish(local, hook) == (0, b"")
    assert local.ok("who")["total"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("source", ["pipe", "file"])
def test_the_mcp_server_ends_when_its_client_stops_reading(local, source):
    client = {"name": "test", "version": "0"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}) + "\n"
    with local.write("../requests", line).open() as file:
        server = start(local, "mcp", stdin=file if source == "file" else subprocess.PIPE)
    if server.stdin:
        server.stdin.write(line.encode())
        server.stdin.flush()
    assert finish(local, server) == (0, b"")


def test_following_a_log_ends_though_the_run_has_not(shop):
    run = shop.fire(shop.task("true"))
    assert unread(shop.world, "run", "logs", run, "--follow")[0] == 0
