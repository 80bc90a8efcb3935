"""Whatever a host sends, the hook does its work or logs a bad payload. It meets no bug of ours."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import parsers
from support.fuzzing import examples, mutated_json, text_from_pieces, values
from treadle import hook
from treadle.hosts import HOSTS

PATCH = "*** Begin Patch\n*** Update File: src/cart.py\n*** End Patch"
PATHS = text_from_pieces(["src", "cart.py", "/", "..", "~", "@", " ", "*", "a" * 300], 4)
OTHERS = PATHS | values(["clear", "resume", "git stash", PATCH], ["error", "path", "command"])


def payloads(host, cwd):
    @st.composite
    def payload(draw):
        path = draw(PATHS)
        command = draw(st.sampled_from(["git stash", f"git checkout -- '{path}'", f"cd '{path}'"]))
        command += f"; {draw(text_from_pieces(parsers.SHELL, 4))}; git clean -f"
        tool = draw(st.sampled_from([*host.edit_tools, *host.shell_tools, "mcp__treadle__who"]))
        patch = PATCH.replace("src/cart.py", path)
        arguments = dict.fromkeys(("file_path", "filePath", "path"), path)
        arguments["command"] = command if tool in host.shell_tools else patch
        sound = {
            "hook_event_name": draw(st.sampled_from(list(host.event_types))),
            "session_id": "s",
            "cwd": cwd,
            "source": "startup",
            "prompt": draw(text_from_pieces(parsers.PROSE, 4)),
            "agent_id": None,
            "transcript_path": None,
            "context_window": {"context_window_size": 1000},
            "tool_name": tool,
            "tool_use_id": "call-1",
            "tool_input": arguments | {"old_string": "one", host.shell_cwd_argument: None},
            "tool_response": {},
        }
        return draw(mutated_json(sound, OTHERS))

    return payload()


@pytest.mark.parametrize("name", HOSTS)
def test_no_payload_meets_a_bug(local, monkeypatch, name):
    local.client("builder").claim(*local.add(), touches=["src/**"], exclusive=True)
    assert local.session("codex").edit("README.md")[0]

    @examples(8)
    @given(payloads(HOSTS[name], str(local.repo)))
    def check(payload):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        run = hook._HookProcess(["--host", name])  # without `main`, which ends the process
        run.seconds = 60
        run.handle_event()
        if run.event and run.reply.text:
            HOSTS[name].format_reply(run.event, run.reply.text, run.reply.deny).encode()

    check()
