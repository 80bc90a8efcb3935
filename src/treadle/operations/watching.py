"""Watching for mail, for as long as the door that shows it wants."""

import random
from collections.abc import Iterator
from typing import TypedDict

from treadle import system
from treadle.board.model import Board
from treadle.errors import TreadleError, Unavailable
from treadle.mail import messages, upkeep
from treadle.mail.mailboxes import Mailbox
from treadle.operations.site import Site
from treadle.oversight import access
from treadle.store.database import BRIEFLY
from treadle.text import timestamp

LONGEST_PAUSE = 900.0
_JITTER = 0.2

Rise = TypedDict("Rise", {"at": str, "unread": int, "id": str, "kind": str, "from": str})


def pause_after(failures: int, interval: float) -> float:
    """Doubling with each failure, and spread so that watchers do not all return at once."""
    doubled = min(interval * 2 ** min(failures, 30), LONGEST_PAUSE)
    return min(doubled * random.uniform(1 - _JITTER, 1 + _JITTER), LONGEST_PAUSE)


class _Watch:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.board: Board | None = None
        self.has_started = False
        self._store = ""
        self._seen = 0

    def _enter(self) -> Board:
        """Only after trouble: each entry renews the caller's lease, and watching is not working."""
        board, _ = self.site.enter(writes=False)
        upkeep.collect(board)
        if board.db.id != self._store:
            self._store, self._seen = board.db.id, 0
        self.has_started = True
        return board

    def look(self) -> Rise | None:
        board, self.board = self.board, None
        if board is None or not board.db.is_current():
            board = self._enter()
        if obstacle := access.obstacle(board.db, board.project, board.actor):
            raise obstacle
        upkeep.collect(board, patience=BRIEFLY)
        with board.db.read():
            mailbox = Mailbox(board.db, board.project, board.actor)
            newest = messages.by_ids(board.db, mailbox.unread_after(self._seen))
        self.board, self._seen = board, mailbox.total
        for message in newest:
            return {
                "at": timestamp(system.now()),
                "unread": mailbox.unread,
                "id": message.id,
                "kind": message.kind,
                "from": message.event.handle,
            }
        return None


def watch(site: Site, interval: float) -> Iterator[tuple[Rise | TreadleError | None, float]]:
    """What each look found, and the seconds to wait before the next.

    Once it has started, no failure ends it: a store that has gone may come back.
    """
    watching, failures = _Watch(site), 0
    while True:
        try:
            found: Rise | TreadleError | None = watching.look()
            failures = 0
        except (TreadleError, OSError) as error:
            found = error if isinstance(error, TreadleError) else Unavailable.of(error)
            if not (watching.has_started or isinstance(found, Unavailable)):
                raise
            failures += 1
        yield found, pause_after(failures, interval) if failures else interval
