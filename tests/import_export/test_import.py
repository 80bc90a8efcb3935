"""`treadle import`, whatever the format: what is kept, what is reported, and a second import."""

import json
import os
import re
import signal
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

from support.imports import APRIL, MARCH, MAY, beads, codes, counts, issue, ready, task_master
from support.parsed_boards import SAMPLES, needs_samples
from support.world import TREADLE, refused, sqlite_steps
from treadle.cli import terminal
from treadle.operations.admin import project_move
from treadle.store import uploads


def test_a_task_arrives_with_its_people_times_and_past(world):
    comment = {"author": "Zoë Ng", "text": "Seen in the <b>wild</b>", "created_at": APRIL}
    parent = {"depends_on_id": "shop-1", "type": "parent-child"}
    beads(
        world,
        issue("shop-1", status="closed", assignee="ada", closed_at=APRIL, updated_at=APRIL),
        issue("shop-2", ["shop-1"], status="in_progress", assignee="zoe.ng@example.com"),
        issue("shop-1.1", description="Why", priority=0, labels=["db"], comments=[comment])
        | {"dependencies": [parent], "created_by": "ada", "updated_at": MAY},
    )
    assert counts(world.ok("import", ".")) == (3, 0, 0, 0)
    child = world.ok("task", "show", "SHOP-1.1")
    assert child | {"body": "Why", "priority": 0, "labels": ["db"], "parent": "T-0001"} == child
    assert (child["created"], child["updated"], child["aliases"]) == (MARCH, MAY, ["shop-1.1"])
    assert child["notes"] == [{"at": APRIL, "by": "Zoë Ng", "text": comment["text"]}]
    assert [(s["action"], s["by"]) for s in child["history"]] == [
        ("create", "ada"),
        ("note", "Zoë Ng"),
    ]
    client = world.client()
    closed, started = client.task_show("shop-1"), client.task_show("shop-2")
    assert (closed["status"], closed["assignee"]) == ("done", None)
    assert [(s["assignee"], s["to"]) for s in closed["history"][1:]] == [
        ("ada", None),
        (None, "done"),
    ]
    assert (started["status"], started["assignee"]) == ("running", "zoe.ng")
    assert (started["after"], started["claim"]["life"]) == (["T-0001"], "live")
    for words in ("wild", "shop 1 1 why"):
        assert [task["id"] for task in client.task_list(search=words)["items"]] == [child["id"]]

    assert "zoe.ng was last seen" in world.session().briefing

    ada = world.client("ada")
    assert ada.task_add("New", after=["shop-2"])["id"] == "T-0004"
    assert ada.claim("shop-1.1")["task"]["rev"] == child["rev"] + 1
    ada.task_update("shop-1.1", title="Renamed")
    assert client.task_list(search="wild shop")["total"] == 1
    assert client.audit()["problems"] == []


def test_what_the_source_would_not_offer_is_not_ready(world):
    path = beads(
        world,
        issue("free"),
        issue("given", assignee="ada"),
        issue("later", status="deferred"),
        issue("after-later", ["later"]),
        issue("dangling", ["gone"]),
        issue("hen", ["egg"]),
        issue("egg", ["hen"]),
        issue("itself", ["itself"]),
    )
    client = world.client()
    result = client.board_import(path)
    assert ready(client) == {"free", "given", "dangling"}
    assert client.task_show("given")["assignee"] == "ada"
    assert sorted(result["statuses"]) == ["blocked", "deferred"]
    assert codes(result["warnings"]) == [
        ("dangling_edge", "dangling"),
        ("cycle", "egg"),
        ("cycle", "itself"),
    ]
    assert "hen, egg" in result["warnings"][1]["reason"]
    assert client.board_validate()["ok"]
    assert world.client("bob").claim("given")["task"]["assignee"] == "bob"
    assert world.client("bob").claim("later")["task"]["status"] == "running"
    assert "deferred" in Path(world.ok("board", "init")["path"]).read_text()
    assert client.board_validate()["ok"]


def test_a_workflow_file_is_obeyed_and_left_alone(local):
    local.write(".treadle/workflow.yaml", "statuses: [todo, doing, shipped]\n")
    statuses = {"open": "todo", "in_progress": "doing", "closed": "shipped", "pinned": "pinned"}
    path = beads(local, *(issue(status, status=status) for status in statuses))
    client = local.client()
    result = client.board_import(path)
    assert {status: client.task_show(status)["status"] for status in statuses} == statuses
    assert (result["statuses"], codes(result["warnings"])) == ([], [("drifted", None)])


