"""A task's past, read from its journal events."""

from typing import Annotated

import msgspec

from treadle.board.model import Board
from treadle.store import journal
from treadle.store.journal import Event

IMPORT = "import"
_TOLD_OTHERWISE = ("status", "assignee", "claimed_at", "repository")

Time = Annotated[int, msgspec.Meta(ge=0, lt=250_000_000_000_000)]
"""Milliseconds since 1970, short of the year 10,000."""
Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class Step(msgspec.Struct, omit_defaults=True, gc=False):
    """One entry of a task's past. Imported ones are stored under these names."""

    action: str
    at: Time = 0
    """A reader of another tool's files leaves 0 if they do not say."""
    by: str = ""
    before: str | None = None
    after: str | None = None
    """Like `before`, a status."""
    assignee: str | None = None
    why: str | None = None
    note: str | None = None
    handoff: str | None = None
    """The name of a note that is one."""
    former: str | None = None
    fields: tuple[str, ...] = ()
    forced: bool = False
    """Set by a source that records force and no reason for it."""
    rev: Annotated[int, msgspec.Meta(ge=0, le=2**53)] = 0
    task: int = 0


_STEPS = msgspec.json.Decoder(list[Step])


def packed(steps: list[Step]) -> str:
    """For an event's text `past`. The journal records an import, not what it never saw."""
    return msgspec.json.encode(steps).decode()


def step_of(event: Event) -> Step:
    data, texts = event.data, event.texts
    changed = [*(name for name in ("title", "body") if name in texts), *data["set"]]
    is_plain = event.kind == "task.create" or "assignee" in changed
    return Step(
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
        fields=() if is_plain else tuple(n for n in changed if n not in _TOLD_OTHERWISE),
        rev=data["rev"],
        task=event.task or 0,
    )


def steps(events: list[Event]) -> list[Step]:
    found: list[Step] = []
    for event in events:
        for step in _STEPS.decode(event.texts.get("past", "[]")):
            step.task = event.task or 0
            found.append(step)
        if "times" not in event.data:  # a task's arrival is no part of its own story
            found.append(step_of(event))
    return found


def past(board: Board, num: int) -> list[Step]:
    """Oldest first, with what happened before the task was imported."""
    return steps(journal.about(board.db, board.project, num))


def notes(past: list[Step]) -> list[Step]:
    """Notes left on their own, or with a release or a request."""
    return [step for step in past if step.note is not None and step.handoff is None]


def status_changes(board: Board, since: int) -> list[Event]:
    """The latest change of status of each task that has had one since then, newest first."""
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
