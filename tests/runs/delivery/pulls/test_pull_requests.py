"""Delivery as a pull request, with the real gh. Tests are long, as workers start slowly."""

import pytest

from support.pulls import CHANGE, configure, requested_merges, wait_for_log
from support.runs import CHECK, PASS, outcome, wait_until
from support.world import refused

TOKEN = "ghp_" + "x7Kq2mVb9RtL4nWc8ZpY3hJd6FsG1aEu5oXi"


@pytest.fixture
def github(shop, github):
    """No setting names `deliver`. Whatever a test does, the local target stays where it was."""
    configure(shop, github)
    github.protect()
    before = shop.tip()
    yield github
    assert (shop.tip(), shop.world.git("status", "--porcelain")) == (before, "")


def branch(shop, name, content="good\n"):
    """An interactive agent's work."""
    folder = shop.world.worktree(name)
    shop.world.write(f"{name}.txt", content, folder)
    shop.world.commit(folder)
    return folder


def test_red_ci_goes_back_and_green_ci_merges_and_frees_the_next_task(engine, shop, github):
    configure(shop, github, rounds=2)
    github.ci = "pending"
    push = 'git push origin HEAD:refs/heads/mine && : > "$SHOP/pushed"'
    first = shop.task(f"{CHANGE}; {push}; echo Done")
    later = shop.task(f"test -e {first}.txt && {CHANGE}", after=[first])
    worker = shop.background("work", "--all-ready", "--until-idle")
    (pull,) = wait_until(lambda: github.pulls, worker.output.read_text)
    wait_for_log(shop, "R-0001", "waiting for the CI of #1")
    assert ("`check:test`: pass" in pull["body"], requested_merges(github)) == (True, [])
    theirs = github.push("main")
    github.set_ci(pull["head"], "red")
    github.ci = "green"
    assert worker.wait(120) == 0, worker.output.read_text()

    run = shop.show(full=True)
    assert (outcome(run), run["round"], run["pr"]) == (("merged", None), 2, 1)
    assert "The CI of #1 failed: tests: failure" in shop.prompt(round=2)
    assert "assert total == 3" in shop.prompt(round=2)
    assert theirs in [step["data"].get("merged_with") for step in run["history"]]
    assert [(p["state"], p["head"]) for p in github.pulls[:1]] == [("merged", run["head"])]
    assert requested_merges(github)[0]["expectedHeadOid"] == run["head"]
    assert shop.show("R-0002")["base"] == run["merge_commit"]
    assert shop.merges("origin/main") == ["R-0001", "R-0002"]
    assert (shop.status_of(first), shop.status_of(later), shop.worktrees()) == ("done", "done", [])
    assert ((shop.folder / "pushed").exists(), github.tip("mine")) == (False, None)
    audit = shop.operator.audit()
    assert (audit["problems"], audit["anchors"]) == ([], 2)


def test_runs_that_wait_for_approval_follow_what_people_do_on_github(shop, github):
    github.requires_approval = True
    tasks = [shop.task(CHANGE) for _ in range(5)]
    later = shop.task(":", after=[tasks[0]])
    shop.task(f"echo 'token = \"{TOKEN}\"' > a.py")
    shop.task("echo BROKEN > a.txt")
    shop.work("--all-ready")
    runs = [shop.show(task) for task in tasks]
    assert {outcome(run) for run in runs} == {("passed", "approval")}
    assert {shop.show(run)["reason"] for run in ("R-0006", "R-0007")} == {
        "credential_found",
        "checks_failed",
    }
    assert len(github.git("branch").splitlines()) == 1 + len(runs)
    squashed, closed, extended, approved, retargeted = runs

    commit = github.merge_by_hand(squashed["pr"], squash=True)
    run = shop.show(squashed["id"])
    assert (outcome(run), run["merge_commit"], run["worktree"]) == (("merged", None), commit, None)
    assert (shop.status_of(tasks[0]), shop.operator.task_show(later)["ready"]) == ("done", True)

    github.close(closed["pr"])
    assert outcome(shop.operator.run_list(task=tasks[1])["items"][0]) == ("cancelled", "pr_closed")
    assert shop.status_of(tasks[1]) == "backlog"

    theirs = github.push(extended["branch"])
    github.merge_by_hand(extended["pr"], squash=True)
    github.git("branch", "-D", extended["branch"])
    assert f"Its head was {theirs[:10]}" in shop.operator.merge(extended["id"])["detail"]

    github.requires_up_to_date = True
    theirs = github.push(approved["branch"], "review.txt")
    github.git("branch", "other", "main")
    github.retarget(retargeted["pr"], "other")
    github.approve(approved["pr"])
    github.approve(retargeted["pr"])
    shop.work()
    run = shop.show(approved["id"])
    assert (outcome(run), run["owed"]) == (("merged", None), [])
    assert github.git("rev-parse", f"{run['head']}^") == theirs
    assert len(requested_merges(github)) == 1
    github.merge_by_hand(retargeted["pr"])
    assert outcome(shop.show(retargeted["id"])) == ("cancelled", "pr_closed")


