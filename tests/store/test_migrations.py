import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support import releases
from support.world import refused
from treadle.home import Home
from treadle.store import connect, migrate, open_store
from treadle.store.database import BASELINE, VERSION

ADD_A_COLUMN = "ALTER TABLE projects ADD COLUMN colour TEXT; CREATE TABLE extra (id TEXT);"

DIE_BEFORE_RECORDING_IT = """
import os, signal
run = database.Database.run
def dying(db, sql, *parameters):
    if sql.startswith("UPDATE store") and "extra" in db.tables():
        os.kill(os.getpid(), signal.SIGKILL)
    run(db, sql, *parameters)
database.Database.run = dying
"""


@pytest.fixture
def next_release(blank, altered_cli):
    """Runs a command of a Treadle that has one more migration."""
    folder = shutil.copytree(migrate.FOLDER, blank.root / "migrations")

    def run(migration, *arguments, then=""):
        (folder / f"{VERSION + 1:04d}_made_up.sql").write_text(migration)
        preamble = f"""
import sys
from treadle.store import database, migrate, upgrade
migrate.FOLDER = {str(folder)!r}
for name, module in list(sys.modules.items()):
    if name.startswith("treadle.store") and hasattr(module, "VERSION"):
        module.VERSION += 1
"""
        return altered_cli(preamble + then, *arguments)

    return run


def schema():
    with closing(connect(Home(), create=False)) as db:
        db.read_identity()
        return db.version, sorted(db.tables()), list(db.one("SELECT * FROM projects").keys())


def test_the_migrations_are_numbered_from_the_baseline_to_the_version():
    numbers = sorted(int(name[:4]) for name in os.listdir(migrate.FOLDER))
    assert numbers == list(range(BASELINE, VERSION + 1))


