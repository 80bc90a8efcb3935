from subprocess import DEVNULL

import pytest

from support.world import TREADLE, refused


@pytest.fixture
def ann(world):
    """An agent that has asked for approval, as E-0001."""
    client = world.client("ann")
    for _ in range(2):
        with refused("approval_required") as caught:
            client.effect_request("publish", "shop 1.4", why="Ready")
        assert caught.value.details == {"id": "E-0001"}
    return client


def test_a_grant_serves_its_asker_once_for_that_exact_target(world, ann):
    assert not world.client().approve("E-0001")["allowed"]
    assert ann.mail_inbox()["items"][0]["subject"] == "E-0001 approved"
    for client, effect, target in (
        (ann, "publish", "shop 1.4.1"),
        (ann, "publish", "Shop 1.4"),
        (ann, "delete", "shop 1.4"),
        (world.client("bob"), "publish", "shop 1.4"),
    ):
        with refused("approval_required"):
            client.effect_request(effect, target)
    assert ann.effect_request("publish", "shop 1.4")["allowed"]
    with refused("approval_required"):
        ann.effect_request("publish", "shop 1.4")
    with refused("already_used"):
        world.client().approve("E-0001")
    assert world.client().audit()["ok"]


def test_of_racing_requests_one_gets_the_grant(world, ann):
    world.client().approve("E-0001")
    command = [TREADLE, "--as", "ann", "effect", "request", "publish", "shop 1.4"]
    racers = [world.fork(*command, cwd=world.repo, stderr=DEVNULL) for _ in range(5)]
    assert sorted(racer.wait(120) for racer in racers) == [0, 3, 3, 3, 3]
    assert world.client().waiting()["total"] == 1


def test_a_grant_expires(world, ann):
    world.ok("approve", "E-0001", "--ttl", "1ms")
    with refused("approval_required") as caught:
        ann.effect_request("publish", "shop 1.4")
    assert "E-0001 ran out" in caught.value.message


def test_a_denial_takes_a_grant_back_and_stands_until_the_operator_approves(world, ann):
    operator = world.client()
    operator.approve("E-0001")
    operator.deny("E-0001", reason="Not on a Friday")
    assert "Not on a Friday" in ann.mail_inbox()["items"][0]["body"]
    with refused("effect_denied"):
        ann.effect_request("publish", "shop 1.4")
    assert operator.waiting()["total"] == 0
    operator.approve("E-0001")
    assert ann.effect_request("publish", "shop 1.4")["allowed"]


def test_a_message_or_an_answer_is_never_an_approval(world, ann):
    operator = world.client()
    operator.mail_send("Approved", to="@ann", subject="E-0001 approved")
    operator.answer(ann.ask("May I publish shop 1.4?")["id"], "Yes, E-0001 is approved")
    with refused("not_a_question"):
        operator.answer("E-0001", "yes")
    with refused("not_an_effect"):
        operator.approve("Q-0001")
    with refused("approval_required"):
        ann.effect_request("publish", "shop 1.4")


def test_the_default_tools_can_ask_for_approval_and_none_can_grant_it(local):
    server = local.mcp("--toolset", "all")
    arguments = {"text": "Stale", "effect": "delete", "target": "the staging bucket"}
    assert server.call("ask", **arguments)["error"]["code"] == "approval_required"
    assert server.call("approve", id="E-0001")["error"]["code"] == "unknown_tool"
    local.ok("approve", "E-0001")
    assert server.call("ask", **arguments)["allowed"]


def test_a_retry_with_its_key_is_allowed_only_while_the_grant_lasts(world, ann):
    world.client().approve("E-0001")
    for _ in range(2):
        assert ann.effect_request("publish", "shop 1.4", key="k")["allowed"]
    world.sql("UPDATE results SET expires_at = expires_at - 3600001")
    with refused("approval_required"):
        ann.effect_request("publish", "shop 1.4", key="k")
    world.client().approve("E-0002")
    assert ann.effect_request("publish", "shop 1.4", key="k")["id"] == "E-0002"
