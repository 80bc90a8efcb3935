"""What must not be lost or leaked when a clone joins, changes or uses a team's hub."""

import os
import socket
import subprocess

import pytest

from support.team import Machine
from support.world import TREADLE, refused


def test_no_token_is_sent_over_plain_http_to_another_machine(team):
    ana = Machine(team, "ana")
    ana.client().init()
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://0.0.0.0:{server.getsockname()[1]}"  # ours, by a name that is not loopback
        for command, more in (
            (["hub", "login", url], {}),
            (["hub", "move", url, "--dry-run"], {}),
            (["board"], {"TREADLE_URL": url.upper()}),
        ):
            ran = ana.cli("--json", *command, env={"TREADLE_TOKEN": "trd_x"} | more)
            assert ran.json["error"]["code"] == "insecure_url"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_plain_http_is_allowed_once_for_a_login(team):
    team.hub.kill()
    url = f"http://0.0.0.0:{team.hub.port}"
    team.hub.options = ("--public-url", url)
    team.hub.start()
    ana, token = Machine(team, "ana"), team.token("ana")
    ana.ok("hub", "login", url, stdin=token, env={"TREADLE_ALLOW_HTTP": "1"})
    for env in ({}, {"TREADLE_TOKEN": token}):
        assert ana.ok("whoami", env=env)["handle"] == "ana"


@pytest.mark.slow
def test_a_project_keeps_its_access_setting_when_the_clone_that_published_it_leaves(team):
    world, lead, ana = team.world, team.machine("lead", "operator"), team.machine("ana")
    world.ok("init", cwd=world.make_repo("blog"))
    settings = lead.write(".treadle/config.toml", 'access = "ask"')
    lead.ok("board")

    other = team.token("lead-blog", "agent", "--owner", "lead", "--for", "blog")
    lead.ok("hub", "login", team.hub.url, stdin=other)
    assert "waits for the operator" in ana.session().briefing
    assert "You are" in lead.session().briefing  # nobody has published it for blog

    lead.ok("hub", "login", team.hub.url, stdin=lead.token)
    settings.unlink()
    lead.ok("board")
    assert "You are" in ana.session().briefing


def test_a_session_that_only_the_teams_hub_knows_is_not_the_operator_here(team):
    lead = team.machine("lead", "operator")
    assert lead.ok("hub", "open", "--print")["origin"] == team.hub.url
    session = lead.session(start=False)
    session.env["CLAUDE_PID"] = str(os.getpid())  # as with Gemini, only its ancestry tells
    session.hook_context("SessionStart", source="startup")

    def from_its_shell(*command):
        options = {"cwd": lead.repo, "env": os.environ | lead.env, "capture_output": True}
        return subprocess.run([TREADLE, "--json", "hub", *command], text=True, **options).stdout

    assert "operator_only" in from_its_shell("open", "--print")
    assert '"held_off":false' in "".join(from_its_shell("stop").split())


def test_a_move_does_not_drop_a_personal_access_setting(team):
    ana, token = Machine(team, "ana"), team.token("ana", "operator")
    ana.client().init()
    (ana.home / "config.toml").write_text('access = "ask"')
    with refused("access_not_stated"):
        ana.client().hub_move(team.hub.url, token=token)
    ana.write(".treadle/config.toml", 'access = "ask"')
    ana.client().hub_move(team.hub.url, token=token)
    assert "waits for the operator" in ana.session().briefing


def test_a_source_row_is_looked_for_in_a_file_of_any_size(local):
    local.write("backlog.md", "Some words\n" * 400_000 + "B-12 Last\n")
    with refused("source_unresolved"):
        local.client().task_add("Typo", source="shop:backlog.md#B-1")
    assert local.client().task_add("Real", source="shop:backlog.md#B-12")["source"].endswith("B-12")
