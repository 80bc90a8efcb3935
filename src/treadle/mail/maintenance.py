"""Mail maintenance. There is no daemon, so whoever next reads mail does it."""

from __future__ import annotations

from treadle.agents import registration
from treadle.board.model import Board
from treadle.mail.mailboxes import Mailbox
from treadle.platform import system

MAX_BACKLOG_PER_HOOK = 2_000
"""The number of messages that one hook has time to put in a new agent's mailbox."""


def catch_up(board: Board, limit: int | None = None, timeout: float | None = None) -> None:
    """Deliver a new agent's backlog, and expire overdue requests. Call it outside a transaction."""
    mailbox = Mailbox(board.db, board.project, board.actor)
    if board.actor.session is None and not mailbox.is_member:  # it may not be registered yet
        host = board.actor.caller_host
        board.actor = registration.register_handle(
            board.db, board.context, board.actor.handle, timeout
        )
        board.actor.caller_host = host
        mailbox = Mailbox(board.db, board.project, board.actor)
    mailbox.join(limit, timeout)
    sql = "SELECT 1 FROM requests WHERE project = ? AND state = 'open' AND deadline <= ? LIMIT 1"
    if board.db.one(sql, board.project, system.now()):
        from treadle.mail import requests

        requests.expire(board, timeout)
