from subprocess import DEVNULL

import pytest

from support.world import TREADLE, refused


@pytest.fixture
def ann(world, member):
    return member("ann")


@pytest.fixture
def cy(world, billing, member):
    return member("cy", billing)


@pytest.fixture
def asked(ann, cy):
    return ann.mail_send("Expose refunds\nin v2", to="project:billing", request=True)["id"]


def state(client, message):
    return client.mail_show(message)["request"]["state"]


def latest(client):
    return client.mail_inbox()["items"][0]


def test_of_many_who_race_exactly_one_accepts_and_one_task_is_filed(world, billing, ann, asked):
    racers = [
        world.fork(TREADLE, "--as", f"r{n}", "mail", "accept", asked, cwd=billing, stderr=DEVNULL)
        for n in range(6)
    ]
    statuses = [racer.wait(120) for racer in racers]
    assert sorted(statuses) == [0, 3, 3, 3, 3, 3]
    (task,) = world.client(folder=billing).task_list()["items"]
    assert (task["title"], task["assignee"]) == ("Expose refunds", f"r{statuses.index(0)}")
    assert ann.mail_show(asked)["request"]["task"] == task["id"]
    assert [message["kind"] for message in ann.mail_inbox()["items"]] == ["update"]


@pytest.mark.parametrize(("status", "outcome"), [("done", "completed"), ("cancelled", "failed")])
def test_closing_the_task_ends_the_request_and_tells_the_sender(
    world, billing, ann, cy, asked, status, outcome
):
    task = cy.mail_accept(asked)["task"]["id"]
    assert "in v2" in cy.claim(next=True)["body"]
    cy.release(task, done=True)
    assert state(ann, asked) == "accepted"
    operator = world.client(folder=billing)
    operator.task_update(task, status=status)
    assert state(ann, asked) == outcome
    assert (latest(ann)["thread"], outcome in latest(ann)["body"]) == (asked, True)
    operator.task_update(task, status="backlog")
    operator.task_update(task, status="done")
    assert (state(ann, asked), ann.mail_inbox()["total"]) == (outcome, 2)
    with refused("request_closed"):
        ann.mail_cancel(asked)
    assert operator.audit()["ok"]


def test_only_those_it_is_for_accept_and_only_the_sender_cancels(world, member, ann, cy, asked):
    bob = member("bob")
    for_bob = ann.mail_send("You", to="@bob", request=True)["id"]
    for client, message in ((ann, asked), (bob, asked), (ann, for_bob), (member("di"), for_bob)):
        with refused("not_recipient"):
            client.mail_accept(message)
    for client in (bob, cy):
        with refused("not_sender"):
            client.mail_cancel(asked)
    with refused("not_a_request"):
        bob.mail_accept(ann.mail_send("Plain", to="@bob")["id"])
    assert bob.mail_accept(for_bob)["task"]["assignee"] == "bob"
    assert world.client().mail_cancel(asked)["request"]["state"] == "cancelled"
    with refused("request_closed"):
        cy.mail_accept(asked)


@pytest.mark.parametrize(("begun", "status"), [(False, "cancelled"), (True, "running")])
def test_cancelling_after_acceptance_tells_the_holder(world, ann, cy, asked, begun, status):
    task = cy.mail_accept(asked)["task"]["id"]
    if begun:
        cy.claim(task)
    ann.mail_cancel(asked)
    assert f"{task} is no longer needed" in latest(cy)["body"]
    assert cy.task_show(task)["status"] == status
    if begun:
        cy.task_update(task, status="done")
    assert (state(ann, asked), ann.mail_inbox()["total"]) == ("cancelled", 1)
    assert world.client().audit()["ok"]


def test_past_its_deadline_a_request_is_refused_and_its_sender_told_once(world, billing, cy):
    session = world.session()
    asked = session.ok("mail", "send", "Soon", "--to", "project:billing", "--request")["id"]
    assert session.prompt() == ""
    world.sql("UPDATE requests SET deadline = 1")
    world.sql("UPDATE messages SET open_until = 1")
    with refused("request_expired"):
        cy.mail_accept(asked)
    assert world.client("newcomer", billing).mail_inbox()["total"] == 0
    assert "a request update" in session.hook_context("PostToolUse", tool_name="Read")
    assert session.prompt() == ""
    (told,) = session.ok("mail", "inbox")["items"]
    assert (told["thread"], "expired" in told["body"]) == (asked, True)
    assert world.client().audit()["ok"]


def test_a_deadline_is_kept_by_the_clock(world, ann, cy):
    asked = ann.mail_send("Now", to="project:billing", request=True, deadline="1ms")["id"]
    assert world.cli("mail", "show", asked, "--json").json["request"]["state"] == "expired"


def test_the_default_tools_can_accept_and_cancel(local, billing):
    here, there = local.mcp(), local.mcp(cwd=billing)
    first, second = (
        here.call("mail_send", text=text, to="project:billing", request=True)["id"] for text in "ab"
    )
    accepted = there.call("mail_ack", ids=[first], request="accept")
    assert (accepted["requests"][0]["task"], accepted["unread"]) == ("T-0001", 1)
    assert here.call("mail_ack", ids=[second], request="cancel")["requests"][0]["state"] == (
        "cancelled"
    )
