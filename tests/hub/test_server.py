"""The guards before every route, health and metrics, and how a hub ends."""

import http.client
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.team import Hub, Reply
from treadle.home import Home
from treadle.store import open_store
from treadle.store.database import WHOLE_STORE

ADD, TITLE = "/api/v1/task_add", {"title": "Fix the login"}
WITH_ODD_ROUTES = """
import asyncio, logging
from starlette.responses import StreamingResponse
from starlette.routing import Route
from treadle.home import Home
from treadle.hub import api, server

async def events():
    yield "data: 1\\n\\n"
    await asyncio.Event().wait()

async def stream(request):
    return StreamingResponse(events(), media_type="text/event-stream")

async def bug(request):
    logging.error(request.url)
    raise ValueError(f"{request.url} {request.headers}")

api.login_link_routes = lambda hub: [Route("/odd/stream", stream), Route("/odd/bug", bug)]
server.serve(Home(), 0, on_ready=lambda origin, _: print(origin.rpartition(":")[2], flush=True))
"""


def outcome(reply):
    assert reply.headers["Treadle-Protocol"] == "treadle-hub/1"
    assert reply.json["error"]["hint"]
    return reply.status, reply.code


def test_every_route_refuses_a_foreign_host_or_origin_and_a_body_over_a_megabyte(local):
    hub = Hub(local, "--bind", "127.0.0.2", "--public-url", "https://Treadle.example.com:443/")
    before = local.snapshot()

    def add(body=TITLE, path=ADD, **headers):
        return hub.request("POST", path, body, hub.token, headers)

    for path in (ADD, "/mcp", "/healthz", "/forward/v1/operations/task_add", "/nowhere"):
        for host in ("evil.example", "127.0.0.1.evil.example", "127.0.0.1:1@evil.example", ""):
            assert outcome(add(path=path, Host=host)) == (421, "foreign_host")
        for origin in ("null", "", "http://127.0.0.1:1", "http://treadle.example.com"):
            assert outcome(add(path=path, Origin=origin)) == (403, "foreign_origin")
        assert outcome(add(b'{"title": "x"}'.ljust(1_000_001), path)) == (413, "too_large")
    in_the_clear = add(Host="treadle.example.com", Origin="http://treadle.example.com")
    assert outcome(in_the_clear) == (403, "foreign_origin")
    with closing(http.client.HTTPConnection("127.0.0.2", hub.port)) as connection:
        chunks = iter([b'{"title": "x"}', *[b" " * 100_000] * 10])
        connection.request("POST", ADD, chunks, {"Authorization": f"Bearer {hub.token}"})
        assert outcome(Reply(connection.getresponse())) == (413, "too_large")
    assert outcome(add(path="/nowhere")) == (404, "no_such_route")
    assert outcome(add(path="/healthz")) == (405, "wrong_method")
    assert outcome(hub.request("POST", "/forward/v1/login-link")) == (401, "invalid_token")
    assert local.snapshot() == before

    assert add(b'{"title": "x"}'.ljust(1_000_000)).status == 200
    assert add(Origin=hub.url).status == 200
    assert add(Host="localhost:8000", Origin="http://localhost:8000").status == 200
    assert add(Host="treadle.example.com", Origin="https://treadle.example.com").status == 200
    assert add(Origin="https://treadle.example.com").status == 200


def samples(hub, token):
    families = text_string_to_metric_families(
        hub.request("GET", "/metrics", token=token).body.decode()
    )
    found = (sample for family in families for sample in family.samples)
    return {(s.name, *(value for _, value in sorted(s.labels.items()))): s.value for s in found}


