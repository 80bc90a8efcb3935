"""What all the compatibility toolsets have in common."""

import ast
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest
import yaml

import treadle
from treadle.agents import run_actors
from treadle.errors import Refused
from treadle.home import RUN_TOKEN_VARIABLE, Home
from treadle.mcp import compat
from treadle.mcp.compat.fabric import toolset as fabric
from treadle.request.context import RequestContext
from treadle.store import open_store

KANBAN = {f"kanban_{name}" for name in ("create", "move", "assign", "comment", "list")}
MEMORY = {f"fabric_{n}" for n in ("write", "recall", "search", "pending", "brief", "curate")}


def listed(server):
    return server.request("tools/list")["tools"]


def test_toolsets_combine_and_each_tool_has_a_plain_schema(blank):
    alone = blank.mcp("--toolset", "kanban", "--toolset", "memory", "--toolset", "kanban")
    assert sorted(tool["name"] for tool in listed(alone)) == sorted(KANBAN | MEMORY)
    assert "memory_write" not in alone.hello["instructions"]
    assert alone.call("task_list")["error"]["code"] == "unknown_tool"
    tools = listed(blank.mcp(*[f"--toolset={name}" for name in compat.TOOLSET_NAMES]))
    names = [tool["name"] for tool in tools]
    assert len(names) == len(set(names))
    assert {"claim", "radar", *KANBAN, *MEMORY} <= set(names)
    assert "$ref" not in json.dumps(tools)
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
    assert all(
        len(compat.load_toolset(name).instructions) <= 250 for name in compat.COMPAT_TOOLSETS
    )


