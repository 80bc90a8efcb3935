import json

import pytest

from support.parsed_boards import (
    SAMPLES,
    by_id,
    codes,
    needs_samples,
    read,
    ready,
    without_locations,
)
from treadle.errors import BadInput
from treadle.import_export.formats import taskmaster

DAY = 1_770_940_800_000  # 13 February 2026


def task(id, *after, **more):
    return {"id": id, "title": f"Do {id}", "status": "pending", "dependencies": list(after)} | more


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tasks.json"


@pytest.fixture
def load(path):
    def load(*tasks, **tags):
        path.write_text(json.dumps(tags or {"tasks": tasks}, indent=1))
        return read(taskmaster, path)

    return load


@needs_samples
def test_the_sample_is_read_whole():
    path = SAMPLES / "taskmaster/tasks.json"
    parsed = read(taskmaster, taskmaster.find(str(path.parent)))
    assert (len(parsed.records), parsed.skipped) == (34 + 111, [])
    tasks = json.loads(path.read_bytes())["master"]["tasks"]
    listed = {}
    for top in tasks:
        needs = [str(id) for id in top["dependencies"]]
        listed[str(top["id"])] = top["status"], needs
        for sub in top["subtasks"]:
            own = [id if "." in str(id) else f"{top['id']}.{id}" for id in sub["dependencies"]]
            listed[f"{top['id']}.{sub['id']}"] = sub["status"], own + needs
    assert ready(parsed) == {
        id
        for id, (status, needs) in listed.items()
        if status == "pending" and all(listed[other][0] == "done" for other in needs)
    }
    # What `task-master list --ready` 0.43.1 prints.
    assert {id for id in ready(parsed) if "." not in id} == {
        *["21", "23", "24", "25", "28", "30", "34", "35"]
    }


FULL = task(
    7,
    description="Prices\nare slow.",
    details="A cache.",
    testStrategy="Time it.",
    status="in-progress",
    priority="high",
    tags=["api"],
    assignee="Ana Ruiz",
    complexity=5,
    createdAt="2026-02-13T00:00:00.000Z",
    updatedAt="2026-02-13T00:00:01.000Z",
    subtasks=[task(1, parentId="undefined"), task(2, 1, priority="critical")],
)


def test_every_field_is_kept(load, path):
    parsed = load(FULL)
    top, first, second = parsed.records
    assert (top.id, top.number, top.where, top.category) == ("7", 7, f"{path}:3", "active")
    assert (top.labels, top.assignee) == (("api",), "Ana Ruiz")
    assert (top.created, top.updated) == (DAY, DAY + 1000)
    assert top.body == (
        "Prices\nare slow.\n\n## Details\n\nA cache.\n\n## Test strategy\n\nTime it.\n\n"
        "## Other fields\n\n- Complexity: 5"
    )
    assert (first.id, first.parent, first.number, first.body) == ("7.1", "7", None, "")
    line = int(second.where.rpartition(":")[2])
    assert path.read_text().splitlines()[line].strip() == '"id": 2,'
    assert [record.priority for record in parsed.records] == [1, 1, 0]
    assert (ready(parsed), parsed.warnings) == ({"7.1"}, [])


def test_other_spellings_give_the_same(load, path):
    plain = load(FULL)
    respelled = FULL | {
        "id": "07",
        "status": "In_Progress",
        "priority": "HIGH",
        "createdAt": "2026-02-13",
        "updatedAt": "2026-02-13 01:00:01+01:00",
        "subtasks": [
            task("7.1", title="Do 1"),
            task(2.0, "7.1", title="Do 2", priority="Critical"),
        ],
    }
    tagged = {"Master": {"Tasks": [{key.upper(): value for key, value in respelled.items()}]}}
    text = json.dumps(tagged, indent=2).replace("\n", "\r\n\r\n")
    path.write_bytes(f"\ufeff{text}".encode())
    assert without_locations(read(taskmaster, path)) == without_locations(plain)


def test_numbers_keep_their_text(path):
    subtasks = '{"id": 7.1, "status": "done"}, {"id": 7.10}, {"id": 11, "dependencies": [7.10]}'
    path.write_text(f'{{"tasks": [{{"id": 7, "title": "T", "subtasks": [{subtasks}]}}]}}')
    found = by_id(read(taskmaster, path))
    assert list(found) == ["7", "7.1", "7.10", "7.11"]
    assert found["7.11"].after == ("7.10",)


def test_a_number_is_a_sibling_and_then_a_task(load):
    subtasks = [task(1), task(2, 1, "3", "3.1", 2, 9)]
    others = task(1), task(2), task(3, subtasks=[task(1)]), task(5, "4.2", 1)
    found = by_id(load(task(4, subtasks=subtasks), *others))
    assert found["4.2"].after == ("4.1", "3", "3.1", "2", "4.9")
    assert found["5"].after == ("4.2", "1")


