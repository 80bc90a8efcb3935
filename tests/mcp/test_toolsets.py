"""What all the borrowed toolsets have in common."""

import json
import subprocess
import sys

import jsonschema

from treadle.mcp import toolsets

KANBAN = {f"kanban_{name}" for name in ("create", "move", "assign", "comment", "list")}
MEMORY = {f"fabric_{n}" for n in ("write", "recall", "search", "pending", "brief", "curate")}


def listed(server):
    return server.request("tools/list")["tools"]


def test_toolsets_combine_and_each_tool_has_a_plain_schema(blank):
    alone = blank.mcp("--toolset", "kanban", "--toolset", "memory", "--toolset", "kanban")
    assert sorted(tool["name"] for tool in listed(alone)) == sorted(KANBAN | MEMORY)
    assert "memory_write" not in alone.hello["instructions"]
    assert alone.call("task_list")["error"]["code"] == "unknown_tool"
    tools = listed(blank.mcp(*[f"--toolset={name}" for name in toolsets.NAMES]))
    names = [tool["name"] for tool in tools]
    assert len(names) == len(set(names))
    assert {"claim", "radar", *KANBAN, *MEMORY} <= set(names)
    assert "$ref" not in json.dumps(tools)
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
    assert all(len(toolsets.load(name).instructions) <= 250 for name in toolsets.BORROWED)


def test_our_own_tools_load_none_of_them():
    code = """
import sys, treadle.cli.serve
from treadle.mcp import protocol, server
protocol.server(["treadle", "all"], None)
print([name for name in sys.modules if "toolsets." in name or ".unlisted" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
