"""Looking at a run while it works, talking to it, and taking it over."""

import json

import pytest

from support.runs import outcome, wait_until
from support.workers import Cluster
from support.world import refused

pytestmark = pytest.mark.slow

OBEYS = """
echo draft > a.txt; hold working
if was_told ZEBRA; then echo heard > b.txt; fi
"""
TOOL_CALL = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Read"}


def started(shop, script):
    worker = shop.background("run", "start", task := shop.task(script))
    shop.reached("working")
    return task, worker


def test_a_diff_has_what_a_working_agent_has_not_committed(shop):
    shop.world.write(".env", "PASSWORD=correct-horse-battery\n")
    shop.configure(copy=[".env"])
    _, worker = started(
        shop, "git rm -q README.md; cat .env > leak.txt; hold working; : > leak.txt"
    )
    diff = shop.operator.run_diff("R-0001")
    assert (diff["files"], diff["uncommitted"]) == (["README.md", "leak.txt"], True)
    assert "correct-horse" not in diff["diff"]
    shop.release("working")
    assert (worker.wait(), shop.operator.run_diff("R-0001")["uncommitted"]) == (0, False)


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_another_machine_sees_that_too(engine, shop):
    cluster = Cluster(shop)
    cluster.configure(deliver="push")
    started(shop, "echo draft > a.txt; hold working")
    other = cluster.worker("other")
    wait_until(lambda: "+draft" in other.ok("run", "diff", "R-0001")["diff"])


@pytest.mark.parametrize(
    "command", [("task", "note", "T-0001"), ("run", "revise", "R-0001"), ("task", "revise", "1")]
)
def test_what_a_working_agent_has_not_heard_gets_a_further_round(shop, command):
    _, worker = started(shop, OBEYS)
    assert shop.json(*command, "ZEBRA: add b")["status"] == 0
    assert shop.show()["unread"] == 1
    shop.release("working")
    assert (worker.wait(), shop.show()["round"], "b.txt" in shop.files()) == (0, 2, True)


def test_a_note_during_the_checks_comes_before_the_pass_and_may_need_no_change(engine, shop):
    shop.configure({"test": shop.shell("hold checking")}, reviewers=["judge"])
    worker = shop.background("run", "start", task := shop.task("echo a > a.txt"))
    shop.reached("checking")
    shop.operator.task_note(task, "ZEBRA: mind the flag")
    shop.world.client("bob").task_note(task, "A colleague's remark")
    shop.release("checking")
    assert (worker.wait(), shop.show()["round"]) == (0, 2)
    assert all(text in shop.prompt(round=2) for text in ("ZEBRA", "colleague"))
    assert "ZEBRA" in shop.prompt(role="review")


@pytest.mark.parametrize(("note", "rounds"), [("ZEBRA", 1), ("ZEBRA " + "x " * 400, 2)])
def test_a_hook_brings_a_note_at_the_next_tool_call(shop, note, rounds):
    hook = f'echo \'{json.dumps(TOOL_CALL)}\' | sed "s#}}#, \\"cwd\\": \\"$PWD\\"}}#"'
    task, worker = started(shop, f"hold working; {hook} | treadle hook --host claude >> heard.txt")
    shop.operator.task_note(task, note)
    shop.release("working")
    assert (worker.wait(), shop.show()["round"]) == (0, rounds)
    assert "ZEBRA" in shop.world.git("show", "main:heard.txt")


def test_the_operator_takes_a_checkout_over_and_gives_it_back(engine, shop):
    script = "if [ -e mine.txt ]; then echo rest > b.txt; else echo draft > a.txt; hold working; fi"
    _, worker = started(shop, script)
    assert shop.world.cli("--as", "bob", "run", "take", "R-0001").status == 3
    taken = shop.json("run", "take", "R-0001")
    assert (outcome(taken), worker.wait()) == (("waiting", "taken_over"), 1)
    wait_until(lambda: not shop.processes())
    assert shop.work()["runs"] == []
    assert shop.operator.waiting()["items"][0]["next"] == "treadle run resume R-0001"
    shop.world.write("mine.txt", "by hand\n", shop.folder / taken["worktree"])
    resumed = shop.json("run", "resume", "R-0001", "ZEBRA: finish it")
    assert (outcome(resumed), resumed["round"]) == (("merged", None), 1)
    assert {"a.txt", "mine.txt", "b.txt"} <= shop.files()
    assert all(text in shop.prompt() for text in ("ZEBRA", "operator has worked"))


def test_a_failed_run_is_fixed_by_hand_without_its_agent(shop):
    shop.start(shop.task("echo BROKEN > a.txt"))
    with refused("wrong_state"):
        shop.operator.run_resume("R-0001")
    shop.world.write("a.txt", "fine\n", shop.folder / shop.operator.run_take("R-0001")["worktree"])
    assert outcome(shop.json("run", "resume", "R-0001")) == ("merged", None)
    assert len(shop.show()["launches"]) == 1


def test_a_failed_run_can_be_dismissed(shop):
    shop.start(task := shop.task("echo BROKEN > a.txt"))
    assert shop.operator.waiting()["total"] == 1
    shop.operator.run_dismiss("R-0001")
    assert (shop.operator.waiting()["total"], shop.show()["state"]) == (0, "failed")
    assert shop.operator.task_update(task, status="done")["status"] == "done"


def commit_on_main(shop, path, text):
    shop.world.write(path, text)
    shop.world.commit()


