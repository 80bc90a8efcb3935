"""Runs and tracks through a hub, from clones that cannot reach the database."""

import pytest
from msgspec.structs import replace

from support.runs import wait_until
from support.workers import Cluster
from support.world import refused
from treadle.runs import settings
from treadle.runs.execution import log_and_diff_upload
from treadle.runs.planning import repo_state

on_postgresql = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
CHANGE = "echo good > a.txt"


@pytest.fixture
def cluster(shop, team):
    return Cluster(shop, team)


def call(team, token, operation, **arguments):
    return team.hub.request("POST", f"/api/v1/{operation}", arguments, token)


@on_postgresql
def test_a_laptop_starts_a_run_watches_another_machine_do_it_and_merges(
    engine, cluster, shop, team
):
    cluster.configure(merge="manual")
    ana, bob = team.machine("ana", "operator"), cluster.connect(team.machine("bob", "operator"))
    flood = "while [ ${#x} -lt 1000 ]; do x=$x-line; done; "
    flood += f"for i in {'i ' * 600}; do echo $x; done"
    task = shop.task(f"{CHANGE}; {{ {flood}; }} > big.txt; cat big.txt; echo the end")

    run = ana.cli("--json", "run", "start", task)
    assert (run.status, run.json["reason"], run.json["owner"]) == (1, "no_worker", "ana")
    assert "--for ana" in run.json["detail"]
    assert [need["id"] for need in ana.ok("waiting")["items"]] == ["R-0001"]
    assert bob.ok("work", "--dry-run")["orders"]["total"] == 0

    worker = cluster.start(bob, "--for", "ana")
    laptop = ana.client()
    wait_until(lambda: laptop.run_show("R-0001")["state"] == "passed", worker.output.read_text)
    wait_until(lambda: not laptop.run_show("R-0001")["has_worker"])
    log = call(team, ana.token, "run_logs", run="R-0001").json
    whole = bob.client().run_logs("R-0001")
    assert "the end" in log["text"]
    assert (whole["skipped"], whole["offset"]) == (0, log["offset"])
    assert whole["text"].encode()[log["skipped"] :] == log["text"].encode()
    assert (
        log_and_diff_upload.MAX_LOG_BYTES
        >= len(log["text"])
        > log_and_diff_upload.MAX_LOG_BYTES / 2
    )
    diff = ana.cli("run", "diff", "R-0001")
    assert ("+good" in diff.out, "cut short" in diff.err) == (True, True)
    assert not laptop.run_diff("R-0001", stat=True)["cut"]

    head = laptop.run_show("R-0001")["head"]
    with refused("head_moved"):
        laptop.merge("R-0001", head=shop.tip())
    assert ana.ok("merge", "R-0001", "--head", head)["state"] == "merged"
    cluster.assert_merged("R-0001")
    assert laptop.status()["runs"]["states"] == {"merged": 1}
    assert not (shop.world.home / "runs").exists()
    assert not (ana.home / "runs").exists()

    own = bob.ok("run", "start", shop.task("echo more > b.txt"))
    assert (own["state"], own["owner"]) == ("passed", "bob")

    # The hub's disk has no clone, so it is the laptop's merges that the journal is held against.
    shop.world.sql("DELETE FROM clones WHERE common NOT LIKE '@%'")
    assert call(team, ana.token, "run_lanes").code == "needs_clone"
    assert laptop.audit()["anchors"] == 0
    ana.git("fetch", "--quiet")
    assert (laptop.audit()["anchors"], laptop.audit()["problems"]) == (1, [])


