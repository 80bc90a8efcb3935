from pathlib import Path

import yaml

from support.kanban import TAKEN_OVER, make
from support.parsed_boards import by_id, read
from support.world import refused
from treadle.board import history
from treadle.import_export.formats import kanban, kanban_checks, kanban_export

MARKER = "<!-- kanban:comment at=2026-01-01T00:00:00.000Z by=boss -->"


def export(world):
    folder = world.client().board_export(str(world.root / "out"), format="kanban")["path"]
    assert kanban_checks.KanbanReport(folder, 0).problems == []
    return Path(folder)


def header(path):
    return yaml.load(path.read_text().split("\n---")[0], yaml.BaseLoader)


def work(world):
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


def test_a_board_imports_back_as_it_was(world):
    worked = work(world)
    folder, other = export(worked), worked.client(folder=worked.make_repo("other"))
    other.init()
    result = other.board_import(str(folder))
    assert (result["created"], result["skipped"], result["warnings"]) == (3, [], [])
    for id in ("T-1", "T-2", "T-3"):
        before, after = worked.client().task_show(id), other.task_show(id)
        assert after == before | {"hand_in": None}
    assert other.task_show("T-2")["labels"] == ["a, b", "no"]
    assert (folder / "counter.json").read_text().split() == ["{", '"next":', "4", "}"]


def test_a_task_that_came_from_a_folder_goes_back_with_nothing_added(local):
    source = make(local.root, {7: TAKEN_OVER})
    local.client().board_import(str(source))
    folder = export(local)
    assert header(folder / "tasks/T-0007.md") == header(source / "tasks/T-0007.md")
    assert read(kanban, folder).records[0].history == read(kanban, source).records[0].history


def test_a_claim_that_was_cleared_by_force_says_so(local):
    item = "{at: 2026-01-01T00:00:00.000Z, action: unassign, by: bo, assignee: ana, forced: true}"
    text = f"---\nid: T-0001\ntitle: One\nstatus: new\nhistory: [{item}]\n---\n"
    local.write(".pi/kanban/tasks/T-0001.md", text)
    local.client().board_import(".")
    local.client("ana").claim(local.add()[0])
    local.client("bo").task_update("T-0002", assignee="", force=True, reason="Ana is away")
    for path in export(local).glob("tasks/*"):
        last = header(path)["history"][-1]
        assert (last["action"], last["assignee"], last["forced"]) == ("unassign", "ana", "true")


def test_its_tool_finds_its_own_actions_and_may_add_to_them(local):
    folder = export(work(local))
    past = by_id(read(kanban, folder))["T-0002"].history
    path = folder / "tasks/T-0002.md"
    entries = header(path)["history"]
    actions = ["create", "move", "assign", "force-assign", "move", "unassign"]
    assert [entry["action"] for entry in entries] == actions
    assert entries[3]["reason"] == "Ana is away"
    later = "- {at: 2999-01-01T00:00:00.000Z, action: move, by: cy, from: review, to: done}\n"
    text = path.read_text().replace("\npriority:", f"\n{later}priority:")
    path.write_text(f"{text}\n{MARKER.replace('2026', '3000')}\nThanks.\n")
    *before, moved, noted = by_id(read(kanban, folder))["T-0002"].history
    assert (before, moved.after, noted.note) == (list(past), "done", "Thanks.")


def test_text_stays_text(local):
    text = f"Start\n{MARKER}\n  {MARKER}\n\ufeff{MARKER}\n\\{MARKER}\n---\nEnd"
    titles = ["1e3", "0o17", "true", "null", "a: b #c", "--- é 🙂", "@a", "<<"]
    boss = local.client()
    for title in titles:
        boss.task_add(title)
    boss.task_update("T-1", body=text)
    boss.task_note("T-1", text)
    folder = export(local)
    written = (folder / "tasks/T-0001.md").read_text()
    assert "title: '1e3'" in written
    assert sum(line.strip("\ufeff ").startswith("<!--") for line in written.split("\n")) == 1
    records = read(kanban, folder).records
    assert [record.title for record in records] == titles
    assert [records[0].body, *(step.note for step in history.notes(records[0].history))] == [
        text
    ] * 2


def test_a_board_that_outlived_its_workflow_makes_a_valid_folder(local):
    local.add(2)
    local.client("ana").claim("T-1")
    local.write(".treadle/workflow.yaml", "statuses: [new, running]")
    folder = export(local)
    assert [record.status for record in read(kanban, folder).records] == ["running", "backlog"]


def test_a_note_is_masked_as_it_is_when_shown(local):
    local.add()
    local.client().task_note("T-1", "Use SECRET.")
    token = "ghp_" + "a1B2" * 9
    local.sql("UPDATE events SET texts = REPLACE(texts, 'SECRET', ?)", token)
    (shown,) = local.client().task_show("T-1")["notes"]
    written = (export(local) / "tasks/T-0001.md").read_text()
    assert (shown["text"] in written, token in written, "SECRET" in written) == (True, False, False)


def test_nothing_is_overwritten_or_left_half_made(tmp_path):
    with refused("invalid_argument"):
        kanban_export.write_folder(
            [("counter.json", "{}"), ("../stray", "")], str(tmp_path / "a/out")
        )
    assert list((tmp_path / "a").iterdir()) == []
    assert kanban_export.write_folder([("tasks/T-0001.md", "Mine.")], str(tmp_path / "a")) == 1
    with refused("file_exists"):
        kanban_export.write_folder([("tasks/T-0001.md", "Theirs.")], str(tmp_path / "a"))
    assert (tmp_path / "a/tasks/T-0001.md").read_text() == "Mine."