def test_what_is_past_a_limit_is_moved_and_a_credential_is_left_out(world):
    title, labels = "long " * 60 + "end", [f"l{n:02}" for n in range(34)]
    token = "ghp_" + "Zx9Qw7Er5Ty3Ui1Op8As6Df4Gh2Jk0LmNbVc"
    comments = [{"text": "x" * 20_001}, {"text": f"Use {token} \0 \ud83d"}]
    path = beads(
        world,
        issue("a", title=title, labels=labels, comments=comments, assignee="李"),
        issue("b", description="y" * 200_000 + "tail"),
        issue("c\nd"),
    )
    client = world.client()
    result = client.board_import(path)
    first, second = client.task_show("a"), client.task_show("b")
    assert (len(first["title"]), first["labels"]) == (200, labels[:32])
    assert first["body"] == f"{title}\n\nMore labels: l32, l33"
    assert [len(note["text"]) for note in first["notes"][:2]] == [20_000, 1]
    assert first["assignee"].startswith("user-")
    assert (len(second["body"]), second["notes"][0]["text"]) == (200_000, "tail")
    assert token not in str(world.snapshot())
    assert [code for code, _ in codes(result["warnings"])] == [
        *("credential_withheld", "title_shortened", "labels_moved", "body_split")
    ]
    assert codes(result["skipped"]) == [("invalid_id", "c d")]


def test_a_status_in_another_script_keeps_its_name(local):
    local.client().board_import(beads(local, issue("a", status="保留")))
    task = local.client().task_show("a")
    assert (task["status"], task["labels"]) == ("parked", ["status:保留"])


def test_an_old_id_never_changes_what_one_of_ours_means(world):
    world.add(2)
    client = world.client()
    with refused("invalid_id"):
        client.task_show("shop-9")
    tasks = [{"id": id, "title": f"Theirs {id}"} for id in (1, 3)]
    result = client.board_import(task_master(world, *tasks))
    assert "1 is now T-0004, or taskmaster:1" in result["warnings"][0]["reason"]
    result = client.board_import(beads(world, issue("t-8"), issue("T-0002")))
    assert codes(result["warnings"]) == [("id_taken", None)]
    titles = {"1": "Task 1", "taskmaster:1": "Theirs 1", "3": "Theirs 3", "t-8": "About t-8"}
    titles |= {"T-0008": "About t-8", "t-0002": "Task 2", "beads:T-0002": "About T-0002"}
    assert {id: client.task_show(id)["title"] for id in titles} == titles
    with refused("no_such_task"):
        client.task_show("shop-9")


def test_an_imported_task_takes_no_more_steps_among_many(local):
    client = local.client("ada")

    def work():
        client.task_update("a1", title=os.urandom(4).hex())
        client.task_show("a1")

    client.board_import(beads(local, issue("a1")))
    before = sqlite_steps(client, work)
    client.board_import(beads(local, *(issue(f"b{number}") for number in range(1000))))
    assert sqlite_steps(client, work) < before * 1.5


def test_a_bad_file_is_refused_by_its_line_and_changes_nothing(local):
    whole = "".join(json.dumps(issue(id)) + "\n" for id in "abc")
    with open(local.write("huge.jsonl", whole), "r+b") as file:
        file.truncate(200_000_001)
    local.write("cut.jsonl", whole[:-30])
    local.write("notes.txt", "\n\nBuy milk\n")
    local.write("both/.beads/issues.jsonl", whole)
    task_master(local, {"id": 1, "title": "One"}, path="both/.taskmaster/tasks/tasks.json")
    before = local.snapshot()
    for path, status, words in (
        ("cut.jsonl", 2, "cut.jsonl:3: its JSON is cut short"),
        ("notes.txt", 2, "notes.txt:3: it is in no format"),
        ("huge.jsonl", 2, "the limit is 200 MB"),
        ("src", 2, "no board in this folder"),
        ("both", 2, "more than one board"),
        ("nowhere", 4, "nowhere does not exist"),
    ):
        ran = local.cli("import", path)
        assert (ran.status, ran.out) == (status, "")
        assert words in " ".join(ran.err.split())
    assert local.snapshot() == before


