"""`treadle work`: what it takes, in which order, and within which limits."""

import os
import pty
import signal
import threading
from contextlib import suppress

import pytest

from support.runs import outcome, wait_until
from support.world import TREADLE, refused
from treadle.runs.settings import Lane
from treadle.runs.worker.budget import Budget, BudgetExceeded

OWN_FILE = ": > $TREADLE_TASK.txt"


@pytest.mark.slow
def test_a_graph_is_merged_in_dependency_and_priority_order(engine, shop):
    low = shop.task(OWN_FILE, priority=3)
    first = shop.task(f"{OWN_FILE}; echo The rates are in cents.", priority=1)
    after = shop.task(f"test -e {first}.txt && {OWN_FILE}", after=[first], priority=0)
    liar = shop.task("echo Done", priority=4)
    shop.task(OWN_FILE, after=[liar])
    worked = shop.work("--all-ready", "--jobs", "1")
    assert [run["task"] for run in worked["runs"]] == [first, after, low, liar, liar]
    assert (worked["status"], worked["reason"]) == (1, "idle")
    assert (worked["left"], len(shop.merges())) == ({liar: "2 runs failed"}, 3)
    assert "The rates are in cents." in shop.prompt("R-0002")

    runs = shop.operator.status()["runs"]
    assert (runs["states"], runs["reasons"]) == ({"merged": 3, "failed": 2}, {"no_change": 2})
    assert (runs["cost_usd"], runs["disk_bytes"] > 0) == (None, True)
    assert [need["id"] for need in shop.operator.waiting()["items"]] == ["R-0005"]
    shop.script(liar, OWN_FILE)
    words = shop.cli("status").out
    for expected in ("3 merged", "2 failed (2 no_change)", "unknown", "in worktrees", "(idle)"):
        assert expected in words
    shop.operator.task_note(liar, "Try it this way")
    assert (shop.work("--all-ready")["ok"], len(shop.merges())) == (True, 5)


@pytest.mark.slow
def test_a_run_cannot_select_work(shop):
    other = shop.task(OWN_FILE)
    commands = f"treadle task edit {other} --label night; treadle task add More --label night"
    shop.task(f"{commands}; hold agent; {OWN_FILE}", labels=["night"])
    worker = shop.background("work", "--label", "night", "--until-idle", "--jobs", "1")
    shop.reached("agent")
    shop.world.client("ann").task_add("Unseen lane", labels=["night", "lane:judge"])
    shop.release("agent")
    assert (worker.wait(120), shop.operator.run_list()["total"]) == (1, 1)
    for words in ("T-0003 is left to you: run-1 added it", "T-0004 is left to you: its lane"):
        assert words in worker.output.read_text()


@pytest.mark.slow
def test_a_report_that_cannot_close_its_task_is_asked_for_once(shop):
    shop.world.write(".treadle/workflow.yaml", "statuses: [todo, doing, done]")
    # Only the expected runs report, so that a loop would end.
    task = shop.task("case $TREADLE_RUN in R-000[23]) echo It is sound.;; esac")
    assert shop.start(task)["reason"] == "no_change"
    shop.operator.task_update(task, labels=["read-only"])
    for run in ("R-0002", "R-0003"):
        worked = shop.work("--all-ready")
        assert [(each["id"], each["state"]) for each in worked["runs"]] == [(run, "completed")]
        assert f"{run} has given its report" in worked["left"][task]
        shop.operator.task_note(task, "Look again")


def test_it_uses_no_lane_or_reviewer_that_it_did_not_show(shop):
    lanes = {"other": shop.lane("$TREADLE_TASK")}
    shop.configure(lanes=lanes, merge="manual")
    shop.task(f"hold agent; {OWN_FILE}")
    shop.task(OWN_FILE)
    shop.task(OWN_FILE, labels=["lane:other"])
    worker = shop.background("work", "--all-ready", "--until-idle", "--jobs", "1")
    shop.reached("agent")
    lanes["script"] = shop.lane("$TREADLE_TASK", model="dearer")
    shop.configure(lanes=lanes, merge="manual", reviewers=["judge"])
    shop.release("agent")
    assert (worker.wait(120), shop.operator.run_list()["total"]) == (1, 1)
    for words in ("T-0002 is left to you: its lane, script", "T-0003 is left to you: its reviewer"):
        assert words in worker.output.read_text()


def test_it_stops_when_someone_breaks_the_target_meanwhile(shop):
    shop.configure(merge="manual")
    shop.task(f"hold agent; {OWN_FILE}")
    shop.task(OWN_FILE)
    worker = shop.background("work", "--all-ready", "--jobs", "1")
    shop.reached("agent")
    shop.world.write("old.txt", "BROKEN\n")
    shop.world.commit()
    shop.release("agent")
    assert (worker.wait(120), shop.operator.run_list()["total"]) == (1, 1)
    assert "(base_failed)" in worker.output.read_text()


def test_all_ready_is_refused_in_a_project_of_several_repositories(shop):
    shop.world.client(folder=shop.world.make_repo("site")).init("shop")
    assert shop.cli("--json", "work", "--all-ready").json["error"]["code"] == "several_repositories"


