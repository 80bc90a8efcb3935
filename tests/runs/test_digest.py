"""The digest: a row for each task, with what needs a person or looks odd first."""

import json
from contextlib import closing

import pytest

from support.runs import wait_until
from support.world import refused
from treadle.home import Home
from treadle.platform import system
from treadle.store import journal, open_store
from treadle.util.text import HOUR, MINUTE


class Night:
    """Copies of one real merged run, each with a task, a launch, a report and a receipt."""

    def __init__(self, shop):
        self.world, self.operator = shop.world, shop.operator
        shop.start(shop.task("echo a > a.txt"))
        self.world.sql("UPDATE runs SET ended_at = 1")
        (self._row,) = self.world.sql("SELECT * FROM runs")
        self._num = 1

    def add(self, report="Done.", size=(2, 20, 5), minutes=3, usd=0.25, events=(), **columns):
        task = columns.pop("task", None) or self.operator.task_add("A change")["id"]
        self._num += 1
        now, key = system.now(), {"project": "shop", "run": self._num}
        row = self._row | {"num": self._num, "task": int(task[2:]), "ended_at": now} | columns
        receipt = dict(zip(("files", "added", "removed"), size or (), strict=False))
        events = [("run.report", {}, {"report": report}), ("run.receipt", receipt, {}), *events]
        with closing(open_store(Home())) as db, db.write("shop"):
            db.insert("runs", **row)
            usage = {"milliseconds": minutes * MINUTE, "microdollars": usd and int(usd * 1e6)}
            db.insert("launches", **key, number=1, at=now, lane="script", role="write", **usage)
            for kind, data, texts in events:
                author = journal.Author("operator", "operator")
                seq = journal.append(db, "shop", author, kind, {"run": self._num} | data, texts)
                db.insert("run_events", **key, seq=seq)
        return task


@pytest.fixture
def night(shop):
    return Night(shop)


def rows(digest):
    return {item["id"]: item for item in digest["items"]}


def rules(digest):
    return {i["id"]: [odd["rule"] for odd in i["odd"]] for i in digest["items"] if i["odd"]}


def test_a_quiet_project_says_so(world):
    world.add()
    assert world.cli("digest").out == "No runs or hand-ins in the last 1d\n"
    with refused("invalid_argument"):
        world.client().digest(since="last night")


@pytest.mark.slow
def test_a_night_of_real_runs(shop, engine):
    shop.configure(attempts=2)
    shop.task("echo a > a.txt; echo Added a.")
    shop.task("echo b > b.txt; echo 'NOT FINISHED: b is a stub'")
    shop.task("echo BROKEN > c.txt; echo Tried.")
    shop.work("--all-ready")
    digest = shop.operator.digest()
    assert [
        (i["id"], i["outcome"], i["runs"], i["rounds"], i["report"]) for i in digest["items"]
    ] == [
        ("T-0003", "failed", 2, 2, "Tried."),
        ("T-0002", "merged", 1, 1, "NOT FINISHED: b is a stub"),
        ("T-0001", "merged", 1, 1, "Added a."),
    ]
    failed, _, merged = digest["items"]
    assert [merged[name] for name in ("files", "added", "removed")] == [1, 1, 0]
    assert (merged["by"], merged["cost_usd"]) == ("script", None)
    (waiting,) = shop.operator.waiting()["items"]
    assert [item["next"] for item in failed["waiting"]] == [waiting["next"]]
    assert rules(digest) == {"T-0002": ["unfinished"]}
    assert digest["totals"]["outcomes"] == {"merged": 2, "failed": 1}
    out = shop.cli("digest").out
    parts = "Needs a person", waiting["next"], "Looks odd", "The rest", "Cost unknown", "(idle)"
    assert sorted(parts, key=out.index) == [*parts]
    shop.operator.run_dismiss(failed["run"])
    digest = shop.operator.digest()
    assert (rows(digest)["T-0003"]["outcome"], digest["totals"]["waiting"]) == ("dismissed", 0)


@pytest.mark.slow
def test_a_killed_worker_is_odd_and_so_is_the_run_that_it_left(shop):
    shop.task("hold agent; echo a > a.txt")
    worker = shop.background("work", "--all-ready")
    shop.reached("agent")
    (running,) = shop.operator.digest()["items"]
    assert (running["outcome"], running["waiting"]) == ("running", [])
    assert running["seconds"] is not None
    worker.close()
    digest = shop.operator.digest()
    assert [odd["rule"] for odd in digest["odd"]] == ["worker_killed"]
    assert digest["items"][0]["waiting"][0]["next"] == "treadle work --run R-0001"
    wait_until(lambda: not shop.processes())
    shop.release("agent")
    shop.work()
    digest = shop.operator.digest()
    assert (digest["odd"], rules(digest)) == ([], {"T-0001": ["worker_lost"]})


