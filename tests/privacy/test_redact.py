import json
import os
import pty
from contextlib import closing
from pathlib import Path

import pytest

from support.secrets import (
    TOKEN,
    WITHHELD,
    everything_stored,
    holds_token,
    without_credential_check,
)
from support.world import TREADLE, refused
from treadle.home import Home
from treadle.store import backup, journal, open_store

VALUE = 'Zebra"fish\\é-quokka'
"""No rule knows it, and JSON escapes it."""


def is_stored(world):
    return any(word in everything_stored(world) for word in (b"zebra", b"quokka"))


def test_a_value_goes_from_every_kind_of_text(world):
    operator, ann, text = world.client(), world.client("ann"), f"before {VALUE} after"
    ann.task_add(text, body=text * 500, labels=[VALUE, WITHHELD, "a"], key="k")
    ann.task_update("1", body=f"Now {VALUE}", branch=VALUE)
    ann.task_note("1", text, handoff="schema")
    ann.claim("1", note=text, touches=["src/quokka"], key="k")
    ann.report(text, note=text)
    operator.task_update("1", assignee="bob", force=True, reason=text)
    operator.answer(ann.ask(text, options=[text, "no"])["id"], text)
    with refused("approval_required"):
        ann.effect_request("publish", VALUE, why=text)
    ann.notice_post(text)
    sent = ann.mail_send(f"{'x' * 88} {VALUE}" * 3, to="@bob", request=True, key="k")
    world.client("bob").mail_accept(sent["id"])
    with refused("operator_only"):
        ann.redact(VALUE)
    before = world.snapshot()
    places = operator.redact(VALUE, dry_run=True)["places"]
    assert world.snapshot() == before

    result = world.ok("redact", stdin=f"{VALUE}\r\n")
    assert result["places"] == places
    assert [copy["kind"] for copy in result["copies"]] == ["postgresql"] * (
        world.engine != "sqlite"
    )
    operator.redact("src/quokka")
    assert not is_stored(world)
    assert operator.audit()["problems"] == []
    task = ann.task_show("1")
    assert (task["title"], task["body"]) == (f"before {WITHHELD} after", f"Now {WITHHELD}")
    assert task["labels"] == [WITHHELD, "a"]
    assert ann.task_list(search="before")["total"] == 1
    again = ann.task_add(text, body=text * 500, labels=[VALUE, WITHHELD, "a"], key="k")
    assert (again["id"], again["title"]) == ("T-0001", task["title"])
    assert operator.redact(VALUE)["places"] == []
    operator.mail_redact(sent["id"])
    assert operator.audit()["problems"] == []


def test_what_is_detected_goes_without_being_named_and_false_alarms_stay(local):
    operator = local.client()
    with without_credential_check():
        operator.task_add(f"Use {TOKEN}", body=f"It is {TOKEN}", labels=[TOKEN], key="k")
    operator.task_add("password=hunter2abc", allow_secrets=True)
    assert "Redacted 1 place" in local.cli("redact", "--detected").out
    assert not holds_token(local)
    assert operator.task_show("2")["title"] == "password=hunter2abc"
    assert operator.audit()["ok"]


def test_imported_history_is_redacted(local):
    operator = local.client()
    operator.task_add("Old")
    operator.task_note("1", f"line\n{VALUE}\nend")
    local.ok("export", str(path := local.root / "board.jsonl"))
    other = local.make_repo("other")
    local.ok("init", cwd=other)
    local.ok("import", str(path), cwd=other)
    places = operator.redact(f"line\r\n{VALUE}")["places"]
    assert {place["project"] for place in places} == {"shop", "other"}
    assert not is_stored(local)
    assert local.ok("task", "show", "1", cwd=other)["notes"][0]["text"] == f"{WITHHELD}\nend"
    assert operator.audit()["ok"]


def test_a_staged_run_still_runs_and_its_prompt_and_log_lack_the_value(shop, local):
    task = shop.task("echo é zebra-okapi and zebra-okapi-of-the-plain > a; cat a", body=VALUE)
    run = local.client().run_stage(task)["id"]
    places = local.client().redact(VALUE)["places"]
    assert ("run.plan", run) in [(place["kind"], place["id"]) for place in places]
    assert not is_stored(local)
    local.client().run_fire(run)
    shop.work("--run", run)
    assert shop.show()["reason"] != "digest_mismatch"
    assert WITHHELD in shop.prompt()
    for value in ("zebra-okapi-of-the-plain", "zebra-okapi"):
        local.client().redact(value)
    assert f"é *********** and {WITHHELD}" in local.client().run_logs(run)["text"]
    assert not is_stored(local)


