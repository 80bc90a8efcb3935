import os

import pytest

from support.kanban import TAKEN_OVER, WORKFLOW, make, task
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
from treadle.import_export.formats import kanban
from treadle.util.text import iso_timestamp


@needs_samples
def test_the_sample_is_read_whole():
    parsed = read(kanban, kanban.find(str(SAMPLES / "kanban")))
    assert [record.number for record in parsed.records] == [2, 21, 24, 26, 27, 28]
    assert (ready(parsed), parsed.skipped, parsed.warnings) == ({"T-0024"}, [], [])
    assert parsed.workflow["name"] == "extension delivery"


def test_a_task_keeps_its_number_revision_history_and_comments(tmp_path):
    parsed = read(kanban, make(tmp_path, {7: TAKEN_OVER}))
    (found,) = parsed.records
    assert (found.title, found.number, found.rev) == ("Fix: the cart", 7, 5)
    assert (found.category, found.author, found.assignee) == ("active", "pm", "bo")
    assert found.body == "    Indented first line."
    assert [
        (iso_timestamp(s.at)[11:13], s.action, s.by, s.why or s.note) for s in found.history
    ] == [
        ("09", "create", "pm", None),
        ("10", "move", "ana", None),
        ("10", "assign", "ana", None),
        ("11", "note", "ana", "Half done."),
        ("12", "force-assign", "bo", "Ana is away"),
        ("13", "note", "bo", "Mine now."),
    ]
    assert parsed.claims_waiting


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TAKEN_OVER.replace("\n", "\r\n"),
        "\n" + TAKEN_OVER.replace("\n", "\n\n"),
        TAKEN_OVER.replace("working", "Working").replace("id: T", "ID: t"),
        TAKEN_OVER.replace("2026-02-01T09:00:00.000Z", "2026-02-01 10:00 +01:00"),
    ],
    ids=range(4),
)
def test_other_spellings_give_the_same_task(tmp_path, saved):
    expected = without_locations(read(kanban, make(tmp_path, {7: TAKEN_OVER})))
    assert without_locations(read(kanban, make(tmp_path, {7: saved}))) == expected


def test_an_unreadable_file_hides_no_other(tmp_path):
    damaged = {2: "Prose.", 3: task(3, more="a: [b"), 4: task(4, ""), 5: b"\xff\xfe-", 6: task(1)}
    folder = make(tmp_path, {1: task(1), **damaged})
    (folder / "tasks/T-0007.md").symlink_to("nowhere")
    os.mkfifo(folder / "tasks/T-0008.md")
    (folder / "tasks/a-readme.md").write_text("About.")
    parsed = read(kanban, folder)
    assert list(by_id(parsed)) == ["T-0001"]
    unreadable = ["unreadable_task"]
    expected = [*unreadable * 4, "id_mismatch", *unreadable * 2, "not_a_task"]
    assert [remark.code for remark in parsed.skipped] == expected
    assert parsed.skipped[1].where.endswith("T-0003.md:5")


def test_a_folder_without_one_readable_task_is_refused(tmp_path):
    with refused("invalid_import") as caught:
        read(kanban, make(tmp_path, {1: "<html>"}))
    assert "T-0001.md:1: " in caught.value.message


def test_keys_that_people_added_are_kept(tmp_path):
    more = "estimate: 3 days\nband: wide\npriority: high\nlabels: a, b"
    (found,) = read(kanban, make(tmp_path, {1: task(1, more=more)})).records
    assert found.body == "## Other fields\n\n- Band: wide\n- Estimate: 3 days"
    assert (found.band, found.priority, found.labels) == (None, 1, ("a", "b"))


def test_a_drifted_task_is_not_ready_and_a_missing_workflow_is_the_default(tmp_path):
    parsed = read(kanban, make(tmp_path / "a", {2: task(2, "limbo")}))
    assert (parsed.records[0].category, codes(parsed.warnings)) == (
        "parked",
        [("drifted", "T-0002")],
    )
    parsed = read(kanban, make(tmp_path, {1: task(1), 3: task(3, "reviewing")}, workflow=None))
    assert [record.category for record in parsed.records] == ["waiting", "review"]
    assert codes(parsed.warnings) == [("no_workflow", None)]


def test_a_broken_or_second_workflow_refuses_all(tmp_path):
    with refused("invalid_workflow"):
        read(kanban, make(tmp_path, {1: task(1)}, "statuses: [a"))
    folder = make(tmp_path, {})
    (folder / "workflow.yml").write_text(WORKFLOW)
    with refused("invalid_workflow"):
        read(kanban, folder)


def test_it_is_found_from_the_repository_or_from_within(tmp_path):
    folder = make(tmp_path, {1: task(1)})
    inner = ["tasks", "tasks/T-0001.md", "workflow.yaml"]
    for path in (tmp_path, folder.parent, folder, *(folder / name for name in inner)):
        assert kanban.find(str(path)) == str(folder)
    (tmp_path / ".treadle").mkdir()
    (tmp_path / ".treadle/workflow.yaml").write_text(WORKFLOW)
    assert kanban.find(str(tmp_path / ".treadle")) is None