def test_a_manual_merge_waits_for_the_operator_and_absent_ci_for_an_override(shop, github):
    configure(shop, github, merge="manual", rounds=2, deadline="2s")
    github.ci = "none"
    run = shop.start(shop.task(CHANGE))
    assert (outcome(run), "merge #1 on GitHub" in run["detail"]) == (("passed", None), True)
    github.set_ci(run["head"], "red")
    shop.work()
    run = shop.show()
    assert (outcome(run), run["round"], requested_merges(github)) == (("passed", None), 2, [])
    run = shop.json("merge", "R-0001")
    assert (outcome(run), "--force" in run["detail"]) == (("passed", "ci_pending"), True)
    github.base_moves = 1
    run = shop.json("merge", "R-0001", "--force", "--reason", "It has no CI")
    assert (outcome(run), len(requested_merges(github))) == (("merged", None), 2)


def test_a_killed_worker_and_an_absent_github_lose_nothing_and_repeat_nothing(shop, github):
    shop.fire(task := shop.task(CHANGE))
    github.log_in("")
    shop.work()
    run = shop.show()
    assert outcome(run) == ("passed", "forge_unavailable")
    assert "gh auth login" in run["detail"]
    github.log_in()
    for point in ("before createPullRequest", "after createPullRequest", "after mergePullRequest"):
        github.hangs = point
        worker = shop.background("work", "--run", "R-0001")
        wait_until(lambda: github.hangs is None, worker.output.read_text)
        worker.close()
    github.down = True
    with refused("merging"):
        shop.operator.run_cancel("R-0001")
    github.down = False
    run = shop.json("work", "--run", "R-0001") and shop.show()
    assert (outcome(run), len(run["launches"]), run["worktree"]) == (("merged", None), 1, None)
    assert (len(github.pulls), len(requested_merges(github))) == (1, 1)
    assert (shop.merges("origin/main"), shop.status_of(task)) == (["R-0001"], "done")


def test_a_continued_pull_request_is_reused_and_a_branch_gets_one(shop, github):
    for name in ("closed", "fork", "elsewhere", "judged", "extended", "own"):
        branch(shop, name)
    github.git("branch", "other", "main")
    github.close(closed := github.open("closed"))
    task = shop.task(CHANGE)
    for number in (closed, github.open("fork", fork=True), github.open("elsewhere", "other")):
        with refused("pr_unusable"):
            shop.operator.run_stage(task, pr=number)

    judged, extended = github.open("judged"), github.open("extended")
    theirs = github.push("judged")  # which the local branch lacks
    shop.fire(shop.task("exit 1"), pr=judged, gates_only=True)
    shop.fire(shop.task(f"{CHANGE}; hold agent"), pr=extended)
    shop.fire(task, branch="own", gates_only=True)
    github.has_queue = True
    worker = shop.background("work", "--until-idle")
    shop.reached("agent")
    github.push("extended", "meanwhile.txt")
    shop.release("agent")
    assert worker.wait(120) == 0, worker.output.read_text()
    runs = [shop.show(f"R-000{number}") for number in (1, 2, 3)]
    assert {outcome(run) for run in runs} == {("passed", "merge_queued")}
    assert [run["pr"] for run in runs] == [judged, extended, extended + 1]
    assert (runs[0]["head"], runs[0]["launches"]) == (theirs, [])
    for run in runs:
        github.merge_by_hand(run["pr"])
    assert {run["state"] for run in shop.operator.run_list()["items"]} == {"merged"}
    assert shop.files("origin/main") >= {"own.txt", "theirs.txt", "meanwhile.txt", "T-0003.txt"}


def test_a_failure_on_the_way_to_the_merge_stops_it(shop, github):
    """A conflict; a result that fails; CI that turns red during the checks; a stale head merged."""
    both = "! { test -e T-0002.txt && test -e theirs.txt; }"
    slow = "if test -e T-0003.txt && test -e theirs.txt; then hold check; fi"
    configure(shop, github, {"test": shop.shell(f"{slow}; {CHECK} && {both}")})
    for _ in range(3):
        shop.fire(shop.task(CHANGE))
    github.push("main")
    github.push("main", "T-0001.txt")
    worker = shop.background("work", "--until-idle")
    shop.reached("check")
    github.set_ci(shop.show("R-0003")["head"], "red")
    shop.release("check")
    worker.wait(120)
    runs = [shop.show(f"R-000{number}") for number in (1, 2, 3)]
    assert [run["reason"] for run in runs] == ["conflict", "checks_failed", "checks_failed"]
    assert ("once merged" in runs[1]["detail"], "tests: failure" in runs[2]["detail"]) == (
        True,
    ) * 2
    assert requested_merges(github) == []

    github.merge_by_hand(runs[2]["pr"])
    run = shop.json("run", "revise", "R-0003", "Fix it")
    assert (run["state"], run["head"]) == ("merged", runs[2]["head"])
    shop.operator.run_clean()
    assert shop.world.git("show", f"{run['branch']}:T-0003.txt") == "2\n"


def test_a_push_just_before_the_merge_is_judged_despite_an_override(shop, github):
    configure(shop, github, reviewers=["judge"])
    shop.script("review", "echo 'Looks good to me!'")
    assert (shop.start(shop.task(CHANGE))["reason"], github.pulls) == ("review_unavailable", [])
    shop.script("review", PASS)
    github.push_before_merge = github.loses_answers = True
    github.methods = ["squash"]
    shop.json("merge", "R-0001", "--force", "--reason", "I have read it")
    run = shop.show()
    assert (outcome(run), {gate["outcome"] for gate in run["gates"]}) == (
        ("merged", None),
        {"pass"},
    )
    assert ("late.txt" in shop.files(run["head"]), shop.merges("origin/main")) == (True, ["R-0001"])
