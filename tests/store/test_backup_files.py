"""A backup holds memory, settings and runs' logs, and restoring replaces no file."""

import gzip
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from support import releases
from treadle.home import Home
from treadle.store import open_store

TOKEN = "ghp_" + "Zx81Qm4Lw0Tn7Vb2Kc9Rd5Hs3Jf6Yp1Ga8Ue"  # made up


def remember(world, summary):
    world.client().memory_write(f"{summary}, as agreed.", type="decision", summary=summary)


def recalled(world, words):
    return [item["summary"] for item in world.client().memory_recall(words)["items"]]


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): (p.read_bytes(), p.stat().st_mtime_ns) for p in found}


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_memory_settings_and_logs_come_back_and_no_secret_is_saved(world, switch_store, target):
    remember(world, "Prices are integer cents")
    world.write(os.fsdecode(b"memory/cold/caf\xe9.md"), b"\xff\xfeo\0l\0d\0", world.home)
    world.write("runs/shop-abc123/R-0001/log", "It went well\n", world.home)
    world.write("config.toml", f'[lanes.a]\nenv = ["GH_TOKEN={TOKEN}"]\n', world.home)
    for secret in ("logins.json", "hub.token", "runs/shop-abc123/R-0001/R-0001/.env"):
        world.write(secret, TOKEN, world.home)
    (world.home / "memory/link.md").symlink_to(world.home / "hub.token")
    saved = world.ok("backup", "../copy.db")
    assert (saved["files"], "masked" in saved["warnings"][0]) == (4, True)
    assert TOKEN.encode() not in (world.root / "copy.db").read_bytes()

    switch_store(target)
    restored, home = world.ok("restore", "../copy.db"), Path(Home().folder)
    assert (restored["files"], restored["kept"]) == (4, [])
    (world.home / "memory/link.md").unlink()
    assert contents(home / "memory") == contents(world.home / "memory")
    assert (home / "runs/shop-abc123/R-0001/log").read_text() == "It went well\n"
    assert (home / "config.toml").read_text().startswith('[lanes.a]\nenv = ["GH_TOKEN=')
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert recalled(world, "integer cents") == ["Prices are integer cents"]


def test_restoring_adds_what_is_missing_and_says_what_it_kept(local):
    memory = local.home / "memory"
    for name in ("edited", "lost", "same", "cooled"):
        local.write(f"{name}.md", f"{name}\n", memory)
    local.ok("backup", "../copy.db")
    local.write("edited.md", "newer\n", memory)
    local.write("added.md", "added\n", memory)
    (memory / "lost.md").unlink()
    os.renames(memory / "cooled.md", memory / "cold/cooled.md")
    before = contents(memory)
    assert "--files-only" in local.cli("restore", "../copy.db").err
    assert contents(memory) == before

    restored = local.ok("restore", "--files-only", "../copy.db")
    after = contents(memory)
    assert (after.pop("lost.md")[0], after) == (b"lost\n", before)
    (kept,) = restored["kept"]
    assert kept["path"] == str(memory / "edited.md")
    assert Path(kept["backed_up"]).read_text() == "edited\n"
    assert kept["backed_up"] in local.cli("restore", "--files-only", "../copy.db").out


def test_folders_that_settings_name_are_saved_and_found_again(local):
    local.write("config.toml", '[memory]\ndir = "~/notes"\n', local.home)
    local.write("notes/mine.md", "mine\n", Path.home())
    local.write(".treadle/config.toml", '[memory]\ndir = "wisdom"\n')
    remember(local, "Prices are integer cents")
    local.ok("backup", "../copy.db")
    for folder in (local.home, Path.home() / "notes", local.repo / "wisdom"):
        shutil.rmtree(folder)
    assert local.ok("restore", "../copy.db")["files"] == 3
    assert (Path.home() / "notes/mine.md").read_text() == "mine\n"
    assert recalled(local, "integer cents") == ["Prices are integer cents"]

    shutil.rmtree(local.repo)
    (kept,) = local.ok("restore", "--files-only", "copy.db", cwd=local.root)["kept"]
    assert (kept["path"], "integer cents" in Path(kept["backed_up"]).read_text()) == (None, True)


def test_memory_is_saved_where_there_is_no_store_or_the_settings_are_broken(blank, switch_store):
    blank.write("memory/one.md", "one\n", blank.home)
    blank.write("config.toml", "[memory", blank.home)
    assert "config.toml" in blank.ok("backup", "../copy.db")["warnings"][0]
    switch_store("sqlite")
    assert blank.ok("restore", "../copy.db")["files"] == 2
    assert Path(Home().memory, "one.md").read_text() == "one\n"


def test_a_name_that_leads_elsewhere_is_refused_before_anything_is_restored(local, switch_store):
    remember(local, "Prices are integer cents")
    local.write("config.toml", "", local.home)
    local.ok("backup", "../copy.db")
    switch_store("sqlite")
    for area, name in [
        ("memory", "../out.md"),
        ("memory", f"{local.root}/out.md"),
        ("memory", "cold/../../out.md"),
        ("memory", "out.sh"),
        ("memory/../..", "out.md"),
        ("memory/shop/..", "out.md"),
        ("logs", "../R-1/log"),
        ("settings", "logins.json"),
        ("other", "out.md"),
        (None, None),
    ]:
        with closing(sqlite3.connect(local.root / "copy.db")) as db, db:
            db.execute("UPDATE backup_files SET area = ?, name = ? WHERE rowid = 2", (area, name))
        ran = local.cli("--json", "restore", "../copy.db")
        assert ran.json["error"]["code"] == "invalid_backup", (area, name)
    assert not os.path.exists(Home().folder)


def test_a_released_backup_restores_into_a_newer_store_that_has_no_project(engine, blank):
    open_store(Home(), create=True).close()
    packed = (releases.FOLDER / "format-9/backup.db.gz").read_bytes()
    blank.write("old.db", gzip.decompress(packed), blank.root)
    assert blank.ok("restore", "../old.db")["projects"] == ["shop", "blog"]
    assert blank.ok("audit")["ok"]


def test_a_store_that_awaits_its_upgrade_is_saved_as_it_is(blank):
    releases.unpack_outdated(blank)
    assert "-v9-" in blank.client().backup(str(blank.root))["path"]
    assert not (blank.home / "backups").exists()


def test_the_homes_own_folder_is_saved_while_a_variable_names_another(local, monkeypatch):
    remember(local, "Prices are integer cents")
    monkeypatch.setenv("FABRIC_DIR", str(local.root / "named"))
    local.write("a.md", "Refunds take a day", local.root / "named")
    folders = [local.home / "memory", local.root / "named"]
    before = [*map(contents, folders)]
    local.ok("backup", "../copy.db")
    for folder in folders:
        shutil.rmtree(folder)
    local.ok("restore", "--files-only", "../copy.db")
    assert [*map(contents, folders)] == before


def test_a_memory_folder_that_cannot_be_used_stops_neither_backup_nor_restore(local):
    local.write("config.toml", f'[memory]\ndir = "{local.root}/disk"\n', local.home)
    remember(local, "Prices are integer cents")
    local.ok("backup", "../copy.db")
    shutil.rmtree(local.root / "disk")
    local.write("disk", "", local.root)
    assert "disk is left out" in local.ok("backup", "../second.db")["warnings"][0]
    (kept,) = local.ok("restore", "--files-only", "../copy.db")["kept"]
    assert (kept["path"], "integer cents" in Path(kept["backed_up"]).read_text()) == (None, True)
