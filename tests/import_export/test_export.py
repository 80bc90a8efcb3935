"""`treadle export`, and importing what it wrote."""

import json
import stat

import pytest

from support.world import refused


@pytest.fixture
def busy(world):
    """A project with some of everything, and another that it has written to."""
    operator, ada, bob = world.client(), world.client("ada"), world.client("bob")
    world.client(folder=world.make_repo("web")).init()
    track = operator.horizon_add("Payments", band="now")["id"]
    first = ada.task_add("Clés", body="a\nb\u2028c\n", parent=track)
    second = ada.task_add("Cards", after=[first["id"]], labels=["b", "a"], priority=0)["id"]
    ada.claim(first["id"], touches=["src/auth"], exclusive=True, minutes=90)
    ada.task_note(first["id"], "The key is rotated", handoff="keys")
    bob.claim(first["id"], force=True, reason="ada is away", touches=["src/cart.py"])
    bob.task_update(second, pr=12, branch="cards", title="Cards, all")
    operator.task_update(operator.task_add("Dropped")["id"], status="cancelled")
    hello = ada.mail_send("Hello", to="@bob", subject="Greeting")["id"]
    bob.mail_reply(hello, "Hello to you")
    bob.mail_ack([hello])
    operator.mail_redact(ada.mail_send("Oops", to="@bob")["id"])
    bob.mail_accept(ada.mail_send("Add a flag", to="project:shop", request=True)["id"])
    ada.mail_send("Over there", to="project:web")
    ada.notice_post("Main is frozen")
    operator.answer(ada.ask("Which?", options=["This", "That"], blocks=[second])["id"], "2")
    bob.ask("May I?", blocks=[second])
    bob.ask("Never mind", withdraw=bob.ask("Is it this?")["id"])
    return world


def lines(path):
    found = [json.loads(line) for line in path.read_bytes().splitlines()[1:]]
    return [line for line in found if line["type"] != "foreign_message"]


def shown(client):
    """Return every task, without its hand-in: like a run, that is tied to one clone's commits."""
    tasks = client.task_list(all=True)["items"]
    return [client.task_show(task["id"]) | {"hand_in": None} for task in tasks]


def test_an_export_imports_back_equal_in_another_store(busy, monkeypatch):
    path, again = busy.root / "shop.jsonl", busy.root / "again.jsonl"
    assert busy.ok("export", str(path)) == {"format": "treadle", "path": str(path), "tasks": 5}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    expected, inbox = shown(busy.client()), busy.client("bob").mail_inbox(all=True)["items"]
    before = busy.snapshot()
    home = busy.client().board_import(str(path))
    assert (home["unchanged"], home["others"], busy.snapshot()) == (5, 0, before)

    monkeypatch.delenv("TREADLE_DATABASE_URL", raising=False)
    there = {"folder": busy.make_repo("elsewhere/shop"), "home": busy.root / "other-home"}
    copy = busy.client(**there)
    copy.init()
    result = copy.board_import(str(path))
    assert (result["created"], result["others"], result["warnings"]) == (5, 10, [])
    assert [each["reason"] for each in result["skipped"]] == [
        "Its thread is shared with another project."
    ]
    copy.board_export(str(again))
    assert lines(again) == lines(path)
    assert shown(copy) == expected
    mail = busy.client("bob", **there).mail_inbox(all=True)["items"]
    assert [each | {"digest": ""} for each in mail] == [each | {"digest": ""} for each in inbox]
    assert copy.board_import(str(path))["others"] == 0
    assert copy.audit()["problems"] == []


