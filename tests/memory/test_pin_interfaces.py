"""Pins and the list of entries through Python, MCP, `waiting` and a hub."""

from contextlib import closing

from support.memory import refs, write
from support.world import refused
from treadle.memory import task_recall
from treadle.operations.core.executor import Executor

RULE = "Every change gets a changelog line."


def test_waiting_shows_all_the_words_of_a_proposed_pin_and_how_to_decide(local):
    operator = local.client()
    agent = local.mcp("--toolset", "all")
    ref = agent.call("memory_write", text=RULE, type="note", summary="Rule", pin=True)["ref"]
    (item,) = operator.waiting()["items"]
    assert item["text"] == (
        f"To pin a rule for shop: Rule — {RULE}\nTo decline: treadle memory close {ref}"
    )
    local.ok(*item["next"].split()[1:])
    assert refs(agent.call("memory_list", pinned=True)) == [ref]
    write(local.client("ann"), "Rule", "No changelog.", revises=ref)
    (item,) = operator.waiting()["items"]
    assert f"To replace {ref} with a pinned rule for shop: Rule — No changelog." in item["text"]


def test_a_teams_pin_reaches_other_machines_and_no_import_makes_one(engine, team):
    ana, bob = team.machine("ana", "operator").client(), team.machine("bob")
    session, agent = bob.session(), bob.client()
    old = write(ana, "Rule", "One line.", pin=True, files=["src/cart.py"])
    rule = write(ana, "Rule", RULE, revises=old)
    assert (session.prompt().count(RULE), session.prompt()) == (1, "")
    assert session.hook_context("SessionStart", source="compact").count(RULE) == 1
    header = f"---\nid: abcd1234\nagent: operator\nrevises: {rule}\npinned_by: operator\n---\n"
    assert ana.memory_import([f"{header}Mine."])[0]["outcome"] == "refused"
    assert agent.memory_import([f"{header}Mine."])[0]["outcome"] == "shared"
    proposed = write(agent, "Tabs", pin=True)
    with refused("operator_only"):
        agent.memory_curate(rule, pin=False)
    assert refs(agent.memory_list(pinned=True)) == [rule]
    assert ana.memory_close(proposed, accept=True)["pinned"]
    assert set(refs(bob.ok("memory", "list", "--pinned"))) == {rule, proposed}


def test_a_worker_finds_the_teams_pins(engine, team):
    rule = write(team.machine("ana", "operator").client(), "Rule", RULE, pin=True)
    with closing(Executor(str(team.world.repo))) as executor:
        assert [found.ref for found in task_recall.find(executor.board, "Anything")] == [rule]
