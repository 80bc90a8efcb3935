"""Browser sessions and their rights, over plain HTTP."""

import http.client
from contextlib import closing
from itertools import islice

import pytest

from support.team import Hub
from treadle.hub.dashboard.views import VIEWS
from treadle.operations.admin.local_hub import LOGIN_LINK_PATH


class Browser:
    def __init__(self, hub, token):
        self.hub = hub
        self.link = f"/login?code={hub.request('POST', LOGIN_LINK_PATH, token=token).json['code']}"
        assert hub.request("HEAD", self.link).status == 401
        self.login_reply = hub.request("GET", f"{self.link}&project=shop")
        self.cookie = {"Cookie": self.login_reply.headers["Set-Cookie"].partition(";")[0]}
        self.same_origin = {"Origin": hub.url, "X-Treadle-Dashboard": "1"}

    def get(self, path):
        return self.hub.request("GET", path, headers=self.cookie)

    def post(self, path, body=None, headers=None):
        headers = self.cookie | (self.same_origin if headers is None else headers)
        return self.hub.request("POST", path, body or {}, headers=headers)

    def events(self, world):
        """Return the events that an open page receives after the first."""
        connection = http.client.HTTPConnection("127.0.0.1", self.hub.port, timeout=60)
        world.cleanup.enter_context(closing(connection))
        connection.request("GET", "/p/shop/events", headers=self.cookie)
        lines = (line.decode().split() for line in connection.getresponse())
        events = (line[1] for line in lines if line[:1] == ["data:"] and line[1] != "pulse")
        assert next(events) == "change"
        return events


def test_a_link_works_once_and_its_cookie_only_for_our_pages(local):
    hub = Hub(local, "--public-url", "https://hub.example", "--public-url", "https://localhost:1")
    browser = Browser(hub, hub.token)
    assert (browser.login_reply.status, browser.login_reply.headers["Location"]) == (303, "/p/shop")
    name, *flags = browser.login_reply.headers["Set-Cookie"].split("; ")
    assert name.startswith(f"treadle-{hub.port}=")
    assert {"HttpOnly", "SameSite=lax", "Secure"} & set(flags) == {"HttpOnly", "SameSite=lax"}
    for path in (browser.link, "/login?code=%ff%00", "/p/", "/p/shop/board"):
        reply = hub.request("GET", path)
        assert (reply.status, reply.headers["Set-Cookie"]) == (401, None)
        assert b"treadle hub open" in reply.body
    direct = f"localhost:{hub.port}"
    for host in ("hub.example", "localhost:1", "localhost", direct):
        code = hub.request("POST", LOGIN_LINK_PATH, token=hub.token).json["code"]
        login_reply = hub.request("GET", f"/login?code={code}", headers={"Host": host})
        assert ("Secure" in login_reply.headers["Set-Cookie"]) == (host != direct), host

    policy = browser.get("/p/shop").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    before, task, ours = local.snapshot(), {"title": "Forged"}, browser.same_origin
    for headers in (
        {},
        {"Origin": hub.url},
        {"X-Treadle-Dashboard": "1"},
        ours | {"Origin": "http://127.0.0.1:1"},
        ours | {"Sec-Fetch-Site": "same-site"},
    ):
        assert browser.post("/p/shop/do/task_add", task, headers).status == 403
        assert browser.post("/logout", {}, headers).status == 403
    for path in ("/api/v1/task_add?project=shop", "/mcp", LOGIN_LINK_PATH):
        assert browser.post(path, task).status == 401
    assert browser.post("/p/shop/do/token_create", {"name": "mine"}).status == 404
    assert local.snapshot() == before
    assert browser.post("/p/shop/do/task_add", task).status == 200
    assert browser.post("/logout").status == 200
    assert browser.get("/p/shop").status == 401


