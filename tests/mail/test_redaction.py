from contextlib import closing

from support.world import refused
from treadle.home import Home
from treadle.store import open_store


def everything_stored(world):
    with closing(open_store(Home())) as db:
        rows = [dict(row) for table in db.tables() for row in db.query(f"SELECT * FROM {table}")]
    files = [path.read_bytes() for path in world.home.glob("treadle.db*")]
    return repr(rows).encode().lower() + b"".join(files).lower()


def test_redacting_removes_every_copy_and_keeps_id_digest_and_audit(world, billing, member):
    ann, cy, operator = member("ann"), member("cy", billing), world.client(folder=billing)
    body = "zebrafish " * 2000
    arguments = {"to": "project:billing", "subject": "Quokka", "request": True, "key": "k"}
    sent = ann.mail_send(body, **arguments)
    cy.mail_reply(sent["id"], "On it", key="k")
    task = cy.mail_accept(sent["id"], key="k")["task"]["id"]
    cy.claim(task, key="k")
    assert all(word in everything_stored(world) for word in (b"zebrafish", b"quokka"))
    with refused("operator_only"):
        ann.mail_redact(sent["id"])

    redacted = operator.mail_redact(sent["id"])
    assert (redacted["id"], redacted["digest"]) == (sent["id"], sent["digest"])
    assert (redacted["body"], redacted["subject"], redacted["redacted"]) == ("", None, True)
    assert not any(word in everything_stored(world) for word in (b"zebrafish", b"quokka"))
    assert ann.mail_send(body, **arguments)["redacted"]
    assert cy.task_show(task)["assignee"] == "cy"
    assert operator.audit()["ok"]
    before = world.snapshot()
    assert operator.mail_redact(sent["id"]) == redacted
    assert world.snapshot() == before


def test_what_was_written_into_the_task_since_is_kept(world, member):
    ann, bob = member("ann"), member("bob")
    sent = ann.mail_send("zebrafish", to="@bob", request=True)["id"]
    bob.task_update(bob.mail_accept(sent)["task"]["id"], title="Mine", body="My plan")
    world.client().mail_redact(sent)
    assert (bob.task_show("1")["title"], bob.task_show("1")["body"]) == ("Mine", "My plan")
    assert b"zebrafish" not in everything_stored(world)
    assert world.client().audit()["ok"]


def test_one_redaction_does_not_excuse_another_missing_text(world):
    operator = world.client()
    first, _ = (operator.mail_send(text, to="@bob")["id"] for text in "ab")
    operator.mail_redact(first)
    excuse = operator.log()["items"][0]["seq"]
    world.sql("UPDATE events SET texts = ? WHERE kind = 'mail.send'", str(excuse))
    assert [problem["code"] for problem in operator.audit()["problems"]] == ["event_altered"]


def test_the_request_is_removed_from_a_task_that_was_added_to(world, member):
    ann, bob = member("ann"), member("bob")
    sent = ann.mail_send("Feed it\nthe zebrafish is hungry\nsoon", to="@bob", request=True)["id"]
    body = bob.task_show(bob.mail_accept(sent)["task"]["id"])["body"]
    bob.task_update("1", title="Mine", body=f"{body}\nMy plan")
    bob.task_update("1", body=f"{body}\nMy plan".replace("soon", "now"))
    bob.claim("1", key="k")
    world.client().mail_redact(sent)
    assert (bob.task_show("1")["title"], bob.task_show("1")["body"][-7:]) == ("Mine", "My plan")
    assert b"zebrafish" not in everything_stored(world)
    assert world.client().audit()["ok"]
