import os

import pytest

from treadle.hosts import HOSTS


def parse(host, tool, tool_input):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/shop/src"}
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
    ],
)
def test_a_tool_call_names_the_files_that_it_edits(host, tool, tool_input, edits):
    assert parse(host, tool, tool_input).edits == edits


@pytest.mark.parametrize("tool_input", [None, "text", {}, {"file_path": 3, "command": 3}])
def test_an_edit_that_cannot_be_read_is_still_an_edit(tool_input):
    assert parse("claude", "Edit", tool_input).edits == []
    assert parse("codex", "apply_patch", tool_input).edits == []


def test_a_tilde_is_the_home_folder_to_claude_and_a_plain_name_to_codex():
    assert parse("claude", "Edit", {"file_path": "~/a.py"}).edits == [f"{os.environ['HOME']}/a.py"]
    patch = PATCH.replace("a.py", "~/a.py")
    assert parse("codex", "apply_patch", {"command": patch}).edits == ["/shop/src/~/a.py"]


def test_only_calls_to_our_own_tools_are_noted():
    assert parse("claude", "mcp__treadle__claim", {}).call_id == "call-1"
    assert parse("claude", "mcp__other__claim", {}).call_id == ""