def test_an_export_joins_a_board_that_has_tasks_of_its_own(busy):
    path, web = busy.root / "shop.jsonl", busy.client(folder=busy.root / "web")
    busy.client().board_export(str(path))
    web.task_add("Ours")
    agents = busy.client("eve", busy.root / "web").board_import(str(path))
    assert (agents["created"], agents["others"]) == (5, 0)
    assert {each["code"] for each in agents["skipped"]} == {"operator_only", "not_imported"}
    assert [web.board_import(str(path))["others"] for _ in range(2)] == [10, 0]
    assert web.task_show("T-0001")["title"] == "Ours"
    assert web.task_show("T-0002")["parent"] == web.task_show("treadle:T-0001")["id"]
    assert web.task_show("T-0003")["waits_for"] == ["Q-0002"]

    busy.client("bob").release("T-0002", done=True, note="Finished")
    busy.client().board_export(str(path))
    assert web.board_import(str(path))["updated"] == 1
    task = web.task_show("T-0002")
    assert (task["status"], task["notes"][-1]["text"]) == ("review", "Finished")
    assert web.audit()["problems"] == []


def test_a_grant_and_a_sessions_name_do_not_travel(local):
    path, session = local.root / "shop.jsonl", local.session()
    session.ok("claim", local.add()[0])
    with refused("approval_required"):
        local.client("ada").effect_request("publish", "v2")
    local.client().approve("E-0001")
    local.client().board_export(str(path))
    path.write_text(path.read_text().replace('"store":"', '"store":"another'))
    web = local.client(folder=local.make_repo("web"))
    web.init()
    web.board_import(str(path))
    assert web.task_show("1")["assignee"] == "claude-1.imported"
    with refused("approval_required"):
        local.client("ada", local.root / "web").effect_request("publish", "v2")


def test_a_notice_that_ran_out_is_listed_and_the_highest_revision_can_grow(local):
    client, path = local.client(), local.root / "shop.jsonl"
    local.add()
    client.notice_post("Main is frozen")
    client.board_export(str(path))
    head, task, notice, end = map(json.loads, path.read_text().splitlines())
    task["rev"], notice["expires"] = 2**31, "2020-01-01"
    web = local.client(folder=local.make_repo("web"))
    web.init()
    for more in ([], [{"action": "note", "note": "Later"}]):
        task["history"] += more
        path.write_text("\n".join(map(json.dumps, (head, task, notice, end))))
        assert [each["code"] for each in web.board_import(str(path))["skipped"]] == ["expired"]
    assert web.task_show("T-0001")["notes"][0]["text"] == "Later"


def test_an_export_replaces_only_an_export(local):
    client = local.client()
    for _ in range(2):
        assert client.board_export(".")["path"] == str(local.repo / "treadle.jsonl")
    assert client.board_import(".")["format"] == "treadle"
    with refused("file_exists"):
        client.board_export("README.md")
    with refused("no_such_folder"):
        client.board_export("missing/shop.jsonl")
    assert (local.repo / "README.md").read_text() == "one\n"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('{"type":"end"}\n', "", "3: the export is cut short"),
        ('"version":1', '"version":2', "1: it has version 2"),
        ('"priority":2', '"priority":9', "2: it is not a valid task"),
        ('"created":"', '"created":"soon","was":"', "2: `created` is not a time"),
        ('"history":[', '"history":[7,', "2: it is not a valid task"),
        ('"initial":"backlog"', '"initial":"nowhere"', "1: its workflow is not valid"),
    ],
)
def test_a_damaged_export_is_refused_by_its_line(local, old, new, words):
    local.add(2)
    client, path = local.client(), local.repo / "shop.jsonl"
    client.board_export(str(path))
    path.write_text(path.read_text().replace(old, new))
    with refused("invalid_import") as caught:
        client.board_import(str(path))
    assert caught.value.message.startswith(f"{path}:{words}")


def test_an_export_as_windows_and_other_programs_save_it_is_the_same(local):
    local.add(2, body="one\ntwo", labels=["two  spaces"])
    local.client("ada").claim("T-0001", touches=[f"new{n}" for n in range(40)])
    path = local.repo / "shop.jsonl"
    local.client().board_export(str(path))
    text = "".join(
        json.dumps(dict(reversed(json.loads(line).items()))) + "\n"
        for line in path.read_text().splitlines()
    )
    text = text.replace("\n", "\r\n\r\n").replace('Z"', '+00:00"')
    path.write_bytes(text.encode("utf-8-sig"))
    web = local.client(folder=local.make_repo("web"))
    web.init()
    web.board_import(str(path))
    assert shown(web) == shown(local.client())
