"""Waking an idle session for mail, or for work that is sent back. A waiter polls between turns."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from treadle.agents import registration
from treadle.agents.actors import OPERATOR
from treadle.approvals import access
from treadle.board import alerts
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.hooks import notifications
from treadle.hooks.reply import MAX_START_BYTES, Reply
from treadle.hosts.base import HookEvent, Host
from treadle.mail import mailboxes, maintenance
from treadle.mail.mailboxes import Mailbox
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import TemplateLine

MAX_CONSECUTIVE_WAKES = 3
"""The limit between two prompts by a person, so agents cannot wake each other for ever."""
WAKE_PREFIX = "Mail has woken you. "
_POLL_SECONDS = 1.0
_MAX_MESSAGES_CHECKED = 100


def is_wake_prompt(prompt: str) -> bool:
    """Return whether a prompt is Treadle's own wake, which hosts report as a prompt."""
    return WAKE_PREFIX in prompt


def record_prompt(board: Board, prompt: str) -> None:
    """Dismiss the session's waiter. Only a person's prompt resets the count of wakes."""
    mailbox = Mailbox(board.db, board.project, board.actor)
    wakes = mailbox.wakes if is_wake_prompt(prompt) else 0
    if mailbox.waiter or wakes != mailbox.wakes:
        with board.db.write(board.project, durable=False):
            mailbox.update(waiter=None, wakes=wakes)


def _list_send_backs(mailbox: Mailbox) -> list[alerts.Alert]:
    """Return the unshown alerts of tasks that were sent back, if they may wake the session."""
    urgent = alerts.list_unnotified(mailbox.db, mailbox.actor, mailbox.project, urgent=True)
    may_wake = mailbox.wakes < MAX_CONSECUTIVE_WAKES
    return [
        a for a in urgent if a.reason == alerts.REVISED and (may_wake or a.event.actor == OPERATOR)
    ]


def _may_wake(mailbox: Mailbox) -> bool:
    """Return whether new mail or a send-back may wake the session. The operator's always may."""
    if _list_send_backs(mailbox):
        return True
    arrived = mailbox.unread_after(mailbox.last_notified, _MAX_MESSAGES_CHECKED)
    if mailbox.wakes < MAX_CONSECUTIVE_WAKES:
        return bool(arrived)
    from treadle.mail import messages  # every prompt's hook loads this module

    return any(m.event.actor == OPERATOR for m in messages.by_ids(mailbox.db, arrived))


class MailWaiter:
    """The one poller that may wake a session, registered by name in its mailbox."""

    def __init__(
        self, board: Board, session: str, wake: Callable[[str], None], name: str | None = None
    ) -> None:
        """Resume the waiter of this `name`, or else register a new one that replaces any other."""
        self.board, self.session, self.wake = board, session, wake
        self.previous_notified = 0
        """The mailbox's `last_notified` before the wake, for `undo_wake`."""
        self.name = name or os.urandom(8).hex()
        if name is None:
            with board.db.write(board.project, durable=False):
                self._mailbox().update(waiter=self.name)

    def _mailbox(self) -> Mailbox:
        return Mailbox(self.board.db, self.board.project, self.board.actor)

    def is_active(self) -> bool:
        """Return whether this is still the waiter of a session that can be woken."""
        board = self.board
        actor = registration.find_actor(board.db, board.context, self.session)
        if actor is None or actor.session != self.session or mailboxes.is_gone(actor):
            return False
        if actor.is_retired:  # its mailbox now belongs to its successor
            return False
        refusal = access.find_refusal(board.db, board.project, actor)
        return self._mailbox().waiter == self.name and not refusal

    def wake_if_mail_came(self) -> bool:
        """Wake the session if it has new mail, and return whether that happened."""
        db, project = self.board.db, self.board.project
        maintenance.catch_up(self.board)
        if not _may_wake(self._mailbox()):
            return False
        reply = Reply()
        with db.write(project, durable=False):  # read again: a prompt's hook may have shown it
            before = self._mailbox()
            if before.waiter != self.name or not _may_wake(before):
                return False
            mail = notifications.for_mail(db, project, self.board.actor)
            send_backs = _list_send_backs(before)[:1]
            first, *rest = [item.line for item in mail] + [alert.line() for alert in send_backs]
            reply.set_lines([TemplateLine(WAKE_PREFIX) + first, *rest], MAX_START_BYTES)
            for item in mail:
                item.mark_notified()
            for alert in send_backs:
                alerts.mark_notified(db, self.board.actor, alert, alerts.TOLD_BY_WAKE)
            before.update(waiter=None, wakes=before.wakes + 1)
        self.previous_notified = before.last_notified
        try:
            self.wake(reply.text)
        except Unavailable:
            self.undo_wake(before.last_notified)
            raise
        return True

    def undo_wake(self, last_notified: int) -> None:
        """Mark the mail as not announced after a failed wake, so that the next hook does it."""
        with self.board.db.write(self.board.project, durable=False):
            self._mailbox().update(told=min(last_notified, self._mailbox().last_notified))
            key = {"actor": self.board.actor.id, "project": self.board.project}
            self.board.db.update("alerts", {**key, "told": alerts.TOLD_BY_WAKE}, told=0)


def wait(db: Database, context: RequestContext, host: Host, event: HookEvent) -> bool:
    """Poll until mail wakes the session (True), or the session moves on or ends (False)."""
    location = resolve.for_hook(db, event.cwd, context.home.folder)
    session, parent = registration.session_id(host.name, event.session), os.getppid()
    actor = registration.find_actor(db, context, session)
    if location is None or actor is None:
        return False
    board = Board(db, context, location, actor)
    waiter = MailWaiter(board, session, lambda text: host.wake(event.session, text))
    while os.getppid() == parent and db.is_current() and waiter.is_active():
        try:
            if not context.home.is_paused() and waiter.wake_if_mail_came():
                return True
        except Unavailable as error:
            if error.code != "store_busy":
                raise
        time.sleep(_POLL_SECONDS)
    return False
