import json
import os
import time
from subprocess import PIPE

import pytest

from support.world import TREADLE
from treadle.hosts.base import EXIT_WOKEN


def waiter(world, session, **env):
    """Started as the host does at Stop. Returns once it waits, or has left."""
    before = world.sql("SELECT waiter FROM mailboxes")
    command = [TREADLE, "hook", "--host", session.host, "--wake"]
    process = world.fork(*command, stdin=PIPE, stderr=PIPE, env=os.environ | session.env | env)
    payload = {"session_id": session.id, "cwd": str(session.cwd), "hook_event_name": "Stop"}
    process.stdin.write(json.dumps(payload).encode())
    process.stdin.close()
    while process.poll() is None and world.sql("SELECT waiter FROM mailboxes") == before:
        time.sleep(0.02)
    return process


@pytest.mark.slow
def test_two_agents_cannot_keep_each_other_awake_but_a_prompt_renews_the_allowance(world):
    session, ann = world.session(), world.client("ann")
    for _ in range(3):
        ann.mail_send("ping", to="@claude-1")
        woke = waiter(world, session)
        assert woke.wait(60) == EXIT_WOKEN
        assert session.hook_context("UserPromptSubmit", prompt=woke.stderr.read().decode()) == ""
    ann.mail_send("ping", to="@claude-1")
    fourth = waiter(world, session)
    assert "4 unread" in session.prompt()
    assert (fourth.wait(60), fourth.stderr.read()) == (0, b"")
    fifth = waiter(world, session)
    ann.mail_send("ping", to="project:shop")
    assert fifth.wait(60) == EXIT_WOKEN


@pytest.mark.parametrize("ending", ["another waiter", "the session's end", "the host's death"])
def test_a_waiter_leaves_quietly(local, ending):
    session = local.session()
    first = waiter(local, session)
    assert first.poll() is None
    if ending == "another waiter":
        waiter(local, session)
    elif ending == "the session's end":
        session.hook("SessionEnd", reason="other")
    else:
        session.kill()
    assert (first.wait(60), first.stderr.read()) == (0, b"")


@pytest.mark.parametrize("hindrance", ["paused", "headless", "codex cannot be run"])
def test_mail_that_woke_nobody_is_announced_at_the_next_prompt(local, hindrance):
    session = local.session("codex" if "codex" in hindrance else "claude")
    local.client("ann").mail_send("ping", to=f"@{session.host}-1")
    local.ok("pause" if hindrance == "paused" else "resume")
    attended = "0" if hindrance == "headless" else "1"
    assert waiter(local, session, CLAUDE_CODE_SESSION_ATTENDED=attended).wait(60) == 0
    local.ok("resume")
    assert "1 unread" in session.prompt()
    assert ("wake_failed" in local.cli("doctor").out) == ("codex" in hindrance)
