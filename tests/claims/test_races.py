"""Real processes, released together."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import pytest

from support.forks import Fork
from support.world import TREADLE

RACERS = 16
HANDLES = [f"racer-{n}" for n in range(RACERS)]

RACER = """
import json, os, sys
import treadle.store.postgres  # now, or the slow import would spread out a race's start
from treadle import Client, TreadleError

clients, gun = {}, os.open(sys.argv[1], os.O_RDONLY)
for line in sys.stdin:
    order = json.loads(line)
    os.environ.clear()
    os.environ.update(order["env"])
    who = (order["folder"], order["handle"])
    if who not in clients:
        for client in clients.values():
            client.close()
        clients = {who: Client(order["folder"], handle=order["handle"])}
    print("ready", flush=True)
    os.read(gun, 1)
    try:
        outcome = getattr(clients[who], order["operation"])(**order["arguments"])
    except TreadleError as error:
        outcome = error.as_json()
    except Exception as error:
        outcome = {"error": {"code": repr(error)}}
    print(json.dumps(outcome), flush=True)
"""


class Racers:
    """Processes that outlive a race, because starting them takes far longer than running it."""

    def __init__(self, cleanup, forks, gun):
        os.mkfifo(gun)
        self._gun = os.open(gun, os.O_RDWR)
        cleanup.callback(os.close, self._gun)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", RACER, str(gun)]
        self._processes = []
        for _ in range(RACERS):
            process = Fork(forks, command, cwd=gun.parent, env={}, **pipes)
            self._processes.append(cleanup.enter_context(process))
            cleanup.callback(process.kill)

    def race(self, orders):
        for process, order in zip(self._processes, orders, strict=True):
            print(json.dumps(order), file=process.stdin, flush=True)
        assert {process.stdout.readline() for process in self._processes} == {"ready\n"}
        # A racer reads one byte a race, and cannot ask for another before its next order.
        os.write(self._gun, bytes(RACERS))
        return [json.loads(process.stdout.readline()) for process in self._processes]


@pytest.fixture(scope="module")
def race(forks, tmp_path_factory):
    with ExitStack() as cleanup:
        yield Racers(cleanup, forks, tmp_path_factory.mktemp("race") / "gun").race


def order(folder, handle, operation, env=None, **arguments):
    return {
        "folder": str(folder),
        "handle": handle,
        "operation": operation,
        "arguments": arguments,
        "env": os.environ | (env or {}),
    }


def codes(outcomes):
    return Counter(outcome["error"]["code"] if "error" in outcome else "ok" for outcome in outcomes)


def winners(outcomes):
    return [outcome["task"] for outcome in outcomes if "error" not in outcome]


@pytest.mark.slow
def test_sixteen_processes_race_for_a_task_and_one_wins_every_round(world, race):
    operator, folders = world.client(), [world.repo, world.worktree("other")] * (RACERS // 2)
    for task in world.add(20):
        outcomes = race(
            order(folder, handle, "claim", task=task)
            for folder, handle in zip(folders, HANDLES, strict=True)
        )
        assert codes(outcomes) == {"ok": 1, "held": RACERS - 1}
        (won,) = winners(outcomes)
        assert {o["error"]["holder"] for o in outcomes if "error" in o} == {won["assignee"]}
        stored = operator.task_show(task)
        assert (stored["assignee"], stored["rev"]) == (won["assignee"], 2)
    assert operator.audit()["ok"]


def test_a_race_through_the_command_line_has_one_winner(world):
    (task,) = world.add()
    # Each waits for its note on standard input, so closing those releases them together.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [TREADLE, "--json", "claim", task, "--note", "-", "--as"]
    processes = [world.fork(*command, handle, cwd=world.repo, **pipes) for handle in HANDLES]
    for process in processes:
        process.stdin.write(b"mine")
    for process in processes:
        process.stdin.close()
    assert codes(json.load(p.stdout) for p in processes) == {"ok": 1, "held": RACERS - 1}
    assert sorted(process.wait() for process in processes) == [0] + [3] * (RACERS - 1)


def test_claiming_the_next_task_never_hands_one_out_twice(world, race):
    tasks = world.add(40)
    orders = [order(world.repo, handle, "claim", next=True) for handle in HANDLES]
    outcomes = race(orders) + race(orders) + race(orders)
    assert codes(outcomes) == {"ok": 40, "nothing_ready": 8}
    handed_out = sorted((task["id"], task["assignee"]) for task in winners(outcomes))
    assert [task for task, _ in handed_out] == tasks
    assert [(t["id"], t["assignee"]) for t in world.client().task_list()["items"]] == handed_out


def test_a_lapsed_claim_is_taken_over_once(world, race):
    (task,) = world.add()
    world.client("ann").claim(task, minutes=1)
    world.idle("ann", 2)
    outcomes = race(order(world.repo, handle, "claim", task=task) for handle in HANDLES)
    assert codes(outcomes) == {"ok": 1, "held": RACERS - 1}


def test_overlapping_exclusive_claims_have_one_winner(world, race):
    for folder in ("one", "two", "three"):
        globs = [f"{folder}/{glob}" for glob in ("**", "a*.py", "*b.py", "ab.py")] * (RACERS // 4)
        outcomes = race(
            order(world.repo, handle, "claim", task=task, touches=[glob], exclusive=True)
            for handle, task, glob in zip(HANDLES, world.add(RACERS), globs, strict=True)
        )
        assert codes(outcomes) == {"ok": 1, "paths_reserved": RACERS - 1}
    assert world.client().task_list(status="running")["total"] == 3


def test_one_of_many_edits_of_one_revision_is_stored(world, race):
    (task,) = world.add()
    outcomes = race(
        order(world.repo, handle, "task_update", task=task, title=handle, expected_rev=1)
        for handle in HANDLES
    )
    assert codes(outcomes) == {"ok": 1, "stale": RACERS - 1}


def test_racing_links_cannot_close_a_cycle(world, race):
    tasks = world.add(RACERS)
    outcomes = race(
        order(world.repo, handle, "task_update", task=tasks[n], after=[tasks[n - 1]])
        for n, handle in enumerate(HANDLES)
    )
    assert codes(outcomes) == {"ok": RACERS - 1, "cycle": 1}


def test_racing_to_make_the_store_gives_one_project(engine, blank, race):
    outcomes = race([order(blank.repo, None, "init")] * RACERS)
    assert codes(outcomes) == {"ok": RACERS}
    assert Counter((o["id"], o["created"]) for o in outcomes) == {
        ("shop", True): 1,
        ("shop", False): RACERS - 1,
    }
    assert len(blank.sql("SELECT * FROM store")) == 1
    assert not (blank.home / "backups").exists()  # nobody met it half made
    kinds = [event["kind"] for event in blank.client().log()["items"]]
    assert kinds == ["project.clone", "project.create"]
    assert blank.client().audit()["ok"]


def test_readers_that_race_the_first_open_see_no_project_or_a_whole_one(engine, blank, race):
    orders = [order(blank.repo, None, "init"), order(blank.repo, None, "task_list")]
    outcomes = race(orders * (RACERS // 2))
    assert codes(outcomes[::2]) == {"ok": RACERS // 2}
    assert set(codes(outcomes[1::2])) <= {"ok", "no_project"}


def test_namesakes_that_race_to_start_get_a_project_each(engine, blank, race):
    folders = [blank.make_repo(f"{n}/shop") for n in range(4)] * (RACERS // 4)
    outcomes = race(order(folder, None, "init") for folder in folders)
    assert codes(outcomes) == {"ok": RACERS}
    ids = [outcome["id"] for outcome in outcomes]
    assert ids == ids[:4] * (RACERS // 4)
    assert sorted(ids[:4]) == ["shop", "shop-2", "shop-3", "shop-4"]


def test_one_session_that_registers_many_times_at_once_gets_one_handle(world, race):
    outcomes = race([order(world.repo, None, "whoami", {"CODEX_SESSION_ID": "one"})] * RACERS)
    assert [outcome.get("handle") for outcome in outcomes] == ["codex-1"] * RACERS
    assert len(world.sql("SELECT * FROM actors WHERE session IS NOT NULL")) == 1


def test_many_sessions_that_register_at_once_get_a_handle_each(world, race):
    outcomes = race(order(world.repo, None, "whoami", {"CODEX_SESSION_ID": h}) for h in HANDLES)
    assert {o.get("handle") for o in outcomes} == {f"codex-{n + 1}" for n in range(RACERS)}


def test_one_idempotency_key_raced_adds_one_task(world, race):
    for key in ("first", "second", "third"):
        outcomes = race([order(world.repo, "ann", "task_add", title="Once", key=key)] * RACERS)
        assert codes(outcomes) == {"ok": RACERS}
        assert outcomes == [outcomes[0]] * RACERS
    assert world.client().task_list()["total"] == 3
