import pytest

from support.world import refused


def test_a_new_task_waits_in_the_initial_status(world):
    operator = world.client()
    task = operator.task_add("  First  ", body="Why", priority=1, labels=["b", "a", "b"])
    assert (task["id"], task["title"], task["status"]) == ("T-0001", "First", "backlog")
    assert (task["assignee"], task["rev"], task["after"], task["ready"]) == (None, 1, [], True)
    shown = operator.task_show("t1")
    assert {key: shown[key] for key in task} == task
    assert (shown["body"], shown["labels"], shown["priority"]) == ("Why", ["a", "b"], 1)


def test_each_write_raises_the_revision_and_a_stale_one_is_refused(world):
    (task,), operator = world.add(), world.client()
    assert operator.task_note(task, "seen")["rev"] == 2
    assert operator.task_update(task, title="New", priority=0, expected_rev=2)["rev"] == 3
    before = world.snapshot()
    with refused("stale") as caught:
        operator.task_update(task, status="done", expected_rev=2)
    assert caught.value.details == {"rev": 3}
    assert operator.task_update(task, title="New", body="")["rev"] == 3
    assert world.snapshot() == before


def test_empty_values_clear_fields(world):
    parent, task = world.add(2, body="text", labels=["x", "y"])
    operator = world.client()
    linked = operator.task_update(task, parent=parent, after=[parent], pr=7, branch="fix")
    assert (linked["parent"], linked["pr"], linked["branch"]) == (parent, 7, "fix")
    assert (
        operator.task_show(parent)["children"] == operator.task_show(parent)["dependents"] == [task]
    )
    operator.task_update(
        task, parent="", remove_after=[parent], pr=0, branch="", body="", remove_labels=["x"]
    )
    shown = operator.task_show(task)
    assert [shown[key] for key in ("parent", "pr", "branch", "after", "body", "labels")] == [
        None,
        None,
        None,
        [],
        "",
        ["y"],
    ]
    assert operator.audit()["ok"]


def test_a_request_is_stored_whole_or_not_at_all(world):
    (task,), operator = world.add(), world.client()
    before = world.snapshot()
    with refused("no_such_task"):
        operator.task_add("Half", after=[task, "T-0099"])
    with refused("unknown_status"):
        operator.task_update(task, title="Half", status="nowhere")
    assert world.snapshot() == before
    assert operator.task_add("Next")["id"] == "T-0002"


def test_a_dependency_cycle_is_refused_with_its_path(world):
    a, b, c = world.add(3)
    operator = world.client()
    operator.task_update(b, after=[a])
    operator.task_update(c, after=[b])
    with refused("cycle") as caught:
        operator.task_update(a, after=[c])
    assert f"{a} -> {c} -> {b} -> {a}" in caught.value.message
    with refused("cycle") as caught:
        operator.task_update(a, after=[a])
    assert caught.value.details["path"] == [a, a]


def test_a_parent_cycle_is_refused(world):
    a, b = world.add(2)
    world.client().task_update(b, parent=a)
    with refused("cycle"):
        world.client().task_update(a, parent=b)


def test_entering_an_active_status_claims_and_a_terminal_one_clears(world):
    (task,), ann = world.add(), world.client("ann")
    assert ann.task_update(task, status="running")["assignee"] == "ann"
    assert ann.task_update(task, status="review")["assignee"] == "ann"
    assert world.client("bob").task_update(task, status="done")["assignee"] is None
    with refused("closed"):
        ann.task_update(task, assignee="ann")
    with refused("already_in_status"):
        ann.task_update(task, status="done")


@pytest.mark.parametrize(
    ("change", "holder"),
    [
        ({"status": "backlog"}, None),
        ({"status": "done"}, None),
        ({"assignee": "bob"}, "bob"),
        ({"assignee": ""}, None),
        ({"title": "Mine"}, "ann"),
    ],
)
def test_going_against_a_claim_takes_force_and_a_reason(world, change, holder):
    (task,), bob = world.add(), world.client("bob")
    world.client("ann").claim(task)
    with refused("held"):
        bob.task_update(task, **change)
    with refused("invalid_argument"):
        bob.task_update(task, force=True, **change)
    with refused("invalid_argument"):
        bob.task_update(task, reason="no force", **change)
    assert bob.task_update(task, force=True, reason="ann left", **change)["assignee"] == holder
    assert bob.task_show(task)["history"][-1]["why"] == "ann left"
    assert "ann left" in world.client("ann").whoami()["waiting"][0]["message"]


def test_anyone_may_assign_a_free_task_and_a_holder_may_pass_it_on(world):
    (task,) = world.add()
    assert not world.client().task_update(task, assignee="@Ann")["ready"]
    assert world.client().task_update(task, assignee="ann")["rev"] == 2
    assert world.client("ann").task_update(task, assignee="bob")["assignee"] == "bob"


def test_handoffs_reach_the_tasks_that_come_after(world):
    (first,), ann, bob = world.add(), world.client("ann"), world.client("bob")
    second = ann.task_add("Second", after=[first])["id"]
    ann.claim(first)
    ann.task_note(first, "draft", handoff="schema")
    ann.task_note(first, "final", handoff="schema")
    bob.task_note(first, "anyone may note")
    with refused("held"):
        bob.task_note(first, "mine", handoff="schema")
    ann.task_update(first, status="done")
    (handoff,) = bob.claim(second)["handoffs"]
    assert (handoff["task"], handoff["name"], handoff["text"]) == (first, "schema", "final")
    assert [note["text"] for note in bob.task_show(first)["notes"]] == ["anyone may note"]


def test_text_stays_text(world):
    text = 'Robert\'); DROP TABLE tasks; -- %s ? {0} \\ "日本語" 🙂'
    task = world.client().task_add(text, body=text, labels=[text[:30].strip()])
    world.client().task_note(task["id"], text)
    shown = world.client().task_show(task["id"])
    assert shown["title"] == shown["body"] == shown["notes"][0]["text"] == text
    assert world.client().task_list(search=text)["total"] == 1
    assert world.client().audit()["ok"]
