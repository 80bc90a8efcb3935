import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.transcripts import orchestrator
from support.world import TREADLE
from treadle.platform import system

pytestmark = pytest.mark.cold

EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
CHEAP_MODULES = {"__future__", "contextlib", "errno", "fcntl", "gc"}
SAMPLES = Path(__file__).parents[2] / "shared/samples/hosts"


def log(world):
    path = world.home / "hooks.log"
    return path.read_text() if path.exists() else ""


def replies(session):
    return {
        event: reply
        for event in EVENTS
        if (reply := session.hook(event, **session.edit_tool("src/cart.py")))
    }


def test_with_no_store_hooks_are_silent_and_create_nothing(blank):
    assert replies(blank.session(start=False)) == {}
    assert not blank.home.exists()


def test_outside_a_project_hooks_are_silent_and_register_nobody(local):
    assert replies(local.session(cwd=local.make_repo("other"), start=False)) == {}
    assert local.sql("SELECT * FROM sessions") == []


@pytest.mark.slow
def test_pause_silences_everything_until_resume(local):
    local.client("ann").claim(*local.add(), touches=["src"], exclusive=True)
    session = local.session(start=False)
    local.ok("pause")
    assert replies(session) == {}
    assert "treadle resume" in local.ok("status")["next"]
    local.ok("resume")
    assert not session.edit("src/cart.py")[0]


@pytest.mark.slow
@pytest.mark.parametrize("problem", ["corrupt", "unreachable"])
def test_with_a_broken_store_an_edit_goes_ahead_with_a_warning_and_doctor_knows(local, problem):
    session = local.session(start=False)
    if problem == "corrupt":
        (local.home / "treadle.db").write_bytes(b"garbage" * 1000)
    else:
        session.env["TREADLE_DATABASE_URL"] = f"postgresql://ann:hunter2@/x?host={local.root}"
    sent = replies(session)
    assert list(sent) == ["PreToolUse"]
    assert "could not be checked" in sent["PreToolUse"]["additionalContext"]
    assert "hunter2" not in log(local)
    assert "6 hooks failed" in local.cli("doctor").out


@pytest.mark.parametrize("lock", ["ours", "sqlite's"])
def test_a_locked_store_neither_holds_up_a_hook_nor_switches_off_the_guard(local, lock):
    local.client("ann").claim(*local.add(), touches=["src"], exclusive=True)
    session = local.session(start=False, TREADLE_HOOK_TIMEOUT_MS="2500")
    with closing(sqlite3.connect(local.home / "treadle.db", isolation_level=None)) as other:
        if lock == "ours":
            local.cleanup.callback(os.close, system.lock_file(f"{local.home}/treadle.db.writer", 1))
        else:
            other.execute("BEGIN EXCLUSIVE")
        assert not session.edit("src/cart.py")[0]
    assert "store_busy" in log(local) or "timeout" in log(local)


def test_a_hook_whose_input_never_ends_leaves_by_itself(local, monkeypatch):
    monkeypatch.delenv("TREADLE_HOOK_TIMEOUT_MS")
    hook = local.spawn(TREADLE, "hook", "--host", "claude", stdin=subprocess.PIPE)
    assert hook.wait(30) == 0


@pytest.mark.slow
def test_a_hook_stuck_reading_a_file_leaves_by_itself_with_a_warning(local):
    session = local.session(start=False, TREADLE_HOOK_TIMEOUT_MS="2000")
    (local.repo / ".treadle").mkdir()
    os.mkfifo(local.repo / ".treadle/config.toml")
    assert "could not be checked" in session.edit("src/cart.py")[1]
    assert "timeout" in log(local)


def test_broken_settings_leave_hooks_on_the_last_valid_copy(local):
    local.client("ann").claim(*local.add(), touches=["src"], exclusive=True)
    local.write(".treadle/config.toml", "id = ")
    local.write(".treadle/workflow.yaml", "statuses: [")
    assert not local.session().edit("src/cart.py")[0]
    assert log(local) == ""


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff\x00",
        b"[]",
        b"null",
        b'{"hook_event_name": "Stop", "session_id": 5, "prompt": "PRIVATE"}',
        b"[" * 100_000,
    ],
    ids=range(6),
)
def test_a_bad_payload_is_logged_without_its_content(local, payload):
    ran = local.cli("hook", "--host", "claude", stdin=payload)
    assert (ran.status, ran.out, ran.err) == (0, "", "")
    assert "bad_payload" in log(local)
    assert "PRIVATE" not in log(local)


