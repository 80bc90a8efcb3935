"""`treadle revert`: undoing a merge, and doing its task again."""

import pytest

from support.hand_ins import Author
from support.runs import outcome, wait_until
from support.team import Team
from support.world import refused
from treadle.operations.internal import dashboard_choices

pytestmark = pytest.mark.slow


def merged(shop, script, title="A change", **fields):
    run = shop.start(shop.task(script, title, **fields))
    assert run["state"] == "merged", run
    return run


def outcomes(shop):
    return {item["id"]: item["outcome"] for item in shop.operator.digest()["items"]}


def test_a_revert_reopens_its_task_and_names_what_was_built_on_it(engine, shop):
    client = shop.operator
    shop.configure(reviewers=["judge"])
    merged(shop, "echo 9 > a.txt; : > README.md", "Count", checks=["test -e a.txt"])
    merged(shop, "echo b > b.txt", after=["T-0001"])
    client.claim(shop.task("", after=["T-0002"]))
    merged(shop, "echo two >> src/cart.py; echo two > c.txt")
    waiting = shop.task("", after=["T-0001"])
    with refused("operator_only"):
        shop.world.client("agent").revert("R-0001")
    shop.script("review", "exit 1")

    result = shop.json("revert", "T-0001", "--reason", "Counts too far")
    assert (result["status"], result["reverts"], result["run"]["state"]) == (0, "R-0001", "merged")
    assert [(each["task"], each["depends"]) for each in result["built_on"]] == [
        ("T-0002", True),
        ("T-0003", True),
    ]
    assert {"a.txt", "b.txt"} & shop.files() == {"b.txt"}
    assert shop.world.git("log", "-1", "--format=%s") == "Revert R-0001 of T-0001: Count\n"
    assert client.task_show(waiting)["blocked_by"] == ["T-0001"]
    assert outcomes(shop)["T-0001"] == "reverted"
    found = client.why("README.md:1")
    assert (found["run"], found["reverts"], found["agent"]) == ("R-0004", "R-0001", None)
    for name in ("R-0001", "T-0001"):
        with refused("already_reverted"):
            client.revert(name)
    assert shop.cli("audit").status == 0
    assert client.run_clean()["kept"] == []
    assert "treadle/" not in shop.world.git("branch")

    shop.configure()
    client.task_update(waiting, status="cancelled")
    shop.work("--all-ready")
    assert "Counts too far" in shop.prompt("R-0005")
    assert "merged, and reverted by R-0004" in shop.prompt("R-0005")
    assert (shop.status_of("T-0001"), client.why("a.txt:1")["run"]) == ("done", "R-0005")


def test_a_revert_that_conflicts_or_fails_a_check_changes_nothing(shop):
    shop.configure({"test": "test -e b.txt || test ! -e c.txt"})
    merged(shop, "echo a > a.txt")
    merged(shop, "echo b > a.txt; echo b > b.txt")
    merged(shop, "echo c > c.txt", after=["T-0002"])
    tip, tasks, before = shop.tip(), shop.world.snapshot()[0], shop.world.snapshot()
    with refused("conflict") as caught:
        shop.operator.revert("R-0001")
    assert "in a.txt, changed since by T-0002" in caught.value.message
    assert "`treadle revert R-0002`" in caught.value.hint
    assert shop.world.snapshot() == before

    ran = shop.cli("revert", "R-0002")
    assert ran.status == 1
    assert "check test" in ran.out
    assert "treadle revert T-0003" in " ".join(ran.out.split())
    assert (shop.tip(), shop.world.snapshot()[0]) == (tip, tasks)
    assert outcomes(shop)["T-0002"] == "merged"
    with refused("not_merged"):
        shop.operator.revert("R-0004")

    shop.json("merge", "R-0004", "--force", "--reason", "Broken for now")
    assert shop.status_of("T-0002") == "backlog"
    shop.world.git("reset", "--quiet", "--hard", f"{tip}^")
    with refused("not_in_target"):
        shop.operator.revert("R-0003")


