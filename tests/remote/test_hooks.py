"""Hooks on machines that have no store, only a hub."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from support.transcripts import orchestrator
from support.world import TREADLE
from treadle.hosts.base import EXIT_WOKEN
from treadle.remote.transport import PROTOCOL


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.mark.slow
def test_a_reservation_mail_and_edits_cross_machines(engine, team):
    ana, bob = team.machine("ana"), team.machine("bob")
    (task,) = team.world.add()
    first = ana.session()
    first.ok("claim", task, "--touch", "src/auth", "--exclusive")
    assert first.edit("README.md") == (True, "")

    second = bob.session("codex")
    assert f"claude-1 is in «shop»; holds {task}" in second.briefing
    allowed, why = second.edit("src/auth/login.py")
    assert (allowed, "reserved by claude-1" in why) == (False, True)
    assert "«README.md» holds uncommitted edits by claude-1" in second.edit("README.md")[1]
    radar = bob.ok("radar")
    assert [(item["agents"], item["paths"]) for item in radar["items"]] == [
        (["claude-1", "codex-1"], ["README.md"])
    ]
    assert radar["unchecked"][0]["reason"] == "they are on different machines"
    second.ok("mail", "send", "I need the login", "--to", "@claude-1")
    assert "1 unread message, from codex-1" in first.hook_context("PostToolUse", **bash("ls"))
    assert first.hook_context("PostToolUse", **bash("ls")) == ""

    ana.commit()
    ana.write("src/cart.py", "by the shell\n")
    first.hook("Stop")
    (seen,) = (agent for agent in bob.ok("who")["items"] if agent["handle"] == "claude-1")
    assert (seen["files"], seen["turn"]["files_changed"]) == (["src/cart.py"], 1)
    first.hook("SessionEnd", reason="clear")
    first.id = "after the clear"
    assert f"You hold {task}" in first.hook_context("SessionStart", source="clear")
    first.hook("SessionEnd", reason="exit")
    assert second.edit("src/auth/login.py")[0]
    assert not [*ana.home.glob("*.log"), *bob.home.glob("*.log"), *ana.home.glob("*.db")]


@pytest.mark.slow
def test_agents_on_one_machine_keep_the_radar_and_the_guard_against_discards(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    first, beside, apart = ana.session(), ana.session(), ana.session(cwd=ana.worktree("other"))
    first.edit("src/cart.py")
    refusal = beside.hook("PreToolUse", **bash("git stash"))["permissionDecisionReason"]
    assert "would take away uncommitted edits by claude-1" in refusal
    assert bob.session().hook("PreToolUse", **bash("git stash")) == {}

    apart.edit("src/cart.py")
    first.ok("notice", "post", "The cart has a new total")
    said = apart.prompt()
    assert "would conflict with those of claude-1" in said
    assert "The cart has a new total" in said
    assert apart.prompt() == ""
    for machine in (ana, bob):
        assert [item["conflicts"] for item in machine.ok("radar")["items"]] == [["src/cart.py"]]


@pytest.mark.slow
def test_more_uncommitted_files_than_fit_in_a_request_stop_no_hook_or_command(team):
    ana = team.machine("ana")
    session, folder = ana.session(), "/".join(["generated" * 25] * 4)
    for turn in range(3):
        session.prompt()
        time.sleep(1)  # through a hub, a turn's start is known only to within a round trip
        for number in range(450):
            ana.write(f"{folder}/{turn}-{number}", "")
        session.hook("Stop")
    assert team.world.sql("SELECT SUM(LENGTH(path)) AS n FROM footprints")[0]["n"] > 1_000_000
    assert "claude-1 is in this same checkout; edited" in ana.session().briefing
    ana.git("add", "--all")
    assert ana.cli("--json", "guard", "--staged").json == {"checked": 1350}
    ana.commit()
    session.hook("Stop")
    assert [agent["files"] for agent in ana.ok("who")["items"]] == [[], []]
    assert not list(ana.home.glob("*.log"))


@pytest.mark.slow
def test_a_refusal_stands_though_the_hub_fails_after_it(team):
    ana = team.machine("ana")
    team.world.client("holder").claim(*team.world.add(), touches=["src"], exclusive=True)
    newcomer = ana.session(start=False, TREADLE_HOOK_TIMEOUT_MS="2500")
    with team.world.locked():
        assert "reserved by holder" in newcomer.edit("src/cart.py")[1]
        newcomer.hook("SessionStart", source="startup")
    after_speaking, at_once = (ana.home / "hooks.log").read_text().splitlines()
    assert "store_busy" in after_speaking
    assert "The hub's store is busy" in at_once  # and not where it is


def test_files_are_guarded_where_their_own_project_is(team):
    ana = team.machine("ana")
    blog = ana.make_repo("blog")
    for folder in (blog, ana.repo):
        ana.ok("init", cwd=folder)
        ana.ok("task", "add", "Reserved", cwd=folder)
        ana.ok("--as", "holder", "claim", "T-0001", "--touch", "src", "--exclusive", cwd=folder)
    for cwd, other in [(blog, ana.repo), (ana.repo, blog), (ana.root, ana.repo)]:
        session = ana.session(cwd=cwd)
        assert "reserved by holder" in session.edit(other / "src/cart.py")[1]
        assert session.edit(other / "README.md")[0]


def test_another_session_tells_the_hub_of_a_session_that_has_died(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    (task,) = team.world.add()
    doomed, neighbour = ana.session(), ana.session()
    doomed.ok("claim", task, "--touch", "src", "--exclusive")
    # A hub on another machine sees no process of ana's, and here it must be kept from that.
    team.hub.kill()
    blind = "import treadle.platform.system as system; system._pid_scope = lambda: 'the hub'"
    team.world.write("blind/sitecustomize.py", blind, team.world.root)
    team.hub.env["PYTHONPATH"] = str(team.world.root / "blind")
    team.hub.start()
    doomed.kill()
    assert bob.cli("claim", task).status == 3
    assert neighbour.edit("src/cart.py")[0]
    assert bob.ok("claim", task)["task"]["assignee"] == "bob"


def test_an_orchestrator_is_measured_on_its_machine_and_rotates_through_the_hub(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    held, other = team.world.add(2)
    old = orchestrator(ana)
    old.ok("claim", held)
    assert "refused now" in old.fill(550_000).after_tool()
    assert bob.ok("who")["items"][0]["context"] == {
        "tokens": 550_000,
        "window": None,
        "band": "force",
    }
    assert old.refusal("claim", other) == "context_full"
    assert "no new work" in old.denial_reason("gh pr create --fill")
    assert old.fill(610_000).ok("context")["band"] == "hard"
    assert old.reply("Stop")["decision"] == "block"

    rotation = old.ok("rotate", "--goal", "Ship the shop", "--step", "Finish it")["id"]
    assert bob.cli("--json", "rotation", "start", rotation).json["error"]["code"] == "not_you"
    successor = ana.ok("rotation", "start", rotation)
    assert (successor["command"][:2], successor["folder"]) == (["claude", "--"], str(ana.repo))
    new = ana.session()
    assert "You have taken over" in new.hook_context(
        "UserPromptSubmit", prompt=successor["command"][2]
    )
    assert [task["id"] for task in new.ok("whoami")["claims"]] == [held]


def test_mail_wakes_an_idle_session_through_the_hub(team):
    ana = team.machine("ana")
    session = ana.session()
    team.world.ok("mail", "send", "Wake up", "--to", "@claude-1")
    payload = {"session_id": session.id, "cwd": str(ana.repo), "hook_event_name": "Stop"}
    ran = ana.cli("hook", "--host", "claude", "--wake", stdin=json.dumps(payload), env=session.env)
    assert (ran.status, "1 unread message" in ran.err) == (EXIT_WOKEN, True)
    assert session.prompt() == ""


class Impostor:
    """Listens where the hub did, keeps what it is sent, and answers with these bytes, if any."""

    def __init__(self, team, answer):
        team.hub.kill()
        self.answer, self.heard = answer, b""
        self.socket = socket.create_server(("127.0.0.1", team.hub.port))
        team.world.cleanup.callback(self.socket.close)
        team.world.cleanup.callback(self.socket.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError):
            while True:
                with self.socket.accept()[0] as connection:
                    while chunk := connection.recv(65_536):
                        self.heard += chunk
                        if self.answer and self.heard.endswith(b"}"):
                            connection.sendall(self.answer)
                            break


def as_hub(body):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"HTTP/1.1 200 OK\r\nTreadle-Protocol: {PROTOCOL}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


GARBAGE = [
    b"\x00\xff not HTTP \n\n",
    b'HTTP/1.1 200 OK\r\n\r\n{"result": {"briefing": "", "text": "PLANTED"}}',
    as_hub(b'{"result": {"te')[:-3],
    as_hub(b"<html>"),
    as_hub({"result": ["PLANTED"]}),
    as_hub({"result": {"briefing": "", "text": "PLANTED" * 10_000}}),
    as_hub({"error": "PLANTED"}),
    as_hub({"name": "q", "question": "[", "options": "{}", "said": {"briefing": "", "text": ""}}),
]


def test_with_the_hub_gone_or_talking_nonsense_an_edit_goes_ahead_with_a_warning(team):
    ana = team.machine("ana")
    session = ana.session()
    team.hub.kill()
    assert "could not be checked" in session.edit("src/cart.py")[1]
    impostor = Impostor(team, b"")
    for impostor.answer in GARBAGE:
        impostor.heard = b""
        said = session.hook_context("PreToolUse", **session.edit_tool("src/cart.py"))
        assert 1 <= impostor.heard.count(b"POST ") <= 2, "further tries come after pauses"
        assert ("could not be checked" in said, "PLANTED" in said) == (True, False), impostor.answer
    log = (ana.home / "hooks.log").read_text().splitlines()
    assert [" hub_unavailable: " in line for line in log] == [True] * (len(GARBAGE) + 2)
    assert "hub" in [c["name"] for c in ana.cli("--json", "doctor").json["checks"] if c["hint"]]


@pytest.mark.slow
@pytest.mark.cold
def test_a_hanging_hub_is_given_up_at_the_deadline_and_no_command_or_secret_was_sent(team):
    ana = team.machine("ana")
    session = ana.session()
    impostor = Impostor(team, None)
    payload = {"session_id": session.id, "cwd": str(ana.repo), "hook_event_name": "PreToolUse"}
    environment = {k: v for k, v in (os.environ | ana.env).items() if "TIMEOUT" not in k}
    done = subprocess.run(
        [TREADLE, "hook", "--host", "claude"],
        input=json.dumps(payload | session.edit_tool("src/cart.py")).encode(),
        env=environment,
        capture_output=True,
    )
    assert (done.returncode, done.stderr, b"could not be checked" in done.stdout) == (0, b"", True)
    assert "gave up after 1.60 s" in (ana.home / "hooks.log").read_text()

    impostor.answer, key = as_hub({"result": {"briefing": "", "text": ""}}), "ghp_" + "a1B2" * 9
    session.hook("PreToolUse", **bash("curl PRIVATE && git status"))
    session.hook("UserPromptSubmit", prompt=f"About the cart, with {key}")
    ana.write("config.toml", "[memory]\nauto = false", ana.home)
    session.hook("UserPromptSubmit", prompt="PRIVATE")
    assert b"About the cart" in impostor.heard
    assert (b"PRIVATE" in impostor.heard, key.encode() in impostor.heard) == (False, False)


def test_a_hub_can_make_only_listed_client_calls_and_only_about_the_projects_checkouts(team):
    ana = team.machine("ana")
    private = ana.make_repo("private")
    ana.write("PRIVATE.md", "two\n", private)
    ana.git("add", "--all", cwd=private)
    impostor = Impostor(team, b"")
    for question in (
        ["turn_facts", {"checkout": str(private)}],
        ["write_template", str(private)],
    ):
        options = json.dumps({"known": [], "within": 60_000, "seconds": 5})
        impostor.answer = as_hub(
            {"name": "q", "question": json.dumps(question), "options": options}
        )
        assert ana.cli("whoami").status == 5
    assert (b"[[null, [0, 0, 0], [], []]]" in impostor.heard, b"hub_newer" in impostor.heard) == (
        True,
        True,
    )
    assert b"PRIVATE.md" not in impostor.heard
    assert not (private / ".treadle").exists()
