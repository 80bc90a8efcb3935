"""Posting and listing notices."""

from typing import Annotated, TypedDict

from treadle import durations, system
from treadle.board import alerts
from treadle.board.model import Board
from treadle.mail import notices
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.store.journal import Event
from treadle.text import HOUR, WEEK, timestamp

_HOURS = 8


class Notice(TypedDict):
    id: str
    at: str
    by: str
    text: str
    expires: str
    task: str | None


def _shape(event: Event, text: str, expires_at: int, task: str | None = None) -> Notice:
    return {
        "id": f"N-{event.seq:04d}",
        "at": timestamp(event.at),
        "by": event.handle,
        "text": shapes.masked(text),
        "expires": timestamp(expires_at),
        "task": task,
    }


def posted(notice: notices.Notice) -> Notice:
    return _shape(notice.event, notice.text, notice.expires_at)


@operation("write", "treadle", adds_only=True)
def notice_post(
    board: Board,
    text: Annotated[str, a.Prose(1_000, lines=True)],
    *,
    ttl: Annotated[str, a.Text(32), f"how long it matters; {_HOURS}h by default"] = f"{_HOURS}h",
    key: a.Key = None,
) -> Notice:
    """Tell every agent here of a change that affects them. Each sees it at its next prompt."""
    lasts = durations.lifetime("ttl", ttl, 4 * WEEK)
    return posted(notices.post(board.db, board.project, board.author, text, lasts))


@operation("read", "all")
def notice_list(board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0) -> shapes.Page[Notice]:
    """Live notices, newest first, with those that others' claims have posted to you."""
    db, lasts = board.db, _HOURS * HOUR
    own = [
        _shape(alert.event, str(alert.line()), alert.event.at + lasts, alert.task)
        for alert in alerts.since(board, system.now() - lasts)
    ]
    found = own + [posted(notice) for notice in notices.live(db, board.project, offset + limit)]
    found.sort(key=lambda notice: -int(notice["id"][2:]))
    total = len(own) + notices.count(db, board.project)
    return {"items": found[offset : offset + limit], "total": total}
