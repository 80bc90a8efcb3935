"""`task accept`: a hand-in goes through the gates and the merge queue, as any run does."""

import pytest

from support import pulls
from support.hand_ins import Author
from support.runs import outcome
from support.secrets import TOKEN
from support.workers import Cluster
from support.world import refused

pytestmark = pytest.mark.slow


def accept(shop, task, *flags):
    return shop.json("task", "accept", task, *flags)


def test_the_whole_loop(engine, shop):
    shop.configure(merge="manual", reviewers=["judge"])
    author = Author(shop.world)
    task = author.hand_in()
    assert author.session.cli("task", "accept", task).status == 3
    returned = shop.operator.task_revise(task, "ZEBRA: keep the old flag")["task"]
    assert (returned["status"], returned["assignee"]) == ("running", "claude-1")
    assert "ZEBRA: keep the old flag" in author.after_tool()
    assert author.after_tool() == ""
    with refused("not_handed_in"):
        shop.operator.task_accept(task)
    author.commit(text="fixed\n")
    head = author.release(task)["hand_in"]["work"]["head"]
    with refused("head_moved"):
        shop.operator.task_accept(task, head=shop.tip("feature~"))
    result = accept(shop, task, "--head", head[:8])
    assert (result["status"], result["task"]["status"], shop.merges()) == (0, "done", ["R-0001"])
    assert shop.tip("main^2") == head
    assert "ZEBRA" in shop.prompt(round=0, role="review")
    assert "moved T-0001, which you handed in, to «done»" in author.session.prompt()
    assert "hand-ins" not in shop.world.git("for-each-ref")
    assert shop.operator.audit()["problems"] == []


def test_only_what_was_handed_in_is_merged_whatever_becomes_of_the_branch(shop):
    author = Author(shop.world)
    task = author.hand_in()
    shop.world.git("commit", "--quiet", "--amend", "--message", "Other", cwd=author.tree)
    author.commit("next.txt")
    shop.world.git("reflog", "expire", "--expire=now", "--all")
    shop.world.git("gc", "--quiet", "--prune=now")
    assert accept(shop, task)["status"] == 0
    assert {"feature.txt", "next.txt"} & shop.files() == {"feature.txt"}


def test_tasks_on_one_branch_are_reviewed_and_merged_apart(shop):
    author = Author(shop.world)
    first, second = author.hand_in("one.txt"), author.hand_in("two.txt")
    assert author.release(author.claim("Only a question"))["hand_in"]["work"] is None
    shop.operator.task_revise(first, "More")
    author.commit("one.txt", "more\n")
    author.release(first)
    assert [shop.operator.task_diff(t)["files"] for t in (first, second)] == [
        ["one.txt"],
        ["two.txt"],
    ]
    assert accept(shop, second)["status"] == 0
    assert {"one.txt", "two.txt"} & shop.files() == {"two.txt"}
    assert accept(shop, first)["status"] == 0
    assert shop.world.git("show", "main:one.txt") == "more\n"


def test_work_that_needs_an_earlier_task_waits_for_that(shop):
    author = Author(shop.world)
    first, second = author.hand_in(), author.hand_in(text="real\nand more\n")
    with refused("builds_on_unmerged"):
        shop.operator.task_accept(second)
    assert [accept(shop, task)["status"] for task in (first, second)] == [0, 0]
    assert shop.tip("main^2") == shop.tip("feature")


def test_uncommitted_work_is_merged_only_on_request(shop):
    author = Author(shop.world)
    task = author.claim()
    shop.world.write("feature.txt", "real\n", author.tree)
    author.release(task)
    for command in (("task", "accept"), ("run", "start")):
        assert shop.cli("--json", *command, task).json["error"]["code"] == "nothing_to_merge"
    assert accept(shop, task, "--uncommitted")["status"] == 0
    assert "feature.txt" in shop.files()


@pytest.mark.parametrize(
    ("text", "reason"), [("BROKEN\n", "checks_failed"), (f"key = {TOKEN}\n", "credential_found")]
)
def test_a_hand_in_that_fails_a_gate_goes_back_to_its_author(shop, text, reason):
    shop.configure({} if reason == "credential_found" else None)
    author = Author(shop.world)
    result = accept(shop, task := author.hand_in(text=text))
    assert (result["status"], outcome(result["run"])) == (1, ("failed", reason))
    assert (result["task"]["status"], result["task"]["assignee"]) == ("running", "claude-1")
    assert "feature.txt" in (heard := author.session.prompt())
    assert (task in heard, TOKEN in heard, shop.merges()) == (True, False, [])
    assert shop.operator.waiting()["items"] == []


def test_the_operator_can_override_a_gate_after_all(shop):
    task = Author(shop.world).hand_in(text="BROKEN\n")
    assert accept(shop, task)["status"] == 1
    assert accept(shop, task, "--force", "--reason", "It is a fixture")["task"]["status"] == "done"
    assert shop.merges() == ["R-0001"]