@pytest.mark.parametrize(
    "arguments", [["hook"], ["hook", "--host", "unheard-of"], ["--json", "hook", "--host=other"]]
)
def test_an_unknown_host_gets_silence(local, arguments):
    payload = {"session_id": "s", "cwd": str(local.repo), "hook_event_name": "SessionStart"}
    ran = local.cli(*arguments, stdin=json.dumps(payload))
    assert (ran.status, ran.out, ran.err) == (0, "", "")


def test_prompts_commands_and_contents_are_never_stored(local):
    session = local.session()
    session.hook("UserPromptSubmit", prompt="PRIVATE")
    for event in ("PreToolUse", "PostToolUse"):
        session.hook(
            event, tool_name="Bash", tool_input={"command": "PRIVATE"}, tool_response="PRIVATE"
        )
        session.hook(
            event, tool_name="Write", tool_input={"file_path": "a.txt", "content": "PRIVATE"}
        )
    assert local.sql("SELECT path FROM footprints") == [{"path": "a.txt"}]
    assert not [path for path in local.home.iterdir() if b"PRIVATE" in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.skipif(not SAMPLES.exists(), reason="the folder of real samples is absent")
@pytest.mark.parametrize(
    ("host", "folder"), [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini")]
)
def test_every_captured_payload_is_understood(local, host, folder):
    for line in (SAMPLES / folder / "hooks.jsonl").read_text().splitlines():
        assert (
            local.cli(
                "hook", "--host", host, stdin=line.replace("/home/user/project", str(local.repo))
            ).status
            == 0
        )
    assert log(local) == ""
    assert local.ok("log")["items"][0]["by"] == f"{host}-1"


def imported(world, code, stdin=""):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *code],
        input=stdin,
        cwd=world.repo,
        capture_output=True,
        text=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("event", EVENTS)
def test_hooks_load_the_standard_library_only_and_per_tool_ones_little_of_it(local, event):
    local.client("ann").claim(*local.add(), touches=["src"], exclusive=True)
    session = local.session()
    payload = {
        "session_id": session.id,
        "hook_event_name": event,
        **session.edit_tool("src/cart.py"),
    }
    loaded = imported(local, [TREADLE, "hook", "--host", "claude"], json.dumps(payload))
    loaded -= imported(local, ["-c", "import json, sqlite3"])
    assert "treadle.hooks.dispatch" in loaded
    adapters = {name for name in loaded if name.startswith("treadle.hosts.")}
    assert adapters == {"treadle.hosts.base", "treadle.hosts.claude"}
    others = {name.partition(".")[0] for name in loaded} - {"treadle"}
    assert others <= sys.stdlib_module_names
    if "Tool" in event:
        assert others <= CHEAP_MODULES


@pytest.mark.parametrize("event", ["PreToolUse", "UserPromptSubmit"])
def test_the_hooks_of_an_agent_alone_skip_what_only_claims_mail_and_teams_need(local, event):
    session = local.session()
    payload = {"session_id": session.id, "hook_event_name": event, **session.edit_tool("a.py")}
    loaded = imported(local, [TREADLE, "hook", "--host", "claude"], json.dumps(payload))
    assert "treadle.hooks.dispatch" in loaded
    unneeded = ("board.aliases", "claims.globs", "mail.messages", "projects.homes")
    assert all(find_spec(f"treadle.{name}") for name in unneeded)
    assert loaded.isdisjoint(f"treadle.{name}" for name in unneeded)


def test_an_orchestrators_hook_loads_as_little(local):
    lead = orchestrator(local).fill(450_000)
    payload = json.dumps({"session_id": lead.id, "hook_event_name": "PostToolUse"})
    loaded = imported(local, [TREADLE, "hook", "--host", "claude"], payload)
    loaded -= imported(local, ["-c", "import json, sqlite3"])
    assert "treadle.hosts.transcript_usage" in loaded
    assert {name.partition(".")[0] for name in loaded} - {"treadle"} <= CHEAP_MODULES


@pytest.mark.parametrize("host", ["gemini", "kimi", "opencode", "pi"])
def test_the_other_hosts_hooks_load_as_little(local, host):
    event = "AfterTool" if host == "gemini" else "PostToolUse"
    prompt = "BeforeAgent" if host == "gemini" else "UserPromptSubmit"
    local.cli(
        "hook", "--host", host, stdin=json.dumps({"session_id": "s", "hook_event_name": prompt})
    )
    payload = json.dumps({"session_id": "s", "hook_event_name": event})
    loaded = imported(local, [TREADLE, "hook", "--host", host], payload)
    loaded -= imported(local, ["-c", "import json, sqlite3"])
    assert "treadle.hooks.deferred_output" in loaded
    assert {name.partition(".")[0] for name in loaded} - {"treadle"} <= CHEAP_MODULES
