"""A workflow: the statuses of a board and the moves between them."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEFAULT = {
    "name": "default",
    "initial": "backlog",
    "statuses": [
        {"id": "backlog", "label": "Backlog"},
        {"id": "running", "label": "Running", "active": True},
        {"id": "review", "label": "Review"},
        {"id": "done", "label": "Done", "terminal": True},
        {"id": "cancelled", "label": "Cancelled", "terminal": True, "failure": True},
    ],
    "transitions": {
        "backlog": ["running", "review", "done", "cancelled"],
        "running": ["backlog", "review", "done", "cancelled"],
        "review": ["backlog", "running", "done", "cancelled"],
        "done": ["backlog", "running", "review"],
        "cancelled": ["backlog"],
    },
    "on_claim": "running",
    "on_release": "backlog",
    "on_done": "review",
    "on_merge": "done",
}


class Workflow:
    """A board's statuses and transitions, from a definition that `workflow_file` completed."""

    def __init__(self, definition: dict[str, Any]) -> None:
        self.definition = definition
        statuses = definition["statuses"]
        self.labels: dict[str, str] = {status["id"]: status["label"] for status in statuses}
        self.statuses = list(self.labels)
        self.active = [status["id"] for status in statuses if status.get("active")]
        self.terminal = [status["id"] for status in statuses if status.get("terminal")]
        self.failures = [status["id"] for status in statuses if status.get("failure")]
        self.successes = [status for status in self.terminal if status not in self.failures]
        self.initial: str = definition["initial"]
        self.on_claim: str = definition["on_claim"]
        self.on_release: str = definition["on_release"]
        self.on_done: str = definition["on_done"]
        self.on_merge: str = definition["on_merge"]
        self.waiting = list(dict.fromkeys([self.initial, self.on_release]))
        """The statuses in which work waits for someone to take it."""

    @classmethod
    def from_json(cls, text: str | None) -> Workflow:
        """Build the workflow from its stored definition, or the default one from None."""
        return cls(json.loads(text) if text else DEFAULT)

    def next_statuses(self, status: str) -> list[str]:
        """Return the statuses that a task may move to. From an undeclared one, all of them."""
        if status not in self.labels:
            return self.statuses
        return list(self.definition["transitions"].get(status, []))

    def is_protected(self, status: str) -> bool:
        """Return whether a claim keeps others from moving or editing a task in this status."""
        return status in self.active or status == self.on_claim

    def is_in_progress(self, status: str) -> bool:
        """Return whether a task in this status is being worked on, not waiting or submitted."""
        return status == self.on_claim or (status in self.active and not self.is_submitted(status))

    def is_unfinished(self, status: str) -> bool:
        return status in self.waiting or self.is_in_progress(status)

    def is_unstarted(self, status: str) -> bool:
        """Return whether a claim should start a task in this status, moving it to `on_claim`."""
        earlier = self.statuses[: self.statuses.index(self.on_claim)]
        is_queued = status in earlier and status not in self.active + self.terminal
        return status != self.on_claim and (status in self.waiting or is_queued)

    def is_submitted(self, status: str) -> bool:
        """Return whether the status is `on_done` or later, where `on_done` is not terminal."""
        later = self.statuses[self.statuses.index(self.on_done) :]
        return self.on_done not in self.terminal and status in later

    def is_review(self, status: str) -> bool:
        """Return whether a task in this status is submitted, and still open."""
        return self.is_submitted(status) and status not in self.terminal

    def enters_review(self, old_status: str, status: str) -> bool:
        """Return whether a move between these statuses hands a task in."""
        was_before = not self.is_submitted(old_status) and old_status not in self.terminal
        return was_before and self.is_review(status)