def test_an_import_that_is_killed_leaves_nothing(world):
    beads(world, *(issue(f"a{number}") for number in range(10_000)))
    before = world.snapshot()
    process = world.fork(TREADLE, "import", ".", cwd=world.repo, stdout=DEVNULL, stderr=PIPE)
    assert any(line.startswith(b"Importing: 1,000 of 10,000") for line in process.stderr)
    os.kill(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    assert world.snapshot() == before
    assert world.add() == ["T-0001"]


def test_on_a_terminal_a_step_of_progress_leaves_nothing_of_the_one_before(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    progress, line = terminal.Progress(), ""
    progress("Bytes read", 1_000_000, 1_500_000)
    progress("Importing", 1500, 1500)
    for text in capsys.readouterr().err.removesuffix("\n").split("\r"):
        line = text + line[len(text) :]
    assert line.rstrip() == "Importing: 1,500 of 1,500"


def test_a_logged_in_clone_imports_with_an_operators_token(team):
    ana, bob = team.machine("ana", "operator"), team.machine("bob")
    half = dict.fromkeys(("created_by", "assignee"), "Half an emoji \ud83d")
    path = beads(ana, issue("a", ["gone\ud83d"]), issue("b", ["a"], **half))
    with refused("operator_only"):
        bob.client().board_import(path)
    assert counts(ana.ok("import", ".", "--dry-run")) == (2, 0, 0, 0)
    result = ana.ok("import", ".")
    assert (result["created"], result["warnings"][0]["where"]) == (2, f"{path}:1")
    assert bob.ok("task", "show", "b")["after"] == ["T-0001"]
    assert counts(ana.ok("import", ".")) == (0, 0, 2, 0)
    assert bob.ok("export", "shop.jsonl")["tasks"] == 2
    assert bob.ok("export", "--format", "kanban", ".")["path"] == str(bob.repo / ".pi/kanban")
    assert counts(ana.ok("import", str(bob.repo / "shop.jsonl"))) == (0, 0, 2, 0)
    assert team.world.sql("SELECT * FROM parcels") == []
    reply = team.hub.request("POST", "/api/v1/board_import", {"path": path}, team.hub.token)
    assert reply.code == "needs_machine"


def import_with_pause(ana, monkeypatch, path, meanwhile):
    """Import through the hub, and call `meanwhile` between the upload and its use."""
    upload_parts = project_move.upload_parts

    def upload_then_pause(*arguments):
        patch.undo()
        digest = upload_parts(*arguments)
        meanwhile()
        return digest

    with monkeypatch.context() as patch:
        patch.setattr(project_move, "upload_parts", upload_then_pause)
        return ana.client().board_import(path)


def test_two_imports_through_a_hub_keep_each_others_uploads(team, monkeypatch):
    ana, bob = team.machine("ana", "operator"), team.machine("bob", "operator")
    ours, theirs = beads(ana, issue("a")), beads(bob, issue("b"))
    result = import_with_pause(ana, monkeypatch, ours, lambda: bob.client().board_import(theirs))
    assert (result["created"], ana.client().task_list()["total"]) == (1, 2)
    assert team.world.sql("SELECT * FROM parcels") == []


def test_an_upload_that_fails_gives_advice_about_importing(team, monkeypatch):
    ana = team.machine("ana", "operator")
    path = beads(ana, issue("a"))
    with refused("incomplete_parcel") as lost:
        import_with_pause(ana, monkeypatch, path, lambda: team.world.sql("DELETE FROM parcels"))
    monkeypatch.setattr(uploads, "MAX_PARTS", 0)
    with refused("too_large") as large:
        ana.client().board_import(path)
    for error in (lost.value, large.value):
        assert "Import it" in error.hint
        assert not re.search("(?i)move|backup", error.message + error.hint)


@needs_samples
@pytest.mark.parametrize(
    ("sample", "created", "skipped", "offered"),
    [
        ("kanban", 6, 0, 1),
        ("beads-small", 11, 1, 0),
        ("beads-large", 152, 552, 13),
        ("backlog-md", 674, 10, 33),
        ("taskmaster", 145, 0, 22),
    ],
)
def test_the_samples(local, sample, created, skipped, offered):
    """The readers' own tests say why these are the ready ones."""
    client = local.client()
    assert counts(client.board_import(str(SAMPLES / sample))) == (created, 0, 0, skipped)
    assert client.task_list(ready=True)["total"] == offered
    assert counts(client.board_import(str(SAMPLES / sample))) == (0, 0, created, skipped)
    assert client.audit()["ok"]
