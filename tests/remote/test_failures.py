"""Two hubs before one PostgreSQL, while hubs, the server and clocks go wrong."""

import itertools
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import psycopg
import pytest

from support.postgres import Server
from support.proxy import Disconnect, Proxy
from support.runs import wait_until
from support.team import Hub
from support.world import refused
from treadle import TreadleError
from treadle.store.postgres import Postgres

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)

WRONG_CLOCK = """
import time
ns, seconds = time.time_ns, time.time
time.time_ns, time.time = lambda: ns() + {0} * 10**9, lambda: seconds() + {0}
"""


@pytest.fixture(scope="module")
def postgres(postgres):
    """A server of our own, since it is crashed."""
    with closing(Server(postgres.programs)) as server:
        yield server


def second_hub(team, **env):
    return Hub(team.world, env={"TREADLE_HOME": str(team.world.root / "second-hub"), **env})


def titles(world):
    return sorted(row["title"] for row in world.sql("SELECT title FROM tasks"))


def test_a_claim_has_one_winner_across_hubs(engine, team):
    machines = [team.machine("ana"), team.machine("bob", hub=second_hub(team))]
    rivals = {f"agent-{n}": machines[n % 2].client(f"agent-{n}") for n in range(6)}
    for rival in rivals.values():
        rival.task_add("So that it is known here")
    waiting = "SELECT COUNT(*) AS n FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"

    def claim(handle, task):
        try:
            return rivals[handle].claim(task)["task"]["assignee"]
        except TreadleError as error:
            return error.code

    with ThreadPoolExecutor(len(rivals)) as pool:
        for task in team.world.add(3):
            with team.world.locked():  # until all of them wait for the lock
                tries = [pool.submit(claim, handle, task) for handle in rivals]
                wait_until(lambda: team.world.sql(waiting)[0]["n"] == len(rivals))
            outcomes = sorted(each.result() for each in tries)
            winner = team.world.client().task_show(task)["assignee"]
            assert outcomes == [winner] + ["held"] * 5
    assert len(team.world.sql("SELECT seq FROM events WHERE kind = 'task.claim'")) == 3
    assert team.world.client().audit()["ok"]


def test_a_write_whose_hub_is_killed_is_stored_once_by_the_other(engine, team):
    first, second, balancer = team.hub, second_hub(team), Proxy(team.world, team.hub)
    ana = team.machine("ana", hub=balancer).client()
    ana.task_add("Known")

    # The key is stored last, so the hub stops here with the task written and not committed.
    with (
        ThreadPoolExecutor(1) as pool,
        psycopg.connect(os.environ["TREADLE_DATABASE_URL"]) as obstacle,
    ):
        obstacle.execute("LOCK TABLE results IN EXCLUSIVE MODE")
        adding = pool.submit(ana.task_add, "Before the commit")
        wait_until(lambda: team.world.sql("SELECT pid FROM pg_locks WHERE NOT granted"))
        balancer.hub = second
        first.kill()
    assert adding.result()["id"] == "T-0002"

    def die_with_the_reply(step):
        assert "After the commit" in titles(team.world)
        balancer.hub, balancer.after = first, lambda step: None
        second.kill()
        raise Disconnect

    first.start()
    balancer.after = die_with_the_reply
    assert ana.task_add("After the commit")["id"] == "T-0003"
    assert second.process.poll() is not None
    assert titles(team.world) == ["After the commit", "Before the commit", "Known"]
    assert team.world.client().audit()["ok"]


def test_a_hub_that_stalls_in_a_write_loses_the_project_to_the_others(engine, local):
    """Its machine has lost power or is suspended, so the server sees no end to the connection."""
    with (
        closing(Postgres(os.environ["TREADLE_DATABASE_URL"], timeout=0.25)) as stalled,
        refused("store_unavailable"),
        stalled.write("shop"),
    ):
        stalled.run("UPDATE projects SET repository = 'half done'")
        added = local.client().task_add("Goes ahead")
    assert added["id"] == "T-0001"
    assert local.sql("SELECT repository FROM projects") == [{"repository": "shop"}]


def test_a_crash_of_postgresql_under_load_loses_nothing_acknowledged(engine, team, postgres):
    hubs = [team.hub, second_hub(team)]
    machines = [team.machine(name, hub=hub) for name, hub in zip(("ana", "bob"), hubs, strict=True)]
    acknowledged, failures, enough = [{} for _ in range(4)], [], threading.Event()

    def write(number):
        client = machines[number % 2].client(f"writer-{number}")
        for title in (f"{number}.{n}" for n in itertools.count()):
            while title not in acknowledged[number]:
                try:
                    acknowledged[number][title] = client.task_add(title, key=title)["id"]
                except TreadleError as error:
                    failures.append(error.code)
                    if error.code != "store_unavailable":
                        raise
            if enough.is_set():
                return

    def each_writes_more(writers):
        counts = [len(own) + 3 for own in acknowledged]
        wait_until(
            lambda: (
                any(writer.done() for writer in writers)
                or all(len(own) >= count for own, count in zip(acknowledged, counts, strict=True))
            )
        )

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, number) for number in range(4)]
        try:
            each_writes_more(writers)
            postgres.stop("immediate")
            try:
                wait_until(lambda: failures)
            finally:
                postgres.start()
            each_writes_more(writers)
        finally:
            enough.set()
    for writer in writers:
        writer.result()
    stored = team.world.client().task_list(limit=10_000)["items"]
    promised = sorted(pair for own in acknowledged for pair in own.items())
    assert sorted((task["title"], task["id"]) for task in stored) == promised
    assert [hub.process.poll() for hub in hubs] == [None, None]
    assert team.world.client().audit()["ok"]


def test_leases_go_by_the_clock_of_the_database(engine, team):
    def clock(hours):
        folder = team.world.root / f"clock{hours}"
        team.world.write("sitecustomize.py", WRONG_CLOCK.format(hours * 3600), folder)
        return {"PYTHONPATH": str(folder)}

    ana, bob = team.machine("ana"), team.machine("bob", hub=second_hub(team, **clock(+5)))
    anas, bobs = team.world.add(2)
    ana.ok("claim", anas, "--minutes", "30", env=clock(-5))
    bob.client().claim(bobs, minutes=30)
    for event in ana.client().log()["items"]:
        assert abs(datetime.fromisoformat(event["at"]).timestamp() - time.time()) < 600

    for rival, holder, task in ((bob, "ana", anas), (ana, "bob", bobs)):
        team.world.idle(holder, 25)
        with refused("held"):
            rival.client().claim(task)
        team.world.idle(holder, 10)
        assert rival.client("heir-of-" + holder).claim(task)["task"]["assignee"] != holder
