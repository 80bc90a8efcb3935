import re
from datetime import UTC, datetime, timedelta

import pytest

from support.fabric import caller, code, key


def project(world, name):
    folder = world.make_repo(name)
    world.client(folder=folder).init()
    return folder


@pytest.fixture
def ends(local):
    """A session in shop and one in billing."""
    both = caller(local), caller(local, project(local, "billing"))
    for each in both:
        each.com("status")
    return both


def ask(sender, text="Expose refunds", **request):
    request = {"target": "billing", "capability": "api.change", **request}
    return sender.send(text, "shop", "billing", kind="request", request=request)


def test_a_thread_between_two_projects(engine, local, ends):
    ann, bob = ends
    artifact = {"id": "file:plan.md", "contentHash": f"sha256:{'0' * 64}", "label": "Plan"}
    first = {
        "idempotency": {"key": "first-message", "epoch": ann.com("status")["idempotency"]["epoch"]},
        "thread": {"new": {"participants": ["shop", "billing"], "subject": "Refunds"}},
        "kind": "finding",
        "body": {"text": "They *fail*", "format": "text/markdown"},
        "artifacts": [artifact],
    }
    sent = ann.com("submit", **first)
    assert set(sent) == {"ok", "repeated", "message", "thread", "at"}
    assert re.fullmatch(r"[A-Za-z0-9_-]{8,128}", sent["message"])
    assert (sent["repeated"], ann.com("submit", **first)) == (False, sent | {"repeated": True})
    assert code(ann.com("submit", **first | {"kind": "message"})) == "idempotency_conflict"

    assert [each.com("status")["unread"] for each in ends] == [0, 1]
    (got,) = bob.com("list")["messages"]
    assert (got["kind"], got["subject"], got["read"]) == ("finding", "Refunds", False)
    assert (got["sender"]["project"], got["body"]["format"]) == ("shop", "text/markdown")
    assert got["body"]["text"].endswith(f"\n\nArtifact: file:plan.md sha256:{'0' * 64} Plan")
    assert re.fullmatch("sha256:[0-9a-f]{64}", got["digest"])
    assert local.client().mail_show(got["id"])["delivery"] == "shown"

    thread = {"id": sent["thread"]}
    back = bob.send("Since when?", thread=thread, kind="reply", replyTo=got["id"])
    ann.send("Monday", thread=thread)
    last = ann.send("Or Sunday", thread=thread)
    assert ann.texts(limit=1)[1:] == ["Since when?", "Monday", "Or Sunday"]
    assert bob.texts(thread=sent["thread"], limit=3) == ann.texts()
    assert bob.texts(since=last["at"])[-1:] == ["Or Sunday"]
    assert bob.texts(since="2999-01-01T00:00:00Z", thread=sent["thread"]) == []
    marked = bob.com("read_ack", thread=sent["thread"], upTo=back["message"])
    assert (marked["marked"], marked["alreadyRead"]) == (1, 1)
    assert bob.texts(unread=True, thread=sent["thread"]) == ["Monday", "Or Sunday"]
    acks = [bob.com("read_ack", message=last["message"]) for _ in range(2)]
    assert [(ack["message"], ack["repeated"]) for ack in acks] == [
        (last["message"], False),
        (last["message"], True),
    ]
    assert bob.another().texts(unread=True) == ["Monday"]

    local.client().mail_redact(got["id"])
    gone = bob.com("list")["messages"][0]
    assert (gone["redacted"], gone["digest"], "body" in gone) == (True, got["digest"], False)
    assert local.client().audit()["ok"]


def test_a_request_through_its_states(local, ends):
    ann, bob = ends
    due = (datetime.now(UTC) + timedelta(hours=2)).replace(microsecond=0)
    request = ask(ann, deadline=due.isoformat())["request"]
    assert (request["state"], request["effect"], request["revision"]) == (
        "queued",
        "not_started",
        1,
    )
    assert datetime.fromisoformat(request["deadline"]) == due
    assert bob.com("list")["messages"][0]["request"] == request
    assert request["capability"] == "api.change"

    def cancel(who, id=request["id"], **arguments):
        return who.com("cancel", request=id, **{"idempotency": key()} | arguments)

    assert code(cancel(bob)) == "not_authorized"
    there = local.client(folder=local.root / "billing")
    there.mail_inbox()
    there.mail_accept(request["id"])
    assert code(cancel(ann, expectedRevision=1)) == "revision_conflict"
    once = {"idempotency": key(), "expectedRevision": 2, "reason": "Found a way"}
    done = cancel(ann, **once)
    assert (done["request"]["state"], done["request"]["revision"]) == ("cancelled", 3)
    assert cancel(ann, **once) == done | {"repeated": True}
    assert code(cancel(ann)) == "invalid_transition"
    assert bob.texts()[-1].endswith("\n\nFound a way")
    assert code(cancel(ann, ann.send("Plain", "billing")["message"])) == "invalid_arguments"

    task = there.mail_accept(ask(ann, "Again")["message"])["task"]["id"]
    there.task_update(task, status="cancelled")
    states = [m["request"]["state"] for m in ann.com("list")["messages"] if "request" in m]
    assert states == ["cancelled", "failed_known"]


