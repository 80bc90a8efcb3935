"""Whatever becomes of a worker, its run is finished once and its work is kept."""

import os
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from support.git_interceptor import FAST_FORWARD, KILL, hold_once, intercept_git
from support.runs import CHECK, PASS, wait_until
from support.world import refused

CHANGE = "echo good > a.txt"


def worker(shop, run="R-0001", env=None):
    return shop.background("work", "--run", run, env=env)


def kill_at(shop, name):
    with closing(worker(shop)):
        shop.reached(name)


def kill_at_git(shop, **where):
    killed = worker(shop, env=intercept_git(shop, KILL, **where))
    assert killed.wait(120) == -signal.SIGKILL, killed.output.read_text()


def events(shop, kind, run="R-0001"):
    return [event for event in shop.show(run, full=True)["history"] if event["kind"] == kind]


def takeovers(shop):
    return [(e["data"]["step"], e["data"]["resumed"]) for e in events(shop, "run.takeover")]


def in_dbos(shop, statement):
    """`{}` stands before a table's name."""
    if shop.world.engine == "postgresql":
        return shop.world.sql(statement.format("treadle_pipeline."))
    with closing(sqlite3.connect(shop.world.home / "pipeline.db", timeout=60)) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(statement.format(""))]


def assert_all_is_well(shop, *runs):
    assert sorted(shop.merges()) == list(runs)
    assert [len(events(shop, "run.receipt", run)) for run in runs] == [1] * len(runs)
    assert (shop.processes(), shop.worktrees()) == ([], [])
    assert shop.world.git("status", "--porcelain") == ""
    assert shop.operator.audit()["problems"] == []
    assert list(shop.world.home.glob("runs/.*")) == []  # these hold the database's password


@pytest.mark.slow
def test_a_run_merges_once_though_its_worker_is_killed_at_every_step(engine, shop):
    check = f"{hold_once('check')}; [ ! -e other.txt ] || {hold_once('merged')}; {CHECK}"
    shop.configure(
        {"test": shop.shell(check)}, setup=shop.shell(hold_once("setup")), reviewers=["judge"]
    )
    shop.script("review", f"{hold_once('review')}; {PASS}")
    task = shop.task(f"echo attempt >> a.txt; sleep 600 & {hold_once('agent')}")
    shop.fire(task)
    shop.world.write("other.txt", "the target moves on\n")
    shop.world.commit()

    # To the store, a death in any of these programs is like one in the agent.
    programs = ["setup", "check", "review", "merged"]
    while engine == "postgresql" and programs:
        shop.release(programs.pop())
    for name in [*programs[:1], "agent"]:
        kill_at(shop, name)
    # As if it had died between our commit of that step and DBOS's record of it.
    forget = "DELETE FROM {}operation_outputs WHERE function_name = 'prepare' RETURNING 1"
    assert len(in_dbos(shop, forget)) == 1
    kill_at_git(shop, after="update-ref -m treadle")
    for name in programs[1:]:
        kill_at(shop, name)
    kill_at_git(shop, before=FAST_FORWARD)
    assert shop.merges() == []
    with refused("merging"):
        shop.operator.run_cancel("R-0001")
    kill_at_git(shop, after=FAST_FORWARD)
    assert (shop.merges(), shop.show()["state"]) == (["R-0001"], "passed")
    kill_at_git(shop, before="status")
    assert (shop.show()["state"], len(shop.worktrees())) == ("merged", 1)
    assert shop.work()["status"] == 0

    assert_all_is_well(shop, "R-0001")
    assert ((shop.repo / "a.txt").read_text(), shop.status_of(task)) == ("attempt\n" * 2, "done")
    assert "interrupted" in shop.prompt()
    steps = ["prepare", "agent", "measure", "gates", "gates", "merge", "merge", "merge"]
    steps = steps if programs else ["agent", "measure", "merge", "merge"]
    assert takeovers(shop) == [(step, True) for step in steps]
    assert len(in_dbos(shop, "SELECT 1 FROM {}workflow_status")) == 1
    assert shop.world.git("branch", "--list", "treadle/*").split() == [shop.show()["branch"]]


@pytest.mark.slow
def test_a_workflow_that_cannot_be_resumed_is_restarted_from_our_tables(shop):
    shop.configure(
        {"test": shop.shell(f"[ ! -e a.txt ] || {hold_once('check')}")}, reviewers=["judge"]
    )
    shop.script("review", f"{hold_once('review')}; {PASS}")
    shop.fire(shop.task(f"{CHANGE}; {hold_once('agent')}"))
    kill_at(shop, "agent")
    in_dbos(shop, "UPDATE {}workflow_status SET application_version = 'older'")
    kill_at(shop, "check")
    for file in shop.world.home.glob("pipeline.db*"):
        file.unlink()
    kill_at(shop, "review")
    # As if it had been told to stop, and was killed when DBOS had recorded that.
    stopped = "UPDATE {}operation_outputs SET output = 'null' WHERE function_name = 'gates'"
    in_dbos(shop, stopped)
    assert shop.work()["status"] == 0
    assert takeovers(shop) == [("agent", False), ("gates", False), ("gates", True)]
    assert_all_is_well(shop, "R-0001")


def suspend(shop, fork):
    """Not inside a transaction, where it would keep everyone from the store."""
    with shop.world.locked():
        os.kill(fork.pid, signal.SIGSTOP)
        wait_until(lambda: psutil.Process(fork.pid).status() == psutil.STATUS_STOPPED)
    shop.world.idle("run-1", 2)


