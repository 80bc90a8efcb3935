"""Starting and stopping a home's hub, and who may do so."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from support.runs import wait_until
from support.team import Hub, free_port
from support.world import refused
from treadle.home import Home
from treadle.operations.core.hub_executor import HubConnection
from treadle.platform import system
from treadle.remote import hub_files

AGENT = {"CLAUDE_CODE_SESSION_ID": "one"}


@pytest.fixture
def files(local):
    """The home's hub files. A hub that a test leaves in the background is killed."""
    found = hub_files.HubFiles(Home())
    yield found
    if info := found.find_running():
        os.kill(info.pid, signal.SIGKILL)


def code_of(ran):
    return ran.status, ran.json["error"]["code"]


def test_concurrent_starts_give_one_hub_without_the_starters_environment(local, files):
    starter_env = {**AGENT, "TREADLE_AGENT": "ann", "TREADLE_PROJECT": "shop", "TREADLE_TOKEN": "x"}
    starter_env |= {"TREADLE_URL": f"http://127.0.0.1:{free_port()}", "TREADLE_RUN_TOKEN": "a.b.c"}
    with ThreadPoolExecutor(6) as pool:
        starts = list(
            pool.map(lambda _: local.ok("hub", "start", "--port=0", env=starter_env), "123456")
        )
    ((origin, pid),) = {(start["origin"], start["pid"]) for start in starts}
    assert sum(start["started"] for start in starts) == 1

    info = json.loads((local.home / "hub.json").read_text())
    assert (info["protocol"], info["origin"], info["pid"]) == ("treadle-hub/1", origin, pid)
    assert (info["tokenFile"], info["mcp"]) == (str(local.home / "hub-token"), "/mcp")
    assert files.read_secret() not in json.dumps(info)
    assert {os.stat(path).st_mode & 0o777 for path in (files.info, files.token)} == {0o600}
    hub = psutil.Process(pid)
    assert not starter_env.keys() & hub.environ().keys()
    assert (hub.cwd(), os.getsid(pid)) == (str(local.home), pid)

    assert local.ok("hub", "stop", env=AGENT) == {"stopped": True, "held_off": False}
    assert system.find_process(pid) is None
    assert not any(map(os.path.exists, (files.info, files.token)))


@pytest.mark.slow
def test_an_agents_hub_ends_with_its_lease(local, files):
    hub = Hub(local, env=AGENT)
    (local.home / "hub-lease").write_text(str(system.awake_time() + 60_000))
    renewed = local.ok("hub", "start", env=AGENT)
    assert (renewed["pid"], renewed["started"]) == (hub.process.pid, False)
    assert 9 * 60_000 < files.lease_left() <= 10 * 60_000
    (local.home / "hub-lease").write_text(str(system.awake_time()))
    assert hub.process.wait() == 0
    status = local.ok("hub", "status")
    assert (status["running"], status["held_off"]) == (False, False)
    assert not os.path.exists(files.token)


@pytest.mark.slow
def test_an_agent_cannot_undo_the_operators_start_or_stop(local, files):
    hub, operator, agent = Hub(local, env=AGENT), local.client(), local.client("ann")
    assert operator.hub_status()["lease_ends"]
    with refused("operator_only"):
        agent.hub_open()
    assert "is not on port 1" in operator.hub_start(port=1)["warning"]
    assert agent.hub_start()["lease_ends"] is None
    with refused("in_use_by_person"):
        agent.hub_stop()
    assert hub.process.poll() is None

    assert operator.hub_stop() == {"stopped": True, "held_off": True}
    assert hub.process.wait() == 0
    assert code_of(local.cli("--json", "hub", "start", env=AGENT)) == (3, "held_off")
    assert code_of(local.cli("--json", "hub", "serve", "--port=0", env=AGENT)) == (3, "held_off")
    hub = Hub(local)
    assert agent.hub_start()["pid"] == hub.process.pid
    assert not agent.hub_status()["held_off"]

    assert local.ok("uninstall")["hub_stopped"]
    assert hub.process.wait() == 0