def test_several_participants_and_the_directory(local, ends):
    ann, bob = ends
    project(local, "stock")
    request = {"target": "stock", "capability": "count"}
    sent = ann.send("Count", "billing", "stock", kind="request", request=request)
    assert (sent["request"]["target"], sent["noResponder"]) == ("stock", True)
    (copy,), (got,) = sent["copies"], bob.com("list")["messages"]
    assert (copy["message"], "request" in got) == (got["id"], False)
    for hidden in (sent["message"], "m-00000000", "no-such-message"):
        assert code(bob.com("read_ack", message=hidden)) == "not_authorized"
        assert code(bob.com("list", thread=hidden)) == "not_authorized"
    assert code(ann.send("To nobody", "billing", "nowhere")) == "not_authorized"
    assert code(ann.send("Hi", "billing", kind="request", request=request)) == "not_authorized"
    in_thread = {"thread": {"id": got["thread"]}, "kind": "request", "request": request}
    assert code(ann.send("Hi", **in_thread)) == "not_authorized"
    assert bob.texts() == ["Count"]

    page = ann.com("directory", limit=2, capability="count")
    rest = ann.com("directory", cursor=page["cursor"], capability="count")
    found = [
        (p["id"], p["capabilities"][0]["responder"]) for p in page["projects"] + rest["projects"]
    ]
    assert (found, rest["cursor"]) == ([("billing", "active"), ("stock", "absent")], None)


def test_cursors_lose_nothing_and_serve_one_listing(local):
    ann, sender = caller(local), local.client("sender")
    ann.com("status")
    texts = [f"{n} " + "\x01é" * (9_000 if n in (3, 4) else 1) for n in range(60)]
    for text in texts:
        sender.mail_send(text, to="project:shop")
    assert ann.texts(limit=100) == texts
    page = ann.com("list", unread=True, limit=2)
    ann.com("read_ack", messages=[message["id"] for message in page["messages"]])
    after = ann.com("list", unread=True, limit=1, cursor=page["cursor"])
    assert after["messages"][0]["body"]["text"] == texts[2]
    for reader, arguments in [
        (ann, {"cursor": page["cursor"]}),
        (ann.another(), {"cursor": page["cursor"], "unread": True}),
        (ann, {"cursor": "é"}),
        (ann, {"cursor": "AAAA"}),
    ]:
        assert code(reader.com("list", **arguments)) == "cursor_reset_required"


def test_bad_mail_is_refused_and_not_sent(local):
    ann = caller(local)
    one, two = (ann.send(text, "shop")["message"] for text in ("One", "Two"))
    request = {"target": "shop", "capability": "review"}
    before = local.snapshot()
    for arguments in [
        {"sender": "operator"},
        {"idempotency": {"key": "short"}},
        {"idempotency": key() | {"epoch": 0}},
        {"thread": {}},
        {"thread": {"new": {"participants": []}}},
        {"thread": {"id": one}, "replyTo": two},
        {"replyTo": one},
        {"kind": "reply"},
        {"kind": "request"},
        {"request": request},
        {"kind": "request", "request": request | {"capability": "Not One"}},
        {"kind": "request", "request": request | {"deadline": "2001-01-01T00:00:00Z"}},
        {"artifacts": [{"id": "file:x", "contentHash": "md5:0"}]},
    ]:
        error = ann.send("Hello", "shop", **arguments)["error"]
        assert set(error) == {"code", "message", "retryable"}
        assert (error["code"], error["retryable"]) == ("invalid_arguments", False), arguments
    assert code(ann.send("é" * 32_769, "shop")) == "body_too_large"
    assert code(ann.send("", "shop")) == "invalid_arguments"
    assert code(ann.send(f"ghp_{'a1B2' * 9}", "shop")) == "invalid_arguments"
    assert code(ann.com("reply", body={"text": "Hi"}, fence={})) == "unsupported_operation"
    assert code(ann.com("reply", body={"text": "Hi"}, replyTo=one)) == "invalid_arguments"
    assert code(ann.com("read_ack", thread=one)) == "invalid_arguments"
    assert code(ann.com("read_ack", thread=one, upTo=two)) == "not_authorized"
    assert code(ann.com("status", project="billing")) == "not_authorized"
    assert local.snapshot() == before
