"""What a run is told beside its task: its track, handoffs, matching memory and earlier findings."""

import re
from contextlib import suppress

from treadle import privacy
from treadle.board import handoffs, history, relations
from treadle.board.model import Board, Task, task_id
from treadle.errors import BadInput
from treadle.memory import index, recall, upkeep
from treadle.memory.index import Index
from treadle.memory.scope import Scope
from treadle.projects import config
from treadle.runs import model, track_plans, verdicts
from treadle.runs.model import Run
from treadle.sessions import injection, memory_lines
from treadle.text import inert

_SECTION = 40_000
_MEMORY = 8_000
_MOST_NOTES = 10


def fenced(text: str) -> str:
    """In a fence that nothing inside can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall(r"`+", text))])
    return f"{fence}\n{text.strip(chr(10))}\n{fence}"


def section(title: str, items: list[tuple[str, str]]) -> str:
    """Others' words, each under its label, as far as there is room. Empty if there are none."""
    parts: list[str] = []
    room = _SECTION
    for label, text in items:
        if room <= 0:
            parts.append(f"({len(items) - len(parts)} more are left out.)")
            break
        shown = privacy.outgoing(text)
        shown = shown if len(shown) <= room else f"{shown[:room]}\n[The rest is left out.]"
        parts.append(f"{inert(label)}:\n{fenced(shown)}")
        room -= len(shown)
    return "\n\n".join([f"## {title}", *parts]) if parts else ""


def _tracks(board: Board, task: Task) -> list[tuple[str, str]]:
    found = []
    for track in relations.tracks_over(board, task):
        if track is not task:
            found.append((f"The goal of {track.id}", f"{track.title}\n\n{board.body(track)}"))
        if not (plan := track_plans.Standing(board, track)).lack():
            found.append((f"The plan of {track.id}, which has passed review", plan.text()))
    return found


def _handoffs(board: Board, task: Task) -> list[tuple[str, str]]:
    return [
        (f"From {task_id(step.task)}, by {step.by}", f"{step.handoff}: {step.note or ''}")
        for step in handoffs.latest(board, [*task.after, task.num])
    ]


def _notes(board: Board, task: Task) -> list[tuple[str, str]]:
    notes = history.notes(history.past(board, task.num))
    return [(f"By {step.by}", step.note or "") for step in notes[-_MOST_NOTES:]]


def findings(board: Board, run: Run) -> list[tuple[str, str]]:
    """What the gates and the operator held against a run, newest first."""
    found: dict[str, str] = {}
    for event in model.events(board, run)[::-1]:
        if event.data.get("outcome") != verdicts.PASS:
            for text in verdicts.findings(event):
                found[text] = f"{run.id}, from {event.data.get('gate') or event.handle}"
    return [(label, text) for text, label in found.items()]


def _earlier(board: Board, task: Task) -> list[tuple[str, str]]:
    found = []
    for run in model.of_task(board, task.num)[::-1][:3]:
        said = findings(board, run)
        if run.state == model.FAILED and not said:
            said = [(f"{run.id} failed ({run.reason})", run.detail or "")]
        found += said
    return found


def _memory(board: Board, query: str) -> str:
    place = board.place
    scope = Scope(
        board.context, config.defaults(board.context), place.config, place.checkout, place, board.db
    )

    def consult(found: Index) -> str:
        upkeep.thoroughly(found, None)
        read = found.read(recall.automatic(found, query, scope.max_results))
        return injection.compose(
            memory_lines.of_entries(found, read, _MEMORY - 200, False), _MEMORY
        )[0]

    with suppress(BadInput, OSError):  # `doctor` reports a folder that cannot be read
        if scope.auto:
            scope.folder.catch_up(60)
            if scope.folder.exists() and (text := index.any_way(scope, 60, consult)):
                return f"## Memory\n\n{text}"
    return ""


def gather(board: Board, task: Task, body: str) -> str:
    """Call it outside a transaction."""
    parts = [
        section("The track that this task is part of", _tracks(board, task)),
        section("Handoffs", _handoffs(board, task)),
        section("Notes on the task", _notes(board, task)),
        _memory(board, f"{task.title}\n{body}"),
        section("Findings on earlier runs of this task", _earlier(board, task)),
    ]
    return "\n\n".join(filter(None, parts))