def test_metrics_show_a_token_its_own_projects(world):
    operator, other = world.client(), world.client(folder=world.make_repo("other"))
    other.init()
    other.task_add("Theirs")
    world.client("ann").ask("Which way?")
    hub, token = Hub(world), operator.token_create("ana")["token"]
    for path in (ADD, ADD, "/api/v1/made_up", "/made_up"):
        hub.request("POST", path, TITLE, token)

    assert outcome(hub.request("GET", "/metrics")) == (401, "invalid_token")
    everything, own = samples(hub, hub.token), samples(hub, token)
    status = other.task_show("T-1")["status"]
    assert everything["treadle_requests_total", "task_add", "/api/v1/{name}", "200"] == 2
    assert everything["treadle_request_seconds_count", "task_add", "/api/v1/{name}"] == 2
    assert everything["treadle_tasks", "other", status] == 1
    assert "made_up" not in str(everything)
    assert own["treadle_tasks", "shop", status] == 2
    assert own["treadle_waiting", "question", "shop"] == 1
    assert all("shop" in key for key in own)


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_a_hub_outlives_its_database_server(world, postgres):
    hub = Hub(world)
    assert hub.request("POST", ADD, TITLE, hub.token).status == 200
    postgres.stop()
    try:
        health, write = hub.request("GET", "/healthz"), hub.request("POST", ADD, TITLE, hub.token)
    finally:
        postgres.start()
    assert outcome(health) == outcome(write) == (503, "store_unavailable")
    assert str(postgres.folder).encode() not in health.body
    assert hub.request("GET", "/healthz").json == {"ok": True, "protocol": "treadle-hub/1"}
    assert hub.request("POST", ADD, TITLE, hub.token).json["id"] == "T-0002"


def test_a_log_holds_no_secret_and_no_stream_keeps_a_hub_from_ending(local):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    hub = local.fork(sys.executable, "-c", WITH_ODD_ROUTES, **pipes)
    port, secret = int(hub.stdout.readline()), (local.home / "hub-token").read_text()

    def get(path):
        connection = local.cleanup.enter_context(
            closing(http.client.HTTPConnection("127.0.0.1", port))
        )
        connection.request("GET", path, headers={"Authorization": f"Bearer {secret}"})
        return connection.getresponse()

    assert outcome(Reply(get(f"/odd/bug?code={secret}"))) == (500, "internal_error")
    assert get("/odd/stream").readline() == b"data: 1\n"
    local.cleanup.enter_context(socket.create_connection(("127.0.0.1", port)))
    hub.terminate()
    log = hub.stderr.read()
    assert hub.wait() == 0
    assert (log.count("unexpected ValueError"), log.count("[secret]")) == (1, 1)
    assert secret not in log + (local.home / "crash.log").read_text()
    assert "timeout graceful shutdown" not in log
    assert not (local.home / "hub.json").exists()


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_renewing_a_lease_does_not_queue_for_the_whole_store(world):
    session, ann = world.session(), world.client("ann")
    ann.report("reading")
    seen = "SELECT seen_at FROM actors WHERE handle IN ('ann', 'claude-1') ORDER BY handle"
    for handle in ("ann", "claude-1"):
        world.idle(handle, 1)
    before = world.sql(seen)
    with closing(open_store(Home())) as db, db.write(WHOLE_STORE):
        ann.task_list()
        session.ok("task", "list")
    gains = [b["seen_at"] - a["seen_at"] for a, b in zip(before, world.sql(seen), strict=True)]
    assert [gain >= 60_000 for gain in gains] == [True, True]


@pytest.mark.slow
def test_a_call_that_is_stuck_when_the_hub_ends_is_told_to_try_again(local):
    hub = Hub(local)
    with local.locked(), closing(http.client.HTTPConnection("127.0.0.1", hub.port)) as stuck:
        stuck.request("POST", ADD, b'{"title": "x"}', {"Authorization": f"Bearer {hub.token}"})
        hub.request("GET", "/healthz")  # by now the hub has read the other request
        hub.process.terminate()
        assert outcome(Reply(stuck.getresponse())) == (503, "hub_unavailable")
        assert hub.process.wait() == 0


WITH_A_BROKEN_LOGIN = f"""
from treadle.operations.core.hub_executor import HubConnection

def sign_in(connection, code):
    raise ValueError(code)

HubConnection.sign_in = sign_in
{WITH_ODD_ROUTES}
"""


def test_a_bug_behind_a_dashboard_page_is_logged_without_its_secret(local):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    hub = local.fork(sys.executable, "-c", WITH_A_BROKEN_LOGIN, **pipes)
    port, secret = int(hub.stdout.readline()), (local.home / "hub-token").read_text()
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", f"/login?code={secret}")
        assert connection.getresponse().status == 500
    hub.terminate()
    log = hub.stderr.read()
    assert ("unexpected ValueError" in log, secret in log) == (True, False)