@pytest.mark.slow
@pytest.mark.usefixtures("engine")
def test_a_browser_has_its_tokens_rights_for_as_long_as_the_token(local, team):
    billing = local.client(folder=local.make_repo("billing"))
    billing.init()
    billing.task_add("Hidden")
    local.client("bob").ask("Who may answer?")
    local.client("bob").mail_send("Between us", to="@eve")
    operator = Browser(team.hub, team.hub.token)
    agent = Browser(team.hub, team.token("ada"))
    for path in (path for path in VIEWS if "{" not in path):
        as_operator, as_agent = (browser.get(f"/p/shop{path}") for browser in (operator, agent))
        assert (as_operator.status, as_agent.status) == (200, 200), path
        assert b"billing" in as_operator.body
        for secret in (b"billing", b"Who may answer", b"Between us", b'data-operation="answer"'):
            assert secret not in as_agent.body
    assert b"Between us" in operator.get("/p/shop/mail").body
    assert agent.post("/p/shop/do/answer", {"id": "Q-0001", "text": "I"}).code == "operator_only"
    for path in ("", "/board", "/memory", "/events", "/runs/1/log"):
        reply = agent.get(f"/p/billing{path}")
        assert (reply.status, b"Hidden" in reply.body) == (403, False)
    for path in ("/p/none", "/p/shop?task=T-9", "/p/shop/runs/R-9", "/p/shop/horizon/T-9"):
        assert operator.get(path).status == 404
    for query in ("q=%00", "from.backlog=-1", "from.done=" + "9" * 30, "label=" + "x" * 500):
        assert operator.get(f"/p/shop/board?{query}").status in (200, 400)

    track = billing.horizon_add("Far away")["id"]
    billing.task_update("T-0001", status="review")
    billing.task_update("T-0001", branch="unseen")
    elsewhere = Browser(team.hub, team.token("cy", "operator", "--for", "billing"))
    (local.root / "billing").rename(local.root / "moved")  # a team's hub may have no clone
    for path in [*(path for path in VIEWS if "{" not in path), f"/horizon/{track}"]:
        assert elsewhere.get(f"/p/billing{path}").status == 200, path
    review = elsewhere.get("/p/billing?task=T-0001").body
    assert b"treadle task diff T-0001" in review
    assert b"treadle task accept T-0001" in review
    assert b"task_accept" not in review
    (local.root / "moved").rename(local.root / "billing")

    events = agent.events(local)
    for change in (
        lambda: local.ok("task", "add", "New"),
        lambda: local.client().memory_write("Kept", type="note", summary="Kept"),
        lambda: billing.mail_send("From billing", to="project:shop"),
    ):
        change()
        assert "change" in islice(events, 5)
    local.ok("hub", "token", "revoke", "ada")
    assert len(list(islice(events, 5))) < 5
    assert agent.get("/p/shop").status == 401

    operator.events(local)
    team.hub.process.terminate()
    assert team.hub.process.wait() == 0


def test_a_browser_is_not_shown_where_a_broken_store_is(local, team):
    hub, agent = team.hub, Browser(team.hub, team.token("ada"))
    made_up = {"Cookie": f"treadle-{hub.port}=made-up"}
    for path in local.home.glob("treadle.db*"):
        path.unlink()
    (local.home / "treadle.db").write_bytes(b"rubbish" * 1000)
    replies = {
        "a made-up cookie": hub.request("GET", "/p/shop", headers=made_up),
        "a made-up login code": hub.request("GET", "/login?code=made-up"),
        "signing out with no cookie": hub.request("POST", "/logout", {}, headers=agent.same_origin),
        "an agent's page": agent.get("/p/shop"),
        "an agent's action": agent.post("/p/shop/do/task_add", {"title": "New"}),
    }
    location = str(local.home).encode()
    assert {reply.status for reply in replies.values()} == {503}
    assert [name for name, reply in replies.items() if location in reply.body] == []
    assert all(b"is damaged" in reply.body for reply in replies.values())
    assert location in hub.request("POST", "/api/v1/task_list", {}, hub.token).body