@pytest.mark.slow
def test_it_takes_only_what_was_fired_or_selected_and_no_expired_claim(shop):
    track = shop.task(OWN_FILE, labels=["chore"])
    middle = shop.task(OWN_FILE, parent=track)
    below, labelled = shop.task(OWN_FILE, parent=middle), shop.task(OWN_FILE, labels=["chore"])
    expired, fired = shop.task(OWN_FILE, labels=["chore"]), shop.task(OWN_FILE)
    shop.world.client("ann").claim(expired, minutes=1)
    shop.world.idle("ann", 5)
    assert shop.operator.task_show(expired)["ready"]
    shop.operator.run_stage(shop.task(OWN_FILE))
    shop.fire(fired)
    refusal = shop.cli("--json", "--as", "ann", "work", "--all-ready")
    assert refusal.json["error"]["code"] == "operator_only"
    for flags, task in (([], fired), (["--label", "chore"], labelled), (["--track", track], below)):
        assert [run["task"] for run in shop.work(*flags)["runs"]] == [task]


def test_it_says_what_it_may_do_and_stops_without_sound_checks(shop):
    shop.task(OWN_FILE, "Fix the cart")
    shop.configure({})
    ran = shop.cli("work", "--all-ready", "--jobs", "3")
    assert (ran.status, "has no checks" in ran.err) == (3, True)
    for expected in ("T-0001  Fix the cart", "NO sandbox", "3 at once", "as soon as it passes"):
        assert expected in ran.out
    shop.world.write("old.txt", "BROKEN\n")
    shop.world.commit()
    shop.configure()
    assert shop.work("--all-ready", "--dry-run")["reason"] == "dry_run"
    worked = shop.json("work", "--all-ready")
    assert (worked["status"], worked["reason"]) == (1, "base_failed")
    assert "old.txt:1:BROKEN" in worked["detail"]
    assert shop.operator.status()["runs"]["work"]["reason"] == "base_failed"
    assert shop.operator.run_list()["total"] == 0


@pytest.mark.slow
def test_jobs_and_exclusive_paths_limit_what_runs_at_once(shop):
    script = 'hold $TREADLE_TASK; echo $PORT > "src/$TREADLE_TASK"'
    shop.task(script, labels=["reserve:src/T-000[12]"])
    shop.task(script, labels=["reserve:src/T-0002"])
    for _ in range(2):
        shop.task(script)
    worker = shop.background("work", "--all-ready", "--jobs", "2", "--until-idle")

    def at_work():
        return {run["task"] for run in shop.operator.run_list()["items"] if not run["ended"]}

    shop.reached("T-0001")
    shop.reached("T-0003")
    assert at_work() == {"T-0001", "T-0003"}
    shop.release("T-0003")
    shop.reached("T-0004")
    assert at_work() == {"T-0001", "T-0004"}
    for task in ("T-0001", "T-0002", "T-0004"):
        shop.release(task)
    assert (worker.wait(120), len(shop.merges())) == (0, 4)
    assert (shop.repo / "src/T-0001").read_text() != (shop.repo / "src/T-0003").read_text()
    assert "\x1b" not in worker.output.read_text()


@pytest.mark.slow
def test_a_budget_needs_estimates_and_is_never_exceeded(shop):
    for _ in range(4):
        shop.task(OWN_FILE)
    ran = shop.cli("--json", "work", "--all-ready", "--budget", "1")
    assert (ran.status, ran.json["error"]["code"]) == (2, "estimate_needed")
    lanes = {"script": shop.lane("$TREADLE_TASK", estimate=0.4)}
    shop.configure(lanes=lanes | {"judge": shop.lane("review", estimate=0.1)}, reviewers=["judge"])
    worked = shop.json("work", "--all-ready", "--budget", "1.4")
    assert (worked["reason"], worked["spent_usd"], len(shop.merges())) == ("budget", 1.0, 2)
    assert shop.operator.run_list()["total"] == 2
    assert all(words in shop.cli("status").out for words in ("(budget)", "$1.00"))


def test_a_further_round_that_the_budget_cannot_cover_ends_the_run(shop):
    shop.configure(lanes={"script": shop.lane("$TREADLE_TASK", estimate=1)}, rounds=2)
    shop.task("echo BROKEN > a.txt")
    worked = shop.work("--all-ready", "--budget", "1.5")
    assert ([run["reason"] for run in worked["runs"]], worked["spent_usd"]) == (["budget"], 1)
    assert worked["reason"] == "budget"


def test_a_lanes_own_cost_limit_skips_only_that_task_when_there_is_no_budget(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.folder), prepend=os.pathsep)
    result = '{"type": "result", "subtype": "error_max_budget_usd", "is_error": true}'
    shop.script("claude", f"#!/bin/sh\ncat > /dev/null; echo '{result}'; exit 1").chmod(0o755)
    shop.configure(lanes={"capped": {"host": "claude", "arguments": ["--max-budget-usd", "1"]}})
    capped = shop.task("", labels=["lane:capped"])
    shop.task(OWN_FILE)
    worked = shop.work("--all-ready", "--jobs", "1")
    assert [outcome(run) for run in worked["runs"]] == [("failed", "budget"), ("merged", None)]
    assert (worked["reason"], [*worked["left"]]) == ("idle", [capped])