def test_a_reviewer_that_is_down_leaves_it_in_review(shop):
    shop.configure(reviewers=["judge"])
    shop.script("review", "exit 1")
    author = Author(shop.world)
    assert accept(shop, task := author.hand_in())["task"]["status"] == "review"
    (item,) = shop.operator.waiting()["items"]
    assert (item["id"], "review_unavailable" in item["text"]) == (task, True)
    assert "sent" not in author.session.prompt()


def test_a_conflict_names_the_task_that_it_met(shop):
    author = Author(shop.world)
    task = author.hand_in("README.md", "mine\n")
    shop.start(
        shop.task("echo theirs > README.md; echo Kept it short", "Reword it", body="Be brief")
    )
    assert outcome(accept(shop, task)["run"]) == ("failed", "conflict")
    heard = author.session.prompt()
    assert all(text in heard for text in ("T-0002 (Reword it)", "Be brief", "Kept it short"))


def test_whoever_takes_it_after_its_author_gets_the_work_and_the_reason(shop):
    author = Author(shop.world)
    task = author.hand_in()
    author.session.hook("SessionEnd", reason="other")
    result = shop.operator.task_revise(task, "ZEBRA: add a test")
    assert (result["task"]["ready"], "No author" in result["warnings"][0]) == (True, True)
    bob = shop.world.client("bob")
    claimed = bob.claim(task)
    assert (claimed["hand_in"]["state"], claimed["hand_in"]["work"]["branch"]) == (
        "returned",
        "feature",
    )
    assert claimed["notes"][-1]["text"] == "ZEBRA: add a test"
    bob.release(task, let_go=True)
    shop.script(task, "cat feature.txt > test.txt")
    assert outcome(shop.work("--all-ready")["runs"][0]) == ("merged", None)
    assert shop.world.git("show", "main:test.txt") == "real\n"
    assert "ZEBRA: add a test" in shop.prompt()


def test_a_long_reason_is_never_cut_silently(local):
    author, reason = Author(local), "Fix this. " * 100 + "ZEBRA"
    local.client().task_revise(task := author.hand_in(), reason)
    assert f'Read all of it with task_show(task="{task}")' in (heard := author.after_tool())
    assert len(heard.encode()) <= 600
    local.client().task_revise(task, reason)
    assert reason in author.session.prompt()


def test_the_same_commands_serve_a_runs_work(shop):
    shop.configure(merge="manual")
    shop.start(task := shop.task('echo "$TREADLE_ROUND" > a.txt'))
    assert shop.json("task", "revise", task, "Again")["run"]["round"] == 2
    assert "+2" in shop.operator.task_diff(task)["diff"]
    assert accept(shop, task)["task"]["status"] == "done"


def test_a_linked_branch_is_accepted_without_a_record(shop):
    shop.world.write("old.txt", "x", tree := shop.world.worktree("old"))
    shop.world.commit(tree)
    (task,) = shop.world.add()
    shop.operator.task_update(task, status="review")
    shop.operator.task_update(task, branch="old")
    assert shop.operator.task_diff(task)["files"] == ["old.txt"]
    assert (accept(shop, task)["status"], "old.txt" in shop.files()) == (0, True)


def test_it_is_delivered_by_its_authors_pull_request(shop, github):
    pulls.configure(shop, github, merge="manual")
    shop.world.git("pull", "--quiet", "origin", "main")
    result = accept(shop, Author(shop.world).hand_in())
    assert (result["task"]["status"], result["task"]["pr"]) == ("done", 1)
    assert result["run"]["branch"] == "feature"
    assert github.git("show", "main:feature.txt").strip() == "real"


def test_the_loop_crosses_machines_through_a_hub(engine, shop, team):
    shop.world.git("push", "--quiet", "origin", "main")
    ana, boss = team.machine("ana"), team.machine("boss", "operator")
    author = Author(ana)
    task = author.hand_in()
    assert "+real" in boss.cli("task", "diff", task).out
    assert boss.cli("--json", "task", "move", task, "done").json["error"]["code"] == "not_merged"
    assert ana.cli("--json", "task", "accept", task).json["error"]["code"] == "operator_only"
    boss.ok("task", "revise", task, "ZEBRA")
    assert "ZEBRA" in author.session.prompt()
    author.commit(text="fixed\n")
    author.release(task)
    if engine == "postgresql":
        Cluster(shop, team).connect(boss)
    assert boss.ok("task", "accept", task)["task"]["status"] == "done"
    assert shop.world.git("show", "main:feature.txt", cwd=team.origin) == "fixed\n"
    assert "treadle" not in shop.world.git("for-each-ref", cwd=team.origin)


def test_a_credential_is_not_pushed_for_a_team(shop, team):
    author = Author(team.machine("ana"))
    task = author.claim()
    author.commit(text=f"key = {TOKEN}\n")
    assert "credential" in author.release(task)["warnings"][0]
    assert "treadle" not in shop.world.git("for-each-ref", cwd=team.origin)


