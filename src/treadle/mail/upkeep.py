"""What a daemon would do, done by whoever looks at mail next."""

from __future__ import annotations

from treadle import system
from treadle.agents import enrolment
from treadle.board.model import Board
from treadle.mail.mailboxes import Mailbox

MOST_IN_A_HOOK = 2_000
"""Messages that one hook has time to put in a newcomer's mailbox."""


def collect(board: Board, most: int | None = None, patience: float | None = None) -> None:
    """Give a newcomer its mail, and tell of missed deadlines. Call it outside a transaction."""
    mailbox = Mailbox(board.db, board.project, board.actor)
    if board.actor.session is None and not mailbox.is_member:  # the store may not have met it
        host = board.actor.caller_host
        board.actor = enrolment.assert_name(board.db, board.context, board.actor.handle, patience)
        board.actor.caller_host = host
        mailbox = Mailbox(board.db, board.project, board.actor)
    mailbox.join(most, patience)
    sql = "SELECT 1 FROM requests WHERE project = ? AND state = 'open' AND deadline <= ? LIMIT 1"
    if board.db.one(sql, board.project, system.now()):
        from treadle.mail import requests

        requests.expire(board, patience)
