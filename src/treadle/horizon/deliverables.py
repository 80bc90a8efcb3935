"""The state of each deliverable, and what it waits for."""

from collections.abc import Iterator
from dataclasses import dataclass

from treadle.board import relations
from treadle.board.model import Board, Task
from treadle.horizon.track_tree import Forest, is_merged_or_closed
from treadle.runs import model
from treadle.runs.model import FAILED, PASSED, Run
from treadle.runs.planning import track_requirements
from treadle.util.text import abbreviate_list

BLOCKED, READY, IN_PROGRESS, IN_REVIEW = "blocked", "ready", "in_progress", "in_review"
DONE, CANCELLED = "done", "cancelled"


@dataclass(frozen=True)
class WaitReason:
    """One thing that a deliverable waits for."""

    kind: str
    id: str
    text: str


@dataclass(frozen=True)
class QueueEntry:
    """A deliverable with its state, its latest run, and what it waits for."""

    task: Task
    state: str
    run: Run | None
    waits: list[WaitReason]


def has_started(board: Board, task: Task) -> bool:
    """Return whether a task is claimed, or has left the unstarted statuses."""
    return bool(task.holder) or not board.workflow.is_unstarted(task.status)


class DeliverableQueue:
    """A builder of queue entries for the deliverables in a forest."""

    def __init__(self, forest: Forest, *, needs_plan: bool) -> None:
        self._forest, self.board, self._needs_plan = forest, forest.board, needs_plan
        self._track_waits_by_parent: dict[int | None, list[WaitReason]] = {None: []}

    def _track_waits(self, parent: int | None) -> list[WaitReason]:
        """Return why the enclosing tracks would refuse a run for a child of this task."""
        if parent not in self._track_waits_by_parent and parent is not None:
            board = self.board
            self._track_waits_by_parent[parent] = [
                WaitReason(
                    "track" if why.code == track_requirements.BLOCKED else "plan",
                    track.id,
                    why.message,
                )
                for track in relations.enclosing_tracks(board, board.get(parent))
                for why in track_requirements.find_obstacles(board, track, self._needs_plan)
            ]
        return self._track_waits_by_parent[parent]

    def _waits_to_start(self, task: Task) -> Iterator[WaitReason]:
        for num in task.blockers:
            blocker = self._forest.tasks.get(num) or self.board.get(num)
            yield WaitReason("task", blocker.id, f"It comes after {blocker.id} ({blocker.status}).")
        for question in task.questions:
            yield WaitReason("question", question, f"{question} has no answer yet.")
        if not has_started(self.board, task):
            yield from self._track_waits(task.parent)

    def _waits_to_finish(self, task: Task, run: Run | None) -> Iterator[WaitReason]:
        open_children = [
            part.id for part in self._forest.active_children(task) if not self.board.is_closed(part)
        ]
        if open_children:
            yield WaitReason(
                "parts", task.id, f"Its parts are open: {abbreviate_list(open_children)}."
            )
        if is_merged_or_closed(self.board, task):
            yield WaitReason("close", task.id, f"It is {task.status}, and has yet to be closed.")
        elif run and run.state == PASSED:
            yield WaitReason(
                "merge", run.id, run.detail or f"{run.id} has passed, and is not merged."
            )
        elif run and run.state == FAILED and task.holder is None:
            yield WaitReason("failure", run.id, f"{run.id} failed: {run.reason}.")
        elif self.board.workflow.is_submitted(task.status):
            yield WaitReason(
                "review", task.id, "It is handed in, and waits for a review or a merge."
            )

    def entry(self, task: Task) -> QueueEntry:
        board = self.board
        run = next(iter(model.select(board, "task = ? ORDER BY num DESC LIMIT 1", task.num)), None)
        if board.is_closed(task):
            return QueueEntry(task, CANCELLED if self._forest.is_cancelled(task) else DONE, run, [])
        start_waits = list(self._waits_to_start(task))
        is_free = board.is_ready(task) and not self._forest.active_children(task)
        if board.workflow.is_submitted(task.status):
            state = IN_REVIEW
        elif not is_free and any(
            has_started(board, member) for member in self._forest.subtree(task)
        ):
            state = IN_PROGRESS
        else:
            state = BLOCKED if start_waits else READY
        return QueueEntry(task, state, run, [*start_waits, *self._waits_to_finish(task, run)])
