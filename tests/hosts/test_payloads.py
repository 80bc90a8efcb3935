import os
import shlex

import pytest

from treadle.hosts import HOSTS


def parse(host, tool, tool_input):
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    payload = {"hook_event_name": event, "session_id": "s", "cwd": "/shop/src"}
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": "call-1"}
    return HOSTS[host].parse(payload | call)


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
        ("pi", "edit", {"path": "@a\u00a0b.py"}, ["/shop/src/a b.py"]),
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
