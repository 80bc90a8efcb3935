"""A short soak, and tests that each of its checks can fail."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support import bench

with bench.importable():
    from soak_parts import gauges
    from soak_parts import ledger as checks
    from soak_parts.interfaces import Cli
    from soak_parts.ledger import ClaimPeriod, Ledger, Write
    from soak_parts.load import Agent

LEAK = """
import os, sys, threading
kept = []
for line in sys.stdin:
    if line == "leak\\n":
        kept.append((b"x" * 2**21, os.dup(0)))
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    print(flush=True)
"""


@pytest.mark.slow
def test_a_short_soak_passes():
    printed = bench.run("soak.py", "--engine", "sqlite", "--minutes", "0.02")
    assert "audit passes" in printed
    assert " 0 marked writes" not in printed


def test_a_killed_call_is_retried(local, monkeypatch):
    class KilledOnce(Cli):
        def close(self):
            self.kill_rate = 0
            super().close()

    monkeypatch.chdir(local.repo)
    ledger, interface = Ledger(), KilledOnce("ann", 1, random.Random(1))
    agent = Agent(interface, ledger, ["ann"], random.Random(1))
    agent.step()
    assert (interface.kills, agent.calls, len(ledger.writes)) == (
        1,
        3,
        1,
    )  # a list twice, and an add
    assert [mark for mark, _ in checks.stored_marks(local.client())] == [*ledger.writes]


def test_a_write_that_is_lost_or_stored_twice_is_found(local):
    ann = local.client("ann")
    ann.task_add("mark 1")
    ann.task_note("T-0001", "mark 2")
    ann.notice_post("mark 2")
    for text in ("mark 3", "mark 3", "mark 5"):
        ann.memory_write(text, type="note", summary="Zebra")
    ledger = Ledger({f"mark {number}": Write("write") for number in (1, 2, 3, 4)})
    found = checks.stored_marks(local.client())
    assert [*checks.lost_writes(ledger, found)] == [
        "write (mark 4) was acknowledged, and is not stored"
    ]
    assert sorted(checks.duplicate_writes(ledger, found)) == [
        "mark 5 is stored, and was never acknowledged",
        "write (mark 2) is stored 2 times",
        "write (mark 3) is stored 2 times",
    ]


def test_two_holders_at_once_are_found():
    claims = [
        ClaimPeriod("T-1", 0, 2, "ann"),
        ClaimPeriod("T-2", 1, 4, "bob"),
        ClaimPeriod("T-1", 2, 4, "cy"),
    ]
    assert [*checks.overlapping_claims(Ledger(claims=claims))] == []
    claims.append(ClaimPeriod("T-1", 3, 5, "di"))
    assert [*checks.overlapping_claims(Ledger(claims=claims))] == ["cy and di both held T-1"]


def test_a_task_that_was_not_merged_once_and_a_damaged_journal_are_found(local):
    for task in ("T-1", "T-2", "T-2"):
        local.git("commit", "--allow-empty", "--message", f"Merge\n\nTreadle-Task: {task}")
    found = checks.merge_problems(Ledger(worker_tasks=["T-1", "T-2", "T-3"]), local.repo)
    assert [*found] == ["T-2 was merged 2 times", "T-3 was merged 0 times"]
    local.add(2)
    local.sql("DELETE FROM events WHERE task = 1")
    assert any("event_missing" in problem for problem in checks.audit_problems(local.client()))


@pytest.mark.parametrize(("command", "problems"), [("idle", 0), ("leak", 3)])
def test_a_process_that_leaks_is_found(blank, command, problems):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process, readings = blank.spawn(sys.executable, "-c", LEAK, **pipes), gauges.Gauges()
    for _ in range(12):
        print(command, file=process.stdin, flush=True)
        process.stdout.readline()
        readings.read_process("program", process.pid)
    assert len([*readings.leaks()]) == problems


def test_a_log_that_a_reader_keeps_from_being_reused_is_found(tmp_path):
    readings, path = gauges.Gauges(), tmp_path / "held.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        writer.execute("CREATE TABLE rows (data)")
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            for problems in (0, 1):
                for _ in range(gauges.SQLITE_WAL_MB + 1):
                    writer.execute("INSERT INTO rows VALUES (?)", [os.urandom(gauges.MB)])
                readings.read_sqlite(tmp_path)
                assert len([*readings.oversized_logs()]) == problems
                reader.executescript("BEGIN; SELECT count(*) FROM rows;")
