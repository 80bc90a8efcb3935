"""Waking an idle session when mail comes. A waiter runs from the end of one turn to the next."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from treadle.agents import enrolment
from treadle.agents.actors import OPERATOR, Actor
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.hosts.base import HookEvent, Host
from treadle.mail import mailboxes, messages, upkeep
from treadle.mail.mailboxes import Mailbox
from treadle.oversight import access
from treadle.projects import resolve
from treadle.request.context import RequestContext
from treadle.sessions import news
from treadle.sessions.reply import AT_TOOL, Reply
from treadle.store.database import Database
from treadle.text import Line

MOST_IN_A_ROW = 3
"""Wakes between two prompts by a person, so that agents cannot keep each other awake."""
OPENING = "Mail has woken you. "
_SECONDS_BETWEEN_LOOKS = 1.0
_MOST_LOOKED_AT = 100


def is_ours(prompt: str) -> bool:
    """Hosts report our own wake as a prompt."""
    return OPENING in prompt


def note_prompt(db: Database, project: str, actor: Actor, prompt: str) -> None:
    """Send the waiter away. Only a person's prompt renews the allowance of wakes."""
    mailbox = Mailbox(db, project, actor)
    wakes = mailbox.wakes if is_ours(prompt) else 0
    if mailbox.waiter or wakes != mailbox.wakes:
        with db.write(project, durable=False):
            mailbox.update(waiter=None, wakes=wakes)


def _may_wake(mailbox: Mailbox) -> bool:
    """The operator's mail always does: it comes from a person."""
    arrived = mailbox.unread_after(mailbox.told, _MOST_LOOKED_AT)
    if mailbox.wakes < MOST_IN_A_ROW:
        return bool(arrived)
    return any(m.event.actor == OPERATOR for m in messages.by_ids(mailbox.db, arrived))


class Waiter:
    def __init__(
        self, board: Board, session: str, wake: Callable[[str], None], name: str | None = None
    ) -> None:
        """Without a `name` it is a new one, and takes the place of any other."""
        self.board, self.session, self.wake = board, session, wake
        self.told_before = 0
        self.name = name or os.urandom(8).hex()
        if name is None:
            with board.db.write(board.project, durable=False):
                self._mailbox().update(waiter=self.name)

    def _mailbox(self) -> Mailbox:
        return Mailbox(self.board.db, self.board.project, self.board.actor)

    def is_wanted(self) -> bool:
        board = self.board
        actor = enrolment.known(board.db, self.board.context, self.session)
        if actor is None or actor.session != self.session or mailboxes.is_gone(actor):
            return False
        if actor.is_retired:  # and the mailbox that it waited on is its successor's
            return False
        is_kept_out = access.obstacle(board.db, board.project, actor)
        return self._mailbox().waiter == self.name and not is_kept_out

    def wake_if_mail_came(self) -> bool:
        db, project = self.board.db, self.board.project
        upkeep.collect(self.board)
        if not _may_wake(self._mailbox()):
            return False
        reply = Reply()
        with db.write(project, durable=False):  # read again: a prompt's hook may have told it
            before = self._mailbox()
            if before.waiter != self.name or not _may_wake(before):
                return False
            for item in news.of_mail(db, project, self.board.actor):
                reply.say([Line(OPENING) + item.line], AT_TOOL)
                item.mark_told()
            before.update(waiter=None, wakes=before.wakes + 1)
        self.told_before = before.told
        try:
            self.wake(reply.text)
        except Unavailable:
            self.take_back(before.told)
            raise
        return True

    def take_back(self, told: int) -> None:
        """The session was not woken after all, so its next hook has to tell it."""
        with self.board.db.write(self.board.project, durable=False):
            self._mailbox().update(told=min(told, self._mailbox().told))


def wait(db: Database, context: RequestContext, host: Host, event: HookEvent) -> bool:
    """Returns when it has woken the session (True), or that has moved on or ended."""
    place = resolve.for_hook(db, event.cwd, context.home.folder)
    session, parent = enrolment.Sighting(host.name, event.session).session, os.getppid()
    actor = enrolment.known(db, context, session)
    if place is None or actor is None:
        return False
    waiter = Waiter(
        Board(db, context, place, actor), session, lambda text: host.wake(event.session, text)
    )
    while os.getppid() == parent and db.is_current() and waiter.is_wanted():
        try:
            if not context.home.is_paused() and waiter.wake_if_mail_came():
                return True
        except Unavailable as error:
            if error.code != "store_busy":
                raise
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return False
