"""Where each deliverable stands, and what it waits for."""

from collections.abc import Iterator
from dataclasses import dataclass

from treadle.board import relations
from treadle.board.model import Board, Task
from treadle.horizon.trees import Forest, has_landed
from treadle.runs import model, tracks
from treadle.runs.model import FAILED, PASSED, Run
from treadle.text import some

BLOCKED, READY, IN_PROGRESS, IN_REVIEW = "blocked", "ready", "in_progress", "in_review"
DONE, CANCELLED = "done", "cancelled"


@dataclass(frozen=True)
class Wait:
    kind: str
    id: str
    text: str


@dataclass(frozen=True)
class Entry:
    task: Task
    state: str
    run: Run | None
    waits: list[Wait]


def is_begun(board: Board, task: Task) -> bool:
    return bool(task.holder) or not board.workflow.is_unstarted(task.status)


class Queue:
    def __init__(self, forest: Forest, *, needs_plan: bool) -> None:
        self._forest, self.board, self._needs_plan = forest, forest.board, needs_plan
        self._held_back: dict[int | None, list[Wait]] = {None: []}

    def _of_tracks(self, parent: int | None) -> list[Wait]:
        """Why the door would refuse a child of this task."""
        if parent not in self._held_back and parent is not None:
            board = self.board
            self._held_back[parent] = [
                Wait("track" if why.code == tracks.BLOCKED else "plan", track.id, why.message)
                for track in relations.tracks_over(board, board.get(parent))
                for why in tracks.obstacles(board, track, self._needs_plan)
            ]
        return self._held_back[parent]

    def _to_begin(self, task: Task) -> Iterator[Wait]:
        for num in task.blockers:
            blocker = self._forest.tasks.get(num) or self.board.get(num)
            yield Wait("task", blocker.id, f"It comes after {blocker.id} ({blocker.status}).")
        for question in task.questions:
            yield Wait("question", question, f"{question} has no answer yet.")
        if not is_begun(self.board, task):
            yield from self._of_tracks(task.parent)

    def _to_end(self, task: Task, run: Run | None) -> Iterator[Wait]:
        parts = [part.id for part in self._forest.parts(task) if not self.board.is_closed(part)]
        if parts:
            yield Wait("parts", task.id, f"Its parts are open: {some(parts)}.")
        if has_landed(self.board, task):
            yield Wait("close", task.id, f"It is {task.status}, and has yet to be closed.")
        elif run and run.state == PASSED:
            yield Wait("merge", run.id, run.detail or f"{run.id} has passed, and is not merged.")
        elif run and run.state == FAILED and task.holder is None:
            yield Wait("failure", run.id, f"{run.id} failed: {run.reason}.")
        elif self.board.workflow.is_handed_in(task.status):
            yield Wait("review", task.id, "It is handed in, and waits for a review or a merge.")

    def entry(self, task: Task) -> Entry:
        board = self.board
        run = next(iter(model.select(board, "task = ? ORDER BY num DESC LIMIT 1", task.num)), None)
        if board.is_closed(task):
            return Entry(task, CANCELLED if self._forest.is_cancelled(task) else DONE, run, [])
        before = list(self._to_begin(task))
        is_free = board.is_ready(task) and not self._forest.parts(task)
        if board.workflow.is_handed_in(task.status):
            state = IN_REVIEW
        elif not is_free and any(is_begun(board, each) for each in self._forest.whole(task)):
            state = IN_PROGRESS
        else:
            state = BLOCKED if before else READY
        return Entry(task, state, run, [*before, *self._to_end(task, run)])
