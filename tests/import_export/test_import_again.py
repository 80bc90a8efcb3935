"""A second import: of the same file, a newer or an older one, or another board."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.imports import APRIL, MARCH, MAY, beads, codes, counts, issue, ready, task_master


def test_importing_again_changes_nothing_and_an_older_file_reverts_nothing(world):
    client, comment = world.client(), {"author": "ada", "text": "First", "created_at": MARCH}
    old = beads(world, issue("a", comments=[comment]), issue("b", ["a"]), path="old.jsonl")
    comments = [comment, {"author": "bob", "text": "Second", "created_at": APRIL}]
    newer = issue("a", status="closed", title="Fixed", updated_at=MAY, comments=comments)
    new = beads(world, newer, issue("b", ["a"]), issue("c", ["b"]), path="new.jsonl")
    unseen = beads(world, issue("a", status="in_progress", updated_at=APRIL), path="mid.jsonl")
    client.board_import(old)
    before = world.snapshot()
    assert counts(client.board_import(old)) == (0, 0, 2, 0)
    assert counts(client.board_import(new, dry_run=True)) == (1, 1, 1, 0)
    assert world.snapshot() == before

    assert counts(client.board_import(new)) == (1, 1, 1, 0)
    task = client.task_show("a")
    assert (task["title"], task["status"], ready(client)) == ("Fixed", "done", {"b"})
    assert [note["text"] for note in task["notes"]] == ["First", "Second"]
    before = world.snapshot()
    for path in (old, unseen):
        assert codes(client.board_import(path)["skipped"]) == [("older", "a")]
    assert counts(client.board_import(new)) == (0, 0, 3, 0)
    assert world.snapshot() == before
    assert client.audit()["problems"] == []


def test_work_done_here_outlasts_a_newer_file(local):
    client, ada = local.client(), local.client("ada")
    client.board_import(beads(local, issue("a"), issue("b"), issue("c")))
    ada.claim("a")
    ada.task_update("a", title="Ours")
    ada.task_update("b", after=["c"])
    path = beads(
        local,
        issue("a", title="Theirs", priority=0, status="closed", updated_at=MAY),
        issue("b"),
        issue("c", ["b"], updated_at=MAY),
    )
    result = client.board_import(path)
    task = client.task_show("a")
    assert task | {"title": "Ours", "priority": 0, "status": "running", "assignee": "ada"} == task
    assert codes(result["warnings"]) == [("changed_here", "a"), ("cycle", "c")]
    assert client.task_show("c")["after"] == []


def test_an_import_cannot_finish_a_task_that_owes_a_gate(local):
    client = local.client()
    client.board_import(beads(local, issue("a")))
    local.sql("INSERT INTO gated (project, task, run) VALUES ('shop', 1, 1)")
    result = client.board_import(beads(local, issue("a", status="closed", updated_at=MAY)))
    assert codes(result["skipped"]) == [("gate_owed", "a")]
    assert client.task_show("a")["status"] == "backlog"


def test_a_file_without_times_can_only_move_work_forward(local):
    client = local.client()

    def imported(status, title="Cache prices", **metadata):
        task = {"id": 7, "title": title, "description": "Soon", "status": status}
        client.board_import(task_master(local, task, **metadata))
        found = client.task_show("7")
        return found["status"], found["title"]

    assert imported("in-progress") == ("running", "Cache prices")
    assert imported("pending") == ("running", "Cache prices")
    assert imported("in-progress", "Cache all") == ("running", "Cache all")
    assert imported("in-progress") == ("running", "Cache all")
    assert imported("done", "Cache all") == ("done", "Cache all")
    assert imported("pending", "Cache all", updated=MARCH)[0] == "backlog"
    assert imported("pending", "Cache all", updated=MAY)[0] == "backlog"
    assert imported("done", "Cache all", updated=APRIL)[0] == "backlog"


def test_two_boards_with_the_same_ids_stay_apart(local):
    client = local.client()
    paths = [
        task_master(
            local,
            {"id": 1, "title": f"{name} one", "subtasks": [{"id": 1, "title": f"{name} part"}]},
            {"id": 2, "title": f"{name} two", "dependencies": [1]},
            path=f"{name}/tasks.json",
        )
        for name in ("web", "api")
    ]
    client.board_import(paths[0])
    second = client.board_import(paths[1])
    assert second["created"] == 3
    assert ("id_taken", None) in codes(second["warnings"])
    titles = {id: client.task_show(id)["title"] for id in ("2", "1.1", "taskmaster:2")}
    assert titles == {"2": "web two", "1.1": "web part", "taskmaster:2": "api two"}
    assert client.task_show("taskmaster:2")["after"] == [client.task_show("taskmaster:1")["id"]]
    assert [counts(client.board_import(path)) for path in paths] == [(0, 0, 3, 0)] * 2


def test_a_lone_tag_is_matched_again_once_there_are_others(local):
    client = local.client()

    def imported(*tags):
        content = {tag: {"tasks": [{"id": 1, "title": f"Of {tag}"}]} for tag in tags}
        return counts(client.board_import(str(local.write("tasks.json", json.dumps(content)))))

    assert [imported("auth"), imported("master", "auth")] == [(1, 0, 0, 0), (1, 0, 1, 0)]
    titles = [client.task_show(id)["title"] for id in ("1", "auth:1", "taskmaster:1")]
    assert titles == ["Of auth", "Of auth", "Of master"]


def test_a_newer_file_names_who_closed_a_task_and_repeats_no_part_of_a_long_body(local):
    client, long = local.client(), {"description": "y" * 200_000 + "tail"}
    client.board_import(beads(local, issue("a", **long)))
    for at in (APRIL, MAY):
        newer = issue("a", **long, status="closed", assignee="ada", title=at, updated_at=at)
        assert client.board_import(beads(local, newer))["updated"] == 1
    task = client.task_show("a")
    assert [step["assignee"] for step in task["history"] if step["assignee"]] == ["ada"]
    assert [note["text"] for note in task["notes"]] == ["tail"]


def test_a_record_with_nothing_new_is_unchanged_whatever_its_age(local):
    client, comments = local.client(), [{"text": "Hello", "created_at": APRIL}]
    client.board_import(beads(local, issue("a", comments=comments, updated_at=APRIL)))
    assert counts(client.board_import(beads(local, issue("a")))) == (0, 0, 1, 0)


def test_a_folder_that_was_exported_and_worked_on_there_undoes_nothing_done_here(local):
    client, ada = local.client(), local.client("ada")
    local.add(2)
    folder = Path(client.board_export(".", format="kanban")["path"])
    ada.claim("T-0001")
    ada.task_update("T-0001", title="Ours")
    ada.task_note("T-0002", "Later, here")
    for id, at in (("T-0001", "2999-01-01T00:00:00.000Z"), ("T-0002", None)):
        path = folder / f"tasks/{id}.md"
        text = path.read_text().replace("\nhistory:", "\npriority: 0\nhistory:")
        was = text.partition("\nupdated: ")[2].partition("\n")[0]
        text = text.replace(f"updated: {was}", f"updated: {at or was}")
        path.write_text(f"{text}\n<!-- kanban:comment at={at or was} by=bob -->\nThere\n")
    result = client.board_import(".")
    assert (counts(result), codes(result["warnings"])) == (
        (0, 2, 0, 0),
        [("changed_here", "T-0001")],
    )
    first, second = client.task_show("T-0001"), client.task_show("T-0002")
    assert first | {"title": "Ours", "status": "running", "assignee": "ada", "priority": 0} == first
    assert [note["text"] for note in second["notes"]] == ["Later, here", "There"]


def test_tasks_that_look_alike_each_match_themselves_in_the_projects_own_export(local):
    client = local.client()
    client.board_import(beads(local, *(issue(id, title="Twin", description=id) for id in "ab")))
    assert counts(client.board_import(client.board_export("shop.jsonl")["path"])) == (0, 0, 2, 0)


def test_a_holder_that_got_another_id_was_not_changed_here(local):
    """As happens when a project moves to a hub that knows the handle."""
    client = local.client()
    client.board_import(beads(local, issue("a", status="in_progress", assignee="ada")))
    local.sql("UPDATE actors SET id = 'another' WHERE handle = 'ada'")
    local.sql("UPDATE tasks SET assignee = 'another'")
    result = client.board_import(beads(local, issue("a", status="closed", updated_at=MAY)))
    assert (result["warnings"], client.task_show("a")["status"]) == ([], "done")


def test_two_imports_at_once_make_each_task_once(world):
    path = beads(world, *(issue(f"a{n}", status="deferred") for n in range(50)))
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: counts(world.ok("import", path)), range(2)))
    assert sorted(results) == [(0, 0, 50, 0), (50, 0, 0, 0)]