def test_a_conflict_is_settled_against_todays_target_and_the_difference_is_shown(shop):
    shop.configure(merge="manual")
    settle = "cat later.txt > seen.txt; echo both > README.md"
    shop.start(shop.task(f'[ "$TREADLE_ROUND" = 1 ] && echo mine > README.md || {{ {settle}; }}'))
    commit_on_main(shop, "README.md", "theirs\n")
    assert outcome(shop.json("merge", "R-0001")) == ("failed", "conflict")
    commit_on_main(shop, "later.txt", "today\n")
    shown = shop.cli("run", "revise", "R-0001", "Settle it").out
    assert "Changed since you approved it" in shown
    assert ("+both" in shown, "+today" in shown, shop.merges()) == (True, True, [])
    assert shop.show()["changed_since_approval"]
    difference = shop.operator.run_diff("R-0001", since_approval=True)
    assert difference["files"] == ["README.md", "seen.txt"]
    assert "It met the commit" in shop.prompt(round=2)


def test_a_round_that_is_asked_for_brings_in_a_target_that_conflicts(shop):
    shop.configure(merge="manual")
    shop.start(shop.task('sed -n "/^<<</=" README.md > markers.txt; echo mine > README.md'))
    commit_on_main(shop, "README.md", "theirs\n")
    shop.json("run", "revise", "R-0001", "Main has moved")
    assert outcome(shop.json("merge", "R-0001")) == ("merged", None)
    assert shop.world.git("show", "main:markers.txt") == "1\n"


@pytest.mark.parametrize("command", [("task", "note", "T-0001"), ("run", "revise", "R-0001")])
def test_what_is_said_in_the_merge_queue_comes_before_the_merge(shop, command):
    shop.configure({"test": shop.shell("[ ! -e other.txt ] || hold merging")})
    started(shop, OBEYS)
    commit_on_main(shop, "other.txt", "x")
    shop.release("working")
    shop.reached("merging")
    shop.json(*command, "ZEBRA: add b", *(["--detach"] if command[0] == "run" else []))
    shop.release("merging")
    assert (wait_until(shop.merges, shop.show), "b.txt" in shop.files()) == (["R-0001"], True)


def test_a_comment_needs_a_change_even_if_a_note_follows_it(shop):
    task, worker = started(shop, 'echo same > a.txt; hold working; hold "round$TREADLE_ROUND"')
    shop.json("run", "revise", "R-0001", "Rename it")
    for name in ("working", "round1", "round3"):
        shop.release(name)
    shop.reached("round2")
    shop.operator.task_note(task, "For your information")
    shop.release("round2")
    assert (worker.wait(), outcome(shop.show())) == (1, ("failed", "no_change"))


def test_a_note_on_a_passed_run_says_that_no_agent_will_read_it(shop):
    shop.configure(merge="manual")
    shop.start(task := shop.task("echo a > a.txt"))
    assert "task revise" in shop.operator.task_note(task, "Rename it")["warnings"][0]
    assert shop.show()["unread"] == 1
    assert (outcome(shop.json("merge", "R-0001")), shop.show()["round"]) == (("merged", None), 1)


def test_gates_only_starts_no_agent_for_an_earlier_note(shop):
    task, worker = started(shop, OBEYS)
    shop.operator.task_note(task, "ZEBRA")
    shop.world.write("a.txt", "mine\n", shop.folder / shop.operator.run_take("R-0001")["worktree"])
    worker.wait()
    assert outcome(shop.json("run", "resume", "R-0001", "--gates-only")) == ("merged", None)
    assert (shop.world.git("show", "main:a.txt"), "b.txt" in shop.files()) == ("mine\n", False)


def test_a_comment_on_a_run_that_is_taken_over_reaches_its_agent(shop):
    shop.configure(merge="manual")
    shop.start(task := shop.task("echo a > a.txt; if was_told ZEBRA; then echo b > b.txt; fi"))
    shop.operator.run_take("R-0001")
    shop.operator.task_revise(task, "ZEBRA")
    assert outcome(shop.json("run", "resume", "R-0001")) == ("passed", None)
    assert shop.operator.run_diff("R-0001")["files"] == ["a.txt", "b.txt"]


def test_a_checkout_that_is_taken_has_the_commits_made_on_its_branch(shop):
    shop.configure(merge="manual")
    branch = shop.start(shop.task("echo a > a.txt"))["branch"]
    shop.world.git("switch", "--quiet", branch)
    commit_on_main(shop, "mine.txt", "x")
    shop.world.git("switch", "--quiet", "main")
    shop.world.write("b.txt", "x", shop.folder / shop.operator.run_take("R-0001")["worktree"])
    shop.json("run", "resume", "R-0001")
    assert shop.operator.run_diff("R-0001")["files"] == ["a.txt", "b.txt", "mine.txt"]


def test_a_rebase_by_hand_is_kept_once_it_is_finished(shop):
    shop.configure(merge="manual")
    shop.start(shop.task("echo mine > README.md"))
    commit_on_main(shop, "README.md", "theirs\n")
    tree = shop.folder / shop.operator.run_take("R-0001")["worktree"]
    with pytest.raises(AssertionError, match="could not apply"):
        shop.world.git("rebase", shop.tip(), cwd=tree)
    with refused("worktree_busy"):
        shop.operator.run_resume("R-0001")
    shop.world.write("README.md", "both\n", tree)
    shop.world.git("add", "README.md", cwd=tree)
    shop.world.git("-c", "core.editor=:", "rebase", "--continue", cwd=tree)
    assert outcome(shop.json("run", "resume", "R-0001")) == ("passed", None)
    assert outcome(shop.json("merge", "R-0001")) == ("merged", None)
    assert (shop.world.git("show", "main:README.md"), len(shop.show()["launches"])) == ("both\n", 1)
