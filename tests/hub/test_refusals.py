"""Requests that must be refused on every route, and change nothing."""

from support.api import NEW_PROTOCOL, Api, Mcp, minimal_arguments, populate_project
from support.team import Team
from treadle.agents.hub_client import HubClient
from treadle.home import Home
from treadle.operations.registry import OPERATIONS
from treadle.remote.binding import HubBinding
from treadle.remote.transport import MAX_REQUEST_BYTES
from treadle.request.context import RequestContext


def machine(hub):
    """Return the machine description that a logged-in client sends from outside any clone."""
    return HubClient(RequestContext.local(Home()), HubBinding(hub.url, "", None)).describe_machine(
        str(hub.world.root), None
    )


def write_by_each_route(hub, token, project="shop", headers=None, padding=""):
    """Send a request that would change something to each route, and return the replies."""
    task, query = {"title": "Let in", "body": padding}, f"project={project}"
    forwarded = {"machine": machine(hub), "project": project, "answers": {}, "arguments": task}
    mcp = Mcp(hub, token, version=NEW_PROTOCOL, project=project)
    mcp.headers |= headers or {}
    requests = {
        "api": ("POST", f"/api/v1/task_add?{query}", task),
        "forward": ("POST", "/forward/v1/operations/task_add", forwarded),
        "context": ("GET", f"/notice-board/context?sessionId=s&{query}", task if padding else None),
        "event": ("POST", f"/event?{query}", {"sessionId": "s", **task}),
    }
    replies = {name: hub.request(*request, token, headers) for name, request in requests.items()}
    return replies | {"mcp": mcp.send("tools/call", name="task_add", arguments=task)}


def stored_state(world):
    tables = ("actors", "sessions", "presence", "said", "tokens")
    return world.snapshot(), [world.sql(f"SELECT COUNT(*) AS n FROM {name}") for name in tables]


def test_a_bad_token_project_host_origin_or_size_is_refused_on_every_route(team):
    world, hub = team.world, team.hub
    world.ok("init", cwd=world.make_repo("blog"))
    good, revoked = team.token("ana"), team.token("gone")
    world.ok("hub", "token", "revoke", "gone")
    cases = [
        (401, "invalid_token", {"token": None}),
        (401, "invalid_token", {"token": good[:-1]}),
        (401, "invalid_token", {"token": revoked}),
        (401, "invalid_token", {"token": None, "headers": {"Authorization": f"Basic {good}"}}),
        (401, "invalid_token", {"token": None, "project": f"shop&access_token={good}"}),
        (401, "invalid_token", {"token": None, "project": "nowhere"}),
        (403, "wrong_project", {"token": good, "project": "blog"}),
        (403, "wrong_project", {"token": good, "project": "nowhere"}),
        (421, "foreign_host", {"token": good, "headers": {"Host": "elsewhere.invalid"}}),
        (403, "foreign_origin", {"token": good, "headers": {"Origin": "http://elsewhere.invalid"}}),
        (403, "foreign_origin", {"token": good, "headers": {"Origin": "null"}}),
        (413, "too_large", {"token": good, "padding": "x" * (MAX_REQUEST_BYTES + 1)}),
    ]
    before = stored_state(world)
    for status, code, case in cases:
        for route, reply in write_by_each_route(hub, **case).items():
            assert (reply.status, reply.code) == (status, code), (route, str(case)[:200])
    assert stored_state(world) == before
    assert {reply.status for reply in write_by_each_route(hub, good).values()} == {200}
    assert world.ok("task", "list")["total"] == 3


def test_a_missing_token_is_reported_before_any_other_error(team):
    token = team.token("ana")
    paths = ["/api/v1/nothing", "/api/v1/claim?as=a&as=b", "/forward/v1/operations/nothing"]
    paths += [f"/forward/v1/{name}" for name in ("hook", "wake", "watch", "complete")]
    for path in (*paths, "/mcp?toolset=x", "/mcp", "/event"):
        assert team.hub.request("POST", path, b"{").code == "invalid_token"
        assert team.hub.request("POST", path, b"{", token).status in (400, 404, 406)


def test_an_agents_token_is_never_the_operator_nor_anybody_else(local):
    ids = populate_project(local, local.repo, "own")
    team = Team(local)
    hub, token = team.hub, team.token("ana", "agent", "--all-projects")
    Api(hub, team.token("bob")).ok("report", stage="reading")
    ana, mcp = Api(hub, token), Mcp(hub, token, version=NEW_PROTOCOL, toolset="all")
    claims = dict.fromkeys(
        ("Treadle-Agent", "Treadle-Role", "Treadle-As", "X-Forwarded-User", "From"), "operator"
    )
    assert ana.ok("whoami", headers=claims)["handle"] == "ana"
    before = local.snapshot()

    def forward(name, arguments, **envelope):
        sent = {"machine": machine(hub), "project": "shop", "answers": {}, "arguments": arguments}
        return hub.request("POST", f"/forward/v1/operations/{name}", sent | envelope, token)

    for name, operation in OPERATIONS.items():
        if operation.who == "operator":
            arguments = minimal_arguments(operation, ids)
            replies = ana.call(name, claims, **arguments), ana.call(name), forward(name, arguments)
            for reply in replies:
                assert (reply.status, reply.code) == (403, "operator_only"), name
            assert mcp.call(name, **arguments)["error"]["code"] == "unknown_tool"
    for handle, code in (
        ("operator", "invalid_handle"),
        ("@Operator", "invalid_handle"),
        ("bob", "not_you"),
        ("OWN-agent", "not_you"),
    ):
        named, task = {"as": handle}, {"title": "Not mine"}
        assert Api(hub, token, **named).call("task_add", **task).code == code
        assert Mcp(hub, token, **named).call("task_add", **task)["error"]["code"] == code
        assert forward("task_add", task, handle=handle).code == code
    assert ana.call("init", id="another").status == 404
    assert local.snapshot() == before
