"""Watching for mail, for as long as the door that shows it wants."""

import random
from collections.abc import Iterator
from typing import Annotated, TypedDict

from msgspec import Meta

from treadle import system
from treadle.agents import actors
from treadle.agents.actors import OPERATOR
from treadle.backoff import Backoff
from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.mail import messages, upkeep
from treadle.mail.mailboxes import Mailbox
from treadle.operations.site import Site
from treadle.oversight import access
from treadle.remote.envelope import Word
from treadle.store.database import BRIEFLY
from treadle.text import timestamp

LONGEST_PAUSE = 900.0
_JITTER = 0.2

Rise = TypedDict("Rise", {"at": str, "unread": int, "id": str, "kind": str, "from": str})


def pause_after(failures: int, interval: float) -> float:
    """Doubling with each failure, and spread so that watchers do not all return at once."""
    doubled = Backoff(interval, LONGEST_PAUSE).delay(failures)
    return min(doubled * random.uniform(1 - _JITTER, 1 + _JITTER), LONGEST_PAUSE)


Position = tuple[Word, Word, Annotated[int, Meta(ge=0, lt=2**53)]]
"""The store, the watcher's actor, and the last delivery that it has seen."""


def _entered(site: Site, position: Position | None) -> tuple[Board, int]:
    """Only the first look enters: that renews the caller's lease, and watching is not working."""
    db, place = site.locate()
    store, watcher, seen = position or ("", "", 0)
    actor = actors.by_ids(db, [watcher]).get(watcher) if store == db.id else None
    if (
        actor
        and actor.is_open_to_caller(site.context)
        and not (actor.id == OPERATOR and site.context.limiting_token)
    ):
        return Board(db, site.context, place, actor), seen
    board = site.enter(writes=False)
    upkeep.collect(board)
    return board, seen if (store, watcher) == (db.id, board.actor.id) else 0


def look_from(site: Site, position: Position | None) -> tuple[Rise | None, Position]:
    board, seen = _entered(site, position)
    if obstacle := access.obstacle(board.db, board.project, board.actor):
        raise obstacle
    upkeep.collect(board, patience=BRIEFLY)
    with board.db.read():
        mailbox = Mailbox(board.db, board.project, board.actor)
        newest = messages.by_ids(board.db, mailbox.unread_after(seen))
    rises: list[Rise] = [
        {
            "at": timestamp(system.now()),
            "unread": mailbox.unread,
            "id": message.id,
            "kind": message.kind,
            "from": message.event.handle,
        }
        for message in newest
    ]
    return next(iter(rises), None), (board.db.id, board.actor.id, mailbox.total)


def _look(site: Site, position: Position | None) -> tuple[Rise | None, Position]:
    if (link := site.link()) is None:
        return look_from(site, position)
    request = {"position": position, "handle": site.handle}
    rise, reached = link.send("/forward/v1/watch", request, site.folder, site.checkout())
    return rise, reached


def watch(site: Site, interval: float) -> Iterator[tuple[Rise | TreadleError | None, float]]:
    """What each look found, and the seconds to wait before the next.

    Once it has started, no failure ends it: a store that has gone may come back.
    """
    position, failures = None, 0
    found: Rise | TreadleError | None
    while True:
        try:
            found, position = _look(site, position)
            failures = 0
        except (TreadleError, OSError) as error:
            found = TreadleError.caught(error)
            if not (position or isinstance(found, Unavailable)):
                raise
            failures += 1
        yield found, pause_after(failures, interval) if failures else interval
