"""What a source has deleted is not ready here, whichever of its files is imported first."""

import pytest

from support.imports import (
    APRIL,
    MARCH,
    MAY,
    backlog,
    beads,
    codes,
    counts,
    issue,
    ready,
    statuses,
    task_master,
)
from support.world import refused

JUNE = "2026-06-01T10:00:00.000Z"


def tombstoned(world):
    rest = [issue("a"), issue("c", ["b"])]
    stone = issue("b", status="tombstone", title="(deleted)", created_at=MAY, deleted_at=MAY)
    return beads(world, *rest, issue("b"), path="1.jsonl"), beads(world, *rest, stone)


def dropped_from_beads(world):
    old = beads(world, issue("a"), issue("b"), issue("c", ["b"]), path="1.jsonl")
    return old, beads(world, issue("a"), issue("c", created_at=MARCH, updated_at=MAY))


def dropped_from_task_master(world):
    a, b, c = ({"id": n, "title": title} for n, title in enumerate("abc", 1))
    old = task_master(world, a | {"subtasks": [b]}, c, path="old/tasks.json", updated=MARCH)
    return old, task_master(world, a, c, updated=MAY)


def closed_with_no_times(world):
    a, b, c, d = ({"id": n, "title": title} for n, title in enumerate("abcd", 1))
    old = task_master(world, a, b, c, d, path="old/tasks.json")
    return old, task_master(world, a, c, d | {"status": "done"})


def in_backlog(world, *later):
    a, b = (
        {"id": f"task-{n}", "title": title, "created_date": "2026-03-01"}
        for n, title in enumerate("ab", 1)
    )
    c = {"id": "task-3", "title": "c", "created_date": "2026-05-01"}
    new = [a, c] if not later else [a, b | later[0], c | later[1]]
    return backlog(world, a, b, folder="old/backlog"), backlog(world, *new)


def archived(world):
    return in_backlog(world, {"place": "archive/tasks"}, {})


def archived_and_its_id_used_again(world):
    return in_backlog(world, {"place": "archive/tasks"}, {"id": "task-2"})


def dropped_from_kanban(world):
    for folder, tasks in (("old", {"a": MARCH, "b": MARCH}), ("new", {"a": MARCH, "c": MAY})):
        for title, at in tasks.items():
            id = f"T-000{' abc'.index(title)}"
            header = f"id: {id}\ntitle: {title}\nstatus: new\ncreated: {at}\nupdated: {at}"
            world.write(f"{folder}/tasks/{id}.md", f"---\n{header}\n---\n")
    return str(world.repo / "old"), str(world.repo / "new")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["old first", "new first"])
@pytest.mark.parametrize(
    "write",
    [
        *(tombstoned, dropped_from_beads, dropped_from_task_master, closed_with_no_times),
        *(in_backlog, archived, archived_and_its_id_used_again, dropped_from_kanban),
    ],
)
def test_either_order_leaves_the_same_work(local, write, order):
    client, paths = local.client(), write(local)
    for at in order:
        client.board_import(paths[at])
    assert ready(client) == {"a", "c"}
    assert statuses(client).get("b", "cancelled") == "cancelled"
    before = local.snapshot()
    for path in paths:
        assert counts(client.board_import(path))[:2] == (0, 0)
    assert local.snapshot() == before
    assert client.audit()["problems"] == []


def test_a_deletion_is_reported_and_a_later_file_can_undo_it(world):
    client, (old, new) = world.client(), tombstoned(world)
    client.board_import(old)
    for dry_run in (True, False):
        result = client.board_import(new, dry_run=dry_run)
        assert ("deleted", "b") in codes(result["warnings"])
    assert "deleted at its source" in client.task_show("b")["notes"][0]["text"]
    between = beads(world, issue("a"), issue("b", updated_at=APRIL), path="2.jsonl")
    assert codes(client.board_import(between)["skipped"]) == [("deleted", "b")]
    client.board_import(beads(world, issue("a"), issue("b", updated_at=JUNE), issue("c", ["b"])))
    assert ready(client) == {"a", "b"}


def test_work_started_here_or_finished_is_not_cancelled(local):
    client = local.client()
    client.board_import(beads(local, issue("a"), issue("b"), issue("c", status="closed")))
    local.client("ada").claim("b")
    result = client.board_import(beads(local, issue("a", updated_at=MAY)))
    assert codes(result["warnings"]) == [("changed_here", "b")]
    assert statuses(client) == {"a": "backlog", "b": "running", "c": "done"}


