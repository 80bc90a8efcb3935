"""A merge brings only the run's own change, whatever has become of its target."""

import pytest

from support import pulls
from support.runs import outcome
from support.workers import Cluster

CHANGE = "echo good > a.txt"


def leak(shop):
    """Commit a file that is to be purged. Returns that commit."""
    shop.world.write("customers.csv", "private\n")
    shop.world.write("kept.txt", "kept\n")
    shop.world.commit()
    return shop.tip()


def purge(shop):
    shop.world.git("rm", "--quiet", "customers.csv")
    shop.world.git("commit", "--quiet", "--amend", "--no-edit")


def assert_purged(shop, branch="main", cwd=None):
    assert shop.world.git("log", "--full-history", branch, "--", "customers.csv", cwd=cwd) == ""


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", ["amend", "reset", "new root"])
def test_the_change_is_replayed_on_a_rewritten_target(shop, rewrite):
    shop.configure(merge="manual", reviewers=["judge"])
    leak(shop)
    run = shop.start(shop.task(CHANGE))
    if rewrite == "reset":
        shop.world.git("reset", "--quiet", "--hard", "HEAD^")
    else:
        purge(shop)
    if rewrite == "new root":
        root = shop.world.git("commit-tree", "-m", "root", "HEAD^{tree}").strip()
        shop.world.git("reset", "--quiet", root)
    before = shop.tip()
    assert shop.operator.run_diff(run["id"])["files"] == ["a.txt"]
    assert shop.json("merge", run["id"])["state"] == "merged"
    assert shop.world.git("diff", "--name-only", before, "main").split() == ["a.txt"]
    assert [launch["role"] for launch in shop.show()["launches"]] == ["write", "review", "review"]
    assert_purged(shop, "--all")


@pytest.mark.slow
def test_a_replayed_change_is_judged_again(shop):
    shop.configure({"test": "[ ! -e a.txt ] || [ -e customers.csv ]"}, merge="manual")
    leak(shop)
    run = shop.start(shop.task(CHANGE))
    purge(shop)
    assert outcome(shop.json("merge", run["id"])) == ("failed", "checks_failed")


@pytest.mark.slow
def test_a_replay_that_conflicts_goes_back_without_the_old_history(shop):
    shop.configure(rounds=2)
    leak(shop)
    first, second = f"{CHANGE}; echo more >> customers.csv", "git rm --quiet customers.csv"
    run = shop.fire(shop.task(f"if [ $TREADLE_ROUND = 1 ]; then {first}; else {second}; fi"))
    purge(shop)
    shop.work()
    assert outcome(shop.show(run)) == ("merged", None)
    assert "conflicts with it in customers.csv" in shop.prompt(run, 2)
    assert "a.txt" in shop.files()
    assert_purged(shop)


@pytest.mark.slow
def test_a_commit_that_a_round_merged_in_is_purged_meanwhile(shop):
    shop.configure(rounds=2)
    first, second = "echo ours > README.md", "hold second; echo both > README.md"
    shop.fire(shop.task(f"if [ $TREADLE_ROUND = 1 ]; then {first}; else {second}; fi"))
    shop.world.write("README.md", "theirs\n")
    leak(shop)
    working = shop.background("work", "--until-idle")
    shop.reached("second")
    purge(shop)
    shop.release("second")
    assert working.wait(120) == 0, working.output.read_text()
    assert (shop.repo / "README.md").read_text() == "both\n"
    assert_purged(shop)


@pytest.mark.slow
def test_a_later_run_on_the_branch_leaves_the_purged_commit_out(shop):
    leak(shop)
    failed = shop.start(task := shop.task("echo BROKEN > a.txt"))
    purge(shop)
    shop.script(task, CHANGE)
    assert shop.start(task, "--branch", failed["branch"])["state"] == "merged"
    assert_purged(shop)


def test_a_persons_branch_is_not_rewritten(shop):
    shop.configure(merge="manual")
    leak(shop)
    shop.world.write("a.txt", "good\n", mine := shop.world.worktree("mine"))
    shop.world.commit(mine)
    run = shop.start(shop.task(":"), "--branch", "mine", "--gates-only")
    purge(shop)
    merged = shop.json("merge", run["id"])
    assert (merged["state"], merged["branch"]) == ("merged", "treadle/R-0001-a-change")
    assert shop.tip("mine") == run["head"]
    assert_purged(shop)


