from collections import Counter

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
from support.world import refused
from treadle.import_export.formats import backlog
from treadle.util.text import iso_timestamp

FULL = """\
---
id: TASK-7
title: 'Cache prices: twice'
status: In Progress
assignee:
  - '@ana'
  - '@bo'
reporter: '@cy'
created_date: '2026-02-01 09:30'
updated_date: '2026-02-03'
labels: [speed, web]
milestone: m-1
type: bug
priority: high
ordinal: 1000
onStatusChange: touch executed
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Prices are slow.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 Fast
- [ ] #2 Right
<!-- AC:END -->

## Comments

<!-- COMMENTS:BEGIN -->
author: @bo
created: 2026-02-02 10:00
---
Above
---
below.
---

created: 2026-02-02 11:00
---
author: nobody, this is the text
---
<!-- COMMENT:BEGIN -->
index: 3
author: ana
created: 2026-02-02T12:00:00Z

The older form.
<!-- COMMENT:END -->
<!-- COMMENTS:END -->
"""


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def task(self, id, status="To Do", more="", place="tasks", title="A"):
        text = f"---\nid: {id}\ntitle: {title}\nstatus: {status}\n{more}\n---\n"
        return self.write(f"{place}/{id.lower()} - {title}.md", text)

    def read(self):
        return read(backlog, self.path)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "repo" / "backlog")


@needs_samples
def test_the_sample_has_the_ready_tasks_that_backlog_md_lists():
    parsed = read(backlog, backlog.find(str(SAMPLES / "backlog-md")))
    categories = Counter(record.category for record in parsed.records)
    assert categories == {"done": 577, "cancelled": 45, "waiting": 37, "parked": 15}
    assert len({id.lower() for id in by_id(parsed)}) == 674
    assert Counter(r.code for r in parsed.skipped) == {"milestone": 6, "not_a_task": 4}
    waiting = {record.id for record in parsed.records if record.category == "waiting"}
    assert waiting - ready(parsed) == {"BACK-200", "BACK-544", "BACK-596", "BACK-599"}
    assert sum(len(record.history) for record in parsed.records) == 7


def test_every_part_of_a_task_is_kept(folder, monkeypatch):
    folder.write("tasks/task-7 - Cache.md", FULL)
    folder.write("milestones/m-1 - beta.md", "---\nid: m-1\ntitle: Beta\n---\n")
    monkeypatch.chdir(folder.path)
    parsed = folder.read()
    (task,) = parsed.records
    assert (task.title, task.category, task.priority) == ("Cache prices: twice", "active", 1)
    assert (task.number, task.author, task.assignee) == (7, "cy", "ana")
    assert task.labels == ("speed", "web", "type:bug", "milestone:Beta")
    assert iso_timestamp(task.created) == "2026-02-01T09:30:00.000Z"
    assert task.body == (
        "Prices are slow.\n\n## Acceptance Criteria\n- [x] #1 Fast\n- [ ] #2 Right\n\n"
        "## Other fields\n\n- Assignees: @ana, @bo\n- On status change: touch executed"
    )
    assert [(step.by, iso_timestamp(step.at)[11:16], step.note) for step in task.history] == [
        ("bo", "10:00", "Above\n---\nbelow."),
        ("", "11:00", "author: nobody, this is the text"),
        ("ana", "12:00", "The older form."),
    ]
    assert codes(parsed.skipped) == [("milestone", "m-1")]
    assert not (folder.path / "executed").exists()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FULL.replace("\n", "\r\n"),
        "\n\n"
        + FULL.replace("\nstatus", "\n\nstatus").replace("\ncreated:", "\n\ncreated:")
        + "\n",
        FULL.replace("status: In Progress", "Status: in progress").replace("high", "HIGH"),
        FULL.replace("'2026-02-01 09:30'", "2026-02-01T10:30:00+01:00"),
        FULL.replace("'2026-02-03'", "03.02.26"),
        FULL.replace("'@ana'", "@ana").replace("'@cy'", "@cy"),
        FULL.replace("\n  - '@ana'\n  - '@bo'", " [@ana, @bo]"),
        FULL.replace("'Cache prices: twice'", "Cache prices: twice"),
        FULL.replace("[speed, web]", "speed, web"),
    ],
    ids=range(9),
)
def test_other_spellings_give_the_same_task(folder, saved):
    folder.write("tasks/task-7 - Cache.md", FULL)
    expected = without_locations(folder.read())
    folder.write("tasks/task-7 - Cache.md", saved)
    assert without_locations(folder.read()) == expected


def test_markers_within_a_section_are_text(folder):
    quoted = "<!-- COMMENTS:BEGIN -->\nauthor: x\n---\nFake\n---\n<!-- COMMENTS:END -->"
    folder.write("tasks/task-7 - Cache.md", FULL.replace("Prices are slow.", quoted))
    (task,) = folder.read().records
    assert task.body.startswith(quoted)
    assert len(task.history) == 3