@on_postgresql
def test_a_worker_runs_no_plan_that_its_own_fetch_does_not_confirm(
    engine, cluster, shop, team, monkeypatch
):
    cluster.configure(reviewers=["judge"])
    eve, bob = team.machine("eve"), cluster.worker("bob")
    eve.git("checkout", "--quiet", "-b", "mine")
    for name in ("hidden.txt", "shown.txt"):
        eve.write(name, "text\n")
        eve.commit()
    agent = eve.client()
    with refused("not_pushed"):
        agent.run_start(shop.task(CHANGE), branch="mine", dry_run=True)
    eve.git("push", "--quiet", "origin", "mine")
    own_lane = {"script": settings.Lane(command=("sh", "-c", f": > {shop.folder}/ran"))}

    def with_settings(true, **changes):
        return replace(true, settings=replace(true.settings, **changes))

    lies = {
        "checks": lambda true: with_settings(true, checks={"test": "true"}),
        "lane": lambda true: with_settings(true, lanes=true.settings.lanes | own_lane),
        "reviewers": lambda true: with_settings(true, run=replace(true.settings.run, reviewers=())),
        "commits": lambda true: replace(true, base=eve.git("rev-parse", "mine^").strip()),
    }
    read_state, runs = repo_state.read_state, {}
    for word, lie in lies.items():
        monkeypatch.setattr(
            repo_state, "read_state", lambda *given, lie=lie: lie(read_state(*given))
        )
        branch = "mine" if word == "commits" else None
        runs[word] = agent.run_start(shop.task(CHANGE), branch=branch, detach=True)["id"]
    assert bob.ok("work", "--anyone", "--until-idle")["runs"] == []
    for word, run in runs.items():
        held = agent.run_show(run)
        assert (held["state"], held["reason"], held["launches"]) == (
            "queued",
            "plan_unverified",
            [],
        )
        assert word in held["detail"]
        assert agent.run_cancel(run)["state"] == "cancelled"
    assert not (shop.folder / "ran").exists()

    nonsense = [
        ("invalid_answer", lambda true: replace(true, head="--output=x")),
        ("invalid_config", lambda true: with_settings(true, lanes={"x": settings.Lane("none")})),
    ]
    for code, lie in nonsense:
        monkeypatch.setattr(
            repo_state, "read_state", lambda *given, lie=lie: lie(read_state(*given))
        )
        with refused(code):
            agent.run_stage(shop.task(CHANGE))

    # The truth is run, but the same files get no second review, and bob's branch stays his.
    monkeypatch.setattr(repo_state, "read_state", read_state)
    bob.git("branch", "mine")
    shop.script("review", """echo '{"verdict": "block", "findings": ["No."]}'""")
    run = agent.run_start(shop.task(""), branch="mine", gates_only=True)["id"]
    for _ in range(2):
        assert bob.cli("work", "--anyone", "--run", run).status == 1
        judged = agent.run_show(run)
        assert (judged["reason"], len(judged["launches"])) == ("review_blocked", 1)
        agent.run_recheck(run)
    assert bob.git("rev-parse", "mine") == bob.git("rev-parse", "main")


@pytest.mark.slow
def test_the_hub_of_one_persons_machine_does_the_run_itself(cluster, shop, team):
    ana = team.machine("ana")
    assert "script" in [lane["lane"] for lane in ana.client().run_lanes()["items"]]
    assert ana.ok("run", "start", shop.task(CHANGE))["state"] == "merged"
    assert "+good" in ana.client().run_diff("R-0001")["diff"]
    cluster.assert_merged("R-0001")

    queued = call(team, ana.token, "run_start", task=shop.task(f"hold agent; {CHANGE}")).json
    shop.reached("agent")
    assert call(team, ana.token, "merge", run=queued["id"]).code == "operator_only"
    assert call(team, ana.token, "run_cancel", run=queued["id"]).json["state"] == "cancelled"

    staged = ana.client().run_stage(shop.task(CHANGE))["id"]
    assert call(team, team.token("eve"), "run_fire", run=staged).code == "not_yours"


def test_tracks_are_read_by_any_token_and_closed_only_by_an_operators(cluster, shop, team):
    agent, operator = team.machine("eve"), team.machine("ana", "operator")
    track = shop.operator.horizon_add("Passkeys")["id"]
    shop.operator.task_update(task := shop.task("", parent=track), branch="keys")
    agent.git("checkout", "--quiet", "-b", "keys")
    agent.write("keys.txt", "text\n")
    agent.commit()
    agent.git("checkout", "--quiet", "main")
    agent.git("merge", "--quiet", "--no-ff", "--no-edit", "keys")
    eve, ana = agent.client(), operator.client()
    assert eve.horizon_reconcile()["merged"] == []
    agent.git("push", "--quiet", "origin", "main", "keys")

    assert eve.horizon_reconcile()["merged"] == [track, task]
    assert [each["derived"] for each in eve.horizon_drift()["items"]] == ["done"]
    assert [each["id"] for each in eve.horizon_queue()["items"]] == [task]
    agent.write("plan.md", "A plan\n")
    before = shop.world.snapshot()
    with refused("operator_only"):
        eve.horizon_reconcile(apply=True)
    with refused("needs_database"):
        eve.horizon_plan_gate(track, plan="plan.md")
    with refused("operator_only"):
        eve.horizon_plan_gate(track, plan="plan.md", force=True, reason="Trust me")
    named = {"track": track, "plan": str(shop.repo / "README.md"), "force": True, "reason": "x"}
    assert call(team, operator.token, "horizon_plan_gate", **named).code == "invalid_argument"
    assert shop.world.snapshot() == before

    operator.write("plan.md", "Ana's plan\n")
    assert (
        ana.horizon_plan_gate(track, plan="plan.md", force=True, reason="Read")["outcome"] == "pass"
    )
    assert eve.horizon_show(track)["plan"]["state"] == "pass"
    operator.git("fetch", "--quiet")
    assert ana.horizon_reconcile(apply=True)["merged"] == [track, task]
    assert shop.status_of(track) == "done"
