"""Text that a host cannot show when it arises. Kimi's payloads follow its documentation."""

import json

import pytest

from support.world import refused

ASKS = "ann asks you to hand over T-0001"
WRITE = {"tool_name": "Write", "tool_input": {"path": "src/cart.py"}}
WRITE_FILE = {"tool_name": "write_file", "tool_input": {"file_path": "src/cart.py"}}


def hooks(world, host, session="s"):
    def hook(event, **fields):
        payload = {"session_id": session, "cwd": str(world.repo), "hook_event_name": event}
        ran = world.cli("hook", "--host", host, stdin=json.dumps(payload | fields))
        assert (ran.status, ran.err) == (0, "")
        return ran.out

    return hook


def give_news(world, handle):
    (task,) = world.add()
    world.client(handle).claim(task)
    with refused("held"):
        world.client("ann").claim(task, ask=True)


@pytest.fixture
def kimi(world):
    hook = hooks(world, "kimi")
    assert hook("SessionStart", source="startup") == ""
    assert hook("UserPromptSubmit") == "Treadle: You are kimi-1 in the project shop."
    return hook


@pytest.fixture
def gemini(local):
    hook = hooks(local, "gemini")
    assert "You are gemini-1" in hook("BeforeAgent")
    return hook


def test_a_start_hook_that_comes_after_the_prompts_repeats_nothing(local):
    kimi = hooks(local, "kimi")
    assert "You are kimi-1" in kimi("UserPromptSubmit")
    assert kimi("SessionStart", source="startup") == kimi("UserPromptSubmit") == ""


def test_news_stays_pending_until_the_host_can_show_it(world, kimi):
    give_news(world, "kimi-1")
    assert kimi("PostToolUse", tool_name="Read") == ""
    assert world.sql("SELECT told FROM alerts") == [{"told": 0}]
    assert kimi("UserPromptSubmit").count(ASKS) == 1
    assert kimi("UserPromptSubmit") == ""


def test_kimi_is_refused_at_once(world, kimi):
    world.client("ann").claim(*world.add(), touches=["src"], exclusive=True)
    reply = json.loads(kimi("PreToolUse", **WRITE))["hookSpecificOutput"]
    assert reply["permissionDecision"] == "deny"
    assert "is reserved by ann" in reply["permissionDecisionReason"]
    assert kimi("UserPromptSubmit") == ""


def test_a_warning_waits_for_that_sessions_next_prompt(world, kimi):
    world.client("ann").claim(*world.add(), touches=["src"])
    assert kimi("PreToolUse", **WRITE) == kimi("PostToolUse", **WRITE) == ""
    assert world.sql("SELECT path FROM footprints") == [{"path": "src/cart.py"}]
    assert "among the paths" not in hooks(world, "kimi", "other")("UserPromptSubmit")
    assert kimi("UserPromptSubmit").count("among the paths that ann declared") == 1
    assert kimi("PreToolUse", **WRITE) == kimi("UserPromptSubmit") == ""


def test_many_warnings_come_a_few_at_a_time(local):
    kimi = hooks(local, "kimi")
    for number, task in enumerate(local.add(4)):
        local.client("ann").claim(task, touches=[f"{number}.py"])
        kimi("PreToolUse", tool_name="Write", tool_input={"path": f"{number}.py"})
    assert [kimi("UserPromptSubmit").count("among the paths") for _ in range(3)] == [3, 1, 0]


def test_a_resumed_session_learns_at_its_prompt_what_it_has_lost(world, kimi):
    kept, lost = world.add(2)
    for task in (kept, lost):
        world.client("kimi-1").claim(task)
    kimi("SessionEnd", reason="exit")
    world.client("ann").claim(lost)
    assert kimi("SessionStart", source="resume") == ""
    briefing = kimi("UserPromptSubmit")
    assert f"You hold {kept}" in briefing
    assert f"No longer yours, since you left: {lost}" in briefing
    assert kimi("UserPromptSubmit") == ""


def test_after_compaction_the_briefing_comes_with_the_next_tool_result(gemini):
    assert gemini("PreCompress", trigger="manual") == ""
    assert "You are gemini-1" in gemini("AfterTool", tool_name="glob")
    assert gemini("AfterTool", tool_name="glob") == ""


def test_a_tool_that_failed_leaves_no_footprint_and_uses_up_no_news(local, gemini):
    give_news(local, "gemini-1")
    assert gemini("AfterTool", **WRITE_FILE, tool_response={"error": {"message": "no"}}) == ""
    assert local.sql("SELECT path FROM footprints") == []
    assert gemini("AfterTool", tool_name="glob").count(ASKS) == 1


def test_an_edit_that_a_broken_store_could_not_check_is_reported_after_it(local, gemini):
    (local.home / "treadle.db").write_bytes(b"garbage" * 1000)
    assert gemini("BeforeTool", **WRITE_FILE) == ""
    assert "could not be checked" in gemini("AfterTool", **WRITE_FILE)
    assert gemini("AfterTool", **WRITE_FILE) == ""


def test_outside_a_project_nothing_is_deferred(local):
    kimi, elsewhere = hooks(local, "kimi"), str(local.make_repo("other"))
    assert kimi("SessionStart", source="resume", cwd=elsewhere) == ""
    assert kimi("UserPromptSubmit", cwd=elsewhere) == ""
    assert local.sql("SELECT * FROM sessions") == local.sql("SELECT * FROM said") == []
