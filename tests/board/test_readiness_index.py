import random
from collections import Counter
from contextlib import suppress

from support.world import sqlite_steps
from treadle import TreadleError
from treadle.board import readiness_index
from treadle.operations.internal import dashboard_queries

STATUSES = ["backlog", "running", "review", "done", "cancelled"]


def require_right_counts(client):
    """Compare the index with each task's own state, which uses no bucket."""
    tasks = client.task_list(all=True)["items"]
    ready = sorted((t for t in tasks if t["ready"]), key=lambda t: (t["priority"], t["id"]))
    assert client.task_list(ready=True) == {"items": ready, "total": len(ready)}
    assert client.task_list(ready=True, limit=2, offset=1)["items"] == ready[1:3]
    labelled = [task for task in ready if task["labels"]]
    assert client.task_list(ready=True, label="x") == {"items": labelled, "total": len(labelled)}
    assert +Counter(client.status()["counts"]) == Counter(task["status"] for task in tasks)
    return [task["id"] for task in ready]


def test_counts_follow_any_mix_of_changes(world):
    chance, operator, ann = random.Random(4), world.client(), world.client("ann")
    tasks = world.add(4) + world.add(4, labels=["x"], priority=1)
    forced = {"force": True, "reason": "to test"}
    questions = []

    def lease(task):
        ann.claim(task, minutes=5, **forced)
        world.idle("ann", chance.choice([0, 10]))

    changes = [
        lambda task: operator.task_update(task, status=chance.choice(STATUSES), **forced),
        lambda task: operator.task_update(task, status=chance.choice(STATUSES), **forced),
        lambda task: operator.task_update(task, after=[chance.choice(tasks)]),
        lambda task: operator.task_update(task, remove_after=chance.sample(tasks, 4)),
        lambda task: operator.task_update(task, assignee=chance.choice(["bob", "", ""]), **forced),
        lambda task: operator.horizon_band(task, chance.choice(["now", "none", "none"])),
        lambda task: questions.append(ann.ask(f"What of {task}?", blocks=[task])["id"]),
        lambda task: questions and operator.answer(questions.pop(), "Go on"),
        lease,
    ]
    seen = set()
    for _ in range(45):
        with suppress(TreadleError):
            chance.choice(changes)(chance.choice(tasks))
        seen.add(tuple(require_right_counts(operator)))
    assert len(seen) > 5
    assert operator.audit()["problems"] == []


def test_a_new_workflow_changes_what_is_ready(world):
    operator = world.client()
    (first,) = world.add()
    second = operator.task_add("Second", after=[first])["id"]
    operator.task_update(first, status="review")
    assert require_right_counts(operator) == []
    world.write(".treadle/workflow.yaml", "statuses: [backlog, running, review]")
    assert require_right_counts(operator) == [second]


def test_the_audit_finds_a_wrong_count_or_a_task_in_the_wrong_bucket(world):
    world.add(2)
    (row,) = world.sql("SELECT pile FROM piles")
    for damage, repair in (
        ("UPDATE piles SET size = 3", "UPDATE piles SET size = 2"),
        ("UPDATE piles SET status = 'done'", "UPDATE piles SET status = 'backlog'"),
        ("UPDATE tasks SET pile = NULL WHERE num = 1", f"UPDATE tasks SET pile = '{row['pile']}'"),
        ("INSERT INTO holds VALUES ('shop', 1, 1, 1)", "DELETE FROM holds"),
    ):
        world.sql(damage)
        assert [p["code"] for p in world.client().audit()["problems"]] == ["count_mismatch"]
        world.sql(repair)
        assert world.client().audit()["ok"]


def test_a_restore_repairs_wrong_counts(local):
    local.add(2)
    local.sql("UPDATE piles SET size = 3")
    backup, home = str(local.root / "backup.db"), str(local.root / "restored")
    local.ok("backup", backup)
    local.ok("--home", home, "restore", backup)
    assert local.ok("--home", home, "task", "list", "--ready")["total"] == 2


def test_daily_work_takes_no_more_steps_on_a_large_board(local):
    client = local.client("ann")
    blocker, held = local.add(2)
    client.task_update(blocker, status="review")
    client.task_update(held, assignee="bob")
    client.task_add("Blocked, and first in line", after=[blocker], priority=0)
    local.add(5)
    db = client._executor.store()

    def work():
        client.task_add("New")
        task = client.claim(next=True, touches=["src/**"], exclusive=True)["task"]["id"]
        client.task_update(task, status="done")
        client.task_list(ready=True, limit=3)
        client.task_list(limit=3)
        client.status()

    before = sqlite_steps(client, work)
    with db.write("shop"):
        for row in db.query("SELECT * FROM tasks WHERE num IN (2, 3, 5)"):
            for num in range(row["num"] * 1000, row["num"] * 1000 + 500):
                db.insert("tasks", **{**row, "num": num, "pile": None})
                if row["num"] == 3:
                    db.run(
                        "INSERT INTO dependencies VALUES ('shop', ?, 1, 'backlog', 'review')", num
                    )
        readiness_index.update(db, "shop")
    assert client.task_list(ready=True)["total"] == 505
    assert sqlite_steps(client, work) < before * 1.5


def test_an_agent_with_many_tasks_is_shown_by_its_first_and_counted_whole(local):
    operator = local.client()
    tasks = local.add(13)
    for task in tasks:
        operator.task_update(task, assignee="bob")
    local.client("bob").claim(tasks[5], touches=["src"], exclusive=True)
    (bob,) = operator._executor.run(dashboard_queries.agent_list, {})
    assert ([task["id"] for task in bob["claims"]], bob["more_claims"]) == (tasks[:10], 3)
    assert [task["id"] for task in operator.who()["items"][0]["claims"]] == tasks
    told = local.session(start=False).hook_context("SessionStart")
    assert "holds T-0006" in told
    assert "T-0001, T-0002, T-0003 and 9 more" in told
