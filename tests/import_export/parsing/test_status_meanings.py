"""Statuses are read rightly in any language, or the import is refused until they are mapped."""

import re
import shlex

import pytest

from support.imports import backlog, beads, codes, counts, issue, ready, statuses, task_master
from support.world import refused
from treadle.import_export.parsing import status_meanings
from treadle.import_export.parsing.status_meanings import STATUS_NAMES

OURS = ["backlog", "running", "done", "cancelled"]


def in_backlog(world, names):
    tasks = ({"id": f"task-{n}", "title": name, "status": name} for n, name in enumerate(names, 1))
    return backlog(world, *tasks, statuses=names)


def in_beads(world, names):
    return beads(world, *(issue(f"a{n}", title=s, status=s) for n, s in enumerate(names)))


def in_task_master(world, names):
    return task_master(world, *({"id": n, "title": s, "status": s} for n, s in enumerate(names, 1)))


def in_kanban(world, names):
    for n, name in enumerate(names, 1):
        header = f"id: T-000{n}\ntitle: {name}\nstatus: {name}"
        world.write(f".pi/kanban/tasks/T-000{n}.md", f"---\n{header}\n---\n")
    world.client().task_update(world.add()[0], status="done", title="Ours")  # so its workflow stays
    return str(world.repo / ".pi/kanban")


each_format = pytest.mark.parametrize("write", [in_backlog, in_beads, in_task_master, in_kanban])


@each_format
@pytest.mark.parametrize(
    "names",
    [
        ["À faire", "EN COURS", "✅ Termine", "Annule\u0301"],
        ["未着手", "進行中", "完了", "中止"],
    ],
)
def test_usual_names_need_no_flag(local, write, names):
    client = local.client()
    client.board_import(write(local, names))
    assert [statuses(client)[name] for name in names] == OURS


@each_format
def test_others_are_refused_with_the_flags_that_map_them(local, write):
    names = ["To Do", "Käynnissä", "C'est valmis", "❌"]
    path = write(local, names)
    before = local.snapshot()
    error = local.cli("import", path, "--json")
    assert (error.status, local.snapshot()) == (2, before)
    flags = re.search("with (--status .*), where", error.json["error"]["hint"])[1]
    for meaning in ("active", "done", "cancelled"):
        flags = flags.replace("MEANING", meaning, 1)
    assert local.ok("import", path, *shlex.split(flags))["created"] == 4
    assert [statuses(local.client())[name] for name in names] == OURS


@pytest.mark.parametrize(
    ("names", "unknown"),
    [
        (["Uusi", "Doing", "Hionta", "Review", "Valmis"], None),
        (["Uusi", "Doing", "Valmis", "Peruttu"], ["Valmis", "Peruttu"]),
        (["Uusi", "Doing", "Done", "Peruttu"], ["Peruttu"]),
        (["To Do", "Doing", "Ready", "Done"], ["Ready"]),
        (["To Do", "Valmis", "Doing", "Done"], ["Valmis"]),
    ],
)
def test_the_order_of_backlogs_statuses_counts_only_where_it_is_sure(local, names, unknown):
    client, path = local.client(), in_backlog(local, names)
    if unknown:
        with refused("unknown_status") as caught:
            client.board_import(path)
        assert caught.value.details["statuses"] == unknown
    else:
        client.board_import(path)
        found = [statuses(client)[name] for name in names]
        assert found == ["backlog", "running", "running", "review", "done"]


def test_neither_the_last_status_nor_the_completed_folder_makes_work_done(local):
    tasks = [
        {"id": "task-1", "status": "Blocked"},
        {"id": "task-2", "status": "Won't Do", "place": "completed"},
    ]
    client = local.client()
    client.board_import(backlog(local, *tasks, statuses=["To Do", "Done", "Blocked"]))
    assert statuses(client) == {"task-1": "blocked", "task-2": "cancelled"}


def test_a_flag_overrides_a_name_through_a_hub_too(team):
    ana = team.machine("ana", "operator")
    path = beads(ana, issue("a", status="live"), issue("b", ["c"]), issue("c", status="Valmis"))
    client = ana.client()
    with refused("unknown_status"):
        client.board_import(path)
    with refused("invalid_argument"):
        client.board_import(path, statuses=["valmis=ready to go"])
    result = client.board_import(path, statuses=["valmis=done", "Live=running", "typo=done"])
    assert (counts(result), codes(result["warnings"])) == ((3, 0, 0, 0), [("unused_status", None)])
    assert (statuses(client)["a"], ready(client)) == ("running", {"b"})


def test_no_name_has_two_meanings():
    for category, names in STATUS_NAMES.items():
        assert {status_meanings.category_by_name(name) for name in names.split(",")} == {category}
