"""Workers with a home and a clone each, on one PostgreSQL and one origin."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from support.git_interceptor import KILL, hold_once, intercept_git
from support.runs import wait_until
from support.team import Machine
from support.workers import Cluster
from support.world import refused
from treadle.home import Home
from treadle.store import open_store

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)

WORKFLOW = "statuses: [idea, {id: doing, active: true}, {id: done, terminal: true}]"
MERGING = "--force-with-lease=refs/heads/main:"


@pytest.fixture
def workers(engine, shop):
    return Cluster(shop)


def at_the_merge(shop, action, when):
    return intercept_git(shop, f'case "$*" in *{MERGING}*) {action};; esac', **{when: "push"})


def stop(worker):
    os.kill(worker.pid, signal.SIGSTOP)
    wait_until(lambda: psutil.Process(worker.pid).status() == psutil.STATUS_STOPPED)


def suspend(shop, worker):
    with shop.world.locked():
        stop(worker)
    shop.world.idle("run-1", 2)


def test_a_second_home_makes_it_a_teams_and_each_takes_only_its_own_runs(workers, shop):
    shop.operator.token_create("metrics")
    task = shop.task("echo good > a.txt")
    alone = shop.operator.run_start(task, dry_run=True)
    assert (alone["deliver"], alone["warnings"]) == ("local", [])
    bob = workers.connect(Machine(workers, "bob"))
    [warning] = bob.ok("run", "start", task, "--dry-run")["warnings"]
    assert (str(workers.origin) in warning, 'deliver = "local"' in warning) == (True, True)
    bob.ok("init")
    run = shop.show(shop.fire(task), full=True)
    assert run["plan"]["deliver"] == "push"

    idle = bob.cli("work", "--until-idle")
    assert ("and nobody else" in idle.out, "runs push unfinished" in idle.out) == (True, True)
    assert f"--for {run['owner']}" in idle.out
    assert bob.cli("--json", "work", "--run", run["id"]).json["error"]["code"] == "not_yours"
    assert (shop.show()["state"], shop.show()["launches"]) == ("queued", [])

    bob.write("a.txt", "bob's own, not committed\n")
    before = shop.tip()
    assert bob.ok("work", "--until-idle", "--for", run["owner"])["ok"]
    workers.assert_merged("R-0001")
    assert (shop.tip(), bob.git("rev-parse", "main").strip()) == (before, before)
    assert (bob.repo / "a.txt").read_text() == "bob's own, not committed\n"
    assert "+good" in shop.operator.run_diff(run["id"])["diff"]
    assert "merged: It is in main" in shop.operator.run_logs(run["id"])["text"]
    assert bob.ok("audit")["anchors"] == 1


def test_a_worker_says_when_it_begins_to_push_and_builds_on_no_unpushed_merge(workers, shop):
    shop.world.git("push", "--quiet", "origin", "main")
    first = shop.task("echo good > a.txt; hold agent")
    later = shop.task("cat a.txt > b.txt", after=[first])
    worker = shop.background("work", "--all-ready", "--until-idle")
    shop.reached("agent")
    twin = workers.worker("twin")
    shop.release("agent")
    assert worker.wait(120) == 1
    said = worker.output.read_text()
    assert said.index("R-0001  merged") < said.index("runs push unfinished work")
    assert ("git push origin main" in said, workers.merges()) == (True, [])
    with refused("base_behind"):
        twin.client().run_stage(later)
    shop.world.git("push", "--quiet", "origin", "main")
    assert shop.operator.run_stage(later)["base"] == shop.tip()


def test_a_run_goes_from_one_killed_worker_to_the_next_and_back(workers, shop):
    """With the work of its first round, which the second builds on."""
    first = "echo BROKEN > a.txt; echo first > first.txt"
    second = (
        f"echo $HOME > left-$(basename $(dirname $HOME)); {hold_once('agent')}; echo good > a.txt"
    )
    workers.configure(rounds=2)
    ana, bob = workers.worker("ana"), workers.worker("bob")
    shop.fire(shop.task(f"if [ $TREADLE_ROUND = 1 ]; then {first}; else {second}; fi"))
    with closing(workers.start(ana)):
        shop.reached("agent")
        wait_until(lambda: "round 2" in shop.operator.run_logs("R-0001")["text"])
    run = shop.show()
    assert workers.at_origin("rev-parse", run["branch"]) == run["head"] != run["base"]

    # As if it had died on another machine, where only the database's clock can tell.
    shop.world.sql(
        "UPDATE actors SET process = 'far|1|1', seen_boot = 'far' WHERE handle = 'run-1'"
    )
    assert shop.show()["has_worker"]
    shop.world.idle("run-1", 2, asleep=True)
    killed = workers.start(bob, env=at_the_merge(shop, KILL, "after"))
    assert killed.wait(120) == -signal.SIGKILL, killed.output.read_text()
    assert (workers.merges(), shop.show()["state"]) == (["R-0001"], "passed")

    assert workers.start(ana).wait(120) == 0
    workers.assert_merged("R-0001")
    files = workers.at_origin("ls-tree", "--name-only", "main").split()
    assert ("first.txt" in files, "left-bob" in files, "left-ana" in files) == (True, True, False)
    assert len(list(ana.home.glob("runs/*/R-0001/R-0001-before-*/left-ana"))) == 1
    log = ana.client().run_logs("R-0001")["text"]
    assert log.index("round 1 of 2") < log.index("round 2 of 2") < log.index("merged:")


def test_nothing_is_left_behind_by_a_worker_that_is_killed_during_cleanup(workers, shop):
    ana, bob = workers.worker("ana"), workers.worker("bob")
    shop.fire(shop.task("echo good > a.txt"))
    clearing = intercept_git(shop, f'case "$*" in *" :refs/heads/"*) {KILL};; esac', before="push")
    assert workers.start(ana, env=clearing).wait(120) == -signal.SIGKILL
    assert workers.start(bob).wait(120) == 0
    workers.assert_merged("R-0001")
    assert ana.ok("run", "clean")["removed"] == ["R-0001"]
    assert "R-0001" not in ana.git("worktree", "list") + ana.git("branch")


def test_a_worker_that_was_paused_just_before_its_push_cannot_merge(workers, shop):
    ana, bob = workers.worker("ana"), workers.worker("bob")
    shop.fire(shop.task("echo good > a.txt"))
    before = workers.at_origin("rev-parse", "main")
    old = workers.start(ana, env=at_the_merge(shop, "hold old", "before"))
    shop.reached("old")
    suspend(shop, old)
    new = workers.start(bob, env=at_the_merge(shop, "hold new", "before"))
    shop.reached("new")

    # The target is still where the old worker's push expects it, so only the fence stops that.
    journal = shop.world.snapshot()
    shop.release("old")
    os.kill(old.pid, signal.SIGCONT)
    ended = "SELECT 1 FROM treadle_pipeline.workflow_status WHERE status = 'SUCCESS'"
    wait_until(lambda: shop.world.sql(ended))
    assert (workers.at_origin("rev-parse", "main"), shop.world.snapshot()) == (before, journal)

    # Nor is the new one forced over what somebody pushes meanwhile.
    shop.world.write("theirs.txt", "meanwhile\n")
    shop.world.commit()
    shop.world.git("push", "--quiet", "origin", "main")
    shop.release("new")
    assert (new.wait(120), old.wait(120)) == (0, 0)
    workers.assert_merged("R-0001")
    assert workers.at_origin("rev-parse", "main^") == shop.tip()


def test_a_worker_that_is_paused_inside_a_transaction_loses_it_and_its_run(workers, shop):
    ana, bob = workers.worker("ana"), workers.worker("bob")
    shop.fire(shop.task(f"echo good > a.txt; {hold_once('agent')}"))
    old = workers.start(ana)
    shop.reached("agent")
    waiting = (
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
        "AND wait_event = 'advisory'"
    )
    with shop.world.locked():  # the lock then passes to the worker, which cannot give it back
        shop.release("agent")
        wait_until(lambda: shop.world.sql(waiting))
        stop(old)
    # Less than the minute that other writers may be silent for, which would outlast every lease.
    with closing(open_store(Home())) as db, db.write("shop", timeout=45):
        pass

    shop.world.idle("run-1", 2)
    assert workers.start(bob).wait(120) == 0
    journal = shop.world.snapshot()
    os.kill(old.pid, signal.SIGCONT)
    assert old.wait(120) == 0, old.output.read_text()
    assert shop.world.snapshot() == journal
    workers.assert_merged("R-0001")


def test_a_credential_is_never_pushed_and_keeps_its_run_in_that_clone(workers, shop):
    workers.configure(copy=[".env"])
    ana, bob = workers.worker("ana"), workers.worker("bob")
    ana.write(".env", f"API_TOKEN={(secret := os.urandom(12).hex())}\n")
    run = ana.cli("--json", "run", "start", shop.task("cat .env > a.txt; cat .env")).json
    assert (run["state"], run["reason"]) == ("failed", "credential_found")
    assert run["head"] not in workers.at_origin("cat-file", "--batch-all-objects", "--batch-check")
    assert run["branch"] not in workers.at_origin("for-each-ref")
    copies = shop.world.sql("SELECT tail, patch FROM run_logs, run_diffs")
    assert ("API_TOKEN" in copies[0]["tail"], secret in str(copies)) == (True, False)

    assert shop.operator.run_revise(run["id"], "Take it out")["reason"] == "no_worker"
    stuck = bob.cli("--json", "work", "--run", run["id"], "--anyone")
    assert stuck.json["error"]["code"] == "wrong_clone"


def test_a_merge_that_origin_refuses_waits_and_includes_later_pushes(workers, shop):
    ana = workers.worker("ana")
    rule = workers.origin / "hooks/update"
    rule.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    rule.chmod(0o755)
    run = ana.cli("--json", "run", "start", shop.task("echo good > a.txt")).json
    assert (run["state"], run["reason"], workers.merges()) == ("passed", "push_refused", [])

    rule.unlink()
    shop.world.git("pull", "--quiet", "origin", run["branch"])
    shop.world.write("b.txt", "a person's\n")
    shop.world.commit()
    shop.world.git("push", "--quiet", "origin", f"HEAD:{run['branch']}")
    merging = workers.start(ana, env=at_the_merge(shop, "hold merge", "before"))
    shop.reached("merge")
    later_push = shop.tip()
    shop.world.commit()
    shop.world.git("push", "--quiet", "origin", f"HEAD:{run['branch']}")
    shop.release("merge")
    assert merging.wait(120) == 0
    assert workers.at_origin("rev-parse", "main^2", run["branch"]).split() == [
        later_push,
        shop.tip(),
    ]
    assert f"pushed to {run['branch']} meanwhile are not" in shop.show()["detail"]


def test_what_is_pushed_while_a_worker_has_the_run_is_merged_with_it(workers, shop):
    workers.configure({"test": shop.shell("[ ! -e a.txt ] || hold check")})
    ana = workers.worker("ana")
    run = shop.fire(shop.task("echo good > a.txt"))
    working = workers.start(ana)
    shop.reached("check")
    branch = shop.show()["branch"]
    shop.world.git("pull", "--quiet", "origin", branch)
    shop.world.write("b.txt", "a person's\n")
    shop.world.commit()
    shop.world.git("push", "--quiet", "origin", f"HEAD:{branch}")
    shop.release("check")
    assert (working.wait(120), workers.merges()) == (0, [run])
    assert workers.at_origin("rev-parse", "main^2") == shop.tip()


def test_what_an_agent_had_not_committed_follows_a_stop_or_a_cancellation(workers, shop):
    ana, bob = workers.worker("ana"), workers.worker("bob")
    name = "$(basename $(dirname $HOME))"
    shop.fire(shop.task(f"echo good > {name}.txt; hold {name}"))
    stopped = workers.start(ana)
    shop.reached("ana")
    os.kill(stopped.pid, signal.SIGINT)
    assert stopped.wait(120) == 130

    cancelled = workers.start(bob)
    shop.reached("bob")
    shop.operator.run_cancel("R-0001")
    assert cancelled.wait(120) == 1
    run = shop.show()
    assert workers.at_origin("rev-parse", run["branch"]) == run["head"]
    assert shop.operator.run_diff("R-0001")["files"] == ["ana.txt", "bob.txt"]


def test_a_run_that_is_delivered_locally_is_not_taken_at_the_same_path_elsewhere(workers, shop):
    workers.configure(deliver="local")
    twin = workers.worker("twin")
    run = shop.fire(shop.task("echo good > a.txt"))
    elsewhere = twin.cli("--json", "work", "--anyone", "--run", run, cwd=shop.repo)
    assert elsewhere.json["error"]["code"] == "wrong_clone"


def test_clones_at_one_path_on_several_machines_keep_their_own_records(workers, shop):
    """Each takes its turn at the path, as if in a container."""
    world, path = shop.world, shop.world.root / "workspace"
    ana, bob, eve, new = (
        workers.connect(Machine(workers, n)) for n in ("ana", "bob", "eve", "new")
    )
    for machine in (eve, new):
        machine.git("remote", "set-url", "origin", "https://git.example/other")

    def there(machine, *arguments):
        machine.repo.rename(path)
        try:
            return machine.ok(*arguments, cwd=path)
        finally:
            path.rename(machine.repo)

    ana.write(".treadle/workflow.yaml", WORKFLOW)
    there(ana, "task", "add", "Publishes the workflow")
    there(bob, "init")
    there(eve, "init", "--id", "other")
    news = "SELECT project, seq FROM events WHERE kind LIKE 'project.%' ORDER BY project, seq"
    before = world.sql(news)
    for machine, status in ((bob, "idea"), (eve, "backlog"), (ana, "idea"), (bob, "idea")):
        assert there(machine, "task", "add", "More")["status"] == status
    assert world.sql(news) == before
    assert new.ok("init")["id"] == "other"


def test_another_worker_merges_the_pull_request_of_one_that_was_killed(engine, shop, github):
    github.ci = "pending"
    workers = Cluster(shop, github)
    workers.configure(ci_grace="1ms")
    ana, bob = workers.worker("ana"), workers.worker("bob")
    shop.fire(shop.task(f"echo good > a.txt; {hold_once('agent')}"))
    with closing(workers.start(ana)):
        shop.reached("agent")
        assert "refs/heads/treadle" not in workers.at_origin("for-each-ref")
        shop.release("agent")
        wait_until(lambda: "waiting for the CI" in shop.operator.run_logs("R-0001")["text"])
    github.ci = "green"
    assert workers.start(bob).wait(120) == 0
    assert (workers.merges(), len(github.pulls), shop.show()["state"]) == (["R-0001"], 1, "merged")
    assert "refs/treadle" not in workers.at_origin("for-each-ref")


def test_a_limit_pauses_the_lane_only_where_it_was_met(workers, shop):
    ana, bob = workers.worker("ana"), workers.worker("bob")
    script = 'case "$HOME" in */ana/*) exit 75;; esac; : > $TREADLE_TASK.txt'
    first, second = shop.task(script), shop.task(script)
    assert ana.cli("--json", "run", "start", first).json["reason"] == "agent_error"
    assert ana.cli("--json", "run", "start", second).json["error"]["code"] == "lane_paused"
    assert ["paused until" in each.cli("run", "lanes").out for each in (ana, bob)] == [True, False]
    assert bob.cli("--json", "run", "start", second).json["state"] == "merged"
    assert "paused until" not in ana.cli("run", "lanes", "--resume", "script").out
