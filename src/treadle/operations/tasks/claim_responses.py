"""The parts of a task's account that come with a claim, cut to fit an agent's context."""

from typing import TypedDict

from treadle.agents.actors import OPERATOR
from treadle.board.model import Board
from treadle.operations.core.responses import NoteResponse, mask, note_response
from treadle.runs import account
from treadle.runs.account import TaskAccount
from treadle.util.text import truncate

_MAX_NOTES_CHARS, _MAX_NOTE_CHARS, _MIN_NOTE_CHARS = 8_000, 4_000, 150
_MAX_GOAL_CHARS, _MAX_REPORT_CHARS, _MAX_FINDINGS, _MAX_MEMORY_CHARS = 1_000, 600, 3, 600


class GoalResponse(TypedDict):
    """A task above the claimed one, with the start of its body."""

    task: str
    title: str
    body: str


class EarlierRunResponse(TypedDict):
    """How an earlier run of the task ended, with the start of its report and findings."""

    run: str
    outcome: str
    report: str | None
    findings: list[str]


class TaskMemoryResponse(TypedDict):
    """A memory entry that matches the task, or that the operator has pinned as a rule."""

    ref: str
    type: str
    summary: str
    text: str
    pinned: bool
    stale: bool | None
    is_proposal: bool


def _excerpt(text: str, limit: int) -> str:
    return truncate(mask(text), limit)


def build_goals(known: TaskAccount) -> list[GoalResponse]:
    return [
        {"task": task.id, "title": mask(task.title), "body": _excerpt(body, _MAX_GOAL_CHARS)}
        for task, body in known.goals
    ]


def build_notes(known: TaskAccount) -> list[NoteResponse]:
    """Return the notes, of which the operator's and then the newest get the room."""
    notes, room = [note_response(entry) for entry in known.notes], _MAX_NOTES_CHARS
    ranked = sorted(notes, key=lambda note: note["by"] == OPERATOR)
    for note in reversed(ranked):
        limit = max(min(room, _MAX_NOTE_CHARS), _MIN_NOTE_CHARS)
        note["text"] = truncate(note["text"], limit, "… [The task has the rest.]")
        room -= len(note["text"])
    return notes


def build_runs(known: TaskAccount) -> list[EarlierRunResponse]:
    return [
        {
            "run": run.id,
            "outcome": _excerpt(run.outcome, _MAX_REPORT_CHARS),
            "report": run.report and _excerpt(run.report, _MAX_REPORT_CHARS),
            "findings": [_excerpt(t, _MAX_REPORT_CHARS) for _, t in run.findings[:_MAX_FINDINGS]],
        }
        for run in known.earlier_runs
    ]


def build_memory(board: Board, title: str, body: str) -> list[TaskMemoryResponse]:
    """Recall the memory for a task. Call it outside a transaction."""
    return [
        {
            "ref": entry.ref,
            "type": entry.type,
            "summary": entry.summary,
            "text": entry.text if entry.is_pinned else truncate(entry.text, _MAX_MEMORY_CHARS),
            "pinned": entry.is_pinned,
            "stale": entry.is_stale,
            "is_proposal": entry.is_proposal,
        }
        for entry in account.recall_memory(board, title, body)
    ]