def test_the_subfolder_decides_whether_a_task_is_open(folder):
    folder.task("TASK-1", place="completed")
    folder.task("TASK-2", "In Progress", place="archive/tasks")
    folder.task("TASK-3", "Done", place="archive/tasks")
    folder.task("DRAFT-1", place="drafts")
    folder.task("DRAFT-2", "Draft", place="archive/drafts")
    for number, other in enumerate(["TASK-1", "TASK-2", "TASK-3", "DRAFT-1", "TASK-99"], 11):
        folder.task(f"TASK-{number}", more=f"dependencies: [{other}]\nassignee: ana")
    parsed = folder.read()
    tasks = by_id(parsed)
    categories = [tasks[id].category for id in ("TASK-1", "TASK-2", "TASK-3", "DRAFT-1", "DRAFT-2")]
    assert categories == ["done", "cancelled", "done", "parked", "cancelled"]
    assert ready(parsed) == {"TASK-11", "TASK-13"}
    assert (tasks["TASK-1"].number, tasks["DRAFT-1"].number) == (1, None)
    assert not parsed.claims_waiting


def test_statuses_mean_what_their_names_and_order_say(folder):
    folder.write("config.yml", "statuses: [Idea, Spec, Doing, Polish, Code Review, Blocked, Live]")
    expected = {"idea": "waiting", "Spec": "waiting", "Doing": "active", "Polish": "active"}
    expected |= {"code review": "review", "Blocked": "parked", "LIVE": "done", "": "waiting"}
    expected |= {"Won't Do": "cancelled", "Design Review": "review"}
    for number, status in enumerate(expected, 1):
        folder.task(f"TASK-{number}", status)
    parsed = folder.read()
    tasks = sorted(parsed.records, key=lambda task: task.number)
    assert [task.category for task in tasks] == list(expected.values())
    assert tasks[1].labels == ("status:spec",)
    assert parsed.warnings == []


def test_references_may_differ_in_case_padding_and_prefix(folder):
    folder.write("config.yml", 'task_prefix: "shop"')
    folder.task("SHOP-004")
    folder.task("SHOP-4.1")
    folder.task("SHOP-4.10", more="parent_task_id: task-4")
    folder.task("SHOP-5", more="dependencies: [4.10, Task-04.1, shop-4, OTHER-4]")
    tasks = by_id(folder.read())
    assert tasks["SHOP-5"].after == ("SHOP-4.10", "SHOP-4.1", "SHOP-004", "OTHER-4")
    assert tasks["SHOP-4.1"].parent == tasks["SHOP-4.10"].parent == "SHOP-004"
    assert tasks["SHOP-004"].aliases == ("shop-4", "task-004", "task-4")
    assert (tasks["SHOP-004"].number, tasks["SHOP-4.1"].number) == (4, None)


def test_a_repeated_id_stays_with_the_live_task_and_loses_none(folder):
    folder.task("TASK-1", more="created_date: 2025-01-01", place="archive/tasks", title="Old")
    folder.task("TASK-1.1", place="archive/tasks")
    folder.task("TASK-1", "Done", "created_date: 2026-01-01", title="Live")
    folder.task("task-01", more="created_date: 2026-02-01", title="Branch")
    folder.task("TASK-2", more="dependencies: [TASK-1]")
    parsed = folder.read()
    tasks = by_id(parsed)
    assert [tasks[f"TASK-1{end}"].title for end in ("", "~2", "~3")] == ["Live", "Branch", "Old"]
    assert (tasks["TASK-1~2"].number, tasks["TASK-1~2"].aliases) == (None, ())
    assert tasks["TASK-1.1"].parent == "TASK-1~3"
    assert tasks["TASK-2"].after == ("TASK-1", "TASK-1~2")
    assert codes(parsed.warnings) == [("duplicate_id", "TASK-1~2"), ("duplicate_id", "TASK-1~3")]


def test_files_that_are_no_tasks_are_listed(folder):
    folder.task("TASK-1")
    folder.task("TASK-2", more="<<<<<<< HEAD\npriority: low\n=======\npriority: high\n>>>>>>> b")
    folder.write("tasks/README.md", "# Tasks\n")
    folder.write("tasks/notes.md", "Some notes.\n")
    folder.write("docs/doc-1 - Guide.md", "A guide.\n")
    parsed = folder.read()
    assert list(by_id(parsed)) == ["TASK-1"]
    assert [r.code for r in parsed.skipped] == ["not_a_task", *["unreadable_task"] * 2]
    assert codes(parsed.warnings) == [("not_imported", None)]


@pytest.mark.parametrize(("end", "line"), [("status", 3), ("- [ ] #2", 26), ("below", 33)])
def test_a_file_that_was_cut_short_refuses_all(folder, end, line):
    folder.task("TASK-1")
    path = folder.write("tasks/task-7 - Cache.md", FULL[: FULL.index(end)])
    with refused("invalid_import") as caught:
        folder.read()
    assert caught.value.message.startswith(f"{path}:{line}: ")


def test_it_is_found_from_the_repository_or_from_within(folder):
    file = folder.task("TASK-1", place="archive/tasks")
    for path in (folder.path.parent, folder.path, file.parent, file):
        assert backlog.find(str(path)) == str(folder.path)
    assert backlog.find(str(folder.write("tasks/tasks.json", "{}"))) is None
    assert backlog.find(str(folder.path.parent.parent)) is None


def test_a_repository_may_name_its_folder_but_not_one_outside(tmp_path):
    root, folder = Folder(tmp_path / "repo"), Folder(tmp_path / "repo/work/plan")
    folder.task("TASK-1", "Shipped")
    root.write("backlog.config.yml", "backlog_directory: work/plan\nstatuses: [New, Shipped]")
    assert backlog.find(str(root.path)) == str(folder.path)
    assert folder.read().records[0].category == "done"
    Folder(tmp_path / "other").write("backlog.config.yml", "backlog_directory: ../repo/work/plan")
    assert backlog.find(str(tmp_path / "other")) is None
