"""The interface of the experiment's arms, each of which is one way of sharing work."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from enum import Enum
from pathlib import Path
from typing import ClassVar

from sim import project
from sim.project import Checkout
from sim.scenario import Scenario, Task

WORK, WAIT = "work", "wait"
Pause = tuple[str, float]
"""WORK or WAIT, and the seconds that an agent spends on it. Other agents act meanwhile."""


class Outcome(Enum):
    """The result of submitting work."""

    ACCEPTED = "accepted"
    BEHIND = "main has moved, so pull again"
    SENT_BACK = "a gate rejected the work"
    LOST = "the task is now another's, or waits for the operator"


class Arm(ABC):
    """The operations that differ between one way of sharing work and another."""

    title: ClassVar[str]
    has_gate: ClassVar[bool]
    files: ClassVar[dict[str, str]] = {}
    """The files that it adds to the repository."""

    def __init__(self, folder: Path, scenario: Scenario) -> None:
        self.scenario, self.assumptions = scenario, scenario.assumptions
        self.project = project.create(folder / "shop", scenario, self.files)
        self.now = 0.0
        self.needs = {task.id: list(task.foreseen) for task in scenario.tasks.values()}
        """The files that each task is known to need, including any found by earlier attempts."""

    def close(self) -> None:  # noqa: B027
        """Stop the processes that the arm has started."""

    def start_session(self, agent: str, checkout: Checkout) -> None:  # noqa: B027
        """Start an agent's session."""

    def kill(self, agent: str) -> None:  # noqa: B027
        """Kill an agent's process."""

    @abstractmethod
    def list_free(self, agent: str) -> list[str] | None:
        """Return the tasks that the agent could take, in order, or None once no task is open."""

    @abstractmethod
    def take(self, agent: str, task: Task) -> Generator[Pause, None, bool]:
        """Try to take a task, and return whether the agent got it."""

    def renew(self, agent: str, task: Task) -> None:  # noqa: B027
        """Record that the agent is still working."""

    @abstractmethod
    def may_edit(self, agent: str, task: Task, path: str) -> bool:
        """Return whether the agent may edit the file now."""

    def after_edit(self, agent: str, path: str) -> None:  # noqa: B027
        """Record that the agent has changed the file."""

    @abstractmethod
    def release(self, agent: str, task: Task) -> None:
        """Give up an unfinished task."""

    @abstractmethod
    def submit(self, agent: str, task: Task, checkout: Checkout) -> Outcome:
        """Try to get finished work onto main."""
