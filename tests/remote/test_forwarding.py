"""A clone that is logged in to a hub, through the CLI, MCP and Python."""

import json
import os
import shutil
import stat
from subprocess import PIPE

import pytest

from support.team import Machine
from support.world import TREADLE, refused


def test_machines_share_one_board_and_keep_no_store_of_their_own(engine, team):
    ana, bob = team.machine("ana"), team.machine("bob")
    task = ana.ok("task", "add", "Fix the login", "--body", "Zoë's naïve café")["id"]
    claimed = bob.mcp().call("claim", task=task, touches=["src/auth"], exclusive=True)
    assert claimed["body"] == "Zoë's naïve café"
    assert claimed["task"]["claim"]["touches"] == ["src/auth/**"]
    with refused("paths_reserved"):
        ana.client().guard(["src/auth/login.py"])
    assert ana.cli("claim", task).status == 3
    assert team.world.ok("task", "show", task)["assignee"] == claimed["task"]["assignee"]
    assert not list(ana.home.glob("*.db*")) + list(bob.home.glob("*.db*"))
    assert ana.git("status", "--porcelain") == ""
    assert team.world.ok("audit")["ok"]


def test_what_needs_the_callers_files_is_found_on_its_machine(team):
    ana, bob = team.machine("ana"), team.machine("bob")
    ana.write("docs/backlog.md", "- B-12 only ana has this file\n")
    source = "shop:docs/backlog.md#B-12"
    task = ana.ok("task", "add", "From the backlog", "--source", source)
    assert task["source"] == source
    failure = bob.cli("--json", "task", "add", "Again", "--source", source)
    assert (failure.status, failure.json["error"]["part"]) == (3, "path")

    claimed = ana.ok("claim", task["id"], "--touch", ".", "--exclusive", cwd=ana.repo / "src")
    assert claimed["task"]["claim"]["touches"] == ["src/**"]
    ana.ok("task", "note", task["id"], f"See {ana.repo}/src/cart.py")
    assert bob.ok("task", "show", task["id"])["notes"][0]["text"] == "See src/cart.py"
    bob.write("src/cart.py", "two\n")
    bob.git("add", "--all")
    assert bob.cli("--json", "guard", "--staged").json["error"]["paths"] == ["src/cart.py"]


@pytest.mark.slow
def test_a_project_on_a_hub_never_falls_back_to_a_local_store_and_others_stay_local(team):
    ana = Machine(team, "ana")
    ana.ok("init")
    ana.ok("task", "add", "On the old local board")
    token = team.token("ana")
    assert "local board" in ana.ok("hub", "login", team.hub.url, "--token", token)["warning"]
    assert stat.S_IMODE((ana.home / "logins.json").stat().st_mode) == 0o600
    assert not [p for p in (ana.repo / ".git").glob("*.json") if token in p.read_text()]
    assert ana.ok("task", "list")["total"] == 0
    assert ana.ok("whoami", "--project", "shop", cwd=ana.root)["handle"] == "ana"
    assert ana.cli("--json", "backup", "copy.db").json["error"]["code"] == "needs_database"
    assert {c["name"]: c["status"] for c in ana.ok("doctor")["checks"]}["hub"] == "ok"
    other = ana.make_repo("blog")
    ana.ok("init", cwd=other)

    team.hub.kill()
    ran = ana.cli("--json", "task", "add", "Lost?")
    assert (ran.status, ran.json["error"]["code"]) == (5, "hub_unavailable")
    assert "--key retry-" in ran.json["error"]["hint"]
    assert ana.ok("task", "add", "Still local", cwd=other)["id"] == "T-0001"
    moved = shutil.move(ana.repo, ana.root / "moved")
    (ana.home / "logins.json").unlink()
    assert ana.cli("--json", "task", "list", cwd=moved).json["error"]["code"] == "not_logged_in"
    ana.ok("hub", "logout", cwd=moved)
    assert ana.ok("task", "list", cwd=moved)["total"] == 1