def choices(shop, run):
    return shop.operator._executor.run(dashboard_choices.for_runs, {"ids": [run]})[run]


def test_a_failed_revert_waits_for_the_operator_and_takes_no_edits(engine, shop):
    client = shop.operator
    shop.configure({"test": "test -e a.txt || test ! -e b.txt"})
    merged(shop, "echo a > a.txt", "Add a")
    merged(shop, "echo b > b.txt")
    for run in ("R-0003", "R-0004"):
        shop.json("revert", "R-0001")
        (item,) = client.waiting()["items"]
        assert (item["kind"], item["id"], item["blocks"]) == ("failure", run, [])
    assert item["text"].startswith("Revert R-0001 of T-0001: Add a")
    assert "R-0004" in shop.cli("digest").out
    assert choices(shop, "R-0004")["can_dismiss"]
    assert "add a task to undo R-0001" in shop.cli("run", "revise", "R-0004", "Fix it").err
    client.run_dismiss("R-0004")
    assert client.waiting()["items"] == []


def test_a_revert_waits_for_a_dirty_checkout_and_warns_of_a_closed_parent(shop):
    shop.configure()
    parent = shop.task("")
    merged(shop, f"printf '%s\\n' {'line ' * 60} > a.txt", parent=parent)
    shop.operator.task_update(parent, status="done")
    shop.world.write("a.txt", "mine\n")
    result = shop.json("revert", "R-0001", "--reason", "First")
    assert outcome(result["run"]) == ("passed", "target_busy")
    assert f"part of {parent}, which stays done" in result["warnings"][0]
    assert choices(shop, "R-0002")["is_current"]

    shop.world.git("checkout", "a.txt")
    result = shop.json("revert", "R-0001", "--reason", "Second")
    assert (result["run"]["id"], result["run"]["state"]) == ("R-0002", "merged")
    assert "keeps its own reason" in result["warnings"][1]
    assert [item["odd"] for item in shop.operator.digest()["items"]] == [[]]


def test_a_revert_survives_a_kill_and_takes_no_other_commit(shop):
    world = shop.world
    shop.configure({"test": shop.shell('[ "$TREADLE_RUN" = R-0001 ] || hold "$TREADLE_RUN"')})
    merged(shop, "echo a > a.txt")
    world.write("b.txt", "or the revert's files would have passed before\n")
    world.commit()
    waiting = shop.task("", after=["T-0001"])
    tip, tasks = shop.tip(), world.snapshot()[0]

    shop.json("revert", "R-0001", "--detach")
    shop.reached("R-0002")
    shop.json("run", "cancel", "R-0002")
    assert world.snapshot()[0] == tasks

    worker = shop.background("revert", "R-0001")
    shop.reached("R-0003")
    worker.kill()
    worker.wait()
    assert world.snapshot()[0] == tasks
    assert not shop.operator.task_show(waiting)["blocked_by"]
    world.git("switch", "--quiet", shop.show("R-0003")["branch"])
    world.git("rm", "--quiet", "README.md")
    world.commit()
    world.git("switch", "--quiet", "main")
    shop.release("R-0003")
    assert outcome(shop.json("revert", "R-0001")["run"]) == ("failed", "not_a_revert")
    forced = shop.json("merge", "R-0003", "--force", "--reason", "Try it")
    assert outcome(forced) == ("failed", "not_a_revert")
    assert (shop.tip(), world.snapshot()[0]) == (tip, tasks)


def test_reverting_a_revert_restores_the_work_and_a_claim_is_kept(shop):
    shop.configure()
    merged(shop, "echo a > a.txt")
    old = shop.world.worktree("old")
    shop.json("revert", "R-0001")
    assert shop.json("why", "a.txt:1", cwd=old)["reverted_by"] == "R-0002"
    task = shop.json("revert", "R-0002")["task"]
    assert (task["status"], task["branch"]) == ("done", shop.show()["branch"])
    assert "a.txt" in shop.files()
    assert outcomes(shop)["T-0001"] == "merged"

    shop.operator.task_update("T-0001", status="backlog")
    agent = shop.world.client("agent")
    agent.claim("T-0001")
    task = shop.json("revert", "T-0001", "--reason", "Wrong after all")["task"]
    assert (task["status"], task["assignee"]) == ("running", "agent")
    assert "a.txt" not in shop.files()
    assert "Wrong after all" in agent.claim("T-0001")["notes"][-1]["text"]


