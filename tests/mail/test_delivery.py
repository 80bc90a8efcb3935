from concurrent.futures import ThreadPoolExecutor

import pytest

from treadle.mail import maintenance

READ = {"tool_name": "Read"}


@pytest.mark.parametrize("event", ["PostToolUse", "UserPromptSubmit"])
def test_one_line_when_unread_mail_rose_and_never_the_body(world, event):
    session, ann = world.session("codex"), world.client("ann")
    assert session.hook_context(event, **READ) == ""
    sent = ann.mail_send("the body", to="@codex-1", subject="the subject")
    assert session.hook_context(event, **READ) == (
        "Treadle: 1 unread message, from ann. Read your mail with mail_inbox(), then mail_ack."
    )
    assert ann.mail_show(sent["id"])["delivery"] == "shown"
    assert session.hook_context("PostToolUse", **READ) == session.prompt() == ""
    ann.mail_send("more", to="project:shop", request=True)
    assert "2 unread messages, the latest a request from ann." in session.hook_context(
        event, **READ
    )


def test_new_mail_is_announced_though_the_count_is_the_same_and_read_mail_never_is(local):
    session, ann = local.session(), local.client("ann")
    first = ann.mail_send("a", to="@claude-1")["id"]
    assert session.prompt()
    session.ok("mail", "ack", first)
    ann.mail_send("b", to="@claude-1")
    assert "1 unread" in session.prompt()
    session.ok("mail", "ack", ann.mail_send("c", to="@claude-1")["id"])
    assert session.prompt() == ""


def test_neither_a_peek_nor_a_subagent_uses_up_the_line(local):
    session = local.session()
    local.client("ann").mail_send("a", to="@claude-1")
    session.ok("mail", "inbox")
    assert session.hook_context("PostToolUse", agent_id="helper", **READ) == ""
    assert session.hook("PreToolUse", **session.edit_tool("src/cart.py")) == {}
    assert "1 unread" in session.hook_context("PostToolUse", **READ)


def test_parallel_tool_calls_announce_it_once(world):
    session = world.session()
    world.client("ann").mail_send("a", to="@claude-1")
    with ThreadPoolExecutor(6) as pool:
        said = list(pool.map(lambda _: session.hook_context("PostToolUse", **READ), range(6)))
    assert sum(map(bool, said)) == 1


def test_mail_outlasts_compaction_and_clear(local):
    session = local.session()
    local.client("ann").mail_send("a", to="@claude-1")
    assert session.prompt()
    assert "1 unread" in session.hook_context("SessionStart", source="compact")
    session.id = "after-clear"
    assert "1 unread" in session.hook_context("SessionStart", source="clear")
    assert session.prompt() == ""


@pytest.mark.cold
def test_a_hook_that_finds_the_store_busy_leaves_the_line_for_the_next(local):
    session = local.session(TREADLE_HOOK_TIMEOUT_MS="2000")
    local.client("ann").mail_send("a", to="@claude-1")
    with local.locked():
        assert session.hook_context("PostToolUse", **READ) == ""
    session.env["TREADLE_HOOK_TIMEOUT_MS"] = "30000"
    assert "1 unread" in session.hook_context("PostToolUse", **READ)


@pytest.mark.slow
def test_a_large_backlog_reaches_a_newcomer_over_several_hooks(local):
    ann, count = local.client("ann"), maintenance.MAX_BACKLOG_PER_HOOK + 3
    for _ in range(count):
        ann.mail_send("a", to="project:shop")
    session = local.session()
    assert f"{count - 3:,} unread" in session.briefing
    assert f"{count:,} unread" in session.prompt()
    assert (session.prompt(), local.client().audit()["ok"]) == ("", True)


def test_a_tool_call_that_fails_brings_the_line_and_leaves_no_footprint(local):
    session = local.session()
    local.client("ann").mail_send("a", to="@claude-1")
    reply = session.hook("PostToolUseFailure", **session.edit_tool("src/cart.py"))
    assert reply["hookEventName"] == "PostToolUseFailure"
    assert "1 unread" in reply["additionalContext"]
    assert local.sql("SELECT * FROM footprints") == []
