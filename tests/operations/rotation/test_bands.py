import pytest

from support.runs import Shop
from support.transcripts import TranscriptSession, lines, orchestrator

WARN, FORCE, HARD = 400_000, 500_000, 600_000
FULL = "may start no new work"


def stop(session, **fields):
    return session.reply("AfterAgent" if session.host == "gemini" else "Stop", **fields)


def test_only_a_session_that_has_opted_in_is_bound(local):
    first, second = local.add(2)
    lead, plain = orchestrator(local).fill(HARD), TranscriptSession(local).fill(HARD)
    assert lead.refusal("claim", first) == "context_full"
    assert (plain.after_tool(), plain.denial_reason("gh pr create"), stop(plain)) == ("", None, {})
    plain.ok("claim", first)

    assert plain.ok("orchestrate")["orchestrator"]
    assert plain.refusal("claim", second) == "context_full"
    assert not lead.ok("orchestrate", "--off")["orchestrator"]
    assert stop(lead) == {}  # although the variable is still set
    lead.ok("claim", second)
    assert local.cli("--json", "orchestrate").json["error"]["code"] == "not_a_session"


def test_each_band_is_announced_once_and_again_after_a_compaction(local):
    lead = orchestrator(local)
    assert lead.fill(WARN - 1).after_tool() == ""
    said = lead.fill(WARN).after_tool()
    assert "holds 400,000 tokens. Prepare to rotate" in said
    assert "refused from 500,000" in said
    assert (lead.after_tool(), lead.prompt(), stop(lead)) == ("", "", {})
    lead.ok("claim", *local.add())
    assert "refused now" in lead.fill(FORCE).prompt()
    assert (lead.after_tool(), stop(lead)) == ("", {})
    assert lead.fill(20_000).after_tool() == ""
    assert "Prepare to rotate" in lead.fill(WARN).after_tool()


@pytest.mark.slow
def test_a_full_context_takes_no_task_through_any_interface(local):
    free, assigned = local.add(2)
    lead, server = orchestrator(local).fill(FORCE), local.mcp()
    local.ok("task", "assign", assigned, "claude-1")
    request = local.ok("mail", "send", "Please", "--to", "@claude-1", "--request")["id"]
    before = local.snapshot()
    for command in (
        f"claim {free}",
        "claim --next",
        f"claim {assigned}",
        f"task move {assigned} running",
        f"task assign {free} claude-1",
        f"mail accept {request}",
    ):
        assert lead.refusal(*command.split()) == "context_full", command
    lead.hook("PreToolUse", tool_name="mcp__treadle__claim", tool_use_id="call-1")
    error = server.call("claim", {"claudecode/toolUseId": "call-1"}, task=free)["error"]
    assert (error["code"], error["tokens"], error["band"]) == ("context_full", FORCE, "force")
    assert "treadle rotate" in error["hint"]
    assert local.snapshot() == before


def test_a_full_context_finishes_reviews_and_delegates(local):
    mine, theirs, other = local.add(3)
    lead, ann = orchestrator(local), local.client("ann")
    lead.ok("claim", mine)
    ann.claim(theirs)
    ann.release(theirs, done=True)
    lead.fill(HARD)
    lead.ok("claim", mine, "--touch", "src/**")
    assert lead.edit("src/cart.py")[0]
    lead.ok("task", "note", mine, "Nearly there")
    lead.ok("task", "add", "For later")
    assert lead.ok("task", "assign", other, "ann")["assignee"] == "ann"
    lead.ok("release", mine, "--done")
    assert lead.ok("task", "assign", theirs, "claude-1")["assignee"] == "claude-1"
    lead.ok("task", "move", theirs, "done")
    assert [ann.task_show(task)["status"] for task in (mine, theirs)] == ["review", "done"]


@pytest.mark.slow
def test_a_full_context_starts_no_run_but_has_work_judged_and_merged(local):
    shop = Shop(local)
    shop.configure()
    staged, fired, judged = (shop.task(f"echo {n} > {n}.txt") for n in range(3))
    lead = orchestrator(local)
    waiting = lead.ok("run", "stage", staged)["id"]
    lead.ok("run", "fire", lead.ok("run", "stage", fired)["id"])
    local.write("by-hand.txt", "fine\n", by_hand := local.worktree("by-hand"))
    local.commit(by_hand)

    lead.fill(FORCE)
    for command in (f"run start {judged}", f"run stage {judged}", f"run fire {waiting}"):
        assert lead.refusal(*command.split()) == "context_full", command
    assert lead.ok("run", "start", judged, "--dry-run")["dry_run"]
    review = lead.ok("run", "stage", judged, "--branch", "by-hand", "--gates-only")["id"]
    lead.ok("run", "fire", review)
    assert shop.json("work", "--until-idle", env=lead.shell)["ok"]
    assert {"1.txt", "by-hand.txt"} <= shop.files()