@pytest.mark.parametrize(
    "change",
    [
        "texts = replace(texts, 'before', 'forged')",
        "texts = NULL",
        """data = replace(data, '"priority":2', '"priority":0')""",
    ],
)
def test_audit_notices_a_change_to_an_event_that_was_redacted(local, change):
    operator = local.client()
    operator.task_add(f"before {VALUE}", labels=[VALUE])
    operator.redact(VALUE)
    local.sql(f"UPDATE events SET {change} WHERE kind = 'task.create'")
    assert "event_altered" in [problem["code"] for problem in operator.audit()["problems"]]


@pytest.mark.parametrize(
    ("texts", "fields"),
    [({"title": "forged"}, {}), ({"title": WITHHELD, "body": "forged"}, {}), ({}, {"priority": 0})],
)
def test_an_appended_redaction_excuses_no_other_rewrite(local, texts, fields):
    operator = local.client()
    operator.task_add("before", body="as written")
    with closing(open_store(Home())) as db, db.write("shop"):
        (event,) = journal.task_events(db, "shop", 1)
        journal.amend(
            db, journal.Author("operator", "operator"), event, event.texts | texts, fields
        )
    assert "event_altered" in [problem["code"] for problem in operator.audit()["problems"]]


def test_audit_names_the_events_that_were_rewritten(local):
    operator = local.client()
    operator.task_add("plain", labels=[VALUE])
    (place,) = operator.redact(VALUE)["places"]
    result, event = operator.audit(), place["event"]
    assert result["ok"]
    assert result["rewritten"] == [{"project": "shop", "event": event, "redaction": event + 1}]
    assert f"{event} in shop" in local.cli("audit").out


def test_a_value_goes_from_personal_memory_and_its_index(local):
    operator = local.client()
    ref = operator.memory_write("Ask zebraquokka first", type="note", summary="Refunds")["ref"]
    assert operator.memory_recall("zebraquokka")["items"]
    for dry_run in (True, False):
        result = operator.redact("zebraquokka", dry_run=dry_run)
        assert ([place["id"] for place in result["places"]], result["copies"]) == ([ref], [])
    assert not operator.memory_recall("zebraquokka")["items"]
    assert f"Ask {WITHHELD} first" in str(operator.memory_recall("refunds"))
    files = [path for path in Path(Home().folder).rglob("*") if path.is_file()]
    assert not [path for path in files if b"zebraquokk" in path.read_bytes()]
    (copy,) = operator.redact("Refunds")["copies"]
    assert "note-refunds" in copy["where"]


def test_other_copies_are_named(local):
    operator = local.client()
    operator.task_add(VALUE)
    local.write("unclosed.md", f"---\nsummary: {VALUE}\n", cwd=Path(Home().memory))
    local.client("quokka").task_add("By a handle")
    with closing(open_store(Home())) as db:
        kept = backup.write_automatic_backup(db, Home())
    copies = {copy["kind"]: copy["where"] for copy in operator.redact(VALUE)["copies"]}
    assert (copies.keys(), copies["backup"]) == ({"backup", "memory"}, kept)
    assert "actors.handle" in [copy["where"] for copy in operator.redact("Quokka")["copies"]]


def test_bad_input_changes_nothing(local):
    for arguments in ({}, {"value": "abc"}, {"value": VALUE, "detected": True}):
        with refused("invalid_argument"):
            local.client().redact(**arguments)


def test_a_terminal_hides_the_value_and_asks_first(local):
    local.client().task_add("zebra-quokka")
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = local.spawn(TREADLE, "redact", cwd=local.repo, **streams)
    os.close(theirs)
    shown = b""
    for prompt, typed in ((b"Value: ", b"zebra-quokka\n"), (b"[y/N] ", b"y\n"), (b"Redacted", b"")):
        while prompt not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, typed)
    assert process.wait() == 0
    os.close(ours)
    assert b"zebra" not in shown
    assert not is_stored(local)


def test_a_hub_redacts_for_an_operator_and_only_in_its_projects(engine, team):
    world, other = team.world, team.world.make_repo("other")
    world.ok("init", cwd=other)
    world.ok("task", "add", "zebra-okapi", cwd=other)
    boss, ann = team.machine("boss", "operator"), team.machine("ann")
    ann.ok("task", "add", "zebra-okapi", "--body", "quokka")
    if world.engine != "sqlite":
        ann.ok("memory", "write", "the quokka", "--type", "note", "--summary", "A note")
    assert "operator" in ann.cli("redact", stdin="quokka").err
    token = team.token("narrow", "operator", "--project", "shop")
    reply = team.hub.request("POST", "/api/v1/redact", {"value": "zebra-okapi"}, token).json
    assert {place["project"] for place in reply["places"]} == {"shop"}
    assert "other" not in json.dumps(reply)
    assert world.ok("redact", stdin="zebra-okapi")["places"][0]["project"] == "other"
    boss.ok("redact", stdin="quokka")
    assert not is_stored(world)
    assert "quokka" not in json.dumps(ann.ok("memory", "search", "withheld"))
    assert world.ok("audit")["ok"]
