"""The callbacks with which an interface shows the progress of a worker in its process."""

from collections.abc import Mapping
from typing import Any, TypedDict


class ActiveRun(TypedDict):
    """A run that the worker is driving now."""

    run: str
    task: str
    title: str
    state: str
    activity: str
    since: int


class ProgressReporter:
    """A receiver of a worker's progress, on the main thread. This base class shows nothing."""

    def begin(self, options: Mapping[str, Any]) -> None:
        """Report the tasks, permissions and limits of `work`, before it starts anything."""

    def notify(self, run: str | None, text: str) -> None:
        """Report an event of this run, or of the worker if `run` is None."""

    def tick(self, at_work: list[ActiveRun], outcomes: list[str], spent_usd: float) -> None:
        """Report the current state. It is called at least once a second."""
