"""A task's own checks: who may set them, and what it takes to finish such a task."""

import pytest

from support.api import Api
from support.runs import outcome
from support.secrets import TOKEN, holds_token
from support.team import Team
from support.world import refused
from treadle.board import fields
from treadle.runs.planning import plan as plans

SCRIPT = "sh <<'END'\n  test -f a.txt\nEND\n"
BOTH = {"checks": ["test -s a.txt"], "hidden_checks": [SCRIPT]}
NO_REVIEW = "statuses: [todo, doing, done]\n"


def commands(task):
    return {name: task[name] for name in BOTH}


def stored_plan(world, num=1):
    return plans.decode(world.sql("SELECT plan FROM runs WHERE num = ?", num)[0]["plan"])


def hand_in(world, task):
    tree = world.worktree("ana")
    ana = world.client("ana", tree)
    ana.claim(task)
    world.write("a.txt", "fine\n", tree)
    world.commit(tree)
    ana.release(task, done=True)


def test_the_flags_set_replace_and_clear_the_lists(world):
    task = world.ok("task", "add", "A", "--check", "test -s a.txt", "--hidden-check", SCRIPT)
    assert commands(task) == BOTH
    edited = world.ok("task", "edit", "1", "--check", "one", "--check", "two")
    assert commands(edited) == BOTH | {"checks": ["one", "two"]}
    assert world.ok("task", "edit", "1", "--hidden-check", " ")["hidden_checks"] == []
    with refused("too_long"):
        world.client().task_update("1", checks=["x" * (fields.MAX_COMMAND + 1)])


@pytest.mark.parametrize("name", BOTH)
def test_no_agent_sets_clears_or_confirms_a_command(local, name):
    (task,), team = local.add(**BOTH), Team(local)
    ana, mcp, api = local.client("ana"), local.mcp(), Api(team.hub, team.token("bob"))
    for value in (["touch x"], [""], BOTH[name]):
        with refused("operator_only"):
            ana.task_update(task, force=True, reason="mine", **{name: value})
        assert mcp.call("task_update", task=task, **{name: value})["error"]["code"] == (
            "operator_only"
        )
        assert api.call("task_add", title="New", **{name: value}).code == "operator_only"
    flag = "--" + name.replace("_", "-").removesuffix("s")
    ran = local.session().cli("task", "add", "New", flag, "touch x")
    assert ran.status
    assert "Only the operator can set or clear a task's checks" in ran.err
    assert [commands(each) for each in local.client().task_list()["items"]] == [BOTH]
    tools = mcp.request("tools/list")["tools"]
    assert not [tool["name"] for tool in tools if name in tool["inputSchema"]["properties"]]


def test_a_claim_shows_the_checks_and_counts_the_hidden_ones(local):
    (task,) = local.add(**BOTH)
    printed = local.cli("--as", "ana", "claim", task).out
    assert "test -s a.txt" in printed
    assert "1 hidden check" in printed
    assert "END" not in printed
    assert commands(local.client("ana").task_show(task)) == BOTH | {"hidden_checks": ["(hidden)"]}


@pytest.mark.parametrize("name", BOTH)
def test_only_an_override_finishes_a_task_whose_checks_never_ran(world, name):
    (task,), operator, ana = world.add(**{name: BOTH[name]}), world.client(), world.client("ana")
    ana.claim(task)
    with refused("checks_owed"):
        ana.task_update(task, status="done", force=True, reason="trust me")
    ana.release(task, done=True)
    with refused("checks_owed") as caught:
        operator.task_accept(task)
    assert f"treadle task accept {task} --force --reason" in caught.value.hint
    with refused("checks_owed"):
        operator.task_update(task, status="done")
    assert operator.task_accept(task, force=True, reason="ran them")["task"]["status"] == "done"