@pytest.mark.slow
def test_a_purged_commit_is_not_pushed_again(shop):
    workers = Cluster(shop)
    workers.configure(deliver="push", merge="manual")
    leak(shop)
    shop.world.git("push", "--quiet", "origin", "main")
    run = shop.start(shop.task(CHANGE))
    purge(shop)
    shop.world.git("push", "--quiet", "--force", "origin", "main")
    assert "meanwhile" not in shop.json("merge", run["id"])["detail"]
    workers.assert_merged(run["id"])
    assert_purged(shop, "--all", workers.origin)


@pytest.mark.parametrize("pull", ["--ff-only", "--rebase", "--no-rebase --no-ff"])
def test_a_commit_that_the_agent_pulled_is_purged_meanwhile(shop, pull):
    script = f"hold first; git pull --quiet {pull} clone main; hold second; {CHANGE}"
    starting = shop.background("run", "start", shop.task(script))
    for point, action in (("first", leak), ("second", purge)):
        shop.reached(point)
        action(shop)
        shop.release(point)
    assert (starting.wait(120), "a.txt" in shop.files()) == (0, True)
    assert_purged(shop)


def test_a_commit_that_was_merged_in_by_hand_is_purged(shop):
    shop.configure(merge="manual")
    run = shop.start(shop.task(CHANGE))
    leak(shop)
    shop.world.git("switch", "--quiet", run["branch"])
    shop.world.git("merge", "--quiet", "--no-edit", "main")
    shop.world.git("switch", "--quiet", "main")
    purge(shop)
    assert shop.operator.run_diff(run["id"])["files"] == ["a.txt"]
    shop.json("run", "recheck", run["id"])
    assert shop.json("merge", run["id"])["state"] == "merged"
    assert_purged(shop)


def test_work_on_a_purged_base_is_not_pushed_before_its_replay(shop):
    workers = Cluster(shop)
    workers.configure(deliver="push")
    leaked = leak(shop)
    shop.world.git("push", "--quiet", "origin", "main")
    starting = shop.background("run", "start", shop.task(f"hold agent; {CHANGE}"))
    shop.reached("agent")
    purge(shop)
    shop.world.git("push", "--quiet", "--force", "origin", "main")
    for ref in workers.at_origin("for-each-ref", "--format=%(refname)", "refs/treadle").split():
        workers.at_origin("update-ref", "-d", ref)
    workers.at_origin("gc", "--quiet", "--prune=now")
    shop.release("agent")
    assert (starting.wait(120), workers.merges()) == (0, ["R-0001"])
    assert leaked not in workers.at_origin("cat-file", "--batch-all-objects", "--batch-check")


def test_the_target_in_a_run_is_origins_and_not_the_users(shop):
    workers = Cluster(shop)
    workers.configure(deliver="push")
    leak(shop)
    assert shop.start(shop.task(f"git switch --quiet main; {CHANGE}"))["state"] == "merged"
    assert_purged(shop, cwd=workers.origin)


def test_a_pull_request_on_the_old_history_gives_way_to_a_new_one(shop, github):
    pulls.configure(shop, github, merge="manual")
    shop.world.git("pull", "--quiet", "origin", "main")
    leak(shop)
    shop.world.git("push", "--quiet", "origin", "main:leak")
    github.git("update-ref", "refs/heads/main", shop.tip())
    run = shop.start(shop.task(CHANGE))
    purge(shop)
    shop.world.git("push", "--quiet", "origin", "main:purged")
    github.git("update-ref", "refs/heads/main", shop.tip())
    after = shop.json("merge", run["id"], "--force", "--reason", "No CI")
    assert (run["pr"], after["pr"]) == (1, 2)
    assert_purged(shop, after["head"])


