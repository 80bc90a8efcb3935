"""Hand-ins: the record of the work that an author submitted for review.

A hand-in is the journal event that released the task as done, or moved it to review.
"""

from __future__ import annotations

import re

from treadle.board.model import Board, Task
from treadle.board.work import Work
from treadle.store import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.board.workflow import Workflow

KEY = "hand_in"
"""The key of an event's data. It is False on a reviewer's release, which hands nothing in."""
REVISE = "revise"
"""The action that sends a task back. Its note is the reason."""


class HandIn:
    """A task's hand-in, and whether the task has succeeded or been sent back since."""

    def __init__(self, event: journal.Event, later: list[journal.Event], flow: Workflow) -> None:
        facts = event.data.get(KEY) or {}
        self.seq, self.at, self.note = event.seq, event.at, event.texts.get("note")
        self.author: str = facts.get("author", event.actor)
        self.handle: str = facts.get("handle", event.handle)
        self.work = Work(facts["work"], event.texts) if "work" in facts else None
        self.is_recorded: bool = facts.get("is_recorded", False)
        """Whether its code was looked for: not by earlier releases, nor from another machine."""
        self.touches: list[str] = facts.get("touches", [])
        statuses = [each.data["set"].get("status") for each in (event, *later)]
        is_accepted = any(each.kind in ("task.merge", "task.accept") for each in later)
        self.is_open = not (is_accepted or any(status in flow.successes for status in statuses))
        """Whether the task has not succeeded since."""
        self._was_sent_back = any(each.kind == f"task.{REVISE}" for each in later)
        self._workflow = flow
        ends = [each.texts.get("why") for each in later if each.kind == "task.release"]
        self.last_attempt = ends[-1] if ends else None
        """How the last run or claim since then ended, if one has."""

    def is_held_by_author(self, task: Task) -> bool:
        return task.holder is not None and task.holder.id == self.author

    def is_waiting(self, task: Task) -> bool:
        """Return whether it waits for its review."""
        flow = self._workflow
        if not self.is_open or task.status in flow.terminal:
            return False
        is_parked = task.status == review_status(flow) and task.holder is None
        return flow.is_submitted(task.status) or (is_parked and not self._was_sent_back)


def review_status(workflow: Workflow) -> str:
    """Return the status in which code waits for its merge. A workflow may have no review."""
    return workflow.on_claim if workflow.on_done in workflow.terminal else workflow.on_done


def latest(board: Board, num: int) -> HandIn | None:
    """Return a task's latest hand-in, if it has had one."""
    clause = "task = ? AND kind NOT IN ('task.note', 'task.handoff') ORDER BY seq"
    return find(journal.select(board.db, board.project, clause, num), board.workflow)


def is_hand_in(event: journal.Event, workflow: Workflow) -> bool:
    """Return whether a task's event hands it in. Those of earlier releases have no record."""
    is_move = event.kind == "task.move" and not re.match(r"run-\d", event.handle)
    is_submission = is_move and workflow.enters_review(
        event.data.get("from", ""), event.data["set"].get("status", "")
    )
    return bool(event.data.get(KEY, event.kind == "task.finish" or is_submission))


def is_in_review(board: Board, task: Task, hand_in: HandIn | None) -> bool:
    """Return whether a task waits for a review, by its status or by its hand-in."""
    return board.workflow.is_review(task.status) or bool(hand_in and hand_in.is_waiting(task))


def find(events: list[journal.Event], workflow: Workflow) -> HandIn | None:
    """Return the latest hand-in among a task's events."""
    for position, event in reversed([*enumerate(events)]):
        if is_hand_in(event, workflow):
            return HandIn(event, events[position + 1 :], workflow)
    return None


def latest_open(board: Board, num: int) -> HandIn | None:
    """Return a task's latest hand-in, unless the task has succeeded since."""
    hand_in = latest(board, num)
    return hand_in if hand_in and hand_in.is_open else None


def unmerged_work(board: Board, num: int) -> Work | None:
    """Return the code that was handed in for a task, if that still needs a merge."""
    hand_in = latest_open(board, num)
    return hand_in.work if hand_in and hand_in.work and hand_in.work.needs_merge else None


def lacks_merge(board: Board, work: Work) -> bool:
    """Return whether the work needs a merge, and git has not shown it in the target."""
    return work.needs_merge and work.commit not in board.landed_commits


def current_work(board: Board, num: int) -> Work | None:
    """Return the code that the operation has found for a task, or else its unmerged hand-in's."""
    return board.found_work[num] if num in board.found_work else unmerged_work(board, num)
