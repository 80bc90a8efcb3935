"""Redaction of a project's journal, and of the tasks that copy its texts."""

from typing import Any

from treadle.board import changes, search
from treadle.board.fields import TEXTS
from treadle.board.model import Board
from treadle.privacy.redactor import Redactor
from treadle.store import erasure, journal
from treadle.util.text import map_strings

_FIELDS = ("labels", "touches", *(field.name for field in TEXTS))
"""The text fields of a task that its events hold as data, and not as texts."""
_NON_TEXT_KEYS = ("action", "before", "after", "fields")
"""The keys of an imported history entry that hold no free text."""


def _redact_fields(values: dict[str, Any], redact: Redactor) -> dict[str, Any]:
    """Return the fields that redaction changes, with their new values."""
    new = {name: map_strings(values[name], redact) for name in _FIELDS if name in values}
    changed = {name: value for name, value in new.items() if value != values[name]}
    return changed | ({"labels": sorted({*new["labels"]})} if "labels" in changed else {})


def _redact_events(board: Board, redact: Redactor) -> list[journal.Event]:
    amendments = []
    for row in erasure.candidate_rows(
        board.db, "events", board.project, redact.prefilter, "texts", "data"
    ):
        event = journal.Event(row)
        texts = {
            name: redact.redact_json(text, _NON_TEXT_KEYS) if name == "past" else redact(text)
            for name, text in event.texts.items()
        }
        fields = _redact_fields(event.data.get("set", {}), redact) if event.task else {}
        if fields or texts != event.texts:
            amendments.append((event, texts, fields))
    for event, texts, fields in amendments:
        journal.amend(board.db, board.author, event, texts, fields)
    return [event for event, _, _ in amendments]


def _redact_task(board: Board, num: int, redact: Redactor) -> None:
    """Redact a task's row. Its events now match it, so its revision stays the same."""
    db, task = board.db, board.get(num)
    changed = _redact_fields(task.stored, redact)
    if labels := changed.get("labels"):
        changes.write_labels(board, num, labels)
    columns = changes.to_columns(changed)
    columns |= {"title": redact(task.title), "body": redact(board.body(task))}
    db.update("tasks", {"project": board.project, "num": num}, **columns)
    search.reindex(board, board.get(num))


def redact(board: Board, redactor: Redactor) -> list[journal.Event]:
    """Redact the project's events and tasks, and return the changed events as they were."""
    events = _redact_events(board, redactor)
    # After `mail redact`, a task may hold text that is no longer in any of its events.
    rows = erasure.candidate_rows(
        board.db, "tasks", board.project, redactor.prefilter, "title", "body"
    )
    nums = {
        row["num"] for row in rows if any(redactor.would_change(row[n]) for n in ("title", "body"))
    }
    for num in nums | {event.task for event in events if event.task}:
        _redact_task(board, num, redactor)
    return events
