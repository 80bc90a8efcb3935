"""The `log` operation, which lists a project's journal."""

from typing import Annotated, Any, TypedDict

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
            "data": map_strings(event.data, responses.mask),
            "texts": {name: responses.mask(text) for name, text in event.texts.items()},
            "hash": event.hash,
        }
        for event in events
    ]
    return {"items": items, "total": total}
