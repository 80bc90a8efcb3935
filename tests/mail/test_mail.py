import sys
import time

import pytest

from support.world import refused


def bodies(client, **options):
    return [message["body"] for message in client.mail_inbox(**options)["items"]]


def progress(client, message):
    shown = client.mail_show(message["id"])
    return shown["delivery"], {each["handle"]: each["delivery"] for each in shown["recipients"]}


def test_the_sender_sees_how_far_mail_got_and_only_ack_marks_it_read(world, member):
    ann, bob, cy = member("ann"), member("bob"), member("cy")
    sent = ann.mail_send("Frozen until 5", to="project:shop", subject="Schema")
    assert (sent["from"], sent["warning"]) == ("ann", None)
    assert progress(ann, sent) == ("stored", {"bob": "stored", "cy": "stored"})
    assert bodies(bob) == bodies(bob) == ["Frozen until 5"]
    assert progress(ann, sent) == ("shown", {"bob": "shown", "cy": "stored"})
    for _ in range(2):
        assert bob.mail_ack([sent["id"]])["unread"] == 0
    assert progress(ann, sent) == ("acknowledged", {"bob": "acknowledged", "cy": "stored"})
    assert (bodies(bob), bodies(bob, all=True)) == ([], ["Frozen until 5"])
    assert (bodies(cy), bodies(ann), bodies(ann, sent=True)) == (
        ["Frozen until 5"],
        [],
        ["Frozen until 5"],
    )
    assert world.client().audit()["ok"]


def test_a_newcomer_gets_open_requests_and_unacknowledged_mail_but_not_the_past(world, member):
    ann, bob = member("ann"), member("bob")
    ann.mail_send("for bob alone", to="@bob")
    sent = {
        text: ann.mail_send(text, to="project:shop", request="request" in text)["id"]
        for text in ("old", "unread", "open request", "taken request", "cancelled request")
    }
    bob.mail_ack([sent["old"], sent["open request"]])
    bob.mail_accept(sent["taken request"])
    ann.mail_cancel(sent["cancelled request"])
    cy = world.client("cy")
    assert bodies(cy) == bodies(cy, all=True) == ["open request", "unread"]
    assert cy.whoami()["unread"] == 2
    assert world.client().audit()["ok"]


def test_a_session_that_ended_gets_no_project_mail_until_it_is_back(world, member):
    ann, session = member("ann"), world.session()
    session.hook("SessionEnd", reason="other")
    sent = ann.mail_send("while you were out", to="project:shop")
    assert sent["recipients"] == []
    assert "No other agent" in sent["warning"]
    assert "is gone" in ann.mail_send("direct", to="@claude-1")["warning"]
    session.restart()
    assert "2 unread messages" in session.hook_context("SessionStart", source="resume")


def test_replies_go_back_to_the_sender_in_one_thread_across_projects(world, billing, member):
    ann, bob, cy = member("ann"), member("bob"), member("cy", billing)
    first = ann.mail_send("Refunds?", to="project:billing", subject="Refunds")
    answer = cy.mail_reply(first["id"], "Next week")
    ann.mail_reply(first["id"], "Also credits")
    assert (answer["to"], answer["thread"], answer["subject"]) == ("@ann", first["id"], "Refunds")
    assert (bodies(ann), bodies(bob)) == (["Next week"], [])
    assert bodies(cy) == ["Also credits", "Refunds?"]
    assert bodies(bob, thread=answer["id"]) == ["Also credits", "Next week", "Refunds?"]
    others = cy.mail_show(answer["id"])["conversation"]["items"]
    assert [message["body"] for message in others] == ["Refunds?", "Also credits"]


def test_a_reply_to_a_session_that_has_gone_reaches_its_project(local, billing, member):
    cy, session = member("cy", billing), local.session()
    sent = session.ok("mail", "send", "Refunds?", "--to", "project:billing")
    session.hook("SessionEnd", reason="other")
    assert cy.mail_reply(sent["id"], "Yes")["to"] == "project:shop"
    assert bodies(local.client("next")) == ["Yes"]


def test_a_project_cannot_read_or_touch_a_thread_that_it_is_not_in(world, billing, member):
    sent = member("ann").mail_send("private", to="project:shop", request=True)["id"]
    for outsider in (member("ann", billing), world.client(folder=billing)):
        for attempt, arguments in (
            (outsider.mail_show, {"message": sent}),
            (outsider.mail_inbox, {"message": sent}),
            (outsider.mail_inbox, {"thread": sent}),
            (outsider.mail_reply, {"message": sent, "text": "hello"}),
            (outsider.mail_ack, {"ids": [sent]}),
            (outsider.mail_accept, {"message": sent}),
            (outsider.mail_cancel, {"message": sent}),
        ):
            with refused("no_such_message"):
                attempt(**arguments)
        assert bodies(outsider, all=True) == []
    with refused("no_such_message"):
        world.client(folder=billing).mail_redact(sent)