@pytest.mark.slow
def test_the_native_toolsets_load_no_compatibility_module():
    code = """
import sys, treadle.cli.commands.mcp_and_hook
from treadle.mcp import handlers, stdio
handlers.build_server(["treadle", "all"], None)
packages = ("treadle.mcp.compat.", "treadle.operations.compat")
print([name for name in sys.modules if name.startswith(packages)])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_task_or_an_entry_made_through_one_toolset_is_the_same_in_the_others(world):
    names = ("treadle", "kanban", "memory", "fabric")
    server = world.mcp(*[f"--toolset={name}" for name in names])
    call = server.call
    made = [
        call("task_add", title="Ours")["id"],
        call("kanban_create", title="Kanban's", agent="ann")["task"]["id"],
        call("fabric_task_create", title="Fabric's")["id"],
    ]
    for tool, key in (
        ("task_list", "items"),
        ("kanban_list", "tasks"),
        ("fabric_tasks_list", "tasks"),
    ):
        titles = {task["id"]: task["title"] for task in call(tool)[key]}
        assert titles == dict(zip(made, ("Ours", "Kanban's", "Fabric's"), strict=True))

    assert call("fabric_work_claim", taskId=made[1])["claimed"]
    refusal = call("kanban_move", task=made[1], to="review", agent="ann")
    assert (refusal["code"], refusal["assignee"]) == ("wrong_owner", call("whoami")["handle"])
    assert call("kanban_move", task=made[2], to="running", agent="ann")["ok"]
    assert call("fabric_work_claim", taskId=made[2])["held_by"] == "ann"
    assert call("claim", task=made[2])["error"]["holder"] == "ann"

    call("fabric_task_note", taskId=made[0], body="One")
    call("task_note", task=made[0], text="Two")
    comments = call("kanban_comment", task=made[0], body="Three", agent="ann")["task"]["comments"]
    notes = world.client().task_show(made[0])["notes"]
    assert [c["body"] for c in comments] == [n["text"] for n in notes] == ["One", "Two", "Three"]

    call("fabric_write", type="decision", summary="Carts round up", content="Carts round up.")
    call("fabric_memory_remember", claim="Carts expire daily.")
    assert call("memory_recall", query="carts")["total"] == 2
    assert call("fabric_recall", query="carts")["count"] == 2
    assert len(call("fabric_memory_search", query="carts")["facts"]) == 2


def test_a_second_server_stays_with_its_host_when_its_first_session_is_resumed_elsewhere(local):
    here = local.session(start=False)
    here.env["CLAUDE_PID"] = str(os.getpid())
    here.hook("SessionStart", source="startup")
    server, first = local.mcp("--toolset", "fabric", env=here.shell), here.id
    here.hook("SessionEnd", reason="clear")
    here.id = "after-clear"
    here.hook("SessionStart", source="clear")
    elsewhere = local.session(start=False)
    elsewhere.id = first
    assert "You are claude-2" in elsewhere.hook_context("SessionStart", source="resume")
    assert server.call("fabric_whoami")["session_id"] == "claude-1"


def test_a_second_server_in_a_run_is_the_run_or_nobody(local):
    with closing(open_store(Home())) as db, db.write("shop"):
        token = run_actors.attach(
            db, RequestContext.local(Home()), run_actors.register(db, "shop", 1).id
        )
    both, meta = ("--toolset=kanban", "--toolset=fabric"), {"sessionId": "a-codex-thread"}
    server = local.mcp(*both)
    assert server.call("kanban_create", meta, title="Mine", agent="ann")["code"] == "run_ended"
    assert server.call("fabric_task_create", meta, title="Mine")["code"] == "run-ended"
    server = local.mcp(*both, env={RUN_TOKEN_VARIABLE: token})
    made = server.call("kanban_create", meta, title="Mine", agent="ann")["task"]
    assert (made["id"], made["history"][0]["by"]) == ("T-0001", "run-1")


def test_force_does_not_get_round_a_gate(local):
    (task,) = local.add()
    local.sql("INSERT INTO gated (project, task, run) VALUES ('shop', 1, 1)")
    forced = {"task": task, "to": "done", "agent": "ann", "force": True}
    assert local.mcp("--toolset=kanban").call("kanban_move", **forced)["code"] == "gate_owed"


def test_an_imported_id_names_its_task_in_every_toolset(local):
    issue = {"id": "my_shop-k3x.2", "title": "Old", "status": "open", "priority": 1}
    local.ok("import", str(local.write(".beads/issues.jsonl", json.dumps(issue))))
    call = local.mcp("--toolset=kanban", "--toolset=fabric").call
    task = call("kanban_comment", task=issue["id"], body="Hm", agent="ann")["task"]["id"]
    claim = call("fabric_work_claim", taskId=issue["id"])["claim_id"]
    assert call("fabric_work_release", claimId=claim, how="done")["task_id"] == task


def test_an_imported_kanban_task_reads_as_it_did(local):
    history = [
        {"action": "create", "by": "ann", "to": "new"},
        {"action": "assign", "by": "ann", "assignee": "ann"},
        {
            "action": "force-assign",
            "by": "bob",
            "assignee": "bob",
            "forced": True,
            "reason": "Gone",
        },
        {"action": "move", "by": "bob", "from": "new", "to": "planning"},
        {"action": "unassign", "by": "bob", "assignee": "bob"},
    ]
    history = [{"at": f"2026-01-0{n}T10:00:00.000Z", **item} for n, item in enumerate(history, 1)]
    header = {"id": "T-0007", "title": "Old", "status": "planning", "rev": 4, "history": history}
    local.write(".pi/kanban/tasks/T-0007.md", f"---\n{yaml.safe_dump(header)}---\nAs it was.\n")
    local.ok("import", ".pi/kanban")
    (task,) = local.mcp("--toolset", "kanban").call("kanban_list", task="T-0007")["tasks"]
    assert {key: task[key] for key in [*header, "description"]} == header | {
        "description": "As it was."
    }


def test_fabric_has_its_own_hint_for_each_error_that_advises_a_native_tool():
    never_raised_by_fabric = {
        *("invalid_argument", "not_a_track", "not_recipient", "nothing_ready", "operator_only")
    }
    errors = [
        node.args
        for path in Path(treadle.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in ("BadInput", "NotFound", "Refused")
    ]
    codes = {
        arguments[0].value
        for arguments in errors
        if len(arguments) == 4 and isinstance(arguments[0], ast.Constant)
        for part in ast.walk(arguments[3])
        if isinstance(part, ast.Constant) and re.search(r"\w\(", str(part.value))
    }
    assert len(codes) > 15
    for code in codes - never_raised_by_fabric:
        assert "claim(" not in fabric.format_error(Refused(code, "No.", "", "Call claim().")), code
