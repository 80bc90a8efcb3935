"""The account of a task: all that is known about it, for claims, run prompts and reviewers."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from treadle.agents.actors import OPERATOR
from treadle.approvals import questions
from treadle.board import hand_ins, handoffs, relations
from treadle.board.model import Board, Task
from treadle.store import journal

if TYPE_CHECKING:
    from treadle.board.history import TaskHistoryEntry
    from treadle.memory.task_recall import TaskMemory

_MAX_NOTES, _MAX_OPERATOR_NOTES, _MAX_PARENTS, _MAX_RUNS = 10, 30, 5, 3
_MAX_QUERY_CHARS = 4_000


class Goal(NamedTuple):
    """A task above this one, with its body."""

    task: Task
    body: str


class EarlierRun(NamedTuple):
    """A run of the task that has ended: how, what its agent said, and what its gates found."""

    id: str
    outcome: str
    report: str | None
    findings: list[tuple[str, str]]


class TaskAccount:
    """What is known about one task. Each reader cuts it to its own size limit."""

    def __init__(self, board: Board, task: Task) -> None:
        self._board, self.task = board, task
        self.body = board.body(task)
        self.handoffs = handoffs.latest(board, [*task.after, task.num])
        self.questions = questions.for_task(board, task)
        self._events = journal.task_events(board.db, board.project, task.num)
        hand_in = hand_ins.find(self._events, board.workflow)
        self.hand_in = hand_in if hand_in and hand_in.is_open else None

    @cached_property
    def goals(self) -> list[Goal]:
        """Its parents, nearest first."""
        parents = relations.ancestors(self._board, self.task)[:_MAX_PARENTS]
        return [Goal(parent, self._board.body(parent)) for parent in parents]

    @cached_property
    def notes(self) -> list[TaskHistoryEntry]:
        """Its latest notes, oldest first. Agents' notes do not crowd out the operator's."""
        if not any(event.texts.keys() & {"note", "past"} for event in self._events):
            return []
        from treadle.board import history  # slow to load, and most tasks have no note

        notes = history.notes(history.from_events(self._events))
        directions = [n for n in notes if n.by == OPERATOR or n.action == hand_ins.REVISE]
        kept = {*map(id, notes[-_MAX_NOTES:] + directions[-_MAX_OPERATOR_NOTES:])}
        return [note for note in notes if id(note) in kept]

    @cached_property
    def earlier_runs(self) -> list[EarlierRun]:
        """Its latest runs that have ended, newest first."""
        board, sql = self._board, "SELECT 1 FROM runs WHERE project = ? AND task = ? LIMIT 1"
        if not board.db.one(sql, board.project, self.task.num):
            return []
        from treadle.runs import lifecycle, model  # likewise
        from treadle.runs.gates import verdicts
        from treadle.runs.reverts import records

        def describe(run: model.Run) -> str:
            if run.merged and (revert := records.find_revert(board, run)):
                return f"merged, and reverted by {revert.id}. Its last commit is {run.head[:10]}."
            return f"{run.state}{f' ({run.reason})' if run.reason else ''}: {run.detail}"

        ended = [run for run in model.list_for_task(board, self.task.num) if run.ended_at]
        ended = [run for run in ended if not run.plan.reverts]  # a note tells of those
        return [
            EarlierRun(
                run.id,
                describe(run),
                lifecycle.latest_report(board, run),
                [] if run.plan.judges_hand_in() else verdicts.list_findings(board, run),
            )
            for run in ended[::-1][:_MAX_RUNS]
        ]


def recall_memory(board: Board, title: str, body: str) -> list[TaskMemory]:
    """Return the memory that is pinned, or that matches a task. Call it outside a transaction."""
    from treadle.memory import task_recall

    return task_recall.find(board, f"{title}\n{body[:_MAX_QUERY_CHARS]}")