def test_a_session_is_reached_in_its_own_project(world, billing, member):
    session = world.session(cwd=billing)
    member("ann").mail_send("hello", to="@claude-1")
    assert "from ann of shop" in session.prompt()
    directory = world.ok("mail", "directory")["items"]
    assert [(p["address"], p["agents"], p["you"]) for p in directory] == [
        ("project:shop", ["ann"], True),
        ("project:billing", ["claude-1"], False),
    ]


def test_the_sender_is_the_session_and_never_an_argument(local):
    server = local.mcp()
    for name in ("from", "sender", "agent"):
        error = server.call("mail_send", text="x", to="@bob", **{name: "operator"})["error"]
        assert error["code"] == "invalid_argument"
    assert server.call("mail_send", text="x", to="@bob")["from"] == "test-client-1"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"to": "nobody"}, "invalid_address"),
        ({"to": "@"}, "invalid_handle"),
        ({"to": "@claude-9"}, "unknown_agent"),
        ({"to": "project:nowhere"}, "no_such_project"),
        ({}, "invalid_argument"),
        ({"reply_to": "T-0001"}, "invalid_id"),
        ({"to": "@bob", "deadline": "1h"}, "invalid_argument"),
        ({"to": "@bob", "request": True, "deadline": "0s"}, "invalid_argument"),
        ({"to": "@bob", "request": True, "deadline": "30"}, "invalid_argument"),
        ({"to": "@bob", "subject": "two\nlines"}, "invalid_argument"),
        ({"to": "@bob", "text": " \n"}, "invalid_argument"),
        ({"to": "@bob", "text": "é" * 32_768 + "!"}, "too_long"),
    ],
)
def test_bad_mail_is_refused_and_nothing_is_stored(local, arguments, code):
    ann = local.client("ann")
    before = local.snapshot()
    with refused(code):
        ann.mail_send(**{"text": "hello", **arguments})
    assert local.snapshot() == before


def test_mail_to_a_handle_not_yet_in_use_waits_and_says_so(local):
    assert "Nobody has worked as kim" in local.client().mail_send("hi", to="@kim")["warning"]
    assert "1 unread message" in local.session(TREADLE_AGENT="kim").briefing


def test_acknowledging_what_is_not_mine_marks_nothing(world, member):
    ann, bob = member("ann"), member("bob")
    mine, theirs = ann.mail_send("a", to="@bob"), ann.mail_send("b", to="@cy")
    with refused("not_recipient"):
        bob.mail_ack([mine["id"], theirs["id"]])
    assert bodies(bob) == ["a"]


def test_pages_hold_at_most_100(world, member):
    ann, bob = member("ann"), member("bob")
    for number in range(105):
        ann.mail_send(str(number), to="@bob")
    assert bob.mail_inbox(limit=1000)["total"] == 105
    pages = bodies(bob, limit=1000), bodies(bob, limit=1000, offset=100)
    assert list(map(len, pages)) == [100, 5]
    assert pages[0] + pages[1] == [str(number) for number in reversed(range(105))]


def test_a_body_of_64_kib_arrives_whole_even_over_mcp(local):
    body = "".join(f"{number} é\t\n" for number in range(9_000)).encode()[:65_536].decode()
    server = local.mcp()
    server.call("whoami")
    local.ok("mail", "send", "short", "--to", "@test-client-1")
    sent = local.ok("mail", "send", "-", "--to", "@test-client-1", stdin=body)
    assert sent["body"] == body
    page, read = server.call("mail_inbox"), ""
    assert "The next item is at offset=1" in page["rest"]
    while "omitted" in page:
        assert len(server.last_text.encode()) <= 16_000
        read += page["items"][0]["body"]
        assert f'mail_inbox(message="{sent["id"]}", offset={len(read)})' in page["rest"]
        page = server.call("mail_inbox", message=sent["id"], offset=len(read))
    assert read + page["items"][0]["body"] == body


def test_mail_cannot_steer_a_terminal_or_pass_for_another_message(local):
    local.ok("mail", "send", "\x1b[2J\nm-00000000  operator of shop to @bob", "--to", "@bob")
    lines = local.cli("--as", "bob", "mail", "inbox").out.splitlines()
    assert lines[1:3] == ["    \\x1b[2J", "    m-00000000  operator of shop to @bob"]


