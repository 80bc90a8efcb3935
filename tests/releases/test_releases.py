"""What earlier releases wrote still opens, and what they offered is still there."""

import gzip
import sqlite3
from contextlib import closing

import pytest

from support import releases, schemas, surface
from treadle.home import Home
from treadle.store import backup, connect, migrate
from treadle.store.database import VERSION
from treadle.util.text import DAY

each_release = pytest.mark.parametrize("release", releases.RECORDED, ids=lambda path: path.name)
EXPORTS = sorted([*releases.FOLDER.glob("*/export.jsonl"), *releases.FOLDER.glob("*/kanban")])


def test_todays_format_has_a_fixture():
    assert (releases.FOLDER / f"format-{VERSION}").is_dir(), (
        f"The store's format is now {VERSION}. Give any new table rows in "
        "tests/releases/record.py, run `make release-fixture`, and commit what it makes."
    )


def read_recorded_schema(release, engine, folder):
    if engine == "postgresql":
        return releases.read(release, "postgresql-schema")
    with closing(sqlite3.connect(path := folder / "recorded.db")) as connection:
        connection.executescript((release / "store.sql").read_text())
    with closing(backup.open_backup(str(path))) as db:
        return schemas.describe(db)


@each_release
def test_the_migrations_give_the_schema_that_was_released(release, engine, tmp_path):
    with closing(connect(Home(), create=True)) as db:
        migrate.apply(db, int(release.name.removeprefix("format-")))
        assert schemas.describe(db) == read_recorded_schema(release, engine, tmp_path), (
            f"A migration has changed since {release.name} was recorded. Undo that and add one "
            "instead. Only if that format was never released, run `make release-fixture` again."
        )


@each_release
def test_nothing_public_has_gone(release, monkeypatch):
    earlier = releases.read(release, "surface")
    assert list(surface.breaking_changes(earlier, surface.current(monkeypatch))) == []


def test_a_loss_or_a_new_demand_counts_as_a_break_and_an_addition_does_not():
    earlier = {"add": ["--body", "#1", "needs #1"], "list": []}
    assert list(
        surface.breaking_changes(earlier, {"add": ["#1", "--for", "needs --for"], "new": []})
    ) == [
        "add has lost --body",
        "add now needs --for",
        "list has gone",
    ]


def require_same_answers(release, world, monkeypatch):
    recorded, at = releases.read(release, "answers"), releases.read(release, "release")["at"]
    for command, answer in releases.answers(world, monkeypatch, recorded, at).items():
        assert releases.restrict_keys(answer, recorded[command]) == recorded[command], command


@each_release
def test_its_store_opens_whole_and_work_goes_on(release, engine, blank, monkeypatch):
    releases.unpack_files(release, blank)
    releases.unpack_store(release, blank)
    require_same_answers(release, blank, monkeypatch)
    assert blank.sql("SELECT version FROM store") == [{"version": VERSION}]

    operator, builder = blank.client(), blank.client("builder")
    assert operator.audit()["ok"]
    last = operator.task_list(all=True)["total"]
    assert operator.task_add("Afterwards", after=["T-0005"])["id"] == f"T-{last + 1:04d}"
    builder.release("T-0005", done=True)
    operator.task_update("T-0005", status="done")
    assert builder.claim(f"T-{last + 1}")["task"]["status"] == "doing"
    operator.answer("Q-0001", "North")
    assert "North" in str(builder.mail_inbox())
    written = operator.memory_write("Still.", type="note", summary="Refunds are in cents")
    assert operator.memory_recall("refunds")["items"][0]["ref"] == written["ref"]
    assert operator.audit()["ok"]


@each_release
def test_its_backup_is_restored(release, blank, monkeypatch):
    releases.unpack_files(release, blank)
    blank.write("backup.db", gzip.decompress((release / "backup.db.gz").read_bytes()), blank.root)
    blank.ok("restore", "../backup.db")
    require_same_answers(release, blank, monkeypatch)
    assert blank.client().audit()["ok"]


@pytest.mark.parametrize(("days", "lapsed"), [(0, set()), (3650, {"expired"})])
@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_its_exports_are_imported(export, days, lapsed, local, monkeypatch):
    def facts(listed):
        return sorted((task["id"], task["title"], task["status"]) for task in listed["items"])

    releases.stop_clock(monkeypatch, releases.read(export.parent, "release")["at"] + days * DAY)
    operator = local.client()
    skipped = {remark["code"] for remark in operator.board_import(str(export))["skipped"]}
    assert skipped <= {"not_imported", *lapsed}  # runs and others' threads; notices
    recorded = releases.read(export.parent, "answers")["task list --all"]
    assert facts(operator.task_list(all=True)) == facts(recorded)
    assert operator.audit()["ok"]
