"""A command in an imported file or a backup is taken only with the operator's consent."""

import json

import pytest

from support.team import Team
from support.world import refused
from treadle.board import fields

BOTH = {"checks": ["make a", "make b", "make c"], "hidden_checks": ["sh <<END\n  zebra\nEND"]}
NONE = {"checks": [], "hidden_checks": []}


def commands(client, task="1"):
    return {name: client.task_show(task)[name] for name in BOTH}


@pytest.fixture
def source(local):
    """The operator of another store, whose first task has both kinds of check."""
    client = local.client(folder=local.make_repo("elsewhere/shop"), home=local.root / "other")
    client._executor.home.database_url = None
    client.init()
    client.task_add("Checked", **BOTH)
    return client


def export(local, client, name="out.jsonl", **options):
    return client.board_export(str(local.root / name), **options)["path"]


def test_commands_are_shown_and_left_out_until_the_flag_is_given(world, source):
    path, operator = export(world, source), world.client()
    printed = " ".join(world.cli("import", path).out.split())
    assert [w for w in ("--with-checks", *BOTH["checks"], "zebra") if w not in printed] == []
    assert commands(operator) == NONE
    assert world.ok("import", path, "--with-checks")["updated"] == 1
    assert commands(operator) == BOTH
    assert operator.board_import(path)["warnings"] == []
    source.task_update("1", checks=["make d"])
    assert len(operator.board_import(export(world, source))["warnings"]) == 1
    assert commands(operator) == BOTH
    assert operator.board_import(path, with_checks=True)["warnings"] == []
    assert commands(operator) == BOTH | {"checks": ["make d"]}


def test_an_agent_imports_no_command_and_is_shown_no_hidden_one(local, source):
    path, ana = export(local, source), local.client("ana")
    with refused("operator_only"):
        ana.board_import(path, with_checks=True)
    result = ana.board_import(path)
    assert len(result["warnings"]) == 4
    assert "zebra" not in json.dumps(result)
    assert commands(local.client()) == NONE


def test_a_kanban_header_needs_the_flag_too(local, source):
    path, operator = export(local, source, "kanban", format="kanban"), local.client()
    assert {w["code"] for w in operator.board_import(path)["warnings"]} == {"checks_left_out"}
    assert commands(operator) == NONE


def _rewrite(path, **changes):
    with open(path) as file:
        lines = [json.loads(line) for line in file]
    lines[1] |= changes | {"updated": "2099-01-01T00:00:00Z"}
    with open(path, "w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


def test_an_import_over_a_task_neither_removes_its_checks_nor_finishes_it(local):
    local.add(**BOTH)
    ana, operator = local.client("ana"), local.client()
    path = export(local, ana)
    _rewrite(path, status="done", **NONE)
    assert [each["code"] for each in ana.board_import(path)["skipped"]] == ["checks_owed"]
    _rewrite(path, status="todo", priority=0)
    assert operator.board_import(path, with_checks=True)["updated"] == 1
    assert commands(operator) == BOTH


def test_a_command_past_the_limit_is_neither_cut_nor_moved_to_the_body(local, source):
    path, operator = export(local, source), local.client()
    _rewrite(path, hidden_checks=["zebra " * fields.MAX_COMMAND])
    (warning,) = operator.board_import(path, with_checks=True)["warnings"]
    assert warning["code"] == "checks_too_long"
    assert "zebra" not in json.dumps(operator.task_show("1"))


def test_only_the_operator_restores_them(world, source):
    path = source.backup(str(world.root / "backup.db"))["path"]
    env = {"TREADLE_HOME": str(world.root / "new"), "TREADLE_DATABASE_URL": ""}
    ran = world.cli("--json", "--as", "ana", "restore", path, env=env)
    assert ran.json["error"]["code"] == "operator_only"
    world.ok("restore", path, env=env)
    task = world.ok("--project", "shop", "task", "show", "1", env=env)
    assert {name: task[name] for name in BOTH} == BOTH


@pytest.mark.slow
def test_a_hub_follows_the_same_rule(local, source):
    path, machine = export(local, source), Team(local).machine("boss", "operator")
    assert len(machine.ok("import", path)["warnings"]) == 4
    assert commands(local.client()) == NONE
    machine.ok("import", path, "--with-checks")
    assert commands(local.client()) == BOTH
