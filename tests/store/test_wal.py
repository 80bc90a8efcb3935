"""SQLite's log stays short, although it is reused only when it has no readers."""

import os
import sqlite3
import threading
from contextlib import ExitStack, closing

import pytest

from treadle.home import Home
from treadle.store import open_store, sqlite

MB = 2**20


@pytest.fixture
def grow(local, monkeypatch):
    """Writes a quarter of a megabyte, and returns the size of the log."""
    monkeypatch.setattr(sqlite, "_LARGE_WAL_BYTES", MB)
    local.sql("CREATE TABLE ballast (data BLOB)")

    def write():
        with db.write("shop", durable=False):
            db.run("INSERT INTO ballast VALUES (?)", bytes(MB // 4))
        return os.path.getsize(f"{db.location}-wal")

    with closing(open_store(Home())) as db:
        yield write


def reader():
    connection = sqlite3.connect(Home().database, isolation_level=None, check_same_thread=False)
    connection.execute("BEGIN").execute("SELECT count(*) FROM ballast").fetchall()
    return connection


def test_readers_that_always_overlap_do_not_make_the_log_grow(grow, monkeypatch):
    monkeypatch.setattr(sqlite, "_CHECKPOINT_TIMEOUTS", (60, 60))
    over, reading = threading.Event(), [reader()]

    def relay():
        while not over.wait(0.05):
            reading.append(reader())
            reading.pop(0).close()
        reading.pop().close()

    with ExitStack() as stack:
        (thread := threading.Thread(target=relay)).start()
        stack.callback(thread.join)
        stack.callback(over.set)
        assert max(grow() for _ in range(16)) < 2 * MB


def test_emptying_the_log_keeps_the_busy_timeout_for_later_reads(local):
    with closing(open_store(Home())) as db:
        timeout = db.value("PRAGMA busy_timeout")
        with db.write("shop"):
            db.erase_on_commit()
        assert db.value("PRAGMA busy_timeout") == timeout


def test_a_reader_that_stays_holds_up_no_write_for_good(grow, monkeypatch):
    monkeypatch.setattr(sqlite, "_CHECKPOINT_TIMEOUTS", (0.01, 0.01))
    with closing(reader()):
        assert max(grow() for _ in range(10)) > 2 * MB
    assert min(grow() for _ in range(10)) < MB
