import json
from pathlib import Path

import pytest

from support.world import refused
from treadle.board import workflow_file
from treadle.board.workflow import DEFAULT

KANBAN = """\
name: kanban
statuses:
  - new
  - {id: planning, active: true}
  - {id: working, active: true}
  - {id: reviewing, active: true}
  - {id: testing, active: true}
  - {id: done, terminal: true}
transitions:
  new: [planning]
  planning: [new, working]
  working: [planning, reviewing]
  reviewing: [working, testing]
  testing: [reviewing, done]
"""
SAMPLE = Path(__file__).parents[3] / "shared/samples/kanban/workflow.yaml"


def parse(text):
    return workflow_file.parse(text, "workflow.yaml")


def triggers(definition):
    return [definition[key] for key in ("on_claim", "on_release", "on_done", "on_merge")]


def test_the_template_is_the_default_workflow():
    assert parse(workflow_file.template(DEFAULT)) == DEFAULT


def test_plain_names_connect_their_neighbours_and_the_last_is_terminal():
    definition = parse("statuses: [todo, doing, done]")
    assert definition["transitions"] == {
        "todo": ["doing"],
        "doing": ["todo", "done"],
        "done": ["doing"],
    }
    assert [status.get("terminal") for status in definition["statuses"]] == [None, None, True]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (KANBAN, ["planning", "new", "reviewing", "done"]),
        (KANBAN + "on_claim: working\non_done: testing", ["working", "new", "testing", "done"]),
        ("statuses: [todo, doing, qa, done]", ["doing", "todo", "qa", "done"]),
        ("statuses: [todo, doing, done]", ["doing", "todo", "done", "done"]),
        ("statuses: [todo, doing, blocked, done]", ["doing", "todo", "done", "done"]),
        ("statuses: [backlog, todo, doing, review, done]", ["doing", "backlog", "review", "done"]),
        ("statuses: [a, b, c]", ["b", "a", "c", "c"]),
        ("statuses: [todo, done]", ["todo", "todo", "done", "done"]),
    ],
)
def test_a_plain_kanban_file_gets_sensible_triggers(text, expected):
    assert triggers(parse(text)) == expected


@pytest.mark.skipif(not SAMPLE.exists(), reason="the folder of real samples is absent")
def test_a_real_kanban_workflow_loads():
    assert triggers(parse(SAMPLE.read_text())) == ["planning", "new", "reviewing", "done"]


def test_words_that_yaml_would_take_for_values_are_names():
    assert [status["id"] for status in parse("statuses: ['2025', no, on]")["statuses"]] == [
        "2025",
        "no",
        "on",
    ]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "must be a mapping"),
        ("statuses: []", "non-empty list"),
        ("statuses: [a, a, b]", "declared twice"),
        ("statuses: ['in progress', b]", "must be a letter or digit"),
        ("statuses: [_a, b]", "must be a letter or digit"),
        ("statuses: [[a], b]", "must be a name"),
        ("statuses: [a, {id: b, terminal: true, label: [x]}]", "label of 'b' must be text"),
        ("statuses: [a, {id: b, terminal: true, label: 5}]", "label of 'b' must be text"),
        ("statuses: [a, {id: b, terminal: 'true'}]", "must be true or false"),
        ("statuses: [a, {id: b}]", "no status is terminal"),
        ("statuses: [a, {id: b, active: true, terminal: true}]", "both active and terminal"),
        (
            "statuses: [a, {id: b, terminal: true, failure: true}]",
            "every terminal status is a failure",
        ),
        ("statuses: [{id: a, failure: true}, {id: b, terminal: true}]", "must be terminal"),
        ("statuses: [a, b]\nTransitons: {}", "misspelling of `transitions`"),
        ("statuses: [{id: a, activ: true}, {id: b, terminal: true}]", "misspelling of `active`"),
        ("statuses: [a, b]\ninitial: c", "`initial` names the undeclared"),
        ("statuses: [a, b]\ninitial: b", "`initial` cannot be the terminal"),
        ("statuses: [a, b]\non_claim: b", "`on_claim` cannot be the terminal"),
        ("statuses: [a, b]\non_done: [b]", "`on_done` names the undeclared"),
        ("statuses: [a, b]\ntransitions: {a: [c]}", "leads to the undeclared"),
        ("statuses: [a, b]\ntransitions: {a: [b], c: [a]}", "starts from the undeclared"),
        ("statuses: [a, b]\ntransitions: {a: [a, b]}", "leads to itself"),
        ("statuses: [a, b]\ntransitions: {a: b}", "must be a list"),
        ("statuses: [a, b]\ntransitions: [a]", "must map each status"),
        ("statuses: [a, b, c]\ntransitions: {a: [c]}", "'b' is not terminal and has no exit"),
        ("statuses: [a, b]\nstatuses: [c, d]", "line 2: `statuses` appears twice"),
        ("name: x\nstatuses: [a, b", "line 2"),
        ("statuses: !!python/object/apply:os.getcwd []", "line 1"),
        ("[" * 5000, "line 1: it is nested more than 32 deep"),
    ],
)
def test_each_rule_of_the_loader(text, problem):
    with refused("invalid_workflow") as caught:
        parse(text)
    assert problem in caught.value.message


