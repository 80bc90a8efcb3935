"""The operations over plain HTTP."""

import json

import jsonschema
import pytest

from support.api import Api, examples, populate_project
from support.team import Team
from treadle.errors import TreadleError
from treadle.hub import openapi
from treadle.operations.registry import OPERATIONS


def test_an_operation_answers_and_fails_as_its_command_does(engine, team):
    world, ana = team.world, Api(team.hub, team.token("ana"))
    task = ana.ok("task_add", title="Zoë's café")["id"]
    ana.ok("claim", task=task, touches=["src/auth"])
    assert ana.ok("task_show", task=task) == world.ok("task", "show", task)
    assert world.ok("task", "show", task)["assignee"] == "ana"
    bob = Api(team.hub, team.token("bob"))
    for status, arguments in ((409, [task]), (404, ["T-9"]), (400, [" "])):
        reply = bob.call("claim", task=arguments[0])
        printed = world.cli("--json", "--as", "bob", "claim", *arguments).json
        assert (reply.status, reply.code) == (status, printed["error"]["code"])
        assert reply.json["error"].keys() == printed["error"].keys()
    assert bob.call("task_ad").code == "unknown_operation"
    assert "It takes: title" in bob.call("task_add", titel="x").json["error"]["hint"]


def test_a_github_failure_is_424_and_exit_status_5(team):
    token, (task,) = team.token("ana"), team.world.add()
    reply = Api(team.hub, token).call("run_start", task=task, pr=1)
    assert (reply.status, reply.code) == (424, "forge_unavailable")
    assert TreadleError.from_json(reply.json, reply.status).exit_code == 5


def test_a_request_chooses_its_project_handle_and_key(team):
    world = team.world
    world.ok("init", cwd=world.make_repo("blog"))
    token = team.token("ana", "agent", "--all-projects")
    ana = Api(team.hub, token)
    assert ana.call("whoami").code == "project_required"
    assert ana.ok("whoami", project="blog")["project"] == "blog"
    assert ana.ok("whoami", headers={"Treadle-Project": "shop"})["project"] == "shop"
    assert not [name for name, op in OPERATIONS.items() if "project" in op.parameters]

    helper = Api(team.hub, token, project="shop", **{"as": "ana-helper"})
    assert helper.ok("whoami")["handle"] == "ana-helper"
    assert helper.call("task_add", title="Which?", project="blog").code == "invalid_argument"
    keyed = {"Idempotency-Key": "é1".encode()}
    first = helper.ok("task_add", title="Once", headers=keyed)
    assert helper.ok("task_add", title="Once", key="é1") == first
    assert helper.call("task_add", title="Twice", headers=keyed).code == "idempotency_conflict"
    assert helper.call("task_add", title="Once", headers=keyed, key="2").status == 400
    assert helper.ok("task_list", headers=keyed)["total"] == 1


def test_what_json_allows_and_a_store_does_not_is_bad_input(engine, team):
    token, before = team.token("boss", "operator"), team.world.snapshot()
    titles = ['"a\\u0000"', '"\\ud800"', "NaN", "[" * 900 + "]" * 900, "[" * 100_000, "9" * 5000]
    bodies = [f'{{"title": {title}}}' for title in titles]
    for value in ("NaN", "Infinity", "1e999", "9" * 4000, "-1", "true", '"1"'):
        bodies.append(f'{{"title": "a", "priority": {value}}}')
    for value in ('"\\ud800"', '"a\\u0000"', "[]", "3"):
        bodies += [f'{{"title": "a", "{name}": {value}}}' for name in ("project", "key", "parent")]
    bodies += ['{"\\ud800": 1}', "[]", "null", "title=a"]
    requests = [("", body.encode(), {}) for body in bodies] + [("", b'{"title": "\xff"}', {})]
    for query in ("as=%00", "as=%ff", "as=", "as=a&as=b", "project=%00", "project=a%0Ab"):
        requests.append((query, b'{"title": "a"}', {}))
    for name in ("Idempotency-Key", "Treadle-Project"):
        requests.append(("", b'{"title": "a"}', {name: b"\xff\xfe"}))
    for query, body, headers in requests:
        reply = team.hub.request("POST", f"/api/v1/task_add?{query}", body, token, headers)
        assert reply.status == 400, (query, body[:60], headers, reply.body)
        assert reply.json["error"]["hint"]
    assert team.world.snapshot() == before


def test_the_openapi_document_has_every_operation_with_its_limits_and_needs_no_token(team):
    document = team.hub.request("GET", "/openapi.json").json
    assert team.hub.request("GET", "/api/v1/openapi.json").json == document
    assert {f"/api/v1/{name}" for name in OPERATIONS} <= set(document["paths"])
    body = document["paths"]["/api/v1/task_add"]["post"]["requestBody"]
    arguments = body["content"]["application/json"]["schema"]
    assert arguments["required"] == ["title"]
    assert arguments["properties"]["title"] == {"type": "string", "minLength": 1, "maxLength": 200}
    assert arguments["properties"]["priority"]["maximum"] == 4
    assert arguments["properties"]["labels"]["items"]["maxLength"] == 64
    names = document["components"]["schemas"]
    assert {"TaskPage", "RunPlan", "HorizonPlan"} <= set(names)
    assert [name for name in names if not name.isalnum()] == [], "two response types have one name"


@pytest.mark.slow
def test_every_operation_replies_as_its_schema_says(local):
    ids = populate_project(local, local.repo, "own")
    team, document = Team(local), json.loads(openapi.document_json())
    boss = Api(team.hub, team.token("boss", "operator"))
    succeeded = set()
    for operation, arguments in sorted(examples(ids), key=lambda example: example[0].writes):
        if "detach" in operation.parameters:
            continue  # it would start a worker
        reply = boss.call(operation.name, **arguments)
        assert reply.status < 500, (operation.name, reply.body)
        if operation.reach == "machine":
            assert reply.code == "needs_machine"
        answers = document["paths"][f"/api/v1/{operation.name}"]["post"]["responses"]
        assert str(reply.status) in answers
        if reply.status == 200:
            schema = answers["200"]["content"]["application/json"]["schema"]
            jsonschema.Draft202012Validator(
                schema | {"components": document["components"]}
            ).validate(reply.json)
            succeeded.add(operation.name)
    assert len(succeeded) > len(OPERATIONS) / 2
