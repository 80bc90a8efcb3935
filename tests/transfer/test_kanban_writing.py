from contextlib import closing

import msgspec
import pytest
import yaml

from support.readings import by_id, read
from support.world import refused
from treadle.board import history
from treadle.operations.site import Site
from treadle.transfer.formats import kanban, kanban_checks, kanban_writing

MARKER = "<!-- kanban:comment at=2026-01-01T00:00:00.000Z by=boss -->"


def export(world):
    """The folder, which must be valid, and the past of each task."""
    folder = world.root / "out/.pi/kanban"
    with closing(Site(str(world.repo))) as site:
        board, _ = site.enter(writes=False)
        with board.db.read():
            count = kanban_writing.write(board, str(folder))
            pasts = [history.past(board, num) for num in range(1, count + 1)]
    assert kanban_checks.Report(str(folder), 0).problems == []
    return folder, [[msgspec.structs.replace(s, task=0) for s in past] for past in pasts]


def header(path):
    return yaml.load(path.read_text().split("\n---")[0], yaml.BaseLoader)


@pytest.fixture
def worked(world):
    boss, ana, bo = world.client(), world.client("ana"), world.client("bo")
    boss.horizon_add("Track", band="now")
    boss.task_add("First", body="Text.", parent="T-1", priority=0, labels=["no", "a, b"])
    boss.task_add("Second", after=["T-2"])
    ana.claim("T-2")
    ana.task_note("T-2", "For the next.", handoff="api")
    bo.task_update("T-2", assignee="bo", force=True, reason="Ana is away")
    bo.task_update("T-2", title="First, renamed")
    bo.release("T-2", done=True, note="Look.")
    return world


def test_a_board_reads_back_as_it_was(worked):
    folder, pasts = export(worked)
    reading = read(kanban, folder)
    assert (reading.skipped, reading.warnings) == ([], [])
    assert [list(record.past) for record in reading.records] == pasts
    assert reading.workflow == worked.client().board_validate()["workflow"]
    track, first, second = reading.records
    assert (track.band, first.parent, second.after) == ("now", "T-0001", ("T-0002",))
    assert (first.status, first.body, first.priority, first.rev) == ("review", "Text.", 0, 6)
    assert first.labels == ("a, b", "no")
    assert (folder / "counter.json").read_text().split() == ["{", '"next":', "4", "}"]


def test_its_tool_finds_its_own_actions_and_may_add_to_them(worked):
    folder, pasts = export(worked)
    path = folder / "tasks/T-0002.md"
    entries = header(path)["history"]
    actions = ["create", "move", "assign", "force-assign", "move", "unassign"]
    assert [entry["action"] for entry in entries] == actions
    assert entries[3]["reason"] == "Ana is away"
    later = "- {at: 2999-01-01T00:00:00.000Z, action: move, by: cy, from: review, to: done}\n"
    text = path.read_text().replace("\npriority:", f"\n{later}priority:")
    path.write_text(f"{text}\n{MARKER.replace('2026', '3000')}\nThanks.\n")
    *before, moved, noted = by_id(read(kanban, folder))["T-0002"].past
    assert (before, moved.after, noted.note) == (pasts[1], "done", "Thanks.")


def test_text_stays_text(local):
    text = f"Start\n{MARKER}\n  {MARKER}\n\ufeff{MARKER}\n\\{MARKER}\n---\nEnd"
    titles = ["1e3", "0o17", "true", "null", "a: b #c", "--- é 🙂", "@a", "<<"]
    boss = local.client()
    for title in titles:
        boss.task_add(title)
    boss.task_update("T-1", body=text)
    boss.task_note("T-1", text)
    folder, _ = export(local)
    written = (folder / "tasks/T-0001.md").read_text()
    assert "title: '1e3'" in written
    assert sum(line.strip("\ufeff ").startswith("<!--") for line in written.split("\n")) == 1
    records = read(kanban, folder).records
    assert [record.title for record in records] == titles
    assert [records[0].body, *(step.note for step in history.notes(records[0].past))] == [text] * 2


def test_a_board_that_outlived_its_workflow_makes_a_valid_folder(local):
    local.add(2)
    local.client("ana").claim("T-1")
    local.write(".treadle/workflow.yaml", "statuses: [new, running]")
    folder, _ = export(local)
    assert [record.status for record in read(kanban, folder).records] == ["running", "backlog"]


def test_nothing_is_overwritten_or_left_half_made(tmp_path):
    with refused("invalid_argument"):
        kanban_writing.save([("counter.json", "{}"), ("../stray", "")], str(tmp_path / "a/out"))
    assert list((tmp_path / "a").iterdir()) == []
    assert kanban_writing.save([("tasks/T-0001.md", "Mine.")], str(tmp_path / "a")) == 1
    with refused("file_exists"):
        kanban_writing.save([("tasks/T-0001.md", "Theirs.")], str(tmp_path / "a"))
    assert (tmp_path / "a/tasks/T-0001.md").read_text() == "Mine."
