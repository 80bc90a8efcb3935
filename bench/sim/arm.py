"""An arm of the experiment: all that differs between one way of sharing work and another."""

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
"""Time that an agent spends, and on which of those two. Other agents act meanwhile."""


class Outcome(Enum):
    ACCEPTED = "accepted"
    BEHIND = "main has moved, so pull again"
    SENT_BACK = "a gate found fault with the work"
    OUT_OF_HAND = "the task is now another's, or waits for the operator"


class Arm(ABC):
    title: ClassVar[str]
    has_gate: ClassVar[bool]
    files: ClassVar[dict[str, str]] = {}
    """What it adds to the repository."""

    def __init__(self, folder: Path, scenario: Scenario) -> None:
        self.scenario, self.assumed = scenario, scenario.assumed
        self.project = project.create(folder / "shop", scenario, self.files)
        self.now = 0.0
        self.needs = {task.id: list(task.foreseen) for task in scenario.tasks.values()}
        """The files that each task is known to need. A find is noted for whoever comes next."""

    def close(self) -> None:  # noqa: B027
        """End what it has started."""

    def arrive(self, agent: str, checkout: Checkout) -> None:  # noqa: B027
        """A session begins."""

    def die(self, agent: str) -> None:  # noqa: B027
        """Its process is killed."""

    @abstractmethod
    def look(self, agent: str) -> list[str] | None:
        """The tasks that it could take, in order. None once no task is open."""

    @abstractmethod
    def take(self, agent: str, task: Task) -> Generator[Pause, None, bool]: ...

    def renew(self, agent: str, task: Task) -> None:  # noqa: B027
        """It is still at work."""

    @abstractmethod
    def may_edit(self, agent: str, task: Task, path: str) -> bool: ...

    def edited(self, agent: str, path: str) -> None:  # noqa: B027
        """It has changed that file."""

    @abstractmethod
    def put_back(self, agent: str, task: Task) -> None: ...

    @abstractmethod
    def hand_in(self, agent: str, task: Task, checkout: Checkout) -> Outcome: ...
