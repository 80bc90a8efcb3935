import json
import os
import re
import subprocess
import sys
import time

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from support.world import TREADLE

DAILY = [
    "whoami",
    "who",
    "report",
    "task_add",
    "task_list",
    "task_show",
    "task_update",
    "task_note",
    "claim",
    "release",
    "mail_send",
    "mail_inbox",
    "mail_ack",
    "notice_post",
    "memory_write",
    "memory_recall",
    "ask",
    "run_start",
    "run_show",
]


def test_the_tool_list_is_small_and_annotated(blank):
    server = blank.mcp()
    server._send(id=2, method="tools/list")
    on_the_wire = server.process.stdout.readline()
    tools = {tool["name"]: tool for tool in json.loads(on_the_wire)["result"]["tools"]}
    assert sorted(tools) == sorted(DAILY)
    assert len(tools) <= 20
    assert len(on_the_wire.encode()) <= 12_000
    assert len(server.hello["instructions"]) <= 250
    reads = [name for name, tool in tools.items() if tool["annotations"]["readOnlyHint"]]
    assert sorted(reads) == [
        "mail_inbox",
        "memory_recall",
        "run_show",
        "task_list",
        "task_show",
        "who",
        "whoami",
    ]
    assert all("key" in tools[name]["inputSchema"]["properties"] for name in {*tools} - {*reads})


def test_the_full_toolset_adds_only_what_an_agent_may_call(local):
    server = local.mcp("--toolset", "all")
    names = {tool["name"] for tool in server.request("tools/list")["tools"]}
    assert names - {*DAILY} == {
        *("run_stage", "run_fire", "run_list", "run_logs", "run_diff", "run_lanes"),
        *("run_flakes", "why"),
        *("run_revise", "run_recheck", "run_cancel", "task_diff", "task_revise"),
        *("horizon_add", "horizon_band", "horizon_list", "horizon_show", "horizon_queue"),
        *("horizon_drift", "horizon_reconcile", "horizon_close", "horizon_plan_gate"),
        *("context", "orchestrate", "rotate"),
        *("rotation_list", "rotation_show", "rotation_accept", "rotation_cancel"),
        "radar",
        "guard",
        "board",
        "board_validate",
        "standup",
        "digest",
        "status",
        "log",
        "audit",
        *("mail_reply", "mail_show", "mail_accept", "mail_cancel", "mail_directory"),
        *("notice_list", "effect_request"),
        *("memory_status", "memory_show", "memory_search", "memory_pending", "memory_brief"),
        *("memory_list", "memory_curate", "memory_close", "memory_forget"),
    }
    assert server.call("audit")["ok"]
    assert server.call("backup", path="x")["error"]["code"] == "unknown_tool"


def test_the_official_client_can_work_a_task(world):
    async def work():
        parameters = StdioServerParameters(
            command=TREADLE, args=["mcp"], cwd=world.repo, env=dict(os.environ)
        )
        async with Client(parameters) as client:
            await client.call_tool("task_add", {"title": "Over MCP"})
            await client.call_tool("claim", {"next": True, "touches": ["src"], "exclusive": True})
            return await client.call_tool("release", {"task": "T-0001", "done": True})

    released = json.loads(anyio.run(work).content[0].text)["task"]
    assert released["status"] == "review"
    assert world.ok("task", "list")["items"] == [released]


def test_a_refusal_names_the_next_call(local):
    (task,), server = local.add(), local.mcp()
    local.client("ann").claim(task)
    error = server.call("claim", task=task)["error"]
    assert error["code"] == "held"
    assert f'claim(task="{task}", ask=true)' in error["hint"]
    assert "treadle " not in error["hint"]
    assert (
        server.call("task_update", task=task, priority=0, expectedRev=1)["error"]["code"] == "stale"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "`title` is required"),
        ({"title": 5}, "Expected `str`"),
        ({"title": "x", "after": "T-1"}, "Expected `array`"),
        ({"title": "x", "priority": True}, "`priority`"),
        ({"title": "x", "agent": "ann"}, "no argument 'agent'"),
        ({"title": "a\0b"}, "NUL"),
    ],
)
def test_bad_arguments_are_named(local, arguments, cause):
    assert cause in local.mcp().call("task_add", **arguments)["error"]["message"]
    assert local.client().task_list()["total"] == 0


def test_a_long_list_is_truncated_and_the_rest_can_be_fetched(local):
    operator, server = local.client(), local.mcp()
    for _ in range(60):
        operator.task_add("長" * 200)
    seen = []
    while len(seen) < 60:
        page = server.call("task_list", limit=500, offset=len(seen))
        assert len(server.last_text.encode()) <= 16_000
        seen += [task["id"] for task in page["items"]]
        assert len(seen) == 60 or f"offset={len(seen)}" in page["rest"]
    assert seen == [f"T-{number:04d}" for number in range(1, 61)]


def test_a_long_task_is_truncated_and_the_rest_can_be_fetched(local):
    body, operator, server = "".join(f"{n} é\n" for n in range(20_000)), local.client(), local.mcp()
    operator.task_add("Long", body=body)
    for number in range(30):
        operator.task_note("1", f"{number} " + "x" * 5_000)
    for tool in ("task_show", "claim"):
        first = server.call(tool, task="1")
        assert len(server.last_text.encode()) <= 16_000
        assert first["omitted"]["body"] == len(body) - len(first["body"])
        assert f'part="body", offset={len(first["body"])})' in first["rest"]
    assert server.call("task_show", task="1")["notes"][-1]["text"].startswith("29 ")
    read = ""
    while "omitted" in (page := server.call("task_show", task="1", part="body", offset=len(read))):
        read += page["body"]
        assert re.search(rf"offset={len(read)}\b", page["rest"])
    assert read + page["body"] == body


@pytest.mark.skipif(sys.platform == "win32", reason="counts file descriptors")
def test_descriptors_stay_flat_and_the_server_ends_with_its_input(world):
    (task,), server = world.add(), world.mcp()

    def descriptors_after(rounds):
        for _ in range(rounds):
            server.call("claim", task=task)
            server.call("release", task=task, let_go=True)
        return psutil.Process(server.process.pid).num_fds()

    assert descriptors_after(2) == descriptors_after(100)
    server.process.stdin.close()
    assert server.process.wait(30) == 0


def test_a_client_may_send_much_before_it_reads_anything(local):
    server, body = local.mcp(), "é" * 7_000
    for number in range(30):  # far more than either pipe holds
        arguments = {"name": "mail_send", "arguments": {"text": body, "to": "@bob"}}
        server._send(id=100 + number, method="tools/call", params=arguments)
    replies = [json.loads(server.process.stdout.readline()) for _ in range(30)]
    assert sorted(reply["id"] for reply in replies) == list(range(100, 130))
    assert {json.loads(reply["result"]["content"][0]["text"])["body"] for reply in replies} == {
        body
    }


def test_it_also_serves_into_a_file(local):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "test-client", "version": "0"}
    out = local.root / "out"
    with out.open("w") as file:
        server = local.spawn(TREADLE, "mcp", stdin=subprocess.PIPE, stdout=file, text=True)
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    print(json.dumps(request), file=server.stdin, flush=True)
    while not out.read_text().endswith("\n") and server.poll() is None:
        time.sleep(0.05)
    assert json.loads(out.read_text())["result"]["serverInfo"]["name"] == "treadle"
