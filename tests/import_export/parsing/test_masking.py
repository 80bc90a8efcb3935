"""Imported text: no credential is stored, and no line ends in CR."""

import json

import pytest

from support.imports import APRIL, MAY, backlog, beads, codes, counts, issue, task_master
from support.world import refused

TOKEN = "ghp_" + "Zx9Qw7Er5Ty3Ui1Op8As6Df4Gh2Jk0LmNbVc"
UNKNOWN_VENDOR_KEY = "lin_api_" + "Zx81Qm4Lw0Tn7Vb2Kc9Rd5Hs3Jf6Yp1Ga8UeT4oN"
"""Only the library of rules knows its vendor."""
ALARM = "password: hunter42x"


def assert_nowhere(world, *results):
    files = b"".join(path.read_bytes() for path in world.home.rglob("*") if path.is_file())
    everything = f"{world.snapshot()} {results} {files.decode('latin-1')}".lower()
    assert not [key for key in (TOKEN, UNKNOWN_VENDOR_KEY) if key[8:18].lower() in everything]


@pytest.mark.slow
def test_no_part_of_a_record_brings_a_credential_in(world):
    places = {
        "title": {"title": f"{'x' * 175} {TOKEN}"},
        "body": {"description": f"{'x' * 199_975} {UNKNOWN_VENDOR_KEY}"},
        "field": {"metadata": {"deploy": TOKEN}},
        "label": {"labels": [TOKEN]},
        "person": {"assignee": TOKEN, "comments": [{"author": TOKEN, "text": "Hello"}]},
        "note": {"comments": [{"text": f"Use {UNKNOWN_VENDOR_KEY}."}]},
        "edge": {"dependencies": [TOKEN]},
    }
    path = beads(world, issue("clean"), *(issue(id, **fields) for id, fields in places.items()))
    client = world.client()
    results = [client.board_import(path, dry_run=True), client.board_import(path, key="once")]
    for result in results:
        listed = [id for code, id in codes(result["warnings"]) if code == "credential_withheld"]
        assert listed == list(places)
    assert client.task_show("note")["notes"][0]["text"] == "Use [secret withheld]."
    assert_nowhere(world, *results)
    before = world.snapshot()
    assert "and label, person, note, edge" in world.cli("import", path).out
    assert world.snapshot() == before


def test_nor_does_a_files_name_a_status_or_a_refusal(local):
    client = local.client()
    backlog(local)
    local.write(f"backlog/tasks/task-1 - Use {TOKEN}.md", f"---\npriority: {TOKEN}\n---\n")
    result = client.board_import("backlog", key="once")
    with refused("unknown_status") as caught:
        client.board_import(task_master(local, {"id": 1, "title": "One", "status": TOKEN}))
    assert client.task_show("1")["title"] == "Use [secret withheld]"
    assert_nowhere(local, result, caught.value.as_json())


def test_the_operator_can_pass_a_false_alarm_afterwards(local):
    client, fields = local.client(), {"description": ALARM, "comments": [{"text": ALARM}]}
    path = beads(local, issue("a", **fields))
    client.board_import(path)
    with refused("operator_only"):
        local.client("ada").board_import(path, allow_secrets=True)
    assert counts(local.ok("import", path, "--allow-secrets")) == (0, 1, 0, 0)
    before = local.snapshot()
    for allow in (False, True):
        assert counts(client.board_import(path, allow_secrets=allow)) == (0, 0, 1, 0)
    assert local.snapshot() == before
    task = client.task_show("a")
    assert (task["body"], task["notes"][-1]["text"]) == (ALARM, ALARM)


def test_credentials_are_masked_through_a_hub(team):
    ana = team.machine("ana", "operator")
    result = ana.ok("import", beads(ana, issue("a", description=TOKEN)))
    assert codes(result["warnings"]) == [("credential_withheld", "a")]
    assert_nowhere(team.world, result)
    ana.ok("import", beads(ana, issue("b", description=ALARM)), "--allow-secrets")
    assert ana.ok("task", "show", "b")["body"] == ALARM


def test_no_text_keeps_a_carriage_return(local):
    text = "One\r\nTwo\r\r\nThree\rFour\r\n"
    fields = {"description": text, "metadata": {"log": "a\r\nb"}, "labels": ["x\r\n"]}
    comments = [{"text": text, "author": "ada\r", "created_at": APRIL}]
    client = local.client()
    client.board_import(beads(local, issue("a", title="Fix\r\n", comments=comments, **fields)))
    task = client.task_show("a")
    assert task["notes"][0]["text"] == "One\nTwo\nThree\nFour"
    assert "\\r" not in json.dumps(task)


def test_importing_again_brings_back_nothing_that_was_redacted(local):
    client, name = local.client(), "Project Nightjar"
    comments = [{"text": f"Ask {name}", "created_at": APRIL}]
    fields = {"title": f"For {name}", "description": name, "labels": [name]}
    first = beads(local, issue("a", comments=comments, **fields), path="first.jsonl")
    client.board_import(first)
    client.task_add(f"Ours for {name}", labels=[name])
    client.notice_post(f"About {name}")
    client.ask(f"Which {name}?")
    export = client.board_export("shop.jsonl")["path"]
    client.redact(name)
    comments.append({"text": "Later", "created_at": MAY})
    later = beads(local, issue("a", comments=comments, **fields, priority=0, updated_at=MAY))
    for path in (first, export, later):
        client.board_import(path, allow_secrets=True)
    assert client.task_show("a")["notes"][-1]["text"] == "Later"
    assert [
        row for rows in local.snapshot() for row in rows if "nightjar" in str(row).lower()
    ] == []
