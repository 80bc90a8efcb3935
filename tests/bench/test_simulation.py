from contextlib import closing

import pytest

from support import bench

with bench.importable():
    from sim.agents import Crew
    from sim.governed import Governed
    from sim.judge import judge
    from sim.scenario import DEFECT, DIES, MINUTE, PARTIAL, Assumptions, Fate, Scenario, Task
    from sim.todo import Disciplined, Todo

FAULTS = (
    "stranded tasks",
    "tasks wrongly called done",
    "duplicated tasks",
    "merge conflicts",
    "overwritten edits",
    "broken commits on main",
)


class Staged(Scenario):
    """Each task is its files, its minutes and the fault of every try. Only one file is foreseen."""

    def __init__(self, *tasks, is_tested=False, **assumed):
        super().__init__(1, Assumptions(tasks=len(tasks), modules=5, poll=10 * MINUTE, **assumed))
        self.faults = {}
        for name, (files, minutes, fault) in zip(list(self.tasks), tasks, strict=True):
            paths = [self.modules[number] for number in files]
            sections = dict.fromkeys(paths, 0)
            self.tasks[name] = Task(name, sections, (paths[0],), is_tested, minutes * MINUTE)
            self.faults[name] = fault

    def fate(self, task, attempt):
        return Fate(self.faults[task.id], 0)


def counts(kind, scenario, folder, forks):
    shared = {"forks": forks} if kind is Governed else {}
    with closing(kind(folder, scenario, **shared)) as arm:
        return judge(arm.project, scenario, Crew(arm).run())


@pytest.mark.parametrize("kind", [Todo, Disciplined, Governed])
def test_the_judge_sees_each_kind_of_fault_in_every_arm(kind, tmp_path, forks):
    scenario = Staged(
        ([0], 75, DIES),  # and is silent for long enough to be taken over first
        ([1], 5, None),
        ([2, 1], 30, None),  # meets the one before it, and drops its line
        ([3], 5, DEFECT),
        agents=4,
        botches=1,
        stagger=40,
        heartbeat=90 * MINUTE,
        deadline=80 * MINUTE,
    )
    found = counts(kind, scenario, tmp_path, forks)
    assert [fault for fault in FAULTS if not found[fault]] == []
    assert (found["tasks finished"], found["overwritten edits"]) == (1, 1)


@pytest.mark.parametrize(("kind", "broken"), [(Todo, 1), (Disciplined, 0), (Governed, 0)])
def test_only_a_gate_keeps_half_done_work_that_has_a_test_off_main(kind, broken, tmp_path, forks):
    scenario = Staged(([0, 1], 5, PARTIAL), is_tested=True, agents=1, deadline=20 * MINUTE)
    found = counts(kind, scenario, tmp_path, forks)
    assert found["tasks wrongly called done"] == found["  that the check catches"] == broken
    assert found["stranded tasks"] == 1 - broken


def test_the_program_counts_no_fault_where_there_is_no_cause():
    calm = ["tasks=3", "agents=1", "dies=0", "hangs=0", "lies=0"]
    printed = bench.run("simulation.py", "--arms", "todo", "--seeds", "1", "--set", *calm)
    rows = {line[:28].strip(): line.split()[-2:] for line in printed.splitlines()[2:]}
    assert [rows[fault] for fault in FAULTS] == [["0.0", "(0-0)"]] * len(FAULTS)
    assert rows["tasks finished"] == ["3.0", "(3-3)"]