def test_a_run_that_work_stages_itself_is_not_marked_unverified(shop):
    # Taking a run clears the mark, so a trigger records it as the run is staged.
    shop.world.sql("CREATE TABLE marks (num INTEGER, mark INTEGER)")
    record = "INSERT INTO marks VALUES (NEW.num, NEW.is_hearsay)"
    shop.world.sql(f"CREATE TRIGGER record_mark AFTER INSERT ON runs BEGIN {record}; END")
    shop.task(OWN_FILE)
    assert (shop.work("--all-ready")["ok"], shop.merges()) == (True, ["R-0001"])
    assert [(row["num"], row["mark"]) for row in shop.world.sql("SELECT * FROM marks")] == [(1, 0)]


def test_hosts_that_report_their_cost_share_what_is_left():
    budget, claude, codex = (
        Budget(10),
        Lane("claude", name="c"),
        Lane("codex", name="x", estimate=1),
    )
    lanes = [claude, codex]
    for run in (1, 2):
        budget.reserve_round(run, lanes)
    assert all(budget.try_reserve_launch(run, lanes, 0) for run in (1, 2))
    assert [budget.launch_limit(run, lanes) for run in (1, 2)] == [pytest.approx(4)] * 2
    assert not budget.can_afford(lanes)
    budget.charge(1, lanes, 0.5)
    assert budget.can_afford(lanes)
    cheap = [Lane(command=("x",), name="cheap", estimate=0.1)]
    small = Budget(1.2)
    small.reserve_round(1, cheap)
    small.charge(1, cheap, 1)
    assert not small.can_afford(cheap)  # a reported cost outweighs the estimate
    budget.charge(2, lanes, None)
    assert budget.spent == pytest.approx(4.5)
    with pytest.raises(BudgetExceeded):
        budget.try_reserve_launch(1, [Lane("codex", name="dear", estimate=5)], 0)


@pytest.mark.slow
def test_it_stops_taking_tasks_while_too_many_wait_for_a_merge(shop):
    shop.configure(merge="manual", max_waiting=2)
    for _ in range(3):
        shop.task(OWN_FILE)
    worked = shop.work("--all-ready")
    assert worked["reason"] == "max_waiting"
    assert [run["state"] for run in worked["runs"]] == ["passed"] * 2
    fired = shop.fire("T-0003")
    assert (shop.work()["reason"], shop.show(fired)["state"]) == ("max_waiting", "queued")
    shop.world.git("merge", "--quiet", worked["runs"][0]["branch"])
    assert [run["state"] for run in shop.work()["runs"]] == ["merged", "passed"]


@pytest.mark.slow
def test_runs_started_one_by_one_keep_to_the_limit_on_jobs(shop):
    shop.configure(jobs=1)
    first = shop.background("run", "start", shop.task(f"hold agent; {OWN_FILE}"))
    shop.reached("agent")
    second = shop.background("run", "start", shop.task(OWN_FILE))
    wait_until(lambda: "the limit" in second.output.read_text())
    assert (shop.show("R-0002")["state"], shop.show("R-0002")["reason"]) == ("queued", "jobs")
    shop.release("agent")
    assert (first.wait(120), second.wait(120)) == (0, 0)


def test_ctrl_c_stops_cleanly_and_the_next_worker_resumes(shop):
    task = shop.task("echo once >> a.txt; sleep 600 & hold agent")
    worker = shop.background("work", "--all-ready")
    shop.reached("agent")
    os.kill(worker.pid, signal.SIGINT)
    assert (worker.wait(120), shop.processes()) == (130, [])
    assert "Traceback" not in worker.output.read_text()
    assert (shop.show()["state"], shop.show()["has_worker"]) == ("queued", False)
    assert shop.operator.status()["runs"]["work"]["reason"] == "interrupted"
    with refused("held"):
        shop.world.client("ann").claim(task)
    shop.release("agent")
    assert shop.work()["ok"]
    assert (shop.repo / "a.txt").read_text() == "once\nonce\n"
    assert "was interrupted" in shop.prompt()


@pytest.mark.slow
def test_a_terminal_gets_a_live_view(shop):
    shop.task(f"hold agent; {OWN_FILE}", "Fix [red]the\x1b]0;x\x07 cart")
    ours, theirs = pty.openpty()
    command = [TREADLE, "work", "--all-ready", "--until-idle"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "140"}
    worker = shop.world.spawn(*command, cwd=shop.repo, env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = bytearray()

    def watch():
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while data := terminal.read(4096):
                screen.extend(data)

    (watcher := threading.Thread(target=watch)).start()
    wait_until(lambda: b"1 at work" in screen, screen.decode)
    shop.release("agent")
    assert worker.wait(120) == 0
    watcher.join()
    assert (b"Fix [red]the" in screen, b"\x1b]0;x" in screen) == (True, False)
    assert screen.rindex(b"\x1b[?25h") > screen.rindex(b"\x1b[?25l")  # the cursor is back
