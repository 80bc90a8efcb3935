import pytest

from support.world import refused


@pytest.fixture
def asking(world):
    world.write(".treadle/config.toml", 'access = "ask"')
    world.client("ann").claim(*world.add(), touches=["src"], exclusive=True)
    world.client("ann").notice_post("For those inside")
    return world


def refusal(session, *command):
    ran = session.cli("--json", *command)
    assert ran.status == 3
    return ran.json["error"]["code"]


def test_a_new_host_waits_hears_nothing_and_is_briefed_once_allowed(asking):
    session = asking.session()
    assert "treadle access allow claude" in session.briefing
    assert "ann" not in session.briefing
    assert "cannot read this" in asking.client("ann").mail_send("hello", to="@claude-1")["warning"]
    assert session.prompt() == session.hook_context("PostToolUse", tool_name="Read") == ""
    me = session.ok("whoami")
    assert (me["access"], me["notices"], me["unread"]) == ("waiting", [], None)
    assert "treadle access allow claude" in session.cli("whoami").out
    for command in ("task list", "task add X", "mail inbox", "mail watch", "--as bob task list"):
        assert refusal(session, *command.split()) == "access_pending"
    assert not session.edit("src/cart.py")[0]
    assert refusal(session, "guard", "src/cart.py") == "paths_reserved"
    assert [need["id"] for need in asking.ok("waiting")["items"]] == ["claude"]

    asking.ok("access", "allow", "claude")
    assert "You are claude-1" in session.prompt()
    assert "For those inside" in session.prompt()
    assert session.prompt() == ""
    assert asking.session().ok("task", "add", "X")
    assert refusal(asking.session("codex"), "task", "list") == "access_pending"


def test_a_denial_lasts_until_cleared_whatever_the_setting(asking):
    session, operator = asking.session(), asking.client()
    operator.access_set("claude", "deny")
    assert "denied" in session.prompt()
    (asking.repo / ".treadle/config.toml").unlink()
    for each in (session, asking.session()):
        assert refusal(each, "task", "list") == "access_denied"
    assert operator.waiting()["total"] == 0
    assert [(h["host"], h["state"]) for h in asking.ok("access")["items"]] == [("claude", "denied")]
    operator.access_set("claude", "clear")
    assert session.ok("whoami")["access"] == "allowed"


def test_without_the_setting_a_waiting_host_is_let_in(asking):
    session = asking.session()
    (asking.repo / ".treadle/config.toml").unlink()
    assert asking.ok("waiting")["total"] == 0
    assert session.ok("task", "list")["total"] == 1


def test_any_mcp_client_waits_too_even_from_outside_the_repository(asking):
    server = asking.mcp("--project", "shop", cwd=asking.root, client="Cline")
    assert server.call("task_list")["error"]["code"] == "access_pending"
    assert asking.ok("access", "allow", "Cline")["warning"] is None
    assert server.call("task_list")["total"] == 1


def test_the_setting_is_the_main_checkouts_or_a_personal_default(local):
    worktree = local.worktree("other")
    local.write(".treadle/config.toml", 'access = "open"', worktree)
    local.write("config.toml", 'access = "ask"', local.home)
    assert "waits for the operator" in local.session(cwd=worktree).briefing
    local.write(".treadle/config.toml", 'access = "open"')
    assert "You are" in local.session(cwd=worktree).briefing


def test_a_mistyped_host_is_pointed_out(local):
    local.session()
    with refused("unknown_host"):
        local.client().access_set("claude-1", "deny")
    assert "No host called cluade" in local.client().access_set("cluade", "deny")["warning"]
    local.write(".treadle/config.toml", 'access = "closed"')
    with refused("invalid_config"):
        local.client().whoami()
