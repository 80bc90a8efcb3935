import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from treadle.home import Home
from treadle.store import open_store


def fill(world):
    """Events 3 to 5 add three tasks, 6 claims T-0002, and 7 leaves a note on it."""
    operator = world.client()
    operator.task_add("First", body="Why", labels=["x"])
    operator.task_add("Second", after=["T-0001"])
    operator.task_add("Third")
    world.client("ann").claim("T-0002", touches=["src/**"], force=True, reason="urgent")
    operator.task_note("T-0002", "secret")
    counts = {"projects": 1, "events": 7, "tasks": 3, "anchors": 0}
    assert operator.audit() == {"ok": True, **counts, "problems": [], "rewritten": []}


def problems_after(world, *statements):
    """What the audit finds after these statements. The tables are then put back as they were."""
    with closing(open_store(Home())) as db:
        tables = ("projects", "events", "tasks", "labels", "dependencies")
        saved = {table: db.query(f"SELECT * FROM {table}") for table in tables}
        for statement in statements:
            db.run(statement)
        with world.client() as operator:
            audit = operator.audit()
        with db.write(durable=False):
            for table, rows in saved.items():
                db.run(f"DELETE FROM {table}")
                for row in rows:
                    db.insert(table, **dict(row))
    assert audit["ok"] == (not audit["problems"])
    assert json.loads(json.dumps(audit)) == audit
    return [(problem["code"], problem["message"]) for problem in audit["problems"]]


def codes(problems):
    return [code for code, _ in problems]


def test_any_edit_to_an_event_is_found(world):
    fill(world)
    for change in (
        "data = replace(data, 'running', 'done')",
        "texts = replace(texts, 'urgent', 'agreed')",
        "texts = NULL",
        "texts = '{}'",
        "at = at + 1",
        "actor = 'operator'",
        "handle = 'bob'",
        "kind = 'task.move'",
        "task = 3",
        "format = 2",
        "hash = 'abc'",
    ):
        found = problems_after(world, f"UPDATE events SET {change} WHERE seq = 6")
        assert found[:1] == [("event_altered", "Event 6 was edited or moved.")], change
    assert problems_after(world) == []


def test_text_planted_on_an_event_that_had_none_is_found(world):
    fill(world)
    planted = """UPDATE events SET texts = '{"why":["00","planted"]}' WHERE seq = 1"""
    assert codes(problems_after(world, planted)) == ["event_altered"]


def test_a_removed_event_is_found_even_if_the_gap_is_closed(world):
    fill(world)
    found = problems_after(world, "DELETE FROM events WHERE seq = 2")
    assert found == [("event_missing", "The journal jumps from event 1 to 3.")]
    assert codes(problems_after(world, "DELETE FROM events WHERE seq = 1")) == ["event_missing"]
    renumber = [f"UPDATE events SET seq = {seq - 1} WHERE seq = {seq}" for seq in range(3, 8)]
    hidden = ["DELETE FROM events WHERE seq = 2", *renumber, "UPDATE projects SET head_seq = 6"]
    assert "event_altered" in codes(problems_after(world, *hidden))


def test_reordered_events_are_found(world):
    fill(world)
    swap = [
        f"UPDATE events SET seq = {new} WHERE seq = {old}" for old, new in ((4, 0), (5, 4), (0, 5))
    ]
    assert problems_after(world, *swap)[:2] == [
        ("event_altered", "Event 4 was edited or moved."),
        ("event_altered", "Event 5 was edited or moved."),
    ]


def test_a_cut_tail_is_found(world):
    fill(world)
    world.client("ann").report("an event that no task depends on")
    cut = "DELETE FROM events WHERE seq = 8"
    assert problems_after(world, cut) == [
        ("tail_cut", "The journal ends at event 7, but 8 were written.")
    ]
    assert codes(problems_after(world, cut, "UPDATE projects SET head_seq = 7")) == [
        "head_mismatch"
    ]
    assert "tail_cut" in codes(problems_after(world, "DELETE FROM events"))


def test_a_task_that_disagrees_with_its_events_is_found_whatever_the_field(world):
    fill(world)
    columns = {
        "title": "'Other'",
        "body": "'Other'",
        "status": "'done'",
        "priority": 0,
        "parent": 3,
        "source": "'shop:TODO.md#1'",
        "pr": 7,
        "branch": "'fix'",
        "assignee": "'operator'",
        "claimed_at": 1,
        "minutes": 5,
        "repository": "'other'",
        "touches": "'[]'",
        "is_exclusive": 1,
        "rev": 9,
        "created_at": 1,
        "updated_at": 1,
    }
    changes = {
        column.removeprefix("is_"): f"UPDATE tasks SET {column} = {value} WHERE num = 2"
        for column, value in columns.items()
    }
    changes["labels"] = "INSERT INTO labels (project, task, label) VALUES ('shop', 2, 'planted')"
    changes["after"] = "DELETE FROM dependencies"
    for name, statement in changes.items():
        assert problems_after(world, statement)[:1] == [
            ("task_mismatch", f"T-0002 disagrees with its events about: {name}.")
        ]


