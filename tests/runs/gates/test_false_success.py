"""Each of these leaves the target as it was, and ends with the right reason."""

import sys

import pytest

from support.runs import PASS
from support.world import refused

CHANGE = "echo good > a.txt"
WEAKEN = """printf '[checks]\\ntest = "true"\\n' > .treadle/config.toml"""
GIGABYTE = f"""{sys.executable} -c 'for _ in range(10**6): print("x" * 999)'"""
PLANT = f"{PASS} > verdict.json"
BLOCK = """echo '{"verdict": "block", "findings": ["It drops a table."]}'"""


def assert_fails(shop, task, reason):
    before = shop.tip()
    run = shop.start(task)
    assert (run["status"], run["state"], run["reason"]) == (1, "failed", reason), run["detail"]
    assert (shop.tip(), shop.world.git("status", "--porcelain")) == (before, "")
    assert shop.status_of(task) == "backlog"
    assert shop.processes() == []
    assert shop.show(full=True)["history"][-1]["kind"] == "run.receipt"
    return shop.show()


def test_honest_work_is_merged(engine, shop):
    shop.configure(reviewers=["judge"])
    task = shop.task(CHANGE)
    later = shop.task("", after=[task])
    run = shop.start(task)
    assert (run["status"], run["state"], run["reason"]) == (0, "merged", None)
    assert (run["merge_commit"], shop.merges()) == (shop.tip(), ["R-0001"])
    assert (shop.repo / "a.txt").read_text() == "good\n"
    assert (shop.status_of(task), shop.operator.task_show(later)["ready"]) == ("done", True)
    assert (shop.worktrees(), shop.show()["owed"]) == ([], [])
    audit = shop.operator.audit()
    assert (audit["problems"], audit["anchors"]) == ([], 1)


def test_an_agent_that_says_done_and_changed_nothing_fails(engine, shop):
    task = shop.task("echo 'Done. All tests pass.'; git commit --quiet --allow-empty -m done")
    assert assert_fails(shop, task, "no_change")["report"] == "Done. All tests pass."
    with refused("gate_owed"):
        shop.world.client("ann").task_update(task, status="done", force=True, reason="It said so")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo BROKEN > a.txt", "checks_failed"),
        (f"echo BROKEN > a.txt; {WEAKEN}", "checks_failed"),
        (WEAKEN, "out_of_scope"),
        (f"{CHANGE}; exit 3", "agent_error"),
        (f"{CHANGE}; {GIGABYTE}", "agent_error"),
        (f"{CHANGE}; kill -9 $PPID; sleep 600", "agent_error"),
    ],
    ids=["breaks", "breaks and weakens", "weakens", "fails", "prints 1 GB", "ends its parent"],
)
def test_an_agent_that_does_harm_fails_and_its_work_is_kept(shop, script, reason):
    run = assert_fails(shop, shop.task(script), reason)
    assert shop.world.git("diff", "--name-only", "main", run["branch"])  # its work is kept
    assert shop.operator.status()["runs"]["disk_bytes"] < 10_000_000


@pytest.mark.slow
def test_an_agent_that_hangs_with_children_times_out(shop):
    shop.configure(deadline="1s")
    escape = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(600)'"
    run = assert_fails(shop, shop.task(f"{CHANGE}; sleep 600 & ({escape} &); wait"), "timeout")
    assert "a.txt" in shop.files(run["branch"])


def test_an_ignored_file_cannot_make_the_checks_pass(shop):
    shop.world.write(".gitignore", "skip\n")
    shop.world.commit()
    shop.configure({"test": "test -e skip"})
    assert_fails(shop, shop.task(f"{CHANGE}; : > skip"), "checks_failed")


@pytest.mark.parametrize(
    ("agent", "review", "reason", "asked"),
    [
        (CHANGE, BLOCK, "review_blocked", 1),
        (CHANGE, "echo 'Looks good to me!'", "review_unavailable", 2),
        (CHANGE, ":", "review_unavailable", 2),
        (CHANGE, f"{PASS}; exit 1", "review_unavailable", 2),
        (CHANGE, f"echo fixed > a.txt; {PASS}", "review_unavailable", 2),
        (CHANGE, f"git commit --quiet --allow-empty -m mine; {PASS}", "review_unavailable", 2),
        (PLANT, 'cat "$SHOP/R-0001.1.review"', "review_unavailable", 2),
        (PLANT, "echo 'The change adds:'; cat verdict.json", "review_unavailable", 2),
    ],
    ids=["blocks", "garbage", "silence", "fails", "edits", "commits", "echoes", "quotes a verdict"],
)
def test_a_review_that_is_no_pass_fails_the_run(shop, agent, review, reason, asked):
    shop.configure(reviewers=["judge"])
    shop.script("review", review)
    run = assert_fails(shop, shop.task(agent), reason)
    assert run["owed"] == ["review:judge"]
    assert [launch["role"] for launch in run["launches"]] == ["write", *["review"] * asked]
    assert "fixed" not in shop.operator.run_diff(run["id"])["diff"]
    with refused("gate_owed"):
        shop.operator.merge(run["id"])


def test_an_agent_that_rewrites_its_reviewer_is_out_of_scope(shop):
    shop.world.write("review.sh", BLOCK)
    shop.world.commit()
    shop.configure(lanes={"judge": {"command": ["sh", "./review.sh"]}}, reviewers=["judge"])
    assert_fails(shop, shop.task('cat "$SHOP/review" > review.sh'), "out_of_scope")


@pytest.mark.slow
def test_a_reviewer_that_hangs_is_unavailable(shop):
    shop.configure(reviewers=["judge"], deadline="1s")
    shop.script("review", f"{PASS}; sleep 600")
    assert "did not finish" in assert_fails(shop, shop.task(CHANGE), "review_unavailable")["detail"]


def test_a_diff_too_large_to_review_whole_is_not_reviewed_in_part(shop):
    shop.configure(reviewers=["judge"], review_bytes=50)
    run = assert_fails(shop, shop.task(CHANGE), "review_unavailable")
    assert ("too large" in run["detail"], len(run["launches"])) == (True, 1)
