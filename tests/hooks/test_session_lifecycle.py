import pytest


@pytest.fixture
def holder(world):
    session = world.session()
    session.ok("claim", *world.add(), "--touch", "src", "--exclusive")
    return session


def task(world):
    shown = world.client().task_show("1")
    return shown["status"], shown["assignee"]


def test_the_end_of_a_session_releases_its_claims_and_a_resume_restores_them(world, holder):
    holder.hook("SessionEnd", reason="prompt_input_exit")
    assert task(world) == ("backlog", None)
    assert world.ok("who")["items"] == []
    holder.restart()
    briefing = holder.hook_context("SessionStart", source="resume")
    assert "You are claude-1" in briefing
    assert "You hold T-0001" in briefing
    assert task(world) == ("running", "claude-1")
    assert not world.session("codex").edit("src/cart.py")[0]
    assert world.client().audit()["ok"]


@pytest.mark.parametrize("taken", ["the task", "its paths"])
def test_a_resume_takes_back_nothing_that_another_has_since(world, holder, taken):
    holder.hook("SessionEnd", reason="other")
    wanted = "1" if taken == "the task" else world.add()[0]
    world.client("bob").claim(wanted, touches=["src/cart.py"], exclusive=True)
    assert "No longer yours, since you left: T-0001" in holder.hook_context(
        "SessionStart", source="resume"
    )
    assert holder.ok("whoami")["claims"] == []


def test_a_crashed_session_resumes_with_its_claims(world, holder):
    holder.kill()
    holder.restart()
    assert "You hold T-0001" in holder.hook_context("SessionStart", source="resume")
    assert world.client().task_show("1")["claim"]["life"] == "live"


def test_a_late_end_from_the_old_process_is_ignored(world, holder):
    old = holder.env["CLAUDE_PID"]
    holder.restart()
    holder.hook("SessionStart", source="resume")
    holder.env["CLAUDE_PID"] = old
    holder.hook("SessionEnd", reason="other")
    assert task(world) == ("running", "claude-1")


def test_clear_keeps_the_handle_and_claims_under_both_ids(world, holder):
    server = world.mcp(env={"CLAUDE_CODE_SESSION_ID": holder.id})
    holder.hook("SessionEnd", reason="clear")
    holder.id = "after-clear"
    assert "You hold T-0001" in holder.hook_context("SessionStart", source="clear")
    assert server.call("whoami")["handle"] == holder.ok("whoami")["handle"] == "claude-1"
    holder.hook("SessionEnd", reason="other")
    assert task(world) == ("backlog", None)


def test_the_briefing_comes_at_the_start_and_after_compaction_only(world, holder):
    assert holder.hook_context("SessionStart", source="startup") == ""
    assert holder.prompt() == ""
    assert "You hold T-0001 «Task 1», reserving «src/**»" in holder.hook_context(
        "SessionStart", source="compact"
    )


def test_alone_with_nothing_waiting_the_briefing_is_one_line(world):
    assert world.session().briefing == "Treadle: You are claude-1 in the project shop."


def test_a_crowded_briefing_is_bounded_puts_reservations_first_and_says_what_it_left_out(world):
    operator = world.client()
    for number in range(40):
        added = operator.task_add("長" * 200)
        with world.client(f"agent{number}") as agent:
            agent.claim(added["id"], touches=[f"part{number}/**"], exclusive=number == 39)
    briefing = world.session().briefing
    assert len(briefing.encode()) <= 2000
    assert briefing.splitlines()[1].startswith("agent39 ")
    assert f"({40 - briefing.count('; holds ')} more left out" in briefing


def test_news_of_my_task_is_shown_once_at_the_next_hook_but_not_to_a_subagent(world, holder):
    world.cli("claim", "1", "--ask", "--note", "I have the fix", "--as", "bob")
    assert holder.hook_context("PostToolUse", tool_name="Read", agent_id="helper") == ""
    assert holder.ok("whoami")["waiting"][0]["reason"] == "asked"
    told = holder.hook_context("PostToolUse", tool_name="Read")
    assert "bob asks you to hand over T-0001" in told
    assert "«I have the fix»" in told
    assert holder.prompt() == ""
    world.client("bob").claim("1", force=True, reason="urgent")
    assert "bob took T-0001 from you" in holder.prompt()
    assert holder.hook_context("PostToolUse", tool_name="Read") == ""


def test_what_is_kept_about_sessions_long_gone_is_dropped(world):
    world.session("codex")
    world.idle("codex-1", 60 * 24 * 30)
    world.sql("UPDATE said SET at = 0")
    world.session()
    assert len(world.sql("SELECT * FROM presence")) == len(world.sql("SELECT * FROM said")) == 1


def test_resuming_the_session_from_before_a_clear_restores_the_claims(world, holder):
    first_id, holder.id = holder.id, "after-clear"
    holder.hook("SessionStart", source="clear")
    holder.hook("SessionEnd", reason="other")
    holder.restart()
    holder.id = first_id
    assert "You hold T-0001" in holder.hook_context("SessionStart", source="resume")


def test_a_chosen_handle_keeps_its_assignments_but_not_its_last_sessions_claims(world):
    assigned, claimed = world.add(2)
    world.client().task_update(assigned, assignee="kim")
    first = world.session(TREADLE_AGENT="kim")
    first.ok("claim", claimed)
    first.hook("SessionEnd", reason="other")
    second = world.session(TREADLE_AGENT="kim")
    second.prompt()
    assert [held["id"] for held in second.ok("whoami")["claims"]] == [assigned]


def test_a_session_that_started_before_init_is_briefed_at_its_next_prompt(blank):
    session = blank.session()
    assert (session.briefing, session.prompt()) == ("", "")
    blank.ok("init")
    assert "You are claude-1 in the project shop" in session.prompt()
    assert session.prompt() == ""
