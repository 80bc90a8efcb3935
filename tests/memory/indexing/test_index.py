import os
import sqlite3
from contextlib import closing

import pytest

from support.memory import recalled
from treadle.platform import system


def index_of(world):
    (path,) = (world.home / "cache").glob("memory-*.db")
    return path


def test_the_index_follows_files_added_edited_renamed_and_removed(ann, notes):
    ref = notes.add("Zebra", name="a.md")
    assert recalled(ann, "zebra") == [ref]
    path = notes.path / "a.md"
    before = path.stat()
    path.write_text(path.read_text().replace("Zebra", "Tapir"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (recalled(ann, "zebra"), recalled(ann, "tapir")) == ([], [ref])
    (notes.path / "cold").mkdir()
    path.rename(notes.path / "cold/b.md")
    assert [item["file"] for item in ann.memory_recall("tapir")["items"]] == ["cold/b.md"]
    (notes.path / "cold/b.md").unlink()
    assert (recalled(ann, "tapir"), ann.memory_status()["entries"]) == ([], 0)


def damage(path, how):
    size = path.stat().st_size
    if how == "deleted":
        path.unlink()
    elif how == "garbage":
        path.write_bytes(b"garbage" * 1000)
    elif how == "cut short":
        os.truncate(path, size - 100)
    elif how == "overwritten":
        path.write_bytes(path.read_bytes()[: size // 2] + b"\xff" * (size - size // 2))
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute(how)


@pytest.mark.parametrize(
    "how",
    [
        "deleted",
        "garbage",
        "cut short",
        "overwritten",
        "UPDATE entries SET name = num, signature = 0",
        "PRAGMA user_version=99",
    ],
)
def test_a_damaged_index_rebuilds_itself(local, ann, notes, how):
    ref = notes.add("Stripe webhooks need the raw body")
    assert recalled(ann, "stripe") == [ref]
    damage(index_of(local), how)
    assert ref in local.session(start=False).hook_context(
        "UserPromptSubmit", prompt="stripe webhooks"
    )
    damage(index_of(local), how)
    assert recalled(ann, "stripe") == [ref]


def test_a_long_build_shows_progress_on_standard_error_once(blank, notes):
    for number in range(250):
        notes.add(f"Zebra {number}")
    first, second = (blank.cli("memory", "recall", "zebra", "--json") for _ in range(2))
    assert first.err.endswith("Indexing memory: 0 of 250\nIndexing memory: 250 of 250\n")
    assert (first.json, second.err) == (second.json, "")


@pytest.mark.parametrize("obstacle", ["cache", "lock"])
def test_recall_works_where_the_cache_cannot_be_written(local, ann, notes, obstacle):
    old = notes.add("Zebra")
    if obstacle == "cache":
        (local.home / "cache").touch()
    else:
        assert recalled(ann, "zebra") == [old]
        os.remove(f"{index_of(local)}.lock")
        os.mkdir(f"{index_of(local)}.lock")
    new = notes.add("Zebra again")
    assert sorted(recalled(ann, "zebra")) == [old, new]


def test_a_hook_does_not_wait_for_a_build_that_another_process_is_making(local, ann, notes):
    old = notes.add("Stripe webhooks need the raw body")
    assert recalled(ann, "stripe") == [old]
    session, new = local.session(), notes.add("Stripe webhooks are retried")
    turn = system.lock_file(f"{index_of(local)}.lock", 1)
    shown = session.hook_context("UserPromptSubmit", prompt="stripe webhooks")
    assert (old in shown, new in shown) == (True, False)
    os.close(turn)
    assert new in session.hook_context("UserPromptSubmit", prompt="stripe webhooks")


def test_a_hook_indexes_the_start_of_a_long_entry_and_a_command_the_rest(local, ann, notes):
    ref = notes.add("Stripe webhooks", "長い文 " * 5_000 + "quokka")
    assert ref in local.session().hook_context("UserPromptSubmit", prompt="stripe webhooks")
    assert local.session().hook_context("UserPromptSubmit", prompt="quokka") == ""
    assert recalled(ann, "quokka") == [ref]
