"""What a token lets its holder be and do."""

import random

import pytest

from support.world import refused
from treadle.agents.hub_client import HubClient
from treadle.git.layout import find_checkout
from treadle.home import Home
from treadle.remote.binding import HubBinding
from treadle.request.context import RequestContext


def code(ran):
    assert ran.status in (2, 3, 4), ran.out
    return ran.json["error"]["code"]


def test_a_token_is_kept_as_a_digest_and_ends_at_once_when_revoked(engine, team):
    ana, operator = team.machine("ana"), team.world.client()
    server = ana.mcp()
    assert server.call("task_add", title="Before")["id"] == "T-0001"
    for table in ("tokens", "events", "results"):
        assert ana.token not in str(team.world.sql(f"SELECT * FROM {table}"))
    with refused("credential_found"):
        operator.notice_post(f"Use {ana.token}")
    with refused("name_taken"):
        operator.token_create("ANA")

    assert operator.token_revoke("ana")["revoked"]
    before = team.world.snapshot()
    assert server.call("task_add", title="After")["error"]["code"] == "invalid_token"
    assert ana.session().briefing == ""
    assert team.world.snapshot() == before
    assert (operator.token_list()["total"], operator.token_list(all=True)["total"]) == (0, 1)
    log = {event["kind"]: event for event in operator.log()["items"]}
    assert log["token.revoke"]["data"] == {"id": "ana"}
    assert (log["task.create"]["token"], log["token.create"]["token"]) == ("ana", None)

    ana.ok("hub", "login", team.hub.url, stdin=operator.token_create("ana")["token"])
    assert "id" in server.call("task_add", title="With the new one")
    assert operator.audit()["ok"]


@pytest.mark.slow
def test_the_token_decides_who_the_caller_may_be(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    first, second, third = team.world.add(3)
    session = ana.session()
    session.ok("claim", first)
    ana.ok("--as", "helper", "claim", second)
    team.world.ok("--as", "local", "claim", third)
    before = team.world.snapshot()

    for task, handle in [(first, "claude-1"), (second, "helper"), (third, "local"), (first, "ana")]:
        assert code(bob.cli("--json", "--as", handle, "release", task, "--let-go")) == "not_you"
    for variables in (session.shell, {"TREADLE_AGENT": "helper"}):
        assert code(bob.cli("--json", "mail", "inbox", env=variables)) == "not_you"
    assert code(bob.cli("--json", "--as", "operator", "whoami")) == "invalid_handle"
    assert code(bob.cli("--json", "waiting")) == "operator_only"
    assert code(bob.cli("--json", "hub", "token", "create", "mine")) == "operator_only"
    forged = bob.session(start=False)
    forged.id = session.id
    forged.hook("SessionEnd", reason="exit")
    assert team.world.snapshot() == before
    assert "You are helper-2" in bob.session(TREADLE_AGENT="helper").briefing


def test_what_a_machine_says_of_itself_is_checked(engine, team):
    ana, (task,) = team.machine("ana"), team.world.add()
    link = HubClient(
        RequestContext.local(Home(str(ana.home))), HubBinding(team.hub.url, ana.token, "shop")
    )
    honest = link.describe_machine(str(ana.repo), find_checkout(str(ana.repo), ""))

    def claim(answer, **facts):
        machine = honest | {"checkout": honest["checkout"] | facts}
        request = {"project": "shop", "machine": machine, "answers": {}, "handle": "helper"}
        request["arguments"] = {"task": task, "touches": ["src"]}
        reply = team.hub.request("POST", "/forward/v1/operations/claim", request, ana.token)
        if "question" in reply.json:
            request["answers"] = {reply.json["name"]: answer}
            reply = team.hub.request("POST", "/forward/v1/operations/claim", request, ana.token)
        return reply.status

    for facts in ({"branch": "\ud800"}, {"origin": "a\0"}, {"root": ""}, {"common": "/" * 2_000}):
        assert claim([["src/**"]], **facts) == 400, facts
    if engine == "postgresql":
        unindexable = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 1_400)))
        assert claim([["src/**"]], common=f"/{unindexable}") == 400
    failure = {"error": {"code": "store_busy", "message": "It failed.", "hint": "Try again."}}
    assert [claim(failure | {"status": status}) for status in (500, 503, [])] == [424, 424, 400]
    assert [claim(answer) for answer in ([[1]], [["a\0"]], [["a" * 9_000]], [])] == [400] * 4
    assert claim([["\ud800"]]) == 200


def test_an_operators_token_is_the_operator_only_outside_sessions_and_in_its_projects(team):
    world, lead = team.world, team.machine("lead", "operator")
    world.ok("init", cwd=world.make_repo("blog"))
    world.ok("task", "add", "Private", "--project", "blog")
    team.token("writer", "agent", "--for", "blog")
    assert lead.ok("whoami")["handle"] == "operator"
    assert code(lead.session().cli("--json", "waiting")) == "operator_only"
    assert lead.mcp().call("whoami")["kind"] == "session"

    outright = {"TREADLE_URL": team.hub.url, "TREADLE_TOKEN": lead.token}
    assert code(lead.cli("--json", "board", "--project", "blog", env=outright)) == "wrong_project"
    assert (
        code(lead.cli("--json", "mail", "send", "Hi", "--to", "project:blog")) == "no_such_project"
    )
    assert (lead.ok("audit")["projects"], lead.ok("audit")["tasks"]) == (1, 0)
    for wider in (["--all-projects"], ["--for", "blog"], ["--owner", "writer"]):
        assert code(lead.cli("--json", "hub", "token", "create", "new", *wider)) == "wrong_project"
    assert code(lead.cli("--json", "hub", "token", "revoke", "writer")) == "no_such_token"
    assert lead.ok("hub", "token", "create", "new")["projects"] == ["shop"]
    assert [token["name"] for token in lead.ok("hub", "token", "list")["items"]] == ["lead", "new"]
