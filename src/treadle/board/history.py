"""A task's history, read from its journal events."""

from typing import Annotated

import msgspec

from treadle.board.model import Board
from treadle.store import journal
from treadle.store.journal import Event

IMPORT = "import"
_FIELDS_REPORTED_SEPARATELY = ("status", "assignee", "claimed_at", "repository")

Time = Annotated[int, msgspec.Meta(ge=0, lt=250_000_000_000_000)]
"""Milliseconds since 1970, short of the year 10,000."""
Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class TaskHistoryEntry(msgspec.Struct, omit_defaults=True, gc=False):
    """One entry of a task's history. Imported ones are stored under these field names."""

    action: str
    at: Time = 0
    """An importer leaves 0 if the other tool's files give no time."""
    by: str = ""
    before: str | None = None
    after: str | None = None
    """The status after the change, as `before` is the status before it."""
    assignee: str | None = None
    why: str | None = None
    note: str | None = None
    handoff: str | None = None
    """The handoff's name, if the note is a handoff."""
    former: str | None = None
    fields: tuple[str, ...] = ()
    forced: bool = False
    """Set by an import whose source records a forced change without a reason."""
    rev: Annotated[int, msgspec.Meta(ge=0, le=2**53)] = 0
    task: int = 0


_DECODER = msgspec.json.Decoder(list[TaskHistoryEntry])


def encode(entries: list[TaskHistoryEntry]) -> str:
    """Encode imported history for an event's text `past`.

    The journal records the import itself, not events that it never saw.
    """
    return msgspec.json.encode(entries).decode()


def from_event(event: Event) -> TaskHistoryEntry:
    data, texts = event.data, event.texts
    changed = [*(name for name in ("title", "body") if name in texts), *data["set"]]
    omits_fields = event.kind == "task.create" or "assignee" in changed
    others = tuple(name for name in changed if name not in _FIELDS_REPORTED_SEPARATELY)
    return TaskHistoryEntry(
        action=event.kind.removeprefix("task."),
        at=event.at,
        by=event.handle,
        before=data.get("from"),
        after=data["set"].get("status"),
        assignee=data.get("holder"),
        why=texts.get("why"),
        note=texts.get("note"),
        handoff=texts.get("handoff"),
        former=data.get("former"),
        fields=() if omits_fields else others,
        rev=data["rev"],
        task=event.task or 0,
    )


def from_events(events: list[Event]) -> list[TaskHistoryEntry]:
    """Return the entries for these events, with any history that they imported."""
    entries: list[TaskHistoryEntry] = []
    for event in events:
        for entry in _DECODER.decode(event.texts.get("past", "[]")):
            entry.task = event.task or 0
            entries.append(entry)
        if "times" not in event.data:  # the import is not part of the task's history
            entries.append(from_event(event))
    return entries


def load(board: Board, num: int) -> list[TaskHistoryEntry]:
    """Return a task's history, oldest first, with what happened before it was imported."""
    return from_events(journal.task_events(board.db, board.project, num))


def notes(entries: list[TaskHistoryEntry]) -> list[TaskHistoryEntry]:
    """Return the entries with a note (alone, or on a release or request), except handoffs."""
    return [entry for entry in entries if entry.note is not None and entry.handoff is None]


def status_changes(board: Board, since: int) -> list[Event]:
    """Return each task's latest change of status after `since`, newest first."""
    latest: dict[int | None, Event] = {}
    before = 2**62
    while page := journal.select(
        board.db, board.project, "seq < ? ORDER BY seq DESC LIMIT 500", before
    ):
        for event in page:
            if event.at >= since and "from" in event.data:
                latest.setdefault(event.task, event)
        if page[-1].at < since and IMPORT not in page[-1].data:  # imported mail keeps its time
            break
        before = page[-1].seq
    return list(latest.values())
