"""Posting and listing notices."""

from typing import Annotated, TypedDict

from treadle.board import alerts
from treadle.board.model import Board
from treadle.mail import notices
from treadle.operations.core import arguments as a
from treadle.operations.core import responses
from treadle.operations.core.declare import operation
from treadle.platform import system
from treadle.store.journal import Event
from treadle.util import durations
from treadle.util.text import HOUR, WEEK, iso_timestamp

_DEFAULT_TTL_HOURS = 8


class NoticeResponse(TypedDict):
    """A notice that an agent posted, or that another's claim caused."""

    id: str
    at: str
    by: str
    text: str
    expires: str
    task: str | None


def _build_response(
    event: Event, text: str, expires_at: int, task: str | None = None
) -> NoticeResponse:
    return {
        "id": f"N-{event.seq:04d}",
        "at": iso_timestamp(event.at),
        "by": event.handle,
        "text": responses.mask(text),
        "expires": iso_timestamp(expires_at),
        "task": task,
    }


def notice_response(notice: notices.Notice) -> NoticeResponse:
    return _build_response(notice.event, notice.text, notice.expires_at)


@operation("write", "treadle", adds_only=True)
def notice_post(
    board: Board,
    text: Annotated[str, a.Prose(1_000, lines=True)],
    *,
    ttl: Annotated[
        str, a.Text(32), f"how long it matters; {_DEFAULT_TTL_HOURS}h by default"
    ] = f"{_DEFAULT_TTL_HOURS}h",
    key: a.Key = None,
) -> NoticeResponse:
    """Tell every agent here of a change that affects them. Each sees it at its next prompt."""
    lifetime = durations.parse_lifetime("ttl", ttl, 4 * WEEK)
    return notice_response(notices.post(board.db, board.project, board.author, text, lifetime))


@operation("read", "all")
def notice_list(
    board: Board, *, limit: a.Limit = 50, offset: a.Offset = 0
) -> responses.Page[NoticeResponse]:
    """List active notices, newest first, including those caused by others' claims."""
    db, lifetime = board.db, _DEFAULT_TTL_HOURS * HOUR
    from_claims = [
        _build_response(alert.event, str(alert.line()), alert.event.at + lifetime, alert.task)
        for alert in alerts.list_since(board, system.now() - lifetime)
    ]
    merged = from_claims + [
        notice_response(notice) for notice in notices.list_active(db, board.project, offset + limit)
    ]
    merged.sort(key=lambda notice: -int(notice["id"][2:]))
    total = len(from_claims) + notices.count_active(db, board.project)
    return {"items": merged[offset : offset + limit], "total": total}
