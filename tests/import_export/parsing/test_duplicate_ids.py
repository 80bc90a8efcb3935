"""An id that two tasks share never files a third under the wrong one."""

import pytest

from support.imports import APRIL, MARCH, MAY, backlog, beads, codes, issue, task_master

OLD, NEW = (
    {"id": "task-1", "title": title, "created_date": day}
    for title, day in (("Old", "2026-01-10"), ("New", "2026-03-10"))
)
ARCHIVED = {"place": "archive/tasks"}


def links(client, id):
    """The titles of its parent and of its dependencies."""
    task = client.task_show(id)
    return [
        other and client.task_show(other)["title"] for other in (task["parent"], *task["after"])
    ]


@pytest.mark.parametrize(
    ("old", "new", "child", "expected"),
    [
        (ARCHIVED, {}, {"created_date": "2026-02-01"}, ["Old", "Old"]),
        (ARCHIVED, {}, {"created_date": "2026-04-01", **ARCHIVED}, ["New", "Old"]),
        (
            ARCHIVED,
            {"created_date": "2026-03-10 15:00"},
            {"created_date": "2026-03-10"},
            ["New"] * 2,
        ),
        ({"place": "completed"}, {}, {"created_date": "2026-02-01"}, ["Old", "Old"]),
        ({"place": "completed"}, {}, {"created_date": "2026-04-01"}, [None, "New", "Old"]),
        ({}, {}, {}, [None, "Old", "New"]),
    ],
)
def test_backlog_goes_by_who_had_the_id_then(local, old, new, child, expected):
    child = {"id": "task-1.1", "dependencies": ["task-1"], **child}
    client = local.client()
    result = client.board_import(backlog(local, OLD | old, NEW | new, child))
    assert links(client, "task-1.1") == expected
    assert (("ambiguous_parent", "task-1.1") in codes(result["warnings"])) == (not expected[0])


def test_task_master_keeps_the_subtasks_of_duplicates_apart(local):
    def family(name):
        parts = [
            {"id": "7.1", "title": f"{name} 1"},
            {"id": 2, "title": f"{name} 2", "dependencies": ["7.1"]},
        ]
        return {"id": 7, "title": name, "subtasks": parts}

    client, later = local.client(), {"id": 8, "dependencies": [7]}
    client.board_import(task_master(local, family("Web"), family("Api"), later))
    for _ in range(2):
        assert links(client, "7.2") == ["Web", "Web 1"]
        assert links(client, "7-2.2") == ["Api", "Api 1"]
        assert links(client, "8") == [None, "Web", "Api"]
        result = client.board_import(task_master(local, family("Api"), family("Web"), later))
        assert result["created"] == 0


def test_beads_keeps_two_issues_that_were_given_one_id(local):
    client = local.client()
    path = beads(
        local,
        issue("a", title="New", created_at=APRIL, updated_at=APRIL),
        issue("a", title="Old"),
        issue("b", parent="a", created_at=MARCH),
        issue("c", ["a"], parent="a", created_at=MAY, updated_at=MAY),
    )
    assert client.board_import(path)["created"] == 4
    assert (links(client, "b"), links(client, "c")) == (["Old"], [None, "Old", "New"])
    assert "One of: a, a~2" in client.task_show("c")["body"]


def test_a_parent_whose_duplicate_is_skipped_is_left_out(local):
    for name, more in (("T-0001", "title: A"), ("t-0001", "title: B"), ("T-0002", "title: C")):
        parent = "parent: T-0001" * (name == "T-0002")
        local.write(
            f"kanban/tasks/{name}.md", f"---\nid: {name}\n{more}\nstatus: new\n{parent}\n---\n"
        )
    result = local.client().board_import("kanban")
    assert codes(result["skipped"]) == [("duplicate_id", "T-0001")]
    assert links(local.client(), "T-0002") == [None]