def test_head_also_pins_the_uncommitted_files(local):
    author, operator = Author(local), local.client()
    seen = operator.task_diff(task := author.hand_in(), uncommitted=True)["head"]
    local.write("later.txt", "unseen\n", author.tree)
    author.release(task)
    with refused("head_moved"):
        operator.task_accept(task, head=seen, uncommitted=True)


def test_a_snapshot_that_lacks_a_file_is_not_merged(local):
    author = Author(local)
    task = author.claim()
    local.write("big.dat", "0123456789\n" * 500_000, author.tree)
    local.write("small.txt", "x", author.tree)
    author.release(task)
    with refused("nothing_to_merge"):
        local.client().task_accept(task, uncommitted=True)


def test_commits_since_the_hand_in_are_pointed_out(shop):
    author = Author(shop.world)
    task = author.hand_in()
    author.commit("later.txt")
    for result in (shop.operator.task_diff(task), accept(shop, task)):
        assert "feature has changed since" in result["warnings"][0]


def test_a_read_only_run_does_not_hide_a_hand_in(shop):
    shop.script(task := Author(shop.world).hand_in(), "echo It looks fine")
    assert shop.start(task, "--read-only")["state"] == "completed"
    assert shop.operator.task_diff(task)["files"] == ["feature.txt"]
    assert (accept(shop, task)["status"], "feature.txt" in shop.files()) == (0, True)


def test_a_hand_in_with_no_code_is_done_again_only_on_request(shop):
    author = Author(shop.world)
    author.release(task := author.claim())
    shop.script(task, "echo again > a.txt")
    assert shop.cli("--json", "run", "start", task).json["error"]["code"] == "nothing_to_merge"
    assert outcome(shop.start(task, "--lane", "script")) == ("merged", None)


def test_work_in_place_replaces_a_failed_runs(shop):
    shop.start(task := shop.task("echo BROKEN > a.txt"))
    (author := Author(shop.world, cwd=shop.repo)).session.ok("claim", task)
    author.commit()
    author.release(task)
    assert (accept(shop, task)["task"]["status"], shop.merges()) == ("done", [])


def test_a_send_back_goes_before_a_reviewers_claim_and_restores_the_paths(local):
    author, operator = Author(local), local.client()
    task = operator.task_add("A feature")["id"]
    author.session.ok("claim", task, "--touch", "feature.txt", "--exclusive")
    author.commit()
    author.release(task)
    local.client("bob").claim(task)
    returned = operator.task_revise(task, "Again")["task"]
    assert (returned["assignee"], returned["claim"]["touches"]) == ("claude-1", ["feature.txt"])
    assert not returned["claim"]["exclusive"]
    assert author.release(task)["warnings"] == ["It has not changed since it was sent back."]


def test_a_send_back_reaches_a_session_that_was_cleared(local):
    author = Author(local)
    task = author.hand_in()
    author.session.hook("SessionEnd", reason="clear")
    author.session.id = "after-clear"
    author.session.hook("SessionStart", source="clear")
    local.client().task_revise(task, "ZEBRA")
    assert "ZEBRA" in author.session.prompt()


def test_the_run_of_an_earlier_hand_in_cannot_be_taken_up_again(shop):
    author = Author(shop.world)
    accept(shop, task := author.hand_in(text="BROKEN\n"))
    author.commit(text="fixed\n")
    author.release(task)
    for command in (("run", "recheck"), ("merge", "--force", "--reason", "Now")):
        assert shop.cli("--json", *command, "R-0001").json["error"]["code"] == "superseded"


def test_a_conflict_with_the_target_is_not_blamed_on_an_earlier_task(shop):
    author = Author(shop.world)
    _, task = author.hand_in(), author.hand_in("README.md", "mine\n")
    shop.world.write("README.md", "theirs\n")
    shop.world.commit()
    assert outcome(accept(shop, task)["run"]) == ("failed", "conflict")


def test_two_tasks_that_need_each_other_are_merged_together(shop):
    author = Author(shop.world)
    first, second = author.hand_in(), author.hand_in(text="second\n")
    shop.operator.task_revise(first, "Fix it")
    author.commit(text="both\n")
    author.release(first)
    hint = shop.cli("--json", "task", "accept", second).json["error"]["hint"]
    assert f"{first} has the commits of both" in hint
    assert accept(shop, first, "--force", "--reason", "Both")["status"] == 0
    assert (accept(shop, second)["task"]["status"], shop.merges()) == ("done", ["R-0001"])


def test_a_target_that_is_behind_the_work_is_the_operators_to_pull(local):
    author = Author(local)
    author.commit("upstream.txt")
    local.git("branch", "upstream", "feature")
    local.git("remote", "add", "origin", str(local.repo))
    local.git("fetch", "--quiet", "origin", "upstream:refs/remotes/origin/main")
    local.git("branch", "--quiet", "--set-upstream-to", "origin/main", "main")
    with refused("base_behind"):
        local.client().task_accept(task := author.hand_in())
    assert local.client().task_show(task)["status"] == "review"
