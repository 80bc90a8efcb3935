"""A clone that is logged in to a hub, through the CLI, MCP and Python."""

from support.world import refused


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