def wake(fork):
    os.kill(fork.pid, signal.SIGCONT)


@pytest.mark.slow
def test_a_suspended_worker_is_replaced_and_harms_nothing_when_it_wakes(shop):
    check = (
        f"if [ -e $SHOP/old.reached ]; then hold new; else hold old; fi; [ -e a.txt ] && {CHECK}"
    )
    shop.configure({"test": shop.shell(check)})
    shop.fire(shop.task(CHANGE))
    old = worker(shop)
    shop.reached("old")
    theirs = shop.processes()
    suspend(shop, old)
    new = worker(shop)
    shop.reached("new")
    assert not set(theirs) & set(shop.processes())
    journal = shop.world.snapshot()
    wake(old)
    ended = "SELECT 1 FROM {}workflow_status WHERE status = 'SUCCESS'"
    wait_until(lambda: in_dbos(shop, ended))
    assert shop.world.snapshot() == journal
    shop.release("new")
    assert (new.wait(120), old.wait(120)) == (0, 0)
    assert takeovers(shop) == [("gates", False)]
    assert_all_is_well(shop, "R-0001")


@pytest.mark.slow
def test_a_worker_that_wakes_as_it_was_about_to_move_the_ref_merges_nothing_more(shop):
    shop.fire(shop.task(CHANGE))
    old = worker(shop, env=intercept_git(shop, "hold ref", before=FAST_FORWARD))
    shop.reached("ref")
    (intended,) = shop.world.sql("SELECT intent FROM runs")
    suspend(shop, old)
    assert shop.work()["status"] == 0
    shop.release("ref")
    wake(old)
    assert (old.wait(120), shop.tip()) == (0, intended["intent"])
    assert_all_is_well(shop, "R-0001")


@pytest.mark.slow
def test_a_worker_that_is_suspended_in_the_worktree_is_waited_for(shop):
    shop.fire(shop.task(CHANGE))
    old = worker(shop, env=intercept_git(shop, "hold tree", after="write-tree"))
    shop.reached("tree")
    suspend(shop, old)
    new = worker(shop)
    wait_until(lambda: "perhaps suspended" in new.output.read_text())
    shop.release("tree")
    wake(old)
    assert (new.wait(120), old.wait(120)) == (0, 0)
    assert_all_is_well(shop, "R-0001")


@pytest.mark.slow
def test_two_workers_do_each_run_once(engine, shop):
    script = (
        'echo "$TREADLE_RUN" >> "$SHOP/started"; echo good > $TREADLE_RUN.txt; hold $TREADLE_RUN'
    )
    runs = [shop.fire(shop.task(script)) for _ in range(4)]
    workers = [shop.background("work", "--until-idle", "--jobs", "2") for _ in range(2)]
    for run in runs:  # which takes both of them
        shop.reached(run)
    for run in runs:
        shop.release(run)
    assert [each.wait(120) for each in workers] == [0, 0]
    assert sorted((shop.folder / "started").read_text().split()) == runs
    assert_all_is_well(shop, *runs)


@pytest.mark.slow
def test_a_run_can_be_cancelled_at_any_step_before_the_ref_moves(shop):
    def at(run):
        return f'{{ [ "$TREADLE_RUN" != {run} ] || hold {run}; }}'

    check = f"{at('R-0003')}; [ ! -e other.txt ] || {at('R-0005')}"
    shop.configure({"test": shop.shell(check)}, setup=shop.shell(at("R-0001")), reviewers=["judge"])
    shop.script("review", f"{at('R-0004')}; {PASS}")
    tasks = [shop.task(f"echo good > $TREADLE_RUN.txt; {at('R-0002')}") for _ in range(5)]
    runs = [shop.fire(task) for task in tasks]
    shop.world.write("other.txt", "the target moves on\n")
    shop.world.commit()
    working = shop.background("work", "--until-idle", "--jobs", "5")
    for run in runs:
        shop.reached(run)
        assert shop.operator.run_cancel(run)["state"] == "cancelled"
    assert working.wait(120) == 1
    for run in runs[1:]:
        shown = shop.show(run)
        assert f"{run}.txt" in shop.files(shown["branch"])
        assert (shown["state"], shown["head"]) == ("cancelled", shop.tip(shown["branch"]))
    assert (shop.merges(), shop.processes()) == ([], [])
    assert {shop.status_of(task) for task in tasks} == {"backlog"}
    assert not [path for path in shop.worktrees() if path.endswith("-gate")]


def test_a_cancellation_that_comes_just_before_the_intent_wins(shop):
    shop.fire(shop.task(CHANGE))
    at_merge_commit = "case \"$*\" in *' -p '*' -p '*) hold commit;; esac"
    working = worker(shop, env=intercept_git(shop, at_merge_commit, after="commit-tree"))
    shop.reached("commit")
    shop.operator.run_cancel("R-0001")
    shop.release("commit")
    assert (working.wait(120), shop.merges(), shop.show()["state"]) == (1, [], "cancelled")


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_a_worker_outlasts_a_restart_of_the_store(engine, shop, postgres):
    shop.fire(shop.task(f'{CHANGE}; hold agent; : > "$SHOP/end.reached"'))
    working = shop.background("work", "--until-idle")
    shop.reached("agent")
    postgres.stop()
    try:
        shop.release("agent")
        wait_until((shop.folder / "end.reached").exists)
    finally:
        postgres.start()
    assert working.wait(120) == 0, working.output.read_text()
    shop.operator = shop.world.client()
    assert len(shop.show()["launches"]) == 1
    assert_all_is_well(shop, "R-0001")
