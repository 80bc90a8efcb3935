from support.api import Api
from support.kanban import TAKEN_OVER, make, task
from support.world import refused
from treadle.import_export.formats.kanban_checks import KanbanReport
from treadle.platform import system
from treadle.util.text import iso_timestamp


def found(findings):
    return [(code, id) for code, id, _ in findings]


def test_every_problem_is_listed(tmp_path):
    tasks = {1: task(1, "working"), 2: task(2, "limbo"), 3: task(3, "done", "assignee: ana")}
    tasks |= {4: task(1), 5: task(5)[:20], 6: task(6, more="a: " + "[" * 99), 7: "Prose."}
    folder = make(tmp_path, tasks | {8: task(8).replace("T-", "t-")})
    (folder / "counter.json").write_text('{"next": 8}')
    report = KanbanReport(str(folder), 1)
    assert found(report.problems) == [
        ("drifted", "T-0002"),
        ("terminal_assigned", "T-0003"),
        ("id_mismatch", "T-0004"),
        *(("unreadable_task", f"T-000{number}") for number in (5, 6, 7)),
        ("id_mismatch", "T-0008"),
        ("counter_low", None),
    ]
    assert not report.warnings
    for harmless in ('{"next": 9}', "{", "[1]"):
        (folder / "counter.json").write_text(harmless)
        assert ("counter_low", None) not in found(KanbanReport(str(folder), 1).problems)


def test_tasks_are_checked_even_without_a_valid_workflow(tmp_path):
    folder = make(tmp_path, {1: task(2)}, workflow=None)
    mismatch = ("id_mismatch", "T-0001")
    assert found(KanbanReport(str(folder), 0).problems) == [("no_workflow", None), mismatch]
    make(tmp_path, {}, "statuses: [a, a, b]\ninitial: c")
    problems = found(KanbanReport(str(folder), 0).problems)
    assert (set(problems[:-1]), problems[-1]) == ({("invalid_workflow", None)}, mismatch)


def test_a_claim_ages_from_its_assignment_or_else_from_the_last_change(tmp_path):
    now, old = iso_timestamp(system.now()), "2026-02-01T13:00:00.000Z"
    tasks = {1: task(1, more=f"assignee: ana\nupdated: {old}")}
    tasks[2] = task(2, more=f"assignee: ana\nupdated: {now}")
    tasks[7] = TAKEN_OVER.replace(f"updated: {old}", f"updated: {now}")
    report = KanbanReport(str(make(tmp_path, tasks)), 3_600_000)
    assert found(report.warnings) == [("stale_claim", "T-0001"), ("stale_claim", "T-0007")]


def test_the_command_needs_no_project_and_changes_nothing(blank):
    outside = blank.root / "outside"
    folder = make(outside, {7: TAKEN_OVER.replace("    reason: Ana is away\n", "")})

    def warnings(*options, **env):
        result = blank.ok("board", "validate", "--from", ".", *options, cwd=outside, env=env)
        assert list(result) == ["ok", "problems", "warnings", "workflow"]
        return [finding["code"] for finding in result["warnings"]]

    both = ["stale_claim", "unannotated_forced"]
    assert warnings() == warnings("--stale", "2h", PI_KANBAN_STALE_MS="0") == both
    assert warnings(PI_KANBAN_STALE_MS="0") == both[1:]
    (folder / "counter.json").write_text('{"next": 1}')
    before = {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")}
    ran = blank.cli("board", "validate", "--from", str(folder))
    assert (ran.status, "problem counter_low" in ran.out) == (1, True)
    assert before == {path: path.is_file() and path.read_bytes() for path in outside.rglob("*")}
    assert not list(blank.home.glob("*.db"))
    with refused("no_such_folder"):
        blank.client().board_validate_folder("absent")


def test_a_hub_opens_no_folder_and_a_member_checks_its_own(team):
    machine = team.machine("ana")
    folder = make(machine.repo, {1: task(1)})
    boss = Api(team.hub, team.token("boss", "operator"))
    assert boss.call("board_validate_folder", folder=str(folder)).code == "needs_machine"
    assert machine.ok("board", "validate", "--from", ".")["workflow"]["initial"] == "new"