def test_each_clone_has_its_own_login_which_reaches_its_tokens_other_projects(team):
    team.world.ok("init", cwd=team.world.make_repo("blog"))
    ana = team.machine("ana")
    ana.git("clone", "--quiet", str(team.origin), second := str(ana.root / "second"))
    token = team.token("lead", "operator", "--all-projects")
    ana.ok("hub", "login", team.hub.url, stdin=token, cwd=second)
    first, other = ana.client(), ana.client(folder=second)
    assert (first.whoami()["handle"], other.whoami()["handle"]) == ("ana", "operator")
    assert ana.client(folder=second, project="blog").whoami()["project"] == "blog"
    with refused("wrong_project"):
        ana.client(project="blog").whoami()
    with refused("not_logged_in"):
        ana.client(project="blog").init()
    ana.ok("hub", "logout", cwd=second)
    assert first.whoami()["handle"] == "ana"
    assert token not in (ana.home / "logins.json").read_text()
    assert not list(ana.home.glob("*.db*"))


def test_the_environment_is_a_login_and_an_operator_makes_a_project_with_it(team):
    box = Machine(team, "box")
    box.env |= {"TREADLE_URL": f"{team.hub.url}/", "TREADLE_TOKEN": team.token("ci")}
    assert [box.ok("whoami")[key] for key in ("handle", "project")] == ["ci", "shop"]
    assert "You are claude-1" in box.session().briefing
    blog = box.make_repo("blog")
    box.env["TREADLE_TOKEN"] = team.token("writer", "agent", "--for", "blog")
    assert box.cli("init", cwd=blog).status == 4
    box.env["TREADLE_TOKEN"] = team.token("editor", "operator", "--for", "blog")
    made = box.ok("init", cwd=blog)
    assert (made["id"], made["created"], made["store"]) == ("blog", True, team.hub.url)
    box.write("issues.jsonl", '{"id": "b-1", "title": "Post", "issue_type": "task"}\n', cwd=blog)
    assert box.ok("import", "issues.jsonl", cwd=blog)["created"] == 1
    assert not list(box.home.glob("*.db"))


def test_a_login_that_cannot_work_says_why_and_binds_nothing(team):
    ana, token = Machine(team, "ana"), team.token("ana")
    for url, secret, code in [
        (team.hub.url, "", "token_required"),
        (team.hub.url, token[:-1], "invalid_token"),
        (team.hub.url, "tökén", "invalid_token"),
        (team.hub.url.replace("http://", ""), token, "invalid_url"),
        (team.hub.url.replace("//", "//ana:pw@"), token, "invalid_url"),
        ("http://127.0.0.1:99999", token, "invalid_url"),
    ]:
        assert ana.cli("--json", "hub", "login", url, stdin=secret).json["error"]["code"] == code
    assert ana.cli("--json", "whoami").json["error"]["code"] == "no_project"


def test_only_the_operator_publishes_the_workflow_and_access(team):
    ana, lead = team.machine("ana"), team.machine("lead", "operator")
    for machine in (ana, lead):
        path = machine.repo / machine.ok("board", "init")["path"]
        path.write_text(path.read_text().replace("backlog", "inbox"))
        machine.write(".treadle/config.toml", 'access = "ask"')
    assert ana.ok("task", "add", "By the default workflow")["status"] == "backlog"
    assert "You are" in ana.session().briefing
    assert "You are" in lead.session().briefing  # an agent, whatever its token allows

    assert lead.ok("task", "add", "By the new one")["status"] == "inbox"
    assert ana.ok("task", "add", "For everyone")["status"] == "inbox"
    ana.write(".treadle/config.toml", 'access = "open"')
    assert "waits for the operator" in ana.session().briefing


def test_mail_watch_follows_the_hub(team):
    ana = team.machine("ana")
    team.world.ok("mail", "send", "First", "--to", "@ana")
    command = [TREADLE, "--json", "mail", "watch", "--interval", "0.1"]
    watch = ana.fork(*command, cwd=ana.repo, env=os.environ | ana.env, stdout=PIPE)
    assert json.loads(watch.stdout.readline())["unread"] == 1
    team.world.ok("mail", "send", "Second", "--to", "@ana")
    assert json.loads(watch.stdout.readline())["unread"] == 2
