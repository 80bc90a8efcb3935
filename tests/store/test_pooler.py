"""Behind the real PgBouncer in transaction mode, where each transaction may get another session."""

import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from support import releases
from support.world import refused
from treadle import Client
from treadle.home import Home
from treadle.store import erasure, open_store

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)

SETTINGS = """\
[databases]
* = host={folder}
[pgbouncer]
unix_socket_dir = {folder}
listen_port = 6432
auth_type = trust
auth_file = {folder}/users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
ignore_startup_parameters = options
"""
LEFT_IN_SESSION = """
    SELECT (SELECT COUNT(*) FROM pg_prepared_statements),
           (SELECT COUNT(*) FROM pg_settings WHERE source = 'session' AND name != 'client_encoding'
            AND name != 'application_name'),
           (SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
"""


@pytest.fixture
def pooled(engine, postgres, missing, monkeypatch):
    """The test's database through the pooler. At the end no session may hold anything of ours."""
    if not (program := shutil.which("pgbouncer", path=f"/usr/sbin:/usr/local/bin:{os.defpath}")):
        missing("pgbouncer is not installed")
    (postgres.folder / "users").write_text('"treadle" ""\n')
    (settings := postgres.folder / "pooler.ini").write_text(SETTINGS.format(folder=postgres.folder))
    url = f"{os.environ['TREADLE_DATABASE_URL']}&port=6432"
    with subprocess.Popen([program, "--quiet", settings], user=postgres.user) as pooler:
        try:
            while not (postgres.folder / ".s.PGSQL.6432").exists():
                assert pooler.poll() is None
                time.sleep(0.01)
            assert in_each_session(url) == [(0, 0, 0)] * 3  # which also fills the pool
            monkeypatch.setenv("TREADLE_DATABASE_URL", url)
            yield url
            assert in_each_session(url) == [(0, 0, 0)] * 3
        finally:
            pooler.terminate()


def in_each_session(url):
    with psycopg.connect(url) as one, psycopg.connect(url) as two, psycopg.connect(url) as three:
        return [each.execute(LEFT_IN_SESSION).fetchone() for each in (one, two, three)]


def test_many_clients_write_and_back_up_through_few_sessions(world, pooled):
    with ThreadPoolExecutor(6) as threads:
        added = [task for some in threads.map(world.add, [8] * 6) for task in some]
    assert len(set(added)) == 48
    assert world.ok("backup", "../copy.db")["projects"] == ["shop"]
    assert world.ok("audit")["tasks"] == 48


def test_more_clients_than_sessions_upgrade_the_store_once(blank, pooled):
    tasks = releases.unpack_outdated(blank)

    def count(_):
        with Client(blank.repo) as client:
            return client.task_list(all=True)["total"]

    with ThreadPoolExecutor(5) as threads:
        assert list(threads.map(count, range(5))) == [len(tasks)] * 5
    assert len(list((blank.home / "backups").iterdir())) == 1


def test_compacting_leaves_no_setting_and_gives_up_on_a_table_in_use(world, pooled):
    world.add()
    file = "SELECT pg_relation_filenode('tasks')"
    with closing(open_store(Home(), timeout=1)) as db:
        before = db.value(file)
        with psycopg.connect(pooled) as reader:
            reader.execute("SELECT * FROM tasks")
            assert not erasure.compact(db)
        assert db.value(file) == before
        assert erasure.compact(db)
        assert db.value(file) != before


def test_compacting_finds_its_turn_among_busy_readers(world, pooled):
    world.add()
    done = threading.Event()

    def read():
        with Client(world.repo) as client:
            while not done.is_set():
                client.task_list()

    with ThreadPoolExecutor(2) as threads, closing(open_store(Home())) as db:
        readers = [threads.submit(read) for _ in range(2)]
        try:
            assert all(erasure.compact(db) for _ in range(3))
        finally:
            done.set()
    assert [reader.exception() for reader in readers] == [None, None]


def test_two_workers_start_at_once_and_merge_their_runs(shop, pooled):
    tasks = [shop.task(f"echo {name} > {name}.txt") for name in ("one", "two")]
    with ThreadPoolExecutor(2) as threads:
        assert [run["state"] for run in threads.map(shop.start, tasks)] == ["merged"] * 2


def test_a_schema_that_the_pooler_drops_is_not_swapped_for_another(world, pooled, monkeypatch):
    monkeypatch.setenv("TREADLE_DATABASE_URL", f"{pooled}&options=-csearch_path%3Dours")
    with refused("store_unavailable") as caught:
        world.client().task_list()
    assert "search_path = ours" in caught.value.hint
