"""The arms without Treadle. The list is one file that all agents see at once, outside git."""

from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from sim.arm import WORK, Arm, Outcome, Pause
from sim.project import Checkout
from sim.scenario import Scenario, Task

FREE, TAKEN, DONE = "todo", "taken", "done"


class Mark(NamedTuple):
    """A task's line in the TODO file."""

    state: str = FREE
    agent: str = "-"
    at: str = "0"
    files: str = "-"


class TodoArm(Arm):
    """A plain TODO file. An agent reads it, reads it again after choosing, and marks one line."""

    title, has_gate = "TODO file", False

    def __init__(self, folder: Path, scenario: Scenario) -> None:
        super().__init__(folder, scenario)
        self._file = folder / "TODO"
        self._write(dict.fromkeys(scenario.tasks, Mark()))

    def _read(self) -> dict[str, Mark]:
        lines = map(str.split, self._file.read_text().splitlines())
        return {task: Mark(*mark) for task, *mark in lines}

    def _write(self, marks: dict[str, Mark]) -> None:
        self._file.write_text("".join(f"{task} {' '.join(mark)}\n" for task, mark in marks.items()))

    def _mark(self, task: Task, mark: Mark) -> None:
        self._write(self._read() | {task.id: mark})

    def _holds(self, agent: str, task: Task) -> bool:
        return self._read()[task.id][:2] == (TAKEN, agent)

    def _free(self) -> list[str]:
        return [task for task, mark in self._read().items() if mark.state == FREE]

    def list_free(self, agent: str) -> list[str] | None:
        return None if all(m.state == DONE for m in self._read().values()) else self._free()

    def take(self, agent: str, task: Task) -> Generator[Pause, None, bool]:
        yield WORK, self.assumptions.call
        if task.id not in self._free():
            return False
        yield WORK, self.assumptions.call
        self._mark(task, Mark(TAKEN, agent))
        return True

    def may_edit(self, agent: str, task: Task, path: str) -> bool:
        return True

    def release(self, agent: str, task: Task) -> None:
        if self._holds(agent, task):
            self._mark(task, Mark())

    def submit(self, agent: str, task: Task, checkout: Checkout) -> Outcome:
        if checkout.is_behind() or not checkout.push():
            return Outcome.BEHIND
        self._mark(task, Mark(DONE, agent))
        return Outcome.ACCEPTED


class DisciplinedArm(TodoArm):
    """A TODO file with as much of Treadle as rules and CI can give. No agent breaks a rule.

    A mark is made only if the line is still free, and carries its time and files. Agents keep off
    others' files and take over old marks. A merge queue refuses an empty change, and runs the
    check on the merged result.
    """

    title, has_gate = "TODO, rules, CI", True

    def _active_marks(self) -> dict[str, Mark]:
        return {
            task: mark
            for task, mark in self._read().items()
            if mark.state == TAKEN and self.now - float(mark.at) < self.assumptions.stale
        }

    def _reserved(self, excluding: str = "") -> set[str]:
        marks = [mark for mark in self._active_marks().values() if mark.agent != excluding]
        return {path for mark in marks for path in mark.files.split(",")}

    def _free(self) -> list[str]:
        active, reserved = self._active_marks(), self._reserved()
        return [
            task
            for task, mark in self._read().items()
            if mark.state != DONE and task not in active and reserved.isdisjoint(self.needs[task])
        ]

    def _hold(self, agent: str, task: Task) -> None:
        self._mark(task, Mark(TAKEN, agent, str(self.now), ",".join(self.needs[task.id])))

    def take(self, agent: str, task: Task) -> Generator[Pause, None, bool]:
        yield WORK, self.assumptions.call
        if is_free := task.id in self._free():
            self._hold(agent, task)
        return is_free

    def renew(self, agent: str, task: Task) -> None:
        if self._holds(agent, task):
            self._mark(task, self._read()[task.id]._replace(at=str(self.now)))

    def may_edit(self, agent: str, task: Task, path: str) -> bool:
        if is_allowed := self._holds(agent, task) and path not in self._reserved(excluding=agent):
            self._hold(agent, task)
        return is_allowed

    def submit(self, agent: str, task: Task, checkout: Checkout) -> Outcome:
        if not self._holds(agent, task):
            return Outcome.LOST
        if not checkout.pull():
            checkout.git("merge", "--abort")
            return Outcome.BEHIND
        if checkout.succeeds("diff", "--quiet", "main") or checkout.failures():
            return Outcome.SENT_BACK
        return super().submit(agent, task, checkout)
