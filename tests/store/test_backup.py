import os
import sqlite3
import stat
from contextlib import closing

import pytest

from support.world import refused
from treadle.home import Home
from treadle.store import open_store


def everything():
    with closing(open_store(Home())) as db:
        tables = set(db.tables()) - {"search"}
        rows = {table: db.query(f"SELECT * FROM {table}") for table in tables}
    return {table: sorted(repr(dict(row)) for row in rows[table]) for table in tables}


def failure(ran):
    return ran.status, ran.json["error"]["code"]


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_backup_from_either_engine_restores_on_either(world, switch_store, target):
    ann = world.client("ann")
    first = ann.task_add("Café checkout", body="日本語 text", labels=["x"], key="k")
    ann.task_add("Second", after=[first["id"]])
    ann.claim(first["id"], touches=["src/**"], exclusive=True, note="remember the giraffe")
    before = everything()
    assert ann.backup("../copy.db")["projects"] == ["shop"]

    switch_store(target)
    assert world.ok("restore", "../copy.db")["projects"] == ["shop"]
    assert everything() == before
    ann = world.client("ann")
    assert ann.audit()["problems"] == []
    for words in ("cafe", "giraf", "日本", "chekout"):
        assert [task["id"] for task in ann.task_list(search=words)["items"]] == [first["id"]]
    assert ann.task_add("Café checkout", body="日本語 text", labels=["x"], key="k") == first
    assert ann.task_add("Third")["id"] == "T-0003"
    with refused("held"):
        world.client("bob").claim(first["id"])
    assert ann.audit()["problems"] == []


def test_a_backup_is_one_snapshot_while_others_keep_writing(world, switch_store, monkeypatch):
    world.add(3)
    writer, operator = world.client("ann"), world.client()
    with closing(open_store(Home())) as db:
        driver = type(db)
    batches = driver.batches

    def after_another_write(db, *arguments):
        writer.task_add("Meanwhile")
        return batches(db, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(driver, "batches", after_another_write)
        operator.backup("../copy.db")
    assert operator.task_list()["total"] > 10
    switch_store("sqlite")
    world.ok("restore", "../copy.db")
    audit = world.client().audit()
    assert (audit["problems"], audit["tasks"]) == ([], 3)


def test_a_backup_is_one_private_file_which_restoring_leaves_as_it_is(world, engine, switch_store):
    folder = world.root / "saved"
    folder.mkdir()
    path = world.ok("backup", str(folder))["path"]
    (file,) = folder.iterdir()
    assert (str(file), stat.S_IMODE(file.stat().st_mode)) == (path, 0o600)
    content = file.read_bytes()
    switch_store(engine)
    world.ok("restore", path)
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], content)


def test_a_backup_overwrites_nothing_and_makes_no_folder(world):
    with refused("file_exists"):
        world.client().backup("README.md")
    with refused("no_such_folder"):
        world.client().backup("nowhere/copy.db")
    assert world.git("status", "--porcelain") == ""


def test_there_is_no_backup_of_no_store(engine, blank):
    with refused("no_store"):
        blank.client().backup("copy.db")
    assert not (blank.repo / "copy.db").exists()


def test_restoring_over_a_project_is_refused(world):
    world.client().backup("../copy.db")
    world.add()
    before = everything()
    assert failure(world.cli("--json", "restore", "../copy.db")) == (3, "store_not_empty")
    assert everything() == before


def test_what_is_no_backup_is_refused_before_a_store_is_made(local, switch_store):
    local.client().backup("whole.db")
    whole = (local.repo / "whole.db").read_bytes()
    local.write("cut.db", whole[: len(whole) // 2])
    local.write("empty.db", "")
    with closing(sqlite3.connect(local.repo / "foreign.db")) as foreign:
        foreign.execute("CREATE TABLE store (shelf)")
    switch_store("sqlite")
    for path in ("cut.db", "empty.db", "foreign.db", "README.md", "src", "missing.db"):
        assert failure(local.cli("--json", "restore", path)) == (2, "invalid_backup"), path
    assert not os.path.exists(Home().folder)
