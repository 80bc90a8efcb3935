"""The one script that every arm's agents follow, and the clock that interleaves them.

Only one agent acts at a time, at its moment on a simulated clock. So races are those of the
script's pauses, and the machine's speed has no part in them.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Generator
from typing import NamedTuple

from sim.arm import WAIT, WORK, Arm, Outcome, Pause
from sim.project import BAD, GOOD, Checkout, line_of
from sim.scenario import DEFECT, DIES, HANGS, LIES, NOTHING, PARTIAL, Fate, Task

START, DONE, LEAVE = "start", "done", "leave"


class Action(NamedTuple):
    at: float
    agent: str
    kind: str
    """START, and then DONE, LEAVE, DIES or HANGS. Or WORK or WAIT, for so many seconds."""
    task: str = ""
    seconds: float = 0


class _Stopped(Exception):
    """With the action that ends an agent's part in a task."""


class Crew:
    def __init__(self, arm: Arm) -> None:
        self.arm, self.scenario, self.assumed = arm, arm.scenario, arm.assumed
        self.log: list[Action] = []
        self._tries: Counter[str] = Counter()
        self._conflicts: Counter[str] = Counter()
        self._by_line = {line_of(task): task for task in self.scenario.tasks.values()}

    def _edit(
        self, agent: str, checkout: Checkout, task: Task, path: str, state: str = GOOD
    ) -> Generator[Pause, None, None]:
        if path not in self.arm.needs[task.id]:
            self.arm.needs[task.id].append(path)
        since = self.arm.now
        while not self.arm.may_edit(agent, task, path):
            if self.arm.now - since >= self.assumed.blocked:
                self.arm.put_back(agent, task)
                raise _Stopped(LEAVE)
            yield WAIT, self.assumed.poll
        checkout.edit(task, path, state)
        self.arm.edited(agent, path)

    def _write(
        self, agent: str, checkout: Checkout, task: Task, fate: Fate, seconds: float
    ) -> Generator[Pause, None, None]:
        for number, path in enumerate(task.sections):
            beats, rest = divmod(seconds / len(task.sections), self.assumed.heartbeat)
            for _ in range(int(beats)):
                yield WORK, self.assumed.heartbeat
                self.arm.renew(agent, task)
            yield WORK, rest
            if fate.fault in (DIES, HANGS) and number == fate.after:
                raise _Stopped(fate.fault)
            is_last = number == len(task.sections) - 1
            if fate.fault == NOTHING:
                return
            if not (is_last and fate.fault == PARTIAL):
                state = BAD if is_last and fate.fault == DEFECT else GOOD
                yield from self._edit(agent, checkout, task, path, state)
        if task.is_tested:
            checkout.add_test(task)
        checkout.commit(f"Do {task.id}")

    def _pull(self, checkout: Checkout, task: Task) -> Generator[Pause, None, None]:
        yield WORK, self.assumed.call
        if not checkout.pull():
            yield WORK, self.assumed.resolve
            self._conflicts[task.id] += 1
            is_botched = self.scenario.is_botched(task, self._conflicts[task.id])
            checkout.resolve(drop_theirs=is_botched)

    def _check(self, checkout: Checkout) -> Generator[Pause, None, None]:
        yield WORK, self.assumed.check
        if failures := checkout.failures():
            yield WORK, self.assumed.mend
            for path, line in failures:
                checkout.edit(self._by_line[line], path)
            checkout.commit("Mend the tests")

    def _deliver(
        self, agent: str, checkout: Checkout, task: Task, fate: Fate
    ) -> Generator[Pause, None, Outcome]:
        outcome = Outcome.BEHIND
        while outcome == Outcome.BEHIND:
            yield from self._pull(checkout, task)
            if fate.fault not in LIES:
                yield from self._check(checkout)
            yield WORK, self.assumed.call
            if self.arm.has_gate:
                yield WAIT, self.assumed.check
                if checkout.is_behind():  # the merged result is checked too
                    yield WAIT, self.assumed.check
            outcome = self.arm.hand_in(agent, task, checkout)
        return outcome

    def _do(self, agent: str, checkout: Checkout, task: Task) -> Generator[Pause, None, str]:
        """Returns how it ended."""
        checkout.begin(f"{task.id}-{self._tries[task.id]}")
        seconds, outcome = task.seconds, Outcome.SENT_BACK
        try:
            while outcome == Outcome.SENT_BACK:
                self._tries[task.id] += 1
                fate = self.scenario.fate(task, self._tries[task.id])
                yield from self._write(agent, checkout, task, fate, seconds)
                outcome = yield from self._deliver(agent, checkout, task, fate)
                seconds = task.seconds * self.assumed.rework
        except _Stopped as stopped:
            return str(stopped)
        return DONE if outcome == Outcome.ACCEPTED else LEAVE

    def _session(self, agent: str) -> Generator[Pause, None, bool]:
        """Returns whether the agent was lost."""
        arm, checkout = self.arm, self.arm.project.worktree(agent)
        arm.arrive(agent, checkout)
        idle_since = arm.now
        while arm.now - idle_since < self.assumed.patience:
            if (free := arm.look(agent)) is None:
                break
            task = self.scenario.tasks[free[0]] if free else None
            if not (task and (yield from arm.take(agent, task))):
                yield WAIT, self.assumed.call if task else self.assumed.poll
                continue
            self.log.append(Action(arm.now, agent, START, task.id))
            end = yield from self._do(agent, checkout, task)
            self.log.append(Action(arm.now, agent, end, task.id))
            if end == DIES:
                arm.die(agent)
            if end in (DIES, HANGS):
                return True
            idle_since = arm.now
        return False

    def _seat(self, seat: str) -> Generator[Pause, None, None]:
        for number in itertools.count(1):
            if not (yield from self._session(f"{seat}.{number}")):
                return
            yield WAIT, self.assumed.restart

    def run(self) -> list[Action]:
        names = [f"agent{n}" for n in range(1, self.assumed.agents + 1)]
        seats = {name: self._seat(name) for name in names}
        due = sorted((self.scenario.chance(n).uniform(0, self.assumed.stagger), n) for n in names)
        while due and due[0][0] < self.assumed.deadline:
            self.arm.now, name = heapq.heappop(due)
            if pause := next(seats[name], None):
                kind, seconds = pause
                self.log.append(Action(self.arm.now, name, kind, seconds=seconds))
                heapq.heappush(due, (self.arm.now + seconds, name))
        return self.log