@pytest.mark.slow
def test_runs_follow_a_default_branch_that_was_renamed_here(shop):
    shop.configure(merge="manual")
    shop.world.git("branch", "--move", "master")
    shop.world.add_origin()
    shop.world.git("fetch", "--quiet", "origin")
    shop.world.git("remote", "set-head", "origin", "master")
    waiting = shop.start(shop.task(CHANGE))
    shop.world.git("branch", "--move", "trunk")
    shop.world.git("switch", "--quiet", "--create", "topic")
    new = shop.start(shop.task("echo good > b.txt"))
    assert [shop.json("merge", run["id"])["state"] for run in (waiting, new)] == ["merged"] * 2
    assert {"a.txt", "b.txt"} <= shop.files("trunk")


@pytest.mark.slow
def test_runs_follow_a_default_branch_that_was_renamed_at_origin(shop):
    workers = Cluster(shop)
    workers.configure(deliver="push", merge="manual")
    shop.world.git("remote", "set-head", "origin", "main")
    waiting = shop.start(shop.task(CHANGE))
    workers.at_origin("branch", "--move", "main", "trunk")
    new = shop.start(shop.task("echo good > b.txt"))
    assert [shop.json("merge", run["id"])["state"] for run in (waiting, new)] == ["merged"] * 2
    assert shop.merges("trunk", workers.origin) == ["R-0001", "R-0002"]
    assert workers.at_origin("branch", "--list", "main") == ""


@pytest.mark.slow
def test_a_target_that_was_deleted_is_not_taken_for_the_default_branch(shop):
    workers = Cluster(shop)
    workers.configure(deliver="push", merge="manual", target="release")
    shop.world.git("push", "--quiet", "origin", "main:release")
    shop.world.git("remote", "set-head", "origin", "main")
    run = shop.start(shop.task(CHANGE))
    workers.at_origin("branch", "-D", "release")
    assert (outcome(shop.json("merge", run["id"])), workers.merges()) == (
        ("passed", "git_failed"),
        [],
    )


def test_a_run_follows_a_pull_request_whose_base_was_renamed(shop, github):
    pulls.configure(shop, github, merge="manual")
    run = shop.start(shop.task(CHANGE))
    shop.world.git("remote", "set-head", "origin", "main")
    github.git("branch", "--move", "main", "trunk")
    github.retarget(run["pr"], "trunk")
    github.merge_by_hand(run["pr"])
    assert outcome(shop.show()) == ("merged", None)


def test_a_target_behind_its_upstream_warns_and_gains_none_of_its_commits(shop):
    world = shop.world
    world.add_origin()
    leak(shop)
    world.git("push", "--quiet", "--set-upstream", "origin", "main")
    world.git("branch", "mine")
    world.git("reset", "--quiet", "--hard", "HEAD^")
    refusal = shop.cli("--json", "run", "start", task := shop.task(CHANGE), "--branch", "mine")
    assert refusal.json["error"]["code"] == "base_behind"
    run = shop.start(task)
    assert "main is behind origin/main" in run["warnings"][0]
    assert (run["state"], "kept.txt" in shop.files()) == ("merged", False)


@pytest.mark.parametrize("ending", ["release", "force"])
def test_a_reservation_made_after_a_run_passed_holds_its_merge(shop, ending):
    shop.configure(merge="manual")
    run, before = shop.start(shop.task("echo two > src/cart.py")), shop.tip()
    ann = shop.world.client("ann")
    ann.claim(theirs := shop.task(":"), touches=["src/**"], exclusive=True)
    held = shop.json("merge", run["id"])
    assert (outcome(held), shop.tip()) == (("passed", "paths_reserved"), before)
    assert "src/cart.py, which ann has reserved" in held["detail"]
    if ending == "force":
        shop.json("merge", run["id"], "--force", "--reason", "Ann agrees")
    else:
        ann.release(theirs, let_go=True)
        shop.work()
    assert shop.merges() == [run["id"]]


def test_a_reservation_made_during_the_trial_holds_the_merge(shop):
    shop.configure({"test": shop.shell("! git rev-parse -q --verify HEAD^2 || hold trial")})
    run = shop.fire(shop.task("echo two > src/cart.py"))
    before = leak(shop)
    working = shop.background("work", "--run", run)
    shop.reached("trial")
    shop.world.client("ann").claim(shop.task(":"), touches=["src/cart.py"], exclusive=True)
    shop.release("trial")
    working.wait(120)
    assert (outcome(shop.show(run)), shop.tip()) == (("passed", "paths_reserved"), before)
