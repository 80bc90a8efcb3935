"""Redacting a project's journal, and the tasks that follow from it."""

from typing import Any

from treadle.board import changes, search
from treadle.board.fields import TEXTS
from treadle.board.model import Board
from treadle.privacy.redactor import Redactor
from treadle.store import erasing, journal
from treadle.text import map_strings

_FIELDS = ("labels", "touches", *(field.name for field in TEXTS))
"""The words of a task that its events hold as data, and not as texts."""
_NO_WORDS = ("action", "before", "after", "fields")
"""Those parts of an imported step."""


def _fields(values: dict[str, Any], redact: Redactor) -> dict[str, Any]:
    """Those that change."""
    new = {name: map_strings(values[name], redact) for name in _FIELDS if name in values}
    changed = {name: value for name, value in new.items() if value != values[name]}
    return changed | ({"labels": sorted({*new["labels"]})} if "labels" in changed else {})


def _events(board: Board, redact: Redactor) -> list[journal.Event]:
    found = []
    for row in erasing.rows_with(board.db, "events", board.project, redact.clue, "texts", "data"):
        event = journal.Event(row)
        texts = {
            name: redact.in_json(text, _NO_WORDS) if name == "past" else redact(text)
            for name, text in event.texts.items()
        }
        fields = _fields(event.data.get("set", {}), redact) if event.task else {}
        if fields or texts != event.texts:
            found.append((event, texts, fields))
    for event, texts, fields in found:
        journal.amend(board.db, board.author, event, texts, fields)
    return [event for event, _, _ in found]


def _task(board: Board, num: int, redact: Redactor) -> None:
    """It is no edit: the task's events now say the same, so its revision stays."""
    db, task = board.db, board.get(num)
    changed = _fields(task.stored, redact)
    if labels := changed.get("labels"):
        changes.write_labels(board, num, labels)
    columns = changes.to_columns(changed)
    columns |= {"title": redact(task.title), "body": redact(board.body(task))}
    db.update("tasks", {"project": board.project, "num": num}, **columns)
    search.index(board, board.get(num))


def redact(board: Board, redactor: Redactor) -> list[journal.Event]:
    """Returns the events that it changed, as they were."""
    events = _events(board, redactor)
    # A task whose events lost their texts to `mail redact` may have words that none of them has.
    rows = erasing.rows_with(board.db, "tasks", board.project, redactor.clue, "title", "body")
    nums = {row["num"] for row in rows if any(redactor.changes(row[n]) for n in ("title", "body"))}
    for num in nums | {event.task for event in events if event.task}:
        _task(board, num, redactor)
    return events