def test_a_workflow_without_review_closes_it_by_no_release_or_read_only_run(shop):
    shop.world.write(".treadle/workflow.yaml", NO_REVIEW)
    task, ana = shop.task("echo report", **BOTH), shop.world.client("ana")
    with refused("checks_owed"):
        ana.run_stage(task, read_only=True)
    ana.claim(task)
    with refused("checks_owed"):
        ana.release(task, done=True)


def test_the_plan_has_the_checks_unless_it_is_read_only(shop):
    task = shop.task(":", **BOTH)
    shop.operator.run_stage(task)
    plan = stored_plan(shop.world)
    assert (plan.task_checks, plan.hidden_checks) == (("test -s a.txt",), (SCRIPT,))
    dry = shop.operator.run_start(task, dry_run=True)
    assert (dry["task_checks"], dry["hidden_check_count"]) == (["test -s a.txt"], 1)
    for words in ("test -s a.txt", "1 check that you are not shown", "holds the merge"):
        assert words in dry["prompt"]
    reading = shop.operator.run_start(task, dry_run=True, read_only=True)
    assert (reading["task_checks"], reading["hidden_check_count"]) == ([], 0)
    assert "holds the merge" not in reading["prompt"]


def test_a_run_that_was_staged_with_other_checks_is_not_fired(shop):
    run = shop.operator.run_stage(task := shop.task(":"))["id"]
    shop.operator.task_update(task, **BOTH)
    with refused("stale"):
        shop.operator.run_fire(run)


def test_the_digest_is_salted_and_the_same_for_a_dry_run(shop):
    task, ana = shop.task(":", **BOTH), shop.world.client("ana")
    digest = ana.run_stage(task, dry_run=True)["digest"]
    assert ana.run_stage(task)["plan"]["digest"] == digest
    assert stored_plan(shop.world).salt not in str(ana.log())


def test_redaction_reaches_the_commands_in_a_plan(shop):
    secret = {name: [f"login {TOKEN}"] for name in BOTH}
    run = shop.operator.run_stage(shop.task(":", allow_secrets=True, **secret))["id"]
    shop.operator.redact(TOKEN)
    assert not holds_token(shop.world)
    assert shop.operator.run_fire(run)["state"] == "queued"


def test_the_checks_cannot_change_under_a_run(shop):
    run = shop.fire(task := shop.task(":", **BOTH))
    with refused("run_open"):
        shop.operator.task_update(task, checks=["false"], force=True, reason="stricter")
    shop.operator.run_cancel(run)
    assert shop.operator.task_update(task, checks=["false"])["checks"] == ["false"]


@pytest.mark.slow
def test_an_accepted_hand_in_is_planned_with_them_and_its_merge_finishes_the_task(shop):
    shop.configure(reviewers=["judge"])
    task = shop.task(":", **BOTH)
    hand_in(shop.world, task)
    assert outcome(shop.json("task", "accept", task)["run"]) == ("merged", None)
    assert stored_plan(shop.world).hidden_checks == (SCRIPT,)
    prompt = shop.prompt(round=0, role="review")
    assert "test -s a.txt" in prompt
    assert "END" not in prompt
    assert shop.status_of(task) == "done"
    shop.operator.task_update(task, status="backlog")
    (ana := shop.world.client("ana")).claim(task)
    with refused("checks_owed"):
        ana.task_update(task, status="done")


@pytest.mark.slow
def test_a_merged_task_may_go_on_to_a_later_status(shop):
    flow = "statuses: [todo, doing, review, merged, done]\non_done: review\non_merge: merged\n"
    shop.world.write(".treadle/workflow.yaml", flow)
    shop.configure()
    task, unmerged = shop.task("echo fine > a.txt", **BOTH), shop.task(":", **BOTH)
    assert outcome(shop.start(task)) == ("merged", None)
    ana = shop.world.client("ana")
    assert ana.task_update(task, status="done")["status"] == "done"
    for status in ("doing", "review", "merged"):
        ana.task_update(unmerged, status=status)
    with refused("checks_owed"):
        ana.task_update(unmerged, status="done")
