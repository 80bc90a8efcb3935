"""Write a task's account as the context of a run's prompts."""

from treadle.agents.actors import OPERATOR
from treadle.approvals import operator_requests
from treadle.board import hand_ins, relations
from treadle.board.model import Board, task_id
from treadle.runs import account
from treadle.runs.account import TaskAccount
from treadle.runs.planning import track_requirements
from treadle.runs.planning.prompts import format_section
from treadle.util.text import OperatorText

_MAX_GOAL_CHARS, _MAX_REPORT_CHARS, _MAX_MEMORY_CHARS = 12_000, 4_000, 8_000
Items = list[tuple[str, str]]


def _goal_items(board: Board, known: TaskAccount) -> Items:
    items = [
        (f"The goal of {goal.task.id}", f"{goal.task.title}\n\n{goal.body[:_MAX_GOAL_CHARS]}")
        for goal in known.goals
    ]
    for track in relations.enclosing_tracks(board, known.task):
        if not (plan := track_requirements.PlanStatus(board, track)).why_not_passed():
            items.append((f"The plan of {track.id}, which has passed review", plan.text()))
    return items


def _note_items(known: TaskAccount) -> Items:
    """Label the notes, newest first, so that the size limit drops the oldest."""
    return [
        (
            f"Sent back by {n.by}" if n.action == hand_ins.REVISE else f"By {n.by}",
            OperatorText(n.note or "") if n.by == OPERATOR else n.note or "",
        )
        for n in known.notes[::-1]
    ]


def _hand_in_items(known: TaskAccount) -> Items:
    if not (known.hand_in and (work := known.hand_in.work)):
        return []
    return [(f"By {known.hand_in.handle}: {work.describe()}", "\n".join(work.files))]


def _earlier_run_items(known: TaskAccount) -> Items:
    items = []
    for run in known.earlier_runs:
        items += run.findings or [(run.id, run.outcome)]
        if run.report and not any(run.report.startswith(h.note or "-") for h in known.handoffs):
            items.append((f"The report of {run.id}", run.report[:_MAX_REPORT_CHARS]))
    return items


def _memory_sections(board: Board, known: TaskAccount) -> list[str]:
    pinned: Items = []
    matching: Items = []
    for entry in account.recall_memory(board, known.task.title, known.body):
        flags = ", stale" * bool(entry.is_stale) + ", only a proposal" * entry.is_proposal
        label, text = f"{entry.ref} ({entry.type}{flags})", f"{entry.summary}\n\n{entry.text}"
        if entry.is_pinned:
            pinned.append((label, OperatorText(text)))
        else:
            matching.append((label, text))
    return [
        format_section("The operator's pinned rules", pinned),
        format_section("Memory", matching, _MAX_MEMORY_CHARS),
    ]


def build(board: Board, known: TaskAccount) -> str:
    """Build the context for a task's agent and reviewers. Call it outside a transaction."""
    handoffs = [
        (f"From {task_id(entry.task)}, by {entry.by}", f"{entry.handoff}: {entry.note or ''}")
        for entry in known.handoffs
    ]
    answers = [
        (
            f"{question.id}, from {question.event.handle}",
            operator_requests.describe(board, question),
        )
        for question in known.questions[::-1]
    ]
    parts = [
        format_section("What this task is part of", _goal_items(board, known)),
        format_section("Handoffs", handoffs),
        format_section("Notes on the task, newest first", _note_items(known)),
        format_section("Questions about the task", answers),
        format_section("The work that was handed in", _hand_in_items(known)),
        *_memory_sections(board, known),
        format_section("Earlier runs of this task", _earlier_run_items(known)),
    ]
    return "\n\n".join(filter(None, parts))
