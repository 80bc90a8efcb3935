"""Writers that are killed, or that exit without cleaning up."""

import signal
import subprocess
import sys

from treadle.store import journal

WRITER = """
import itertools, sys
from treadle import Client

client = Client(handle=sys.argv[1])
for n in itertools.count():
    task = client.task_add(f"{sys.argv[1]} {n}", body="word " * 2000, labels=["a", "b"])
    sys.stdout.write(f"{task['id']} {task['rev']} {task['title']}\\n")
    sys.stdout.flush()
    task = client.claim(task["id"])["task"]
    sys.stdout.write(f"{task['id']} {task['rev']} {task['title']}\\n")
    sys.stdout.flush()
"""

DIE_BEFORE_THE_EVENT = """
import os, signal
from treadle.store import journal
journal.append = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
"""


def test_killing_writers_loses_nothing_that_they_acknowledged(world):
    acknowledged = []
    for turn in range(4):
        options = {"cwd": world.repo, "stdout": subprocess.PIPE, "text": True}
        writers = [
            world.fork(sys.executable, "-c", WRITER, f"writer-{turn}-{n}", **options)
            for n in range(3)
        ]
        for writer in writers:
            acknowledged += [writer.stdout.readline() for _ in range(3 + turn)]
        for writer in writers:
            writer.kill()
        for writer in writers:
            acknowledged += writer.stdout.readlines()
            assert writer.wait() == -signal.SIGKILL
    operator = world.client()
    stored = {task["id"]: task for task in operator.task_list(limit=1_000_000)["items"]}
    for line in acknowledged:
        task, rev, title = line.strip().split(" ", 2)
        assert (stored[task]["title"], stored[task]["labels"]) == (title, ["a", "b"])
        assert stored[task]["rev"] >= int(rev)
    assert operator.audit()["problems"] == []


def test_a_writer_killed_inside_its_transaction_leaves_no_trace_and_no_lock(world, altered_cli):
    (task,) = world.add()
    before = world.snapshot()
    assert altered_cli(DIE_BEFORE_THE_EVENT, "claim", task).status == -signal.SIGKILL
    assert world.snapshot() == before
    assert world.client("ann").claim(task)["task"]["rev"] == 2


def test_an_acknowledged_write_is_synced_even_after_a_lazy_one(world, engine, monkeypatch):
    question = "PRAGMA synchronous" if engine == "sqlite" else "SHOW synchronous_commit"
    append, answers = journal.append, []

    def watch(db, *arguments, **options):
        answers.append(db.value(question))
        return append(db, *arguments, **options)

    monkeypatch.setattr(journal, "append", watch)
    world.client("new-so-registered-lazily").task_add("Kept")
    assert answers == [2 if engine == "sqlite" else "on"]  # 2 is FULL


def test_short_lived_processes_leave_no_log_behind(local):
    session = local.session()
    assert not (local.home / "treadle.db-wal").exists()
    for _ in range(3):
        session.ok("task", "add", "Task")
        assert not (local.home / "treadle.db-wal").exists()


def test_the_log_stays_small_while_a_server_keeps_the_store_open(local):
    server = local.client()
    server.whoami()
    for _ in range(40):
        local.add(body="word " * 40_000)
    assert (local.home / "treadle.db").stat().st_size > 10_000_000
    assert (local.home / "treadle.db-wal").stat().st_size < 6_000_000
    assert server.task_list()["total"] == 40
