"""The script that every arm's agents follow, and the simulated clock that interleaves them.

Only one agent acts at a time. So races arise only at the script's pauses, and do not depend on the
machine's speed.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Generator
from typing import NamedTuple

from sim.arm import WAIT, WORK, Arm, Outcome, Pause
from sim.project import BAD, GOOD, Checkout, line_of
from sim.scenario import DEFECT, DIES, HANGS, LIES, NOTHING, PARTIAL, Behaviour, Task

START, DONE, GIVES_UP = "start", "done", "leave"


class Action(NamedTuple):
    """An entry in the log of what the agents did."""

    at: float
    agent: str
    kind: str
    """START and then DONE, GIVES_UP, DIES or HANGS; or WORK or WAIT, for `seconds`."""
    task: str = ""
    seconds: float = 0


class _Stopped(Exception):
    """The end of an agent's work on a task. Its argument is the kind of action to log."""


class Simulator:
    """A discrete-event simulation of all the agents of one arm."""

    def __init__(self, arm: Arm) -> None:
        self.arm, self.scenario, self.assumptions = arm, arm.scenario, arm.assumptions
        self.log: list[Action] = []
        self._attempts: Counter[str] = Counter()
        self._conflicts: Counter[str] = Counter()
        self._by_line = {line_of(task): task for task in self.scenario.tasks.values()}

    def _edit(
        self, agent: str, checkout: Checkout, task: Task, path: str, state: str = GOOD
    ) -> Generator[Pause, None, None]:
        if path not in self.arm.needs[task.id]:
            self.arm.needs[task.id].append(path)
        since = self.arm.now
        while not self.arm.may_edit(agent, task, path):
            if self.arm.now - since >= self.assumptions.blocked:
                self.arm.release(agent, task)
                raise _Stopped(GIVES_UP)
            yield WAIT, self.assumptions.poll
        checkout.edit(task, path, state)
        self.arm.after_edit(agent, path)

    def _write(
        self, agent: str, checkout: Checkout, task: Task, behaviour: Behaviour, seconds: float
    ) -> Generator[Pause, None, None]:
        for number, path in enumerate(task.sections):
            beats, rest = divmod(seconds / len(task.sections), self.assumptions.heartbeat)
            for _ in range(int(beats)):
                yield WORK, self.assumptions.heartbeat
                self.arm.renew(agent, task)
            yield WORK, rest
            if behaviour.fault in (DIES, HANGS) and number == behaviour.after:
                raise _Stopped(behaviour.fault)
            is_last = number == len(task.sections) - 1
            if behaviour.fault == NOTHING:
                return
            if not (is_last and behaviour.fault == PARTIAL):
                state = BAD if is_last and behaviour.fault == DEFECT else GOOD
                yield from self._edit(agent, checkout, task, path, state)
        if task.is_tested:
            checkout.add_test(task)
        checkout.commit(f"Do {task.id}")

    def _pull(self, checkout: Checkout, task: Task) -> Generator[Pause, None, None]:
        yield WORK, self.assumptions.call
        if not checkout.pull():
            yield WORK, self.assumptions.resolve
            self._conflicts[task.id] += 1
            drops = self.scenario.drops_other_side(task, self._conflicts[task.id])
            checkout.resolve(drop_theirs=drops)

    def _check(self, checkout: Checkout) -> Generator[Pause, None, None]:
        yield WORK, self.assumptions.check
        if failures := checkout.failures():
            yield WORK, self.assumptions.mend
            for path, line in failures:
                checkout.edit(self._by_line[line], path)
            checkout.commit("Fix the tests")

    def _deliver(
        self, agent: str, checkout: Checkout, task: Task, behaviour: Behaviour
    ) -> Generator[Pause, None, Outcome]:
        outcome = Outcome.BEHIND
        while outcome == Outcome.BEHIND:
            yield from self._pull(checkout, task)
            if behaviour.fault not in LIES:
                yield from self._check(checkout)
            yield WORK, self.assumptions.call
            if self.arm.has_gate:
                yield WAIT, self.assumptions.check
                if checkout.is_behind():  # the merged result is checked too
                    yield WAIT, self.assumptions.check
            outcome = self.arm.submit(agent, task, checkout)
        return outcome

    def _work_on(self, agent: str, checkout: Checkout, task: Task) -> Generator[Pause, None, str]:
        """Work on a task, and return the kind of action that ended the work."""
        checkout.begin(f"{task.id}-{self._attempts[task.id]}")
        seconds, outcome = task.seconds, Outcome.SENT_BACK
        try:
            while outcome == Outcome.SENT_BACK:
                self._attempts[task.id] += 1
                behaviour = self.scenario.behaviour(task, self._attempts[task.id])
                yield from self._write(agent, checkout, task, behaviour, seconds)
                outcome = yield from self._deliver(agent, checkout, task, behaviour)
                seconds = task.seconds * self.assumptions.rework
        except _Stopped as stopped:
            return str(stopped)
        return DONE if outcome == Outcome.ACCEPTED else GIVES_UP

    def _session(self, agent: str) -> Generator[Pause, None, bool]:
        """Run one agent's session, and return whether the agent died or hung."""
        arm, checkout = self.arm, self.arm.project.worktree(agent)
        arm.start_session(agent, checkout)
        idle_since = arm.now
        while arm.now - idle_since < self.assumptions.patience:
            if (free := arm.list_free(agent)) is None:
                break
            task = self.scenario.tasks[free[0]] if free else None
            if not (task and (yield from arm.take(agent, task))):
                yield WAIT, self.assumptions.call if task else self.assumptions.poll
                continue
            self.log.append(Action(arm.now, agent, START, task.id))
            end = yield from self._work_on(agent, checkout, task)
            self.log.append(Action(arm.now, agent, end, task.id))
            if end == DIES:
                arm.kill(agent)
            if end in (DIES, HANGS):
                return True
            idle_since = arm.now
        return False

    def _slot(self, slot: str) -> Generator[Pause, None, None]:
        """Run one session after another, replacing each agent that dies or hangs."""
        for number in itertools.count(1):
            if not (yield from self._session(f"{slot}.{number}")):
                return
            yield WAIT, self.assumptions.restart

    def run(self) -> list[Action]:
        names = [f"agent{n}" for n in range(1, self.assumptions.agents + 1)]
        slots = {name: self._slot(name) for name in names}
        due = sorted(
            (self.scenario.rng_for(n).uniform(0, self.assumptions.stagger), n) for n in names
        )
        while due and due[0][0] < self.assumptions.deadline:
            self.arm.now, name = heapq.heappop(due)
            if pause := next(slots[name], None):
                kind, seconds = pause
                self.log.append(Action(self.arm.now, name, kind, seconds=seconds))
                heapq.heappush(due, (self.arm.now + seconds, name))
        return self.log