def test_a_full_context_opens_no_pull_request(local):
    lead = orchestrator(local)
    assert lead.fill(FORCE - 1).denial_reason("gh pr create") is None
    lead.fill(FORCE)
    for command in (
        "gh pr create --fill",
        "git push && GH_HOST=x /usr/bin/gh -R a/b pr new",
        "url=$(gh pr --repo a/b create -t 'A title')",
        "bash -lc 'gh pr create'",
    ):
        assert FULL in lead.denial_reason(command), command
    for command in (
        "gh pr merge 7 --squash && gh pr review 8 --approve",
        "gh pr create --dry-run",
        "gh pr comment 7 --body create",
        "echo 'gh pr create'",
        "cat <<EOF\ngh pr create\nEOF",
    ):
        assert lead.denial_reason(command) is None, command


def test_a_full_context_sets_no_goal_but_may_end_one(local):
    lead = orchestrator(local).fill(FORCE)
    reply = lead.reply("UserPromptSubmit", prompt=" /goal clear the backlog")
    assert (reply["decision"], FULL in reply["reason"]) == ("block", True)
    for prompt in ("/goal", "/goal clear", "/goals list", "What does /goal do?"):
        assert "decision" not in lead.reply("UserPromptSubmit", prompt=prompt), prompt


@pytest.mark.parametrize(
    ("host", "decision"), [("claude", "block"), ("codex", "block"), ("gemini", "deny")]
)
def test_the_hard_band_blocks_one_stop(local, host, decision):
    lead = orchestrator(local, host)
    assert stop(lead.fill(HARD - 1)) == {}
    assert stop(lead.fill(HARD), stop_hook_active=True) == {}
    reply = stop(lead)
    assert (reply["decision"], "Rotate now" in reply["reason"]) == (decision, True)
    assert stop(lead.fill(HARD + 50_000)) == {}


def test_no_stop_is_blocked_while_a_successor_is_awaited(local):
    lead = orchestrator(local).fill(HARD)
    lead.ok("rotate", "--step", "Go on")
    assert stop(lead) == {}
    lead.ok("rotation", "cancel", "H-0001")
    assert stop(lead)["decision"] == "block"


def test_a_subagent_is_neither_told_nor_measured(local):
    lead = orchestrator(local).fill(HARD)
    inner = {"agent_id": "a1", "transcript_path": str(local.write("a1.jsonl", "", local.root))}
    assert (lead.after_tool(**inner), lead.denial_reason("gh pr create", **inner)) == ("", None)
    assert lead.ok("context")["tokens"] == HARD
    assert "refused now" in lead.after_tool()


def test_a_context_that_cannot_be_measured_binds_nobody(local):
    lead = orchestrator(local).fill(HARD)
    for spoil, task in zip(
        (
            lambda: lead.transcript.write_bytes(lines({"type": "of a later version"})),
            lead.transcript.unlink,
        ),
        local.add(2),
        strict=True,
    ):
        spoil()
        assert (lead.after_tool(), lead.denial_reason("gh pr create"), stop(lead)) == ("", None, {})
        lead.ok("claim", task)


def test_hooks_follow_personal_and_project_settings(local):
    local.write("config.toml", "[context]\nwarn = 1_000\nforce = 2_000\n", local.home)
    local.write(".treadle/config.toml", "[context]\nforce = 3_000\n")
    lead = orchestrator(local).fill(2_500)
    assert "refused from 3,000 tokens" in lead.after_tool()
    assert lead.fill(3_000).refusal("claim", *local.add()) == "context_full"


def test_clear_empties_the_context_and_keeps_the_role(local):
    lead = orchestrator(local).fill(HARD)
    lead.clear()
    lead.ok("claim", *local.add())
    assert "refused now" in lead.fill(FORCE).after_tool()
