"""Tokens that end at a fixed time, or after long without use."""

from contextlib import closing

import pytest

from support.runs import wait_until
from support.world import refused
from treadle.board.model import Board
from treadle.home import Home
from treadle.operations.admin.local_hub import LOGIN_LINK_PATH
from treadle.operations.core.executor import Executor
from treadle.runs import owners
from treadle.store import open_store
from treadle.store.database import WHOLE_STORE
from treadle.util.text import DAY, HOUR


def pass_time(world, milliseconds):
    """Move every token's times into the past."""
    times = ", ".join(f"{name} = {name} - ?" for name in ("created_at", "expires_at", "used_at"))
    world.sql(f"UPDATE tokens SET {times}", *[milliseconds] * 3)


def used_at(world, name):
    return world.sql("SELECT used_at FROM tokens WHERE name = ?", name)[0]["used_at"]


def whoami(team, token):
    return team.hub.request("POST", "/api/v1/whoami", token=token)


@pytest.mark.slow
def test_an_expired_token_is_refused_by_every_interface_with_the_reason(team):
    world, hub, ana = team.world, team.hub, team.machine("ana")
    token = team.token("temp", "agent", "--expires", "30d")
    ana.ok("hub", "login", hub.url, stdin=token)
    server = ana.mcp()
    used, spare = (hub.request("POST", LOGIN_LINK_PATH, token=token).json["code"] for _ in range(2))

    def browse(code):
        cookie = hub.request("GET", f"/login?code={code}").headers["Set-Cookie"].partition(";")[0]
        return lambda path="": hub.request("GET", f"/p/shop{path}", headers={"Cookie": cookie})

    page = browse(used)
    pass_time(world, 30 * DAY - HOUR)
    assert (page().status, server.call("task_add", title="In time")["id"]) == (200, "T-0001")
    pass_time(world, HOUR)

    before = world.snapshot()
    replies = [page(), page("/events"), browse(spare)()]
    replies += [
        hub.request("POST", p, {}, token) for p in ("/api/v1/whoami", "/mcp", LOGIN_LINK_PATH)
    ]
    replies += [hub.request("GET", p, token=token) for p in ("/metrics", "/notice-board/context")]
    for reply in replies:
        assert (reply.status, b"The token temp expired on" in reply.body) == (401, True)
    error = server.call("task_add", title="Too late")["error"]
    assert (error["code"], "expired" in error["message"]) == ("invalid_token", True)
    assert "treadle hub token create temp --for shop" in " ".join(ana.cli("board").err.split())
    ana.session()
    assert world.snapshot() == before
    assert "expired" in ana.cli("doctor").out
    assert "; expired " in world.cli("hub", "token", "list").out


@pytest.mark.slow
@pytest.mark.usefixtures("engine")
def test_a_token_expires_after_90_days_unused_unless_it_is_from_an_earlier_release(team):
    world, operator = team.world, team.world.client()
    busy, idle, old = (operator.token_create(name)["token"] for name in ("busy", "idle", "old"))
    kept = operator.token_create("kept", max_idle="never")["token"]
    world.sql("UPDATE tokens SET max_idle = NULL WHERE name = 'old'")  # as the migration leaves it
    pass_time(world, 89 * DAY)

    with closing(open_store(Home())) as db, db.write(WHOLE_STORE):
        assert whoami(team, busy).status == 200  # while its use cannot be written
        assert used_at(world, "busy") is None
    first = wait_until(lambda: used_at(world, "busy"))
    assert [whoami(team, token).status for token in (busy, kept)] == [200, 200]
    wait_until(lambda: used_at(world, "kept"))
    assert used_at(world, "busy") == first  # at most one write an hour

    pass_time(world, 2 * DAY)
    assert [whoami(team, token).status for token in (busy, old, kept)] == [200] * 3
    for _ in range(2):  # a refused call is no use
        assert "after 90 days without use" in whoami(team, idle).json["error"]["message"]
    listed = {token["name"]: token for token in operator.token_list()["items"]}
    assert [name for name, token in listed.items() if token["expired"]] == ["idle"]
    assert (listed["idle"]["last_used"], bool(listed["busy"]["last_used"])) == (None, True)


def test_an_expired_tokens_name_is_free_for_its_owner_whose_workers_continue(team):
    world, operator, ana = team.world, team.world.client(), team.machine("ana")
    wait_until(lambda: used_at(world, "ana"))
    pass_time(world, 91 * DAY)
    with refused("name_taken"):
        operator.token_create("ana", owner="bob")
    new = operator.token_create("ana")["token"]
    assert [whoami(team, token).status for token in (ana.token, new)] == [401, 200]
    assert (operator.token_list()["total"], operator.token_list(all=True)["total"]) == (1, 2)
    with refused("name_taken"):
        operator.token_create("ana")

    with closing(Executor(str(world.repo))) as executor:
        board = executor.open_board(writes=False)
        with closing(Executor(str(ana.repo), home=str(ana.home))) as worker:
            board.location.checkout = worker.checkout()
            board = Board(board.db, worker.context, board.location, board.actor)
            assert owners.caller_names(board)[0] == "ana"
            operator.token_revoke("ana")
            assert "ana" not in owners.caller_names(board)
    assert whoami(team, new).status == 401


def test_a_token_cannot_outlive_the_one_that_made_it(team):
    lead = team.world.client().token_create("lead", role="operator", expires="7d")

    def create(name, **more):
        return team.hub.request(
            "POST", "/api/v1/token_create", {"name": name, **more}, lead["token"]
        )

    for made in (create("a").json, create("b", expires="30d").json):
        assert (made["expires"], "token lead" in made["warning"]) == (lead["expires"], True)
    assert create("c", expires="1h").json["expires"] < lead["expires"]
    for typed in ("30", "0d", "-1d", "soon", "3mo", "2030-01-01", "9" * 15 + "w", ""):
        assert (create("d", expires=typed).status, create("d", max_idle=typed).status) == (400, 400)