def test_all_violations_are_listed_at_once(local):
    local.write(".treadle/workflow.yaml", "statuses: [a, a, {id: b}]\ninitial: z")
    ran = local.cli("--json", "board", "validate")
    assert (ran.status, len(ran.json["problems"])) == (1, 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("workflow.yml", KANBAN.encode()),
        (
            "workflow.yaml",
            b"\xef\xbb\xbf" + KANBAN.replace("\n", "\r\n").replace("true", "True").encode(),
        ),
        ("workflow.json", b"\xef\xbb\xbf" + json.dumps(parse(KANBAN), indent="\t").encode()),
    ],
)
def test_the_file_as_people_save_it(local, name, content):
    local.write(f".treadle/{name}", content)
    assert local.client().task_add("First")["status"] == "new"


def test_two_workflow_files_are_refused(local):
    for name in ("yaml", "yml"):
        local.write(f".treadle/workflow.{name}", KANBAN)
    with refused("invalid_workflow"):
        local.client().task_list()


def test_a_custom_workflow_governs_moves_and_claims(world):
    world.write(".treadle/workflow.yaml", KANBAN)
    (task,), ann = world.add(), world.client("ann")
    with refused("invalid_transition") as caught:
        ann.task_update(task, status="done", force=True, reason="force is for claims")
    assert caught.value.details == {"allowed": ["planning"]}
    assert ann.claim(task)["task"]["status"] == "planning"
    assert ann.release(task, done=True)["task"]["status"] == "reviewing"
    assert world.client("bob").task_update(task, status="testing")["assignee"] == "bob"
    assert world.client("bob").release(task, done=True)["task"]["status"] == "testing"


def test_a_task_created_in_an_active_status_is_its_creators(world):
    world.write(
        ".treadle/workflow.yaml", "statuses: [{id: open, active: true}, {id: shut, terminal: true}]"
    )
    assert world.client("ann").task_add("Mine")["assignee"] == "ann"


def test_a_drifted_task_is_reported_and_may_go_anywhere(world):
    (task,), operator = world.add(), world.client()
    world.write(".treadle/workflow.yaml", KANBAN)
    assert [(p["code"], p["task"]) for p in operator.board_validate()["problems"]] == [
        ("drifted", task)
    ]
    assert operator.board()["columns"][-1]["drifted"]
    assert operator.task_list()["total"] == 1
    operator.task_update(task, status="done")
    assert operator.board_validate()["ok"]


def test_only_the_main_checkout_sets_the_workflow_and_removing_it_restores_the_default(world):
    side = world.worktree("side")
    world.write(".treadle/workflow.yaml", "statuses: [sneaky, done]", side)
    assert world.client(folder=side).task_add("One")["status"] == "backlog"
    file = world.write(".treadle/workflow.yaml", KANBAN)
    assert world.client(folder=side).task_add("Two")["status"] == "new"
    assert world.client(folder=world.root, project="shop").task_add("Three")["status"] == "new"
    file.unlink()
    assert world.client(folder=side).task_add("Four")["status"] == "backlog"


def test_a_clone_without_the_file_leaves_the_workflow_alone(world):
    world.git("clone", "--quiet", str(world.repo), str(world.root / "clone"))
    world.write(".treadle/workflow.yaml", KANBAN)
    world.add()
    assert world.client(folder=world.root / "clone").task_add("Two")["status"] == "new"


def test_board_init_writes_the_file_once(local):
    assert Path(local.ok("board", "init")["path"]) == local.repo / ".treadle/workflow.yaml"
    assert local.ok("board", "validate")["ok"]
    assert local.cli("board", "init").status == 3


def test_a_claim_starts_a_task_from_any_queue_before_the_work(local):
    local.write(".treadle/workflow.yaml", "statuses: [backlog, todo, doing, review, done]")
    (task,), ann = local.add(), local.client("ann")
    ann.task_update(task, status="todo")
    assert ann.claim(task)["task"]["status"] == "doing"
    assert ann.release(task, let_go=True)["task"]["ready"]
    assert "on_claim is doing" in local.cli("board", "validate").out