def test_an_upgrade_saves_the_old_store_first(world, next_release):
    world.add()
    assert not (world.home / "backups").exists()
    for total in (2, 3):
        assert next_release(ADD_A_COLUMN, "task", "add", "After").status == 0
        assert world.client().task_list()["total"] == total
    version, tables, columns = schema()
    assert (version, "extra" in tables, "colour" in columns) == (VERSION + 1, True, True)
    (backup,) = (world.home / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as saved:
        assert saved.execute("SELECT version, title FROM store, tasks").fetchall() == [
            (VERSION, "Task 1")
        ]


def test_nothing_is_upgraded_if_the_backup_cannot_be_made(world, next_release):
    before = schema()
    world.write("backups", "a file where the folder should be", world.home)
    assert next_release(ADD_A_COLUMN, "task", "add", "New").status == 5
    assert schema() == before


@pytest.mark.parametrize(
    ("migration", "then", "status"),
    [
        (ADD_A_COLUMN + "DELETE FROM tasks; SELECT * FROM nowhere;", "", 5),
        (ADD_A_COLUMN + "DELETE FROM tasks;", DIE_BEFORE_RECORDING_IT, -signal.SIGKILL),
    ],
    ids=["fails", "is killed"],
)
def test_a_migration_that_stops_half_way_leaves_the_old_store(
    world, next_release, migration, then, status
):
    world.add()
    before = schema(), world.snapshot()
    assert next_release(migration, "task", "list", then=then).status == status
    assert (schema(), world.snapshot()) == before
    assert world.add() == ["T-0002"]
    assert next_release(ADD_A_COLUMN, "audit").status == 0


def test_a_migration_waits_for_a_write_that_is_under_way(world, next_release):
    short_timeout = "import treadle.store\ntreadle.store.open_store.__kwdefaults__['timeout'] = 0.2"
    with closing(connect(Home(), create=False)) as db, db.write("shop"):
        ran = next_release("CREATE TABLE extra (id TEXT);", "--json", "whoami", then=short_timeout)
    assert (ran.status, ran.json["error"]["code"]) == (5, "store_busy")
    assert schema()[0] == VERSION


def test_a_hook_never_migrates(world, next_release):
    before = schema()
    payload = f'{{"session_id": "s", "cwd": "{world.repo}", "hook_event_name": "SessionStart"}}'
    feed = f"import os\nos.dup2(os.open({str(world.write('in', payload))!r}, os.O_RDONLY), 0)"
    world.home.mkdir(exist_ok=True)
    ran = next_release(ADD_A_COLUMN, "hook", "--host", "codex", then=feed)
    assert (ran.status, ran.out, ran.err) == (0, "", "")
    assert schema() == before
    assert "store_outdated" in (world.home / "hooks.log").read_text()


def test_a_process_older_than_the_store_reads_but_says_to_restart_before_writing(
    world, next_release
):
    running = world.client()
    for _ in range(10):  # until the driver has prepared its statements
        running.task_add("Before")
    assert next_release(ADD_A_COLUMN, "whoami").status == 0
    before = world.snapshot()
    with refused("store_newer") as caught:
        running.task_add("After")
    assert "Restart" in caught.value.hint
    assert running.task_list()["total"] == 10
    ran = world.cli("--json", "task", "add", "After")
    assert (ran.status, ran.json["error"]["code"]) == (5, "store_newer")
    assert world.snapshot() == before


def test_an_older_process_that_cannot_even_read_says_to_restart(world, next_release):
    running = world.client()
    running.task_add("Before")
    assert next_release("ALTER TABLE tasks RENAME COLUMN title TO name;", "log").status == 0
    with refused("store_newer"):
        running.task_list()


def test_an_older_backup_is_restored_and_upgraded_and_a_newer_one_refused(
    world, engine, next_release, switch_store
):
    world.add()
    world.client().backup("../old.db")
    switch_store(engine)
    assert next_release(ADD_A_COLUMN, "restore", "../old.db").status == 0
    assert (schema()[0], world.client().task_list()["total"]) == (VERSION + 1, 1)
    with refused("store_newer"):
        world.client().backup("../new.db")
    assert next_release(ADD_A_COLUMN, "backup", "../new.db").status == 0
    switch_store(engine)
    assert world.cli("--json", "restore", "../new.db").json["error"]["code"] == "invalid_backup"


def test_a_store_from_before_the_baseline_is_refused_and_left_alone(world):
    def read_everything():
        with closing(connect(Home(), create=False)) as db:
            return {name: [*map(dict, db.query(f"SELECT * FROM {name}"))] for name in db.tables()}

    world.add()
    world.ok("backup", "../copy.db")
    world.sql("UPDATE store SET version = ?", BASELINE - 1)
    before = read_everything()
    for command in ("task list", "task add New", "init", "backup ../new.db", "restore ../copy.db"):
        ran = world.cli("--json", *command.split())
        assert (ran.status, ran.json["error"]["code"]) == (5, "store_too_old"), command
    assert "format 8" in ran.json["error"]["message"]
    assert "Treadle 0.1.0" in world.cli("doctor").out
    assert world.session().briefing == ""
    assert "store_too_old" in (world.home / "hooks.log").read_text()
    assert read_everything() == before
    assert not (world.home / "backups").exists()


def test_a_backup_from_before_the_baseline_is_refused_and_left_alone(local, switch_store):
    local.ok("backup", str(path := local.root / "old.db"))
    with closing(sqlite3.connect(path)) as saved, saved:
        saved.execute("UPDATE store SET version = ?", [BASELINE - 1])
    before = path.read_bytes()
    switch_store("sqlite")
    error = local.cli("--json", "restore", str(path)).json["error"]
    assert (error["code"], "format 8" in error["message"]) == ("invalid_backup", True)
    assert "Treadle 0.1.0" in error["hint"]
    assert (path.read_bytes(), os.path.exists(Home().folder)) == (before, False)


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_hubs_that_start_together_upgrade_a_shared_store_once(engine, blank):
    releases.unpack_outdated(blank)

    def start(_):
        with closing(open_store(Home())) as db:
            return db.version

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [VERSION] * 4
    assert len(list((blank.home / "backups").iterdir())) == 1
    assert blank.ok("audit")["ok"]
