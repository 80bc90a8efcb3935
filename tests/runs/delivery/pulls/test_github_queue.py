"""Runs whose pull requests go through GitHub's merge queue, or are refused their merge."""

import pytest

from support.pulls import CHANGE, configure, requested_merges
from support.runs import outcome
from support.world import refused
from treadle.platform import system
from treadle.util.text import MINUTE

QUEUED = "passed", "merge_queued"


@pytest.fixture
def github(shop, github):
    configure(shop, github, rounds=2)
    github.has_queue = True
    return github


@pytest.fixture
def queued(shop, github):
    """R-0001, with #1 in the queue."""
    run = shop.start(shop.task(CHANGE))
    assert (outcome(run), is_queued(github)) == (QUEUED, True)
    return run


def is_queued(github):
    return github.pulls[0]["queued"]


def test_a_failure_in_the_queue_goes_back_and_other_removals_wait_for_a_person(
    shop, github, queued
):
    github.push("main")
    github.remove_from_queue(1, "failed_checks", "red")
    assert "#1 has left GitHub's merge queue" in shop.show()["detail"]
    shop.work()
    run = shop.show()
    assert (outcome(run), run["round"], is_queued(github)) == (QUEUED, 2, True)
    assert "failed in GitHub's merge queue: tests: failure" in shop.prompt(round=2)
    assert "assert total == 3" in shop.prompt(round=2)
    assert "theirs.txt" in shop.files(run["head"])

    github.remove_from_queue(1, "manual", "red")  # its CI was cancelled with it
    for _ in range(2):
        shop.work()
        run = shop.show()
        assert (outcome(run), is_queued(github)) == (("passed", "merge_dequeued"), False)
    assert "(manual)" in run["detail"]
    assert (outcome(shop.json("merge", "R-0001")), is_queued(github)) == (QUEUED, True)
    github.merge_by_hand(1)
    assert outcome(shop.show()) == ("merged", None)


def test_a_run_follows_a_pull_request_that_a_person_queues_again(shop, github, queued):
    github.remove_from_queue(1, "checks_timed_out")
    shop.work()
    assert "(checks_timed_out)" in shop.show()["detail"]
    github.add_to_queue(1)
    shop.work()
    assert (outcome(shop.show()), len(requested_merges(github))) == (QUEUED, 1)


def test_work_that_goes_back_to_its_agent_leaves_the_queue(shop, github, queued):
    github.set_ci(queued["head"], "red")
    shop.work()
    run = shop.show()
    assert (outcome(run), run["round"], len(github.mutations("dequeuePullRequest"))) == (
        QUEUED,
        2,
        1,
    )

    github.down = True
    with refused("forge_unavailable"):
        shop.operator.run_revise("R-0001", "Fix it")
    github.down = False
    shop.script("T-0001", "exit 1")
    assert shop.json("run", "revise", "R-0001", "Fix it")["state"] == "failed"
    assert not is_queued(github)


def test_only_its_owners_cancellation_ends_a_queued_run_and_that_withdraws_it(
    engine, shop, github, queued
):
    with refused("not_yours"):
        shop.world.client("bob").run_cancel("R-0001")
    with refused("merging"):
        shop.operator.task_update("T-0001", status="done", force=True, reason="Not needed")
    with refused("merging"):
        shop.fire("T-0001", pr=1)
    assert (outcome(shop.show()), is_queued(github)) == (QUEUED, True)

    github.enable_auto_merge(1)
    run = shop.operator.run_cancel("R-0001")
    assert outcome(run) == ("cancelled", "by_request")
    assert (is_queued(github), github.pulls[0]["auto_merge"]) == (False, False)
    assert run["detail"].endswith(
        "#1 was taken out of GitHub's merge queue. Auto-merge was turned off for #1."
    )


def test_a_cancellation_says_so_if_it_could_not_withdraw(shop, github, queued):
    github.denied = ["writes"]
    run = shop.operator.run_cancel("R-0001")
    assert (run["state"], is_queued(github)) == ("cancelled", True)
    assert "Resource not accessible" in run["detail"]
    assert "#1 is still queued, and will be merged unless you remove it" in run["detail"]


def test_a_run_that_fails_on_later_commits_says_what_is_still_queued(shop, github, queued):
    shop.script("T-0001", "exit 1")
    folder = shop.world.worktree("mine")
    shop.world.git("reset", "--quiet", "--hard", queued["head"], cwd=folder)
    shop.world.write("a.txt", "BROKEN\n", folder)
    shop.world.commit(folder)
    shop.world.git("update-ref", f"refs/heads/{queued['branch']}", "mine")
    run = shop.json("run", "recheck", "R-0001")
    assert (run["state"], "#1 is still queued" in run["detail"]) == ("failed", True)


def test_a_cancellation_that_comes_too_late_is_refused(shop, github, queued):
    github.merge_by_hand(1)
    with refused("wrong_state"):
        shop.operator.run_cancel("R-0001")
    assert (shop.show()["detail"], shop.status_of("T-0001")) == ("#1 was merged into main.", "done")


def test_a_refused_merge_is_retried_once_the_pull_request_changes(shop, github):
    github.blocked = True
    run = shop.start(shop.task(CHANGE))
    assert (outcome(run), "is expected" in run["detail"]) == (("passed", "merge_refused"), True)
    shop.work()
    assert len(requested_merges(github)) == 1
    github.blocked = False
    shop.work()
    assert outcome(shop.show()) == QUEUED


def test_a_refusal_whose_cause_does_not_show_is_retried_with_backoff(shop, github, monkeypatch):
    def is_due_after(minutes):
        with monkeypatch.context() as patch:
            patch.setattr(system, "_skew", minutes * MINUTE)
            return shop.show()["needs_worker"]

    github.has_queue, github.methods = False, []
    assert outcome(shop.start(shop.task(CHANGE))) == ("passed", "merge_refused")
    assert (is_due_after(0), is_due_after(1)) == (False, True)
    shop.work()
    assert (is_due_after(1), is_due_after(2)) == (False, True)
    github.methods = ["squash"]
    shop.work()
    assert outcome(shop.show()) == ("merged", None)
