"""A store that cannot be used gives a clear error and exit status 5, and is left as it was."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import time
from contextlib import closing

import psycopg
import pytest

from support.world import refused
from treadle.home import Home
from treadle.store import connect, open_store

SHORT_TIMEOUT = "import treadle.store\ntreadle.store.open_store.__kwdefaults__['timeout'] = 0.2"


def unavailable(ran):
    """The error of a command that was run with --json."""
    assert (ran.status, ran.err, list(ran.json)) == (5, "", ["error"])
    assert ran.json["error"]["hint"]
    return ran.json["error"]


def no_more_than(size):
    return f"import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


def test_a_full_disk_changes_nothing_and_freeing_space_is_enough(blank, with_mounts):
    blank.write("body", "word " * 40_000, blank.root)
    ran = with_mounts("""
        mkdir "$H"; mount -t tmpfs -o size=2m none "$H"
        "$T" init >../out; "$T" task add Before >../out
        head -c 100000 /dev/zero >"$H/spare"; cat /dev/zero >"$H/filler" 2>../out || true
        "$T" --json task add "With no room at all" >../first || echo $?
        rm "$H/spare"
        "$T" --json task add "With too little" --body - <../body >../second || echo $?
        rm "$H/filler"
        "$T" task add After >../out; "$T" audit >../out; "$T" --json task list >../list
    """)
    assert (ran.status, ran.out, ran.err) == (0, "5\n5\n", "")
    first, second, listed = (
        json.loads((blank.root / name).read_text()) for name in ("first", "second", "list")
    )
    assert first["error"]["code"] == second["error"]["code"] == "disk_full"
    assert [task["title"] for task in listed["items"]] == ["Before", "After"]


@pytest.mark.parametrize("room", [0, 50_000])
def test_a_store_that_there_was_no_room_to_make_can_be_made_later(blank, altered_cli, room):
    assert unavailable(altered_cli(no_more_than(room), "--json", "init"))["code"] == "disk_full"
    assert blank.client().init()["created"]
    assert blank.client().audit()["ok"]


def test_a_backup_that_does_not_fit_leaves_no_file(world, altered_cli):
    (world.root / "saved").mkdir()
    ran = altered_cli(no_more_than(50_000), "--json", "backup", "../saved")
    assert unavailable(ran)["code"] == "disk_full"
    assert list((world.root / "saved").iterdir()) == []


def test_a_read_only_home_points_to_the_mcp_tools(local, with_mounts):
    local.add()
    before = local.snapshot()
    read_only = 'mount --bind "$H" "$H"; mount -o remount,bind,ro "$H"; "$T" --json'
    assert "MCP tools" in unavailable(with_mounts(f"{read_only} task add After"))["hint"]
    assert with_mounts(f"{read_only} task list").json["total"] == 1
    assert local.snapshot() == before


def test_a_home_that_is_a_file_is_an_error(blank):
    blank.home.write_text("")
    for command in ("init", "board"):
        assert unavailable(blank.cli("--json", command))["code"] == "store_unavailable"


def test_the_home_and_its_files_are_private(blank, altered_cli):
    assert altered_cli("import os\nos.umask(0)", "init").status == 0
    blank.client().task_add("Keeps the log open")
    assert stat.S_IMODE(blank.home.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in blank.home.iterdir()} == {0o600}


DAMAGE = {
    "overwritten": lambda data: b"not a database " * 1000,
    "cut in half": lambda data: data[: len(data) // 2],
    "cut to nothing": lambda data: b"",
    "zeroed after its first page": lambda data: data[:4096].ljust(len(data), b"\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_neither_taken_for_empty_nor_recreated(local, damage):
    local.add(3)
    file = local.home / "treadle.db"
    damaged = DAMAGE[damage](file.read_bytes())
    file.write_bytes(damaged)
    assert "restore" in unavailable(local.cli("--json", "task", "list"))["hint"]
    operator = local.client()
    for call in (operator.init, operator.audit, operator.who, lambda: operator.task_add("New")):
        with refused("store_corrupt"):
            call()
    operator.close()
    assert file.read_bytes() == damaged


def test_without_json_the_error_is_in_words_on_standard_error(local):
    (local.home / "treadle.db").write_text("not a database " * 1000)
    ran = local.cli("board")
    assert (ran.status, ran.out) == (5, "")
    assert "damaged" in ran.err
    assert "Traceback" not in ran.err


def test_someone_elses_database_is_left_alone(engine, blank):
    with closing(connect(Home(), create=True)) as db:
        db.run("CREATE TABLE invoices (id TEXT)")
        assert unavailable(blank.cli("--json", "init"))["code"] == "store_foreign"
        assert db.tables() == ["invoices"]


def test_a_writer_that_never_finishes_stops_other_writers_and_no_reader(world, altered_cli):
    world.add()
    before = world.snapshot()
    with closing(open_store(Home())) as db, db.write("shop"):
        ran = altered_cli(SHORT_TIMEOUT, "--json", "task", "add", "After")
        assert unavailable(ran)["code"] == "store_busy"
        assert world.client().task_list()["total"] == 1
    assert world.snapshot() == before
    assert world.add() == ["T-0002"]


def test_a_write_with_a_timeout_of_zero_does_not_wait(world):
    with closing(open_store(Home())) as holder, closing(open_store(Home())) as db:
        with holder.write("shop"):
            started = time.monotonic()
            with refused("store_busy"), db.write("shop", timeout=0):
                pass
            assert time.monotonic() - started < db.timeout / 2
        with db.write("shop", timeout=0):
            assert db.value("SELECT id FROM projects") == "shop"


def test_a_lock_held_by_another_program_is_reported_as_busy(local, altered_cli):
    with closing(sqlite3.connect(local.home / "treadle.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        ran = altered_cli(SHORT_TIMEOUT, "--json", "task", "add", "After")
    assert unavailable(ran)["code"] == "store_busy"


def test_a_file_put_in_place_of_an_open_store_is_refused_until_the_old_log_is_gone(local):
    running = local.client()
    running.task_add("Saved")
    running.backup("../copy.db")
    running.task_add("Only in the old log")
    content = (local.root / "copy.db").read_bytes()
    os.replace(local.root / "copy.db", local.home / "treadle.db")
    assert unavailable(local.cli("--json", "task", "list"))["code"] == "store_replaced"
    with refused("store_replaced"):
        running.task_add("Lost")
    assert (local.home / "treadle.db").read_bytes() == content

    for suffix in ("wal", "shm"):
        (local.home / f"treadle.db-{suffix}").unlink()
    assert running.task_add("Kept")["id"] == "T-0002"
    assert local.ok("audit")["tasks"] == 2


def test_a_home_copied_with_its_log_is_not_taken_for_a_replaced_store(local):
    local.client().task_add("Only in the log")
    subprocess.run([shutil.which("cp", path=os.defpath), "-r", local.home, "moved"], check=True)
    assert local.client(home="moved").task_list()["total"] == 1


@pytest.mark.parametrize("moved", [["treadle.db"], ["treadle.db", "treadle.db-wal"]], ids=" ".join)
def test_a_running_client_follows_a_store_that_is_moved_aside_and_restored(local, moved):
    running = local.client()
    running.task_add("Saved")
    running.backup("../copy.db")
    running.task_add("Moved aside")
    for name in moved:
        os.rename(local.home / name, local.root / name)
    local.ok("restore", "../copy.db")
    assert running.task_add("Kept")["id"] == "T-0002"
    assert [task["title"] for task in local.ok("task", "list")["items"]] == ["Saved", "Kept"]
    assert running.audit()["ok"]


def test_a_running_client_does_not_write_to_a_store_that_was_deleted(local):
    running = local.client()
    running.task_add("Before")
    shutil.rmtree(local.home)
    with refused("no_project"):
        running.task_add("Into the void")


def test_an_unreachable_server_is_named_without_its_password(local, tmp_path):
    env = {"TREADLE_DATABASE_URL": f"postgresql://ann:hunter2@/shop?host={tmp_path}"}
    listed, doctor = local.cli("--json", "task", "list", env=env), local.cli("doctor", env=env)
    error = unavailable(listed)
    assert (error["code"], str(tmp_path) in error["message"]) == ("store_unavailable", True)
    assert doctor.status == 1
    assert "hunter2" not in listed.out + doctor.out + doctor.err


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:x@hunter2@server.invalid/shop",
        "postgresql://ann:12/hunter2@server.invalid/shop",
        "postgresql://ann:hunter2%zz@server.invalid/shop",
        "mysql://ann:hunter2@server.invalid/shop",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(blank, monkeypatch, url):
    monkeypatch.setattr(psycopg, "connect", lambda *_, **__: pytest.fail("it tried to connect"))
    monkeypatch.setenv("TREADLE_DATABASE_URL", url)
    with refused("invalid_database_url") as caught:
        blank.client().init()
    assert "hunter2" not in str(caught.value)


def test_a_running_client_outlives_restarts_of_the_server(blank, postgres, switch_store):
    switch_store("postgresql")
    running = blank.client()
    running.init()
    running.task_add("Before")
    postgres.stop()
    postgres.start()
    assert running.task_add("After one restart")["id"] == "T-0002"
    postgres.stop()
    try:
        for call in (running.task_list, lambda: running.task_add("While it is down")):
            with refused("store_unavailable") as caught:
                call()
            assert caught.value.exit_code == 5
    finally:
        postgres.start()
    assert running.task_add("After another")["id"] == "T-0003"