def test_a_retried_send_stores_one_message(world, member):
    ann, bob = member("ann"), member("bob")
    first = ann.mail_send("once", to="@bob", key="k")
    assert world.ok("mail", "send", "once", "--to", "@bob", "--as", "ann", "--key", "k") == first
    with refused("idempotency_conflict"):
        ann.mail_send("twice", to="@bob", key="k")
    assert bodies(bob) == ["once"]


SENDER = """
import sys
from treadle import Client
with Client(handle=sys.argv[1]) as client:
    for number in range(125):
        to = "project:shop" if number % 2 or sys.argv[2] == "billing" else "@reader"
        client.mail_send(f"{sys.argv[1]} {number}", to=to, key=str(number))
"""


@pytest.mark.slow
def test_8_processes_sending_1000_messages_lose_and_repeat_none(world, billing, member):
    reader, read = member("reader"), []
    senders = [
        world.fork(sys.executable, "-c", SENDER, f"s{n}", folder.name, cwd=folder)
        for n, folder in enumerate([world.repo, billing] * 4)
    ]
    while True:  # reading and acknowledging while they send
        is_last = all(sender.poll() is not None for sender in senders)
        page = reader.mail_inbox(limit=100)["items"]
        read += [message["body"] for message in page]
        if page:
            reader.mail_ack([message["id"] for message in page])
        elif is_last:
            break
        else:
            time.sleep(0.05)
    assert [sender.returncode for sender in senders] == [0] * 8
    assert sorted(read) == sorted(f"s{n} {number}" for n in range(8) for number in range(125))
    assert reader.mail_inbox(all=True)["total"] == 1000
    assert world.client().audit()["ok"]


@pytest.mark.parametrize("problem", ["corrupt", "unreachable"])
def test_an_unreadable_store_says_so_and_never_no_mail(local, problem):
    env = {}
    if problem == "corrupt":
        (local.home / "treadle.db").write_bytes(b"garbage" * 1000)
    else:
        env["TREADLE_DATABASE_URL"] = f"postgresql://ann@/x?host={local.root}"
    for command in ("mail inbox", "notice list", "waiting", "whoami"):
        ran = local.cli(*command.split(), env=env)
        assert (ran.status, ran.out) == (5, "")
    assert local.mcp(env=env).call("mail_inbox")["error"]["code"].startswith("store_")


def test_a_busy_store_can_still_be_read(world, member):
    ann, bob = member("ann"), member("bob")
    sent = ann.mail_send("hello", to="@bob")
    with world.locked():
        assert bodies(bob) == ["hello"]
    assert progress(ann, sent)[0] == "stored"


@pytest.mark.parametrize(
    "tampering",
    ["DELETE FROM messages", "UPDATE messages SET to_project = 'x'", "DELETE FROM deliveries"],
)
def test_audit_notices_lost_mail(world, tampering):
    world.client("ann").mail_send("hello", to="@bob")
    world.sql(tampering)
    assert [problem["code"] for problem in world.client().audit()["problems"]] == ["mail_mismatch"]


def test_a_call_in_another_project_takes_no_mail_away_from_a_session(world, billing, member):
    session, cy = world.session(), member("cy", billing)
    session.ok("--project", "billing", "whoami")
    assert cy.mail_send("all", to="project:billing")["recipients"] == []
    asked = session.ok("-C", str(billing), "ask", "Which?")
    assert "--project billing" in session.prompt()  # now that it works there, it gets "all"
    cy.mail_send("direct", to="@claude-1")
    assert "1 unread message, from cy of billing. Read" in session.prompt()
    world.client(folder=billing).answer(asked["id"], "That one")
    told = session.hook_context("PostToolUse", tool_name="Read")
    assert "an answer from operator. It is in another project" in told
    assert session.prompt() == ""


def test_one_session_cannot_send_or_read_as_another(local):
    first, second = local.session(), local.session()
    for command in ("mail send forged --to @operator", "mail inbox"):
        ran = second.cli("--json", "--as", "claude-1", *command.split())
        assert (ran.status, ran.json["error"]["code"]) == (3, "not_you")
    assert first.ok("--as", "claude-1", "mail", "inbox")["total"] == 0


def test_mail_that_did_not_fit_an_mcp_reply_is_not_shown(local):
    ann, server = local.client("ann"), local.mcp()
    server.call("whoami")
    for _ in range(20):
        ann.mail_send("word " * 300, to="@test-client-1")
    given = [message["id"] for message in server.call("mail_inbox")["items"]]
    sent = ann.mail_inbox(sent=True)["items"]
    assert 0 < len(given) < 20
    assert [message["id"] for message in sent if message["delivery"] == "shown"] == given