def test_only_done_and_completed_satisfy(load):
    statuses = ["done", "completed", "cancelled", "review", "deferred", "blocked", "odd"]
    blockers = [task(n, status=status) for n, status in enumerate(statuses, 1)]
    parsed = load(*blockers, *(task(10 + n, n) for n in range(1, 9)))
    assert ready(parsed) == {"11", "12"}
    assert codes(parsed.warnings) == [("after_cancelled", "13")]


@pytest.mark.parametrize(
    ("parent", "after", "status", "offered", "warnings"),
    [
        ("in-progress", [1], "pending", True, []),
        ("pending", [], "pending", True, [("early_subtasks", "2")]),
        ("pending", ["2.1"], "pending", True, [("early_subtasks", "2")]),
        ("pending", [1], "pending", False, [("early_subtasks", "2")]),
        ("pending", [99], "pending", False, [("early_subtasks", "2")]),
        ("blocked", [], "blocked", False, [("held", "2.1")]),
        ("done", [], "deferred", False, [("held", "2.1")]),
        ("cancelled", [], "deferred", False, [("held", "2.1")]),
    ],
)
def test_a_subtask_follows_its_parent(load, parent, after, status, offered, warnings):
    parsed = load(task(1), task(2, *after, status=parent, subtasks=[task(1)]))
    assert (by_id(parsed)["2.1"].status, "2.1" in ready(parsed)) == (status, offered)
    assert codes(parsed.warnings) == warnings


def test_no_task_is_lost_for_its_id(load):
    subtasks = [task(1), task(1, status="done"), task(1), task(2, 1), {"title": "No id"}, "text"]
    parsed = load(task(7, status="in-progress", subtasks=subtasks), task(7, subtasks=[task(1)]))
    found = by_id(parsed)
    assert list(found) == ["7", "7.1", "7.1-2", "7.1-3", "7.2", "7.item5", "7-2", "7-2.1"]
    assert (found["7.2"].after, found["7-2"].number) == (("7.1", "7.1-2", "7.1-3"), None)
    assert codes(parsed.warnings)[:3] == [("duplicate_id", id) for id in ("7.1-2", "7.1-3", "7-2")]
    assert codes(parsed.skipped) == [("not_a_task", None)]


def test_tags_become_id_prefixes_and_labels(load):
    tasks = [task(1, status="done"), task(2, 1, 3, subtasks=[task(1)])]
    auth = {"tasks": tasks, "metadata": {"updated": "2026-02-13"}}
    parsed = load(auth=auth, master={"tasks": [task(3)], "metadata": {"created": "2026-01-01"}})
    found = by_id(parsed)
    assert list(found) == ["auth:1", "auth:2", "auth:2.1", "3"]
    assert (found["auth:2"].after, found["auth:2.1"].parent) == (("auth:1", "auth:3"), "auth:2")
    assert (found["auth:2"].labels, found["auth:2"].number) == (("auth",), None)
    assert (found["3"].labels, found["3"].number, parsed.saved_at) == ((), 3, DAY)
    alone = by_id(load(auth=auth, master={"tasks": []}))["auth:2"]
    assert (alone.aliases, alone.number) == (("2",), 2)


GOOD = json.dumps({"tasks": [task(1)]}, indent=1)
REFUSED = {
    "5: its JSON is cut short": GOOD[: GOOD.index("Do 1")],
    "9: its JSON is cut short": GOOD[:-2] + "\n\n",
    "4: it is not valid JSON": GOOD.replace('"id"', "id"),
    "2: it holds no list of `tasks`": '{"version": "2.0.0", "tasks": [\n{"label": "build"}]}',
    "1: it holds no list of `tasks`": "[1, 2]",
    "2: the `tasks` of the tag 'b'": '{"a": {"tasks": []},\n"b": {"tasks": {"1": {}}}}',
    "3: its JSON is nested more than 100": '{"tasks": \n["[[[",\n' + "[" * 100_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_line(path, cause):
    path.write_text(REFUSED[cause])
    with pytest.raises(BadInput) as refusal:
        read(taskmaster, path)
    assert refusal.value.message.startswith(f"{path}:{cause}")


@pytest.mark.parametrize("place", [".taskmaster/tasks/tasks.json", "tasks/tasks.json"])
def test_the_file_is_found_at_or_near_a_path(tmp_path, place):
    (tmp_path / "tasks.json").write_text('{"tasks": [{"label": "an editor\'s"}]}')
    assert taskmaster.find(str(tmp_path)) is None
    file = tmp_path / place
    file.parent.mkdir(parents=True)
    file.write_text(GOOD)
    for given in (tmp_path, file.parent.parent, file.parent, file):
        assert taskmaster.find(str(given)) == str(file)
    renamed = file.rename(tmp_path / "saved.txt")
    assert taskmaster.find(str(renamed)) == str(renamed)
    renamed.write_text(json.dumps({"id": "shop-1", "metadata": {"tasks": [task(1)]}}))
    assert taskmaster.find(str(renamed)) is None
