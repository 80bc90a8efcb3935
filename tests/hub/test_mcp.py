"""MCP over streamable HTTP."""

import json
import subprocess
import sys

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.api import NEW_PROTOCOL, OLD_PROTOCOL, Api, Mcp
from support.team import Hub
from treadle.mcp import truncation


def test_the_official_client_works_in_both_generations(team):
    headers = {"Authorization": f"Bearer {team.token('ana')}"}
    tasks = team.world.add(4)

    async def claim(mode, task, query=""):
        async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
            transport = streamable_http_client(f"{team.hub.url}/mcp{query}", http_client=http)
            async with Client(transport, mode=mode) as client:
                assert "claim" in [tool.name for tool in (await client.list_tools()).tools]
                result = await client.call_tool("claim", {"task": task})
                assignee = json.loads(result.content[0].text)["task"]["assignee"]
                return client.protocol_version, assignee

    assert anyio.run(claim, "legacy", tasks[0]) == (OLD_PROTOCOL, "mcp-1")
    assert anyio.run(claim, "auto", tasks[1]) == (OLD_PROTOCOL, "mcp-2")
    assert anyio.run(claim, "auto", tasks[2], "?as=helper") == (NEW_PROTOCOL, "helper")
    assert anyio.run(claim, NEW_PROTOCOL, tasks[3]) == (NEW_PROTOCOL, "ana")
    holders = [task["assignee"] for task in team.world.ok("task", "list")["items"]]
    assert holders == [None, None, "helper", "ana"]  # only the older has a session to end


def test_tools_limits_and_errors_match_the_stdio_server(team):
    token = team.token("ana")
    (task,) = team.world.add(body="word " * 20_000)
    for query in ({}, {"toolset": "all"}):
        piped = team.world.mcp(*[f"--{name}={value}" for name, value in query.items()])
        for version in (OLD_PROTOCOL, NEW_PROTOCOL):
            remote = Mcp(team.hub, token, version=version, **query)
            listed = remote.send("tools/list").json["result"]
            assert listed["tools"] == piped.request("tools/list")["tools"]
    for tool, wanted in (("task_show", task), ("task_show", "T-9"), ("approve", task)):
        assert remote.call(tool, task=wanted) == piped.call(tool, task=wanted)
    assert len(json.dumps(remote.call("task_show", task=task))) < truncation.MAX_BYTES
    assert (
        Mcp(team.hub, token, version=NEW_PROTOCOL, toolset="every").send("tools/list").status == 400
    )
    stream = team.hub.request("GET", "/mcp", token=token)
    assert (stream.status, stream.headers["Allow"]) == (405, "POST, DELETE")


def test_two_clients_of_one_token_are_two_agents_at_any_hub(engine, team):
    token, other_hub = team.token("ana"), Hub(team.world)
    (task,) = team.world.add()
    one, two = Mcp(team.hub, token, "claude-code"), Mcp(team.hub, token, "claude-code")
    assert one.call("claim", task=task)["task"]["assignee"] == "claude-1"
    one.hub = other_hub
    assert two.call("claim", task=task)["error"]["code"] == "held"
    assert [one.call("whoami")["handle"], two.call("whoami")["handle"]] == ["claude-1", "claude-2"]

    thief = Mcp(team.hub, team.token("bob"), "claude-code")
    thief.headers = one.headers
    assert thief.call("whoami")["claims"] == []
    assert thief.end().status == 204
    assert len(one.call("whoami")["claims"]) == 1

    assert one.end().status == 204
    one.hub = team.hub
    assert one.send("tools/list").status == 404
    assert two.call("claim", task=task)["task"]["assignee"] == "claude-2"
    two.headers["Mcp-Session-Id"] = "made-up"
    assert two.send("tools/list").status == 404


@pytest.mark.parametrize("version", [OLD_PROTOCOL, NEW_PROTOCOL])
def test_an_mcp_caller_is_an_agent_whatever_its_token_and_name(team, version):
    token = team.token("boss", "operator")
    assert Api(team.hub, token).ok("whoami")["kind"] == "operator"
    for client in ("operator", "run", "Zoë ☃", ""):
        me = Mcp(team.hub, token, client, version).call("whoami")
        assert me["kind"] == ("session" if version == OLD_PROTOCOL else "handle")
    named = Mcp(team.hub, token, version=version, **{"as": "helper"})
    assert named.call("whoami")["handle"] == "helper"
    posing = Mcp(team.hub, token, version=version, **{"as": "operator"})
    assert posing.call("whoami")["error"]["code"] == "invalid_handle"

    team.world.ok("hub", "token", "revoke", "boss")
    reply = named.send("tools/list")
    assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_call_cannot_name_somebody_elses_session(team):
    ana = Mcp(team.hub, team.token("ana"), "codex-mcp-client", NEW_PROTOCOL)
    bob = Mcp(team.hub, team.token("bob"), "codex-mcp-client", NEW_PROTOCOL)
    assert ana.call("whoami", {"sessionId": "s1"})["handle"] == "codex-1"
    assert bob.call("whoami", {"sessionId": "s1"})["error"]["code"] == "not_you"
    assert bob.call("whoami", {"sessionId": "s2"})["handle"] == "codex-2"


def test_malformed_messages_cause_no_server_error(engine, team):
    token = team.token("ana")
    for version in (OLD_PROTOCOL, NEW_PROTOCOL):
        odd = Mcp(team.hub, token, "\0" + "☃" * 5_000, version)
        for value in ("\0", "s" * 9_000, {"a": [1]}, 10**30, True):
            for name in ("sessionId", "claudecode/toolUseId", "treadle/opencode"):
                assert "handle" in odd.call("whoami", {name: value})
        assert odd.call("task_add", title="a\0")["error"]["code"] == "invalid_encoding"
        assert odd.call("task_list", limit=10**30)["error"]["code"] == "invalid_argument"
        hello = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": %s}'
        bodies = [b"", b"[]", b"7", b"\xff", b"[" * 100_000, hello % b"[]", hello % b'"\\ud800"']
        for body in bodies:
            reply = team.hub.request("POST", "/mcp", body, token, odd.headers)
            assert (reply.status, "Mcp-Session-Id" in reply.headers) == (400, False), body[:80]


def test_a_hub_starts_without_the_sdk():
    code = "import sys, treadle.hub.app; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