@pytest.mark.parametrize("has_fix", [False, True])
def test_reverted_work_lands_again_when_its_branch_is_handed_in(shop, has_fix):
    shop.configure()
    author = Author(shop.world)
    task = author.hand_in()
    shop.json("task", "accept", task)
    shop.json("revert", task)
    author.session.ok("claim", task)
    if has_fix:
        author.commit("fix.txt")
    author.release(task)
    expected = {"feature.txt", "fix.txt"} if has_fix else {"feature.txt"}
    assert {*shop.operator.task_diff(task)["files"]} == expected
    assert shop.json("task", "accept", task)["task"]["status"] == "done"
    assert expected <= shop.files()


@pytest.mark.parametrize("was_handed_in", [False, True])
def test_a_task_that_is_done_afresh_does_not_hand_in_its_reverted_branch(shop, was_handed_in):
    shop.configure()
    if was_handed_in:
        shop.json("task", "accept", Author(shop.world).hand_in())
    else:
        merged(shop, "echo a > feature.txt")
    assert shop.json("revert", "T-0001")["task"]["branch"] is None
    session = shop.world.session()
    session.ok("claim", "T-0001")
    session.edit("better.txt")
    shop.world.commit()
    session.ok("release", "T-0001", "--done")
    assert shop.json("task", "accept", "T-0001")["task"]["status"] == "done"
    assert {"feature.txt", "better.txt"} & shop.files() == {"better.txt"}


def test_reverted_work_lands_again_when_an_agent_continues_its_branch(shop):
    shop.configure()
    run = merged(shop, "echo a > a.txt")
    shop.json("revert", "R-0001")
    shop.script("T-0001", "echo fix >> a.txt")
    assert shop.start("T-0001", "--branch", run["branch"])["state"] == "merged"
    assert shop.world.git("show", "main:a.txt") == "a\nfix\n"


def test_why_and_revert_work_through_a_hub(engine, shop):
    shop.configure(deliver="push", merge="manual", reviewers=["judge"])
    team = Team(shop.world)
    shop.start(shop.task("echo a > a.txt"))
    ana, bot = team.machine("ana", "operator"), team.machine("bot")
    worker = shop.background("work", "--anyone")
    ana.cli("merge", "R-0001")  # which returns at once if the worker has yet to start
    wait_until(lambda: shop.show()["state"] == "merged", worker.output.read_text)
    bot.git("pull", "--quiet")
    found = bot.ok("why", "../a.txt:1", cwd=bot.repo / "src")
    assert (found["run"], found["approver"]["name"]) == ("R-0001", "ana")
    assert bot.cli("--json", "why", "a.txt:2").json["error"]["code"] == "no_such_line"
    assert bot.cli("--json", "revert", "R-0001").json["error"]["code"] == "operator_only"

    result = ana.ok("revert", "R-0001", "--reason", "Not yet")
    assert (result["run"]["state"], result["task"]["status"]) == ("merged", "backlog")
    assert "a.txt" not in ana.git("ls-tree", "--name-only", "main", cwd=team.origin)


def test_reconciling_a_track_does_not_close_a_reverted_task(shop):
    client = shop.operator
    track = client.horizon_add("Counting")["id"]
    task = merged(shop, "echo 9 > a.txt", parent=track)["task"]
    client.revert(task)
    assert client.horizon_reconcile(apply=True)["merged"] == []
    assert shop.status_of(task) == shop.status_of(track) == "backlog"
    assert shop.start(task)["state"] == "merged"
    assert client.horizon_reconcile(apply=True)["merged"] == [track]
