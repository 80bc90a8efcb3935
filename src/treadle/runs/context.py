"""What a run is told beside its task: its track, handoffs, matching memory and earlier findings."""

import re
from contextlib import suppress

from treadle import privacy
from treadle.board import handoffs, history, relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput
from treadle.memory import index, recall, upkeep
from treadle.memory.index import Index
from treadle.memory.scope import MemoryScope
from treadle.projects import config
from treadle.runs import model, track_plans, verdicts
from treadle.runs.model import Run
from treadle.sessions import injection, memory_lines
from treadle.text import escape_controls

_MAX_SECTION_CHARS = 40_000
_MAX_MEMORY_CHARS = 8_000
_MAX_NOTES = 10


def fence_text(text: str) -> str:
    """Wrap text in a code fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`+", text))])
    return f"{fence}\n{text.strip(chr(10))}\n{fence}"


def format_section(title: str, items: list[tuple[str, str]]) -> str:
    """Format labelled texts from others as a section, cut to a maximum size.

    Returns an empty string if there are none.
    """
    parts: list[str] = []
    room = _MAX_SECTION_CHARS
    for label, text in items:
        if room <= 0:
            parts.append(f"({len(items) - len(parts)} more are left out.)")
            break
        shown = privacy.sanitize(text)
        shown = shown if len(shown) <= room else f"{shown[:room]}\n[The rest is left out.]"
        parts.append(f"{escape_controls(label)}:\n{fence_text(shown)}")
        room -= len(shown)
    return "\n\n".join([f"## {title}", *parts]) if parts else ""


def _track_items(board: Board, task: Task) -> list[tuple[str, str]]:
    found = []
    for track in relations.enclosing_tracks(board, task):
        if track is not task:
            found.append((f"The goal of {track.id}", f"{track.title}\n\n{board.body(track)}"))
        if not (plan := track_plans.PlanStatus(board, track)).why_not_passed():
            found.append((f"The plan of {track.id}, which has passed review", plan.text()))
    return found


def _handoff_items(board: Board, task: Task) -> list[tuple[str, str]]:
    return [
        (f"From {task_id(step.task)}, by {step.by}", f"{step.handoff}: {step.note or ''}")
        for step in handoffs.latest(board, [*task.after, task.num])
    ]


def _note_items(board: Board, task: Task) -> list[tuple[str, str]]:
    notes = history.notes(history.load(board, task.num))
    return [(f"By {step.by}", step.note or "") for step in notes[-_MAX_NOTES:]]


def list_findings(board: Board, run: Run) -> list[tuple[str, str]]:
    """Return the labelled findings of the gates and the operator on a run, newest first."""
    found: dict[str, str] = {}
    for event in model.list_events(board, run)[::-1]:
        if event.data.get("outcome") != verdicts.PASS:
            for text in verdicts.findings_of(event):
                found[text] = f"{run.id}, from {event.data.get('gate') or event.handle}"
    return [(label, text) for text, label in found.items()]


def _earlier_run_items(board: Board, task: Task) -> list[tuple[str, str]]:
    found = []
    for run in model.list_for_task(board, task.num)[::-1][:3]:
        items = list_findings(board, run)
        if run.state == model.FAILED and not items:
            items = [(f"{run.id} failed ({run.reason})", run.detail or "")]
        found += items
    return found


def _memory_section(board: Board, query: str) -> str:
    location = board.location
    scope = MemoryScope(
        board.context,
        config.load_personal(board.context),
        location.config,
        location.checkout,
        location,
        board.db,
    )

    def search_index(found: Index) -> str:
        upkeep.refresh_all(found, None)
        read = found.read_entries(recall.recall_automatic(found, query, scope.max_results))
        return injection.compose(
            memory_lines.format_entries(found, read, _MAX_MEMORY_CHARS - 200, False),
            _MAX_MEMORY_CHARS,
        )[0]

    with suppress(BadInput, OSError):  # `doctor` reports a folder that cannot be read
        if scope.auto:
            scope.folder.sync(60)
            if scope.folder.exists() and (text := index.run_for_command(scope, 60, search_index)):
                return f"## Memory\n\n{text}"
    return ""


def build_context(board: Board, task: Task, body: str) -> str:
    """Build the context for a task's prompt. Call it outside a transaction.

    It holds the task's tracks, handoffs, notes, matching memory and earlier findings.
    """
    parts = [
        format_section("The track that this task is part of", _track_items(board, task)),
        format_section("Handoffs", _handoff_items(board, task)),
        format_section("Notes on the task", _note_items(board, task)),
        _memory_section(board, f"{task.title}\n{body}"),
        format_section("Findings on earlier runs of this task", _earlier_run_items(board, task)),
    ]
    return "\n\n".join(filter(None, parts))