def test_another_source_of_the_same_format_deletes_nothing(local):
    client = local.client()
    for name, at in (("web", APRIL), ("api", MAY), ("cli", MARCH), ("api", JUNE)):
        client.board_import(beads(local, issue(f"{name}-1", updated_at=at)))
    client.board_import(beads(local, issue("web-1", status="tombstone", created_at=MAY)))
    assert ready(client) == {"web-1", "api-1", "cli-1"}


def test_a_file_that_cannot_be_read_is_not_a_deleted_task(local):
    client, (old, new) = local.client(), in_backlog(local)
    local.write("backlog/tasks/task-2 - b.md", "<<<<<<< HEAD\n")
    client.board_import(old)
    client.board_import(new)
    assert ready(client) == {"a", "b", "c"}
    (local.repo / "backlog/tasks/task-2 - b.md").rename(local.repo / "backlog/tasks/notes.md")
    client.board_import(new)
    assert ready(client) == {"a", "c"}


def test_a_file_that_lacks_most_tasks_needs_the_missing_flag(local):
    client, issues = local.client(), [issue(f"a{n}") for n in range(13)]
    client.board_import(beads(local, *issues))
    part = beads(local, changed := issue("a0", updated_at=MAY), path="part.jsonl")
    with refused("many_missing"):
        client.board_import(part)
    assert counts(local.ok("import", part, "--missing", "keep")) == (0, 0, 1, 0)
    assert counts(local.ok("import", part, "--missing", "cancel")) == (0, 12, 1, 0)
    assert counts(client.board_import(beads(local, changed, *issues[1:]))) == (0, 12, 1, 0)
    branch = beads(local, *issues, issue("b"), path="branch.jsonl")
    assert codes(client.board_import(branch)["skipped"]) == [("deleted", "b")]
    assert client.board_import(branch, missing="keep")["created"] == 1
    assert len(ready(client)) == 14


def test_a_time_in_the_future_does_not_make_later_files_look_older(local):
    client = local.client()
    client.board_import(beads(local, issue("a"), issue("b", updated_at="2999-01-01")))
    assert client.board_import(beads(local, issue("a"), issue("b"), issue("c")))["created"] == 1


def test_a_later_export_redacts_the_mail_that_an_earlier_one_brought(local):
    client = local.client()
    sent = client.mail_send("Said in haste", to="project:shop")
    old = client.board_export("old.jsonl")["path"]
    client.mail_redact(sent["id"])
    new = client.board_export("new.jsonl")["path"]
    local.repo = local.make_repo("blog")
    local.ok("init")
    for path in (old, new, old):
        local.client().board_import(path)
    assert "Said in haste" not in str(local.snapshot())


@pytest.mark.parametrize(
    "later",
    [
        [issue("a", updated_at=MAY), issue("z", status="closed")],
        [issue("a", updated_at=MAY), issue("b", updated_at=APRIL), issue("c"), issue("d")],
        [issue("a", updated_at=MAY), issue("b"), issue("c"), issue("z", status="closed")],
    ],
    ids=["an extract", "filtered by status", "a branch"],
)
def test_a_file_with_a_part_of_the_board_cancels_nothing(local, later):
    client = local.client()
    whole = [*map(issue, "acde"), issue("b", updated_at=APRIL), issue("z", status="closed")]
    client.board_import(beads(local, *whole))
    part = beads(local, *later, path="part.jsonl")
    for _ in range(2):
        assert ("missing_kept", None) in codes(client.board_import(part)["warnings"])
        assert ready(client) == set("abcde")
    client.board_import(part, missing="cancel")
    assert statuses(client)["e"] == "cancelled"


def test_an_earlier_branch_brings_its_own_tasks(local):
    client = local.client()
    client.board_import(beads(local, issue("a"), issue("b", updated_at=MAY)))
    client.board_import(beads(local, issue("a", updated_at=APRIL), issue("c")))
    assert ready(client) == {"a", "b", "c"}


def test_an_extract_does_not_have_the_whole_board_skipped(local):
    client = local.client()
    client.board_import(beads(local, issue("a0", updated_at=MAY)))
    whole = beads(local, *(issue(f"a{n}") for n in range(13)))
    with refused("many_missing"):
        client.board_import(whole)
    assert client.board_import(whole, missing="cancel")["created"] == 0
    assert client.board_import(whole, missing="keep")["created"] == 12
