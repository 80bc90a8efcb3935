"""How a door follows a worker that runs in its process."""

from collections.abc import Mapping
from typing import Any, TypedDict


class AtWork(TypedDict):
    run: str
    task: str
    title: str
    state: str
    activity: str
    since: int


class Watcher:
    """It is called from the main thread. This one shows nothing."""

    def begin(self, orders: Mapping[str, Any]) -> None:
        """The tasks, permissions and limits of `work`, before it starts anything."""

    def say(self, run: str | None, text: str) -> None:
        """Something has happened, to this run or to the worker."""

    def tick(self, at_work: list[AtWork], outcomes: list[str], spent_usd: float) -> None:
        """How things stand, at least once a second."""
