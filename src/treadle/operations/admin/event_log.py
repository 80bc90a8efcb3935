"""The `log` operation, which lists a project's journal."""

from typing import Annotated, Any, TypedDict

from treadle.agents.actors import OPERATOR
from treadle.board import allowed_secrets, changes, fields
from treadle.board.model import Board, task_id
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.store import journal
from treadle.util.text import iso_timestamp, map_strings


class EventResponse(TypedDict):
    """An event of the journal, as `log` returns it."""

    seq: int
    at: str
    by: str
    token: str | None
    kind: str
    task: str | None
    data: dict[str, Any]
    texts: dict[str, str]
    hash: str


def _visible_data(board: Board, event: journal.Event) -> dict[str, Any]:
    """Return an event's data, with hidden checks concealed from all but the operator."""
    name, changed = fields.HIDDEN_CHECKS.name, event.data["set"] if event.task else {}
    if board.actor.id == OPERATOR or not changed.get(name):
        return event.data
    data = {key: value for key, value in event.data.items() if key != changes.SALT}
    return data | {"set": changed | {name: fields.conceal(changed[name])}}


def _visible_texts(board: Board, event: journal.Event) -> dict[str, str]:
    """Return an event's texts. A value that the operator allowed may be part of a hidden check."""
    if event.kind == allowed_secrets.EVENT_KIND and board.actor.id != OPERATOR:
        return dict.fromkeys(event.texts, fields.HIDDEN)
    return event.texts


@operation("read", "all")
def log(
    board: Board,
    *,
    task: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> responses.Page[EventResponse]:
    """List journal events, newest first."""
    db, project = board.db, board.project
    if task is None:
        total = db.value("SELECT head_seq FROM projects WHERE id = ?", project)
        events = journal.select(
            db, project, "seq <= ? ORDER BY seq DESC LIMIT ?", total - offset, limit
        )
    else:
        events = journal.task_events(db, project, board.get(task).num)[::-1]
        total, events = len(events), events[offset : offset + limit]
    items: list[EventResponse] = [
        {
            "seq": event.seq,
            "at": iso_timestamp(event.at),
            "by": event.handle,
            "token": event.token,
            "kind": event.kind,
            "task": task_id(event.task) if event.task else None,
            "data": map_strings(_visible_data(board, event), responses.mask),
            "texts": map_strings(_visible_texts(board, event), responses.mask),
            "hash": event.hash,
        }
        for event in events
    ]
    return {"items": items, "total": total}