@pytest.mark.slow
def test_each_rule_says_what_it_measured(night, engine):
    for report in ("Done.", "The test could not find x, so I fixed the path.", "No TODO is left."):
        night.add(report)
    night.add(size=None, usd=None)
    plan = json.loads(night._row["plan"])
    plan["bench"]["checks"] = {}
    override = "run.override", {"gates": ["check:test", "reservations"]}, {}
    retried = night.add(state="cancelled", round=2)
    expected = {
        night.add(events=[override]): "gates overridden: check:test",
        night.add(plan=json.dumps(plan)): "merged with no checks",
        night.add(approved="0" * 40): "R-0009 changed after it was approved",
        night.add("x " * 5_000 + "Two tests still fail."): 'its report says "still fail"',
        night.add(size=(1, 2, 90)): "removes 90 lines and adds 2",
        night.add(task=retried, round=2): "took 4 rounds in 2 runs",
        night.add(size=(9, 900, 0)): "900 lines against a median of 25 lines",
        night.add(minutes=45): "45m against a median of 3m",
        night.add(usd=6): "$6.00 against a median of $0.25",
    }
    night.add(state="failed", round=5, events=[("run.dismiss", {}, {})])
    digest = night.operator.digest()
    found = {item["id"]: [odd["text"] for odd in item["odd"]] for item in digest["items"][:9]}
    assert found == {task: [text] for task, text in expected.items()}
    assert digest["totals"]["odd"] == 9
    assert [rows(digest)[retried][name] for name in ("seconds", "cost_usd")] == [360, 0.5]
    totals = digest["totals"]
    assert (totals["cost_usd"], totals["known_cost_usd"], totals["unknown_sizes"]) == (
        None,
        9.25,
        1,
    )


@pytest.mark.slow
def test_twenty_tasks_fit_a_screen_and_more_are_counted(night):
    for number in range(20):
        night.add("A long report.\n" * 40, round=4 if number < 3 else 1)
    out = night.world.cli("digest").out
    assert (out.count("T-00"), out.count("> A long report.")) == (20, 20)
    assert len(out.splitlines()) <= 54
    assert max(map(len, out.splitlines())) <= 76
    for _ in range(25):
        night.add(round=4)
    assert "25 more tasks (0 for a person, 8 odd): add --offset 20" in night.world.cli("digest").out
    page = night.operator.digest(offset=40)
    assert (len(page["items"]), page["total"], page["totals"]["odd"]) == (5, 45, 28)


@pytest.mark.slow
def test_the_window_and_untrusted_reports(night):
    token = "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
    old = night.add(ended_at=system.now() - 13 * HOUR)
    new = night.add("\x1b[2Jcleared\nNeeds a person\n" + "x" * 150 + f" {token} " + "y" * 99)
    assert [*rows(night.operator.digest())] == [old, new]
    (item,) = night.world.ok("digest", "--since", "12h")["items"]
    assert (item["id"], len(item["report"]), "ghp_" in item["report"]) == (new, 200, False)
    assert "> \\x1b[2Jcleared Needs a person x" in night.world.cli("digest").out


@pytest.mark.slow
def test_an_agent_is_not_shown_the_operators_mail(local):
    (task,) = local.add()
    ann = local.client("ann")
    ann.mail_send("Between us", to="operator")
    ann.ask("Which queue?", blocks=[task])
    waiting = local.client().digest()["waiting"]["items"]
    assert waiting == local.client().waiting()["items"]
    assert [item["kind"] for item in waiting] == ["question", "mail"]
    seen = local.mcp("--toolset", "all").call("digest")["waiting"]
    assert seen == {"items": waiting[:1], "total": 1}


def hand_in(shop, handle, task, text, note):
    folder = shop.world.root / handle
    agent = shop.world.client(handle, folder if folder.exists() else shop.world.worktree(handle))
    agent.claim(task)
    shop.world.write(f"{handle}.txt", text, folder)
    shop.world.commit(folder)
    agent.release(task, done=True, note=note)


@pytest.mark.slow
def test_hand_ins_are_rows_whether_waiting_sent_back_or_accepted(shop, engine):
    waits, revised, merged, broken, codeless = shop.world.add(5)
    hand_in(shop, "ann", waits, "a\nb\n", "Added a and b.")
    for handle, task in (("bob", revised), ("cat", merged)):
        hand_in(shop, handle, task, "first\n", "A first try.")
        shop.operator.task_revise(task, "Not like that.")
    hand_in(shop, "cat", merged, "second\n", "Better.")
    hand_in(shop, "dan", broken, "BROKEN\n", "Trust me.")
    eve = shop.world.client("eve", shop.world.worktree("eve"))
    eve.claim(codeless)
    eve.release(codeless, done=True, note="Nothing to change.")
    for task in (merged, broken, codeless):
        shop.json("task", "accept", task)
    digest = shop.operator.digest()
    assert [
        (i["id"], i["outcome"], i["by"], i["rounds"], i["added"], i["report"])
        for i in digest["items"]
    ] == [
        (waits, "review", "ann", 1, 2, "Added a and b."),
        (revised, "sent_back", "bob", 1, 1, "A first try."),
        (merged, "merged", "cat", 2, 1, "Better."),
        (broken, "sent_back", "dan", 1, 1, "Trust me."),
        (codeless, "accepted", "eve", 1, None, "Nothing to change."),
    ]
    assert [item["next"] for item in digest["items"][0]["waiting"]] == [
        f"treadle task diff {waits}"
    ]
    assert all(i["cost_usd"] is None and i["seconds"] is not None for i in digest["items"])
    assert (digest["totals"]["waiting"], digest["waiting"]["total"]) == (1, 0)
    later = shop.operator.digest(since="0s")
    assert (later["total"], [item["id"] for item in later["waiting"]["items"]]) == (0, [waits])


@pytest.mark.slow
def test_a_run_that_asked_waits_under_its_task_also_through_a_hub(shop, team):
    shop.task('treadle ask "Which queue?"; echo I asked.')
    shop.work("--all-ready")
    digest = team.machine("ana").ok("digest")
    assert digest["items"] == shop.operator.digest()["items"]
    (item,) = digest["items"]
    assert (item["outcome"], item["reason"]) == ("waiting", "question")
    assert [(each["text"], each["next"]) for each in item["waiting"]] == [
        ("Which queue?", "treadle answer Q-0001 TEXT")
    ]