def test_a_dependency_that_misreports_a_status_is_found(world):
    fill(world)
    for column in ("task_status", "blocker_status"):
        found = problems_after(world, f"UPDATE dependencies SET {column} = 'done'")
        assert codes(found) == ["dependency_mismatch"]


def test_a_task_assigned_to_nobody_known_is_found(world):
    fill(world)
    assert problems_after(world, "UPDATE tasks SET assignee = 'mallory' WHERE num = 3") == [
        ("task_mismatch", "T-0003 disagrees with its events about: assignee.")
    ]


def test_a_deleted_or_planted_task_is_found(world):
    fill(world)
    assert problems_after(world, "DELETE FROM tasks WHERE num = 3") == [
        ("task_missing", "T-0003 has events, but the task is gone.")
    ]
    (row,) = world.sql("SELECT * FROM tasks WHERE num = 3")
    for num in ("9", "0", "-5"):
        values = ", ".join(num if name == "num" else name for name in row)
        plant = f"INSERT INTO tasks ({', '.join(row)}) SELECT {values} FROM tasks WHERE num = 3"
        assert codes(problems_after(world, plant)) == ["task_mismatch"], num


def test_a_deleted_project_is_found(world):
    fill(world)
    assert codes(problems_after(world, "DELETE FROM projects")) == ["project_missing"]


def test_garbage_in_place_of_json_is_a_finding_and_not_a_crash(world):
    fill(world)
    places = {"events": ("data", "texts"), "tasks": ("touches",), "projects": ("workflow",)}
    for table, columns in places.items():
        for column in columns:
            for garbage in ("{", "7", "null", '{"set":1}', "[" * 5000):
                statement = f"UPDATE {table} SET {column} = '{garbage}'"
                assert problems_after(world, statement), statement[:80]


def test_values_of_the_wrong_type_which_sqlite_allows_are_findings_too(local):
    fill(local)
    places = {
        "events WHERE seq = 6": ("project", "seq", "at", "task", "data", "texts", "hash"),
        "tasks WHERE num = 2": ("project", "num", "rev", "title", "status", "assignee", "body"),
        "projects WHERE 1": ("id", "head_seq", "head_hash"),
        "labels WHERE 1": ("label",),
        "dependencies WHERE 1": ("blocker",),
    }
    for place, columns in places.items():
        table, where = place.split(" ", 1)
        for column in columns:
            for garbage in ("'garbage'", "x'ff00'", "1.5", "CAST(x'ff' AS TEXT)"):
                statement = f"UPDATE {table} SET {column} = {garbage} {where}"
                assert problems_after(local, statement), statement


def test_a_damaged_index_is_found(local):
    fill(local)
    with closing(sqlite3.connect(local.home / "treadle.db", isolation_level=None)) as raw:
        raw.execute("PRAGMA writable_schema = ON")
        raw.execute(
            "UPDATE sqlite_master SET sql = 'CREATE INDEX clones_by_origin ON clones (main)'"
            " WHERE name = 'clones_by_origin'"
        )
    assert {problem["code"] for problem in local.client().audit()["problems"]} == {"store_corrupt"}


def test_the_command_exits_with_1_and_names_the_problem(world):
    fill(world)
    assert world.ok("audit")["ok"]
    world.sql("UPDATE events SET handle = 'bob' WHERE seq = 6")
    as_json, in_words = world.cli("audit", "--json"), world.cli("audit")
    assert (as_json.status, as_json.json["ok"], in_words.status) == (1, False, 1)
    assert "event_altered in shop: Event 6" in in_words.out


@pytest.mark.parametrize("second_engine", ["sqlite", "postgresql"])
def test_one_repository_in_two_stores_is_found_from_both(local, switch_store, second_engine):
    first = local.client()
    first_store = first.init()["store"]
    switch_store(second_engine)
    second = local.client()
    started = second.init()
    assert started["other_stores"] == [first_store]
    for client, other in ((first, started["store"]), (second, first_store)):
        (problem,) = client.audit()["problems"]
        assert (problem["code"], problem["project"]) == ("split_store", "shop")
        assert f"also has a board in {other}," in problem["message"]
    assert local.cli("audit").status == 1


def test_a_store_that_was_deleted_is_no_longer_a_split(local, switch_store):
    switch_store("sqlite")
    local.client().init()
    assert not local.client().audit()["ok"]
    shutil.rmtree(local.home)
    assert local.client().audit()["ok"]


def test_a_backup_restored_in_a_new_home_passes_and_doctor_names_the_original(local, switch_store):
    fill(local)
    backup = local.client().backup(str(local.root / "copy.db"))
    switch_store("sqlite")
    local.ok("restore", backup["path"])
    assert local.client().audit()["problems"] == []
    assert f"another copy of this store, at {backup['store']}" in local.cli("doctor", "--json").out
    local.add()
    assert "another copy" not in local.cli("doctor", "--json").out
