"""Tests that the simulation counts each kind of problem, and only when it occurs."""

from contextlib import closing

import pytest

from support import bench

with bench.importable():
    from sim.agents import Simulator
    from sim.scenario import DEFECT, DIES, MINUTE, PARTIAL, Assumptions, Behaviour, Scenario, Task
    from sim.scoring import score
    from sim.todo import DisciplinedArm, TodoArm
    from sim.with_treadle import TreadleArm

PROBLEMS = (
    "stranded tasks",
    "tasks wrongly called done",
    "duplicated tasks",
    "merge conflicts",
    "overwritten edits",
    "broken commits on main",
)


class FixedScenario(Scenario):
    """Tasks given as (files, minutes, the fault of every attempt). Only one file is foreseen."""

    def __init__(self, *tasks, is_tested=False, **assumptions):
        super().__init__(
            1, Assumptions(tasks=len(tasks), modules=5, poll=10 * MINUTE, **assumptions)
        )
        self.faults = {}
        for name, (files, minutes, fault) in zip(list(self.tasks), tasks, strict=True):
            paths = [self.modules[number] for number in files]
            sections = dict.fromkeys(paths, 0)
            self.tasks[name] = Task(name, sections, (paths[0],), is_tested, minutes * MINUTE)
            self.faults[name] = fault

    def behaviour(self, task, attempt):
        return Behaviour(self.faults[task.id], 0)


def simulate(kind, scenario, folder, forks):
    shared = {"forks": forks} if kind is TreadleArm else {}
    with closing(kind(folder, scenario, **shared)) as arm:
        return score(arm.project, scenario, Simulator(arm).run())


@pytest.mark.slow
@pytest.mark.parametrize("kind", [TodoArm, DisciplinedArm, TreadleArm])
def test_each_kind_of_problem_is_counted_in_every_arm(kind, tmp_path, forks):
    scenario = FixedScenario(
        ([0], 75, DIES),  # and is silent for long enough to be taken over first
        ([1], 5, None),
        ([2, 1], 30, None),  # conflicts with the previous task, and drops its line
        ([3], 5, DEFECT),
        agents=4,
        botches=1,
        stagger=40,
        heartbeat=90 * MINUTE,
        deadline=80 * MINUTE,
    )
    found = simulate(kind, scenario, tmp_path, forks)
    assert [problem for problem in PROBLEMS if not found[problem]] == []
    assert (found["tasks finished"], found["overwritten edits"]) == (1, 1)


@pytest.mark.parametrize(("kind", "broken"), [(TodoArm, 1), (DisciplinedArm, 0), (TreadleArm, 0)])
def test_only_a_gate_keeps_half_done_work_that_has_a_test_off_main(kind, broken, tmp_path, forks):
    scenario = FixedScenario(([0, 1], 5, PARTIAL), is_tested=True, agents=1, deadline=20 * MINUTE)
    found = simulate(kind, scenario, tmp_path, forks)
    assert found["tasks wrongly called done"] == found["  that the check catches"] == broken
    assert found["stranded tasks"] == 1 - broken


def test_the_program_counts_no_problem_when_no_fault_is_injected():
    no_faults = ["tasks=3", "agents=1", "dies=0", "hangs=0", "lies=0"]
    printed = bench.run("simulation.py", "--arms", "todo", "--seeds", "1", "--set", *no_faults)
    rows = {line[:28].strip(): line.split()[-2:] for line in printed.splitlines()[2:]}
    assert [rows[problem] for problem in PROBLEMS] == [["0.0", "(0-0)"]] * len(PROBLEMS)
    assert rows["tasks finished"] == ["3.0", "(3-3)"]
