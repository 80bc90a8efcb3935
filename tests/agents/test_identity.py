import json
import os
import subprocess

import pytest

from support.world import TREADLE, refused


@pytest.mark.slow
def test_only_a_caller_in_no_session_is_the_operator(world):
    assert world.ok("whoami")["kind"] == "operator"
    assert world.ok("whoami", "--as", "ann")["handle"] == "ann"
    assert world.ok("whoami", env={"TREADLE_AGENT": "bob"})["handle"] == "bob"
    assert world.ok("whoami", env={"CODEX_SESSION_ID": "s"})["handle"] == "codex-1"
    assert world.ok("whoami", "--as", "ann", env={"CODEX_SESSION_ID": "s"})["handle"] == "ann"
    assert world.mcp().call("whoami")["handle"] == "test-client-1"
    for handle in ("Operator", "two words", ""):
        with refused("invalid_handle"):
            world.client(handle).whoami()


def test_hooks_calls_and_shell_are_one_agent_and_two_in_a_folder_stay_two(world):
    first, second, codex = world.session(), world.session(), world.session("codex")
    server = world.mcp(env={"CLAUDE_CODE_SESSION_ID": "stale"})
    for session, handle in ((first, "claude-1"), (second, "claude-2")):
        session.hook("PreToolUse", tool_name="mcp__treadle__whoami", tool_use_id=handle)
        assert server.call("whoami", {"claudecode/toolUseId": handle})["handle"] == handle
        assert session.ok("whoami")["handle"] == handle
        assert f"You are {handle}" in session.briefing
    assert (
        server.call("whoami", {"sessionId": codex.id})["handle"]
        == codex.ok("whoami")["handle"]
        == "codex-1"
    )
    assert world.ok("who")["total"] == 3


def test_a_process_below_a_host_is_its_session(local):
    payload = {"session_id": "s", "cwd": str(local.repo), "hook_event_name": "SessionStart"}
    script = (
        'CLAUDE_PID=$$ "$0" hook --host claude >/dev/null; sh -c \'"$0" --json whoami; :\' "$0"; :'
    )
    done = subprocess.run(
        ["sh", "-c", script, TREADLE],
        input=json.dumps(payload).encode(),
        cwd=local.repo,
        capture_output=True,
    )
    assert json.loads(done.stdout)["handle"] == "claude-1"
    assert local.ok("whoami")["handle"] == "operator"


def test_a_server_with_a_wrong_session_id_falls_back_on_its_host(local):
    session = local.session(start=False)
    session.env["CLAUDE_PID"] = str(os.getpid())
    session.hook("SessionStart", source="resume")
    assert (
        local.mcp(env={"CLAUDE_CODE_SESSION_ID": "never-used"}).call("whoami")["handle"]
        == "claude-1"
    )


def test_each_server_of_a_client_without_sessions_is_an_agent_until_it_exits(local):
    (task,), first, second = local.add(), local.mcp(), local.mcp()
    first.call("claim", task=task)
    assert second.call("claim", task=task)["error"]["holder"] == "test-client-1"
    first.process.stdin.close()
    assert first.process.wait(30) == 0
    assert second.call("claim", next=True)["task"]["assignee"] == "test-client-2"


def test_generated_handles_are_never_reused_and_pass_over_chosen_ones(world):
    world.client("claude-2").report("here")
    world.session().hook("SessionEnd", reason="other")
    assert "You are claude-3" in world.session().briefing


def test_a_chosen_handle_goes_to_one_session_at_a_time(world):
    (task,) = world.add()
    world.client().task_update(task, assignee="ann")
    first = world.session(TREADLE_AGENT="ann")
    assert f"You hold {task}" in first.briefing
    assert "You are ann-2" in world.session(TREADLE_AGENT="ann").briefing
    first.hook("SessionEnd", reason="other")
    assert "You are ann in" in world.session(TREADLE_AGENT="ann").briefing
    first.restart()
    assert "You are ann-3" in first.hook_context("SessionStart", source="resume")


def life(world, task):
    return world.client().task_show(task)["claim"]["life"]


def test_a_live_holder_keeps_its_claim_and_a_dead_one_does_not(world):
    (task,), session = world.add(), world.session()
    session.ok("claim", task, "--touch", "src", "--exclusive")
    world.idle("claude-1", 31)
    assert life(world, task) == "silent"
    with refused("held") as caught:
        world.client("bob").claim(task)
    assert "its process still runs" in caught.value.message
    session.hook("PostToolUse", tool_name="Read")
    assert life(world, task) == "live"
    session.kill()
    assert life(world, task) == "lapsed"
    assert world.client().task_show(task)["assignee"] == "claude-1"
    assert world.session("codex").edit("src/cart.py") == (True, "")
    with refused("agent_gone"):
        world.client().task_update(world.add()[0], assignee="claude-1")
    assert world.client("bob").claim(next=True)["task"]["id"] == task


def test_with_no_process_to_look_at_the_lease_decides_and_sleep_does_not_count(world):
    (task,), session = world.add(), world.session("codex")
    session.ok("claim", task)
    world.idle("codex-1", 600, asleep=True)
    world.idle("codex-1", 29)
    assert life(world, task) == "live"
    world.idle("codex-1", 2)
    assert life(world, task) == "lapsed"
    session.ok("whoami")
    assert life(world, task) == "live"


def test_a_shared_server_proves_no_session_alive(local):
    (task,), session = local.add(), local.session()
    session.ok("claim", task)
    local.sql("UPDATE actors SET process_is_shared = 1")
    local.idle("claude-1", 31)
    assert life(local, task) == "lapsed"


def test_the_lease_comes_from_the_claim_the_project_or_personal_settings(local):
    session, tasks = local.session("codex"), local.add(3)
    local.write("config.toml", "[claims]\nminutes = 10", local.home)
    session.ok("claim", tasks[0])
    local.write(".treadle/config.toml", "claims.minutes = 60")
    session.ok("claim", tasks[1])
    session.ok("claim", tasks[2], "--minutes", "240")
    local.idle("codex-1", 20)
    assert [life(local, task) for task in tasks] == ["lapsed", "live", "live"]
    local.idle("codex-1", 60)
    assert [life(local, task) for task in tasks] == ["lapsed", "lapsed", "live"]


def test_an_idle_session_is_not_displaced_by_a_namesake(local):
    first = local.session("codex", TREADLE_AGENT="ann")
    first.ok("claim", *local.add())
    local.idle("ann", 31)
    assert "You are ann-2" in local.session("codex", TREADLE_AGENT="ann").briefing
    assert first.ok("whoami")["claims"]


def test_a_resumed_session_does_not_join_the_one_that_has_its_name_now(local):
    first = local.session("codex", TREADLE_AGENT="ann")
    first.hook("SessionEnd", reason="other")
    second = local.session("codex", TREADLE_AGENT="ann")
    assert "You are ann-2" in first.hook_context("SessionStart", source="resume")
    assert second.ok("whoami")["handle"] == "ann"


def test_using_a_dead_sessions_name_cannot_make_its_claims_permanent(local):
    (task,), session = local.add(), local.session(TREADLE_AGENT="ann")
    session.ok("claim", task)
    session.kill()
    local.client("ann").task_note(task, "passing by")
    local.idle("ann", 31)
    assert life(local, task) == "lapsed"


def test_an_ended_session_cannot_be_made_to_claim(local):
    local.session().hook("SessionEnd", reason="other")
    with refused("agent_gone"):
        local.client("claude-1").claim(*local.add())
