"""Parsing each host's hook payloads."""

import json
import os
import shlex

import pytest

from treadle.hosts import HOSTS
from treadle.platform import system


def parse(host, tool, tool_input, **more):
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    payload = {"hook_event_name": event, "session_id": "s", "cwd": "/shop/src"}
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "call-1"}
    return HOSTS[host].parse_event(payload | call | more)


PATCH = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch"


@pytest.mark.parametrize(
    ("host", "tool", "tool_input", "edits"),
    [
        ("claude", "Edit", {"file_path": "/other/a.py"}, ["/other/a.py"]),
        ("claude", "Write", {"file_path": "a.py"}, ["/shop/src/a.py"]),
        ("claude", "NotebookEdit", {"notebook_path": "a.ipynb"}, ["/shop/src/a.ipynb"]),
        ("claude", "Read", {"file_path": "a.py"}, None),
        ("claude", "Bash", {"command": f"apply_patch '{PATCH}'"}, None),
        ("codex", "apply_patch", {"command": PATCH}, ["/shop/src/a.py"]),
        ("codex", "Bash", {"command": f"apply_patch '{PATCH}'"}, ["/shop/src/a.py"]),
        ("codex", "Bash", {"command": "ls"}, None),
        ("gemini", "write_file", {"file_path": "a.py"}, ["/shop/src/a.py"]),
        ("gemini", "replace", {"file_path": "@a.py"}, ["/shop/src/a.py"]),
        ("gemini", "read_file", {"file_path": "a.py"}, None),
        ("kimi", "Edit", {"path": "a.py"}, ["/shop/src/a.py"]),
        ("kimi", "Write", {"path": "/other/a.py"}, ["/other/a.py"]),
        ("opencode", "edit", {"filePath": "a.py"}, ["/shop/src/a.py"]),
        ("opencode", "apply_patch", {"patchText": PATCH}, ["/shop/src/a.py"]),
        ("pi", "edit", {"path": "@a.py"}, ["/shop/src/a.py"]),
        ("pi", "write", {"path": "file://localhost/other/a%20b.py"}, ["/other/a b.py"]),
    ],
)
def test_a_tool_call_names_the_files_that_it_edits(host, tool, tool_input, edits):
    assert parse(host, tool, tool_input).edits == edits


@pytest.mark.parametrize("tool_input", [None, "text", {}, {"file_path": 3, "command": 3}])
def test_an_edit_that_cannot_be_read_is_still_an_edit(tool_input):
    for name, host in HOSTS.items():
        assert parse(name, host.edit_tools[0], tool_input).edits == []


@pytest.mark.parametrize(
    ("host", "tool", "folder"),
    [
        ("gemini", "run_shell_command", "dir_path"),
        ("kimi", "Bash", "cwd"),
        ("opencode", "bash", "workdir"),
        ("pi", "bash", None),
    ],
)
def test_a_shell_tool_gives_its_command_and_where_it_runs(host, tool, folder):
    assert parse(host, tool, {"command": "git stash"}).command == "git stash"
    if folder:
        moved = parse(host, tool, {"command": "git stash", folder: "Zoë's"}).command
        assert shlex.split(moved) == ["cd", "Zoë's", "&&", "git", "stash"]


def test_a_tilde_is_the_home_folder_to_claude_and_a_plain_name_to_codex():
    assert parse("claude", "Edit", {"file_path": "~/a.py"}).edits == [f"{os.environ['HOME']}/a.py"]
    patch = PATCH.replace("a.py", "~/a.py")
    assert parse("codex", "apply_patch", {"command": patch}).edits == ["/shop/src/~/a.py"]


def test_only_calls_to_our_own_tools_are_noted():
    assert parse("claude", "mcp__treadle__claim", {}).call_id == "call-1"
    assert parse("claude", "mcp__other__claim", {}).call_id == ""


@pytest.mark.parametrize(
    ("host", "tool", "on_linux", "on_windows"),
    [
        ("claude", "Bash", False, False),
        ("claude", "Monitor", False, False),
        ("claude", "PowerShell", True, True),
        ("codex", "Bash", False, True),
        ("gemini", "run_shell_command", False, True),
        ("kimi", "Bash", False, False),
        ("opencode", "bash", False, True),
        ("pi", "bash", False, False),
        ("pi", "powershell", True, True),
    ],
)
def test_a_command_is_known_to_be_powershell(monkeypatch, host, tool, on_linux, on_windows):
    after = [name for name, kind in HOSTS[host].event_types.items() if kind == "after_tool"]
    for is_windows, expected in ((False, on_linux), (True, on_windows)):
        monkeypatch.setattr(system, "IS_WINDOWS", is_windows)
        for more in ({}, *({"hook_event_name": name} for name in after)):
            event = parse(host, tool, {"command": "git stash"}, **more)
            assert (event.command, event.is_powershell) == ("git stash", expected)


def test_windows_spellings_of_a_folder_and_a_file(monkeypatch):
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    event = parse("gemini", "run_shell_command", {"command": "git stash", "dir_path": "a\\Zoë's"})
    assert event.command == "cd 'a\\Zoë''s'; git stash"
    for path in ("/c/shop/a.py", "file:///c:/shop/a.py"):
        assert parse("pi", "write", {"path": path}).edits[0].endswith("/c:/shop/a.py")


@pytest.mark.parametrize(
    ("host", "tool", "tool_input", "replaced"),
    [
        ("gemini", "write_file", {"file_path": "@a.py"}, ["/shop/src/a.py"]),
        ("kimi", "Write", {"path": "a.py"}, ["/shop/src/a.py"]),
        ("kimi", "Write", {"path": "a.py", "mode": "append"}, []),
        ("pi", "write", {"path": "file:///a.py", "content": ""}, ["/a.py"]),
        ("pi", "edit", {"path": "a.py"}, []),
    ],
)
def test_a_file_written_whole_is_spelled_as_among_the_edits(host, tool, tool_input, replaced):
    assert parse(host, tool, tool_input).replaced == replaced


def test_kimis_main_agent_is_no_subagent_and_can_be_kept_from_stopping():
    parts = [{"type": "text", "text": "one"}, {"type": "image_url"}, {"text": "two"}]
    event = parse("kimi", None, None, hook_event_name="Stop", agent_id="main", prompt=parts)
    assert (event.subagent, event.prompt) == ("", "one\ntwo")
    reply = json.loads(HOSTS["kimi"].format_reply(event, "Rotate.", deny=True))
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert parse("kimi", None, None, agent_id="agent-1").subagent == "agent-1"