def test_a_process_that_is_not_the_hub_gets_neither_a_signal_nor_the_token(local, files):
    hub, bystander, operator = Hub(local), local.spawn("sleep", "600"), local.client()
    info = json.loads((local.home / "hub.json").read_text())
    hub.kill()
    assert not operator.hub_stop()["stopped"]
    assert not any(map(os.path.exists, (files.info, files.token)))
    alive = {"pid": bystander.pid, "process": system.find_process(bystander.pid).identity}
    with socket.create_server(("127.0.0.1", hub.port)) as squatter:
        for text in (
            json.dumps(info),
            json.dumps(info | {"pid": bystander.pid}),
            json.dumps(info | alive | {"process": alive["process"] + "0"}),
            json.dumps(info | alive | {"protocol": "other-hub/1"}),
            json.dumps(info | alive | {"origin": "http://127.0.0.2:1"}),
            "[]",
            "\0",
        ):
            (local.home / "hub.json").write_text(text)
            assert not operator.hub_status()["running"], text
            assert not operator.hub_stop()["stopped"]
        (local.home / "hub.json").write_text(json.dumps(info))
        with refused("port_busy"):
            operator.hub_start(port=hub.port)
        squatter.setblocking(False)
        with pytest.raises(BlockingIOError):
            squatter.accept()
    assert bystander.poll() is None


def test_open_gives_a_link_that_works_once(local, files):
    with suppress(OSError):  # if something else has the usual port, that does as well
        local.cleanup.enter_context(socket.create_server(("127.0.0.1", hub_files.DEFAULT_PORT)))
    browser = local.write("browser", '#!/bin/sh\necho "$1" > "$HOME/opened"\n', local.root)
    browser.chmod(0o755)
    opened, desktop = local.root / "home/opened", {"BROWSER": str(browser)}

    link = urlsplit(local.cli("hub", "open", "--print", env=desktop).out.strip())
    query = parse_qs(link.query)
    assert f"http://{link.netloc}" == files.find_running().origin
    assert link.port != hub_files.DEFAULT_PORT
    assert (link.path, query["project"]) == ("/login", ["shop"])
    assert local.ok("hub", "open", env=desktop, cwd=local.root)["project"] is None
    assert not opened.exists()
    assert local.cli("hub", "open", env=desktop).out == opened.read_text()

    connection = HubConnection(Home(), files.read_secret())
    local.cleanup.callback(connection.close)
    assert [bool(connection.sign_in(query["code"][0])) for _ in range(2)] == [True, False]
    assert (local.home / "hub.log").read_text() == ""


def test_a_clone_that_is_logged_in_opens_and_reports_the_teams_hub(team):
    ana = team.machine("ana", "operator")
    assert ana.ok("hub", "open")["url"].startswith(f"{team.hub.url}/login?code=")
    status = ana.ok("hub", "status")
    assert not status["running"]
    assert (status["team"]["url"], status["team"]["handle"]) == (team.hub.url, "operator")
    team.world.ok("hub", "token", "revoke", "ana")
    assert code_of(ana.cli("--json", "hub", "open")) == (3, "invalid_token")
    assert "revoked" in ana.ok("hub", "status")["team"]["problem"]
    assert not list(ana.home.glob("*.db*"))


@pytest.mark.slow
def test_only_the_first_hub_of_a_home_has_its_files(local, files):
    first, second = Hub(local), Hub(local)
    info = files.find_running()
    assert info.pid == first.process.pid
    assert code_of(local.cli("--json", "hub", "serve")) == (3, "hub_running")
    assert second.request("GET", "/metrics", token=first.token).status == 401
    second.process.send_signal(signal.SIGINT)
    assert second.process.wait() == 0
    assert files.find_running() == info

    os.remove(files.info)
    wait_until(lambda: files.find_running() == info)
    os.remove(files.lock)  # as when the home is deleted: another hub could now start
    assert first.process.wait() == 0


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--bind", "0.0.0.0"], "public_url_required"),
        (["--bind", "my host"], "invalid_address"),
        (["--public-url", "treadle.example.com"], "invalid_url"),
        (["--public-url", "https://treadle.example.com/hub"], "invalid_url"),
        (["--public-url", "https://me@treadle.example.com"], "invalid_url"),
        (["--port", "65536"], "usage"),
    ],
)
def test_serve_refuses_a_bad_address(blank, options, code):
    assert code_of(blank.cli("--json", "hub", "serve", *options)) == (2, code)
    assert not blank.home.exists()
