"""Polling for new mail, for as long as an interface wants to show it."""

import random
from collections.abc import Iterator
from typing import Annotated, TypedDict

from msgspec import Meta

from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.approvals import access
from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.mail import maintenance, messages
from treadle.mail.mailboxes import Mailbox
from treadle.operations.core.executor import Executor
from treadle.platform import system
from treadle.remote.envelope import ShortText
from treadle.store.database import SHORT_TIMEOUT
from treadle.util.backoff import Backoff
from treadle.util.text import iso_timestamp

MAX_DELAY = 900.0
_JITTER = 0.2

NewMail = TypedDict("NewMail", {"at": str, "unread": int, "id": str, "kind": str, "from": str})
"""The newest unread message since the last poll, and the count of unread ones."""


def retry_delay(failures: int, interval: float) -> float:
    """Return a delay that doubles with each failure.

    It has jitter, so that watchers do not all retry at once.
    """
    doubled = Backoff(interval, MAX_DELAY).delay(failures)
    return min(doubled * random.uniform(1 - _JITTER, 1 + _JITTER), MAX_DELAY)


Cursor = tuple[ShortText, ShortText, Annotated[int, Meta(ge=0, lt=2**53)]]
"""The store's id, the watching actor's id, and the last delivery that it has seen."""


def _open_board(executor: Executor, cursor: Cursor | None) -> tuple[Board, int]:
    """Return the board, and the last delivery seen.

    Only the first poll calls `open_board`, since that renews the caller's lease, and an agent that
    only watches for mail should count as idle.
    """
    db, location = executor.locate()
    store, actor_id, seen = cursor or ("", "", 0)
    actor = actors.by_ids(db, [actor_id]).get(actor_id) if store == db.id else None
    if (
        actor
        and actor.is_usable_by_caller(executor.context)
        and not (actor.id == OPERATOR and executor.context.limiting_token)
    ):
        return Board(db, executor.context, location, actor), seen
    board = executor.open_board(writes=False)
    maintenance.catch_up(board)
    return board, seen if (store, actor_id) == (db.id, board.actor.id) else 0


def poll_store(executor: Executor, cursor: Cursor | None) -> tuple[NewMail | None, Cursor]:
    """Check the store once for mail after the cursor. Also returns the next cursor."""
    board, seen = _open_board(executor, cursor)
    if access_error := access.find_refusal(board.db, board.project, board.actor):
        raise access_error
    maintenance.catch_up(board, timeout=SHORT_TIMEOUT)
    with board.db.read():
        mailbox = Mailbox(board.db, board.project, board.actor)
        newest = messages.by_ids(board.db, mailbox.unread_after(seen))
    new_mail: list[NewMail] = [
        {
            "at": iso_timestamp(system.now()),
            "unread": mailbox.unread,
            "id": message.id,
            "kind": message.kind,
            "from": message.event.handle,
        }
        for message in newest
    ]
    return next(iter(new_mail), None), (board.db.id, board.actor.id, mailbox.total)


def _poll(executor: Executor, cursor: Cursor | None) -> tuple[NewMail | None, Cursor]:
    if (hub_client := executor.hub_client()) is None:
        return poll_store(executor, cursor)
    request = {"position": cursor, "handle": executor.handle}
    new_mail, next_cursor = hub_client.send(
        "/forward/v1/watch", request, executor.folder, executor.checkout()
    )
    return new_mail, next_cursor


def watch(
    executor: Executor, interval: float
) -> Iterator[tuple[NewMail | TreadleError | None, float]]:
    """Yield the result of each poll, and the seconds to wait before the next.

    Once it has started, no failure ends it, since the store may become available again.
    """
    cursor, failures = None, 0
    result: NewMail | TreadleError | None
    while True:
        try:
            result, cursor = _poll(executor, cursor)
            failures = 0
        except (TreadleError, OSError) as error:
            result = TreadleError.from_exception(error)
            if not (cursor or isinstance(result, Unavailable)):
                raise
            failures += 1
        yield result, retry_delay(failures, interval) if failures else interval
