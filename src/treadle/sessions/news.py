"""What has happened since a session last heard from us: alerts, mail and notices."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.board import alerts
from treadle.mail import mailboxes
from treadle.mail.mailboxes import Mailbox
from treadle.oversight import access
from treadle.request.context import RequestContext
from treadle.sessions.reply import Listener, News
from treadle.store.database import Database
from treadle.text import Line, plural

_MOST_NOTICES = 200
_NOTICE_BYTES = 3_600
"""The longest notice in any script, which still fits a prompt."""
_KINDS = {"request": "a request ", "update": "news of a request ", "answer": "an answer "}


def _of_mailbox(mailbox: Mailbox, after: int, how_to_read: Line) -> list[News]:
    newest = mailbox.unread_after(after)
    if not newest:
        return []
    from treadle.mail import messages

    (message,) = messages.by_ids(mailbox.db, newest)
    sender = Line("{}", message.event.handle)
    if message.project != mailbox.project:
        sender += Line(" of {}", message.project)
    count, kind = plural(mailbox.unread, "unread message"), _KINDS.get(message.kind, "")
    line = Line(f"{count}, {'the latest ' if mailbox.unread > 1 else ''}{kind}from ") + sender
    return [News(line + Line(". ") + how_to_read, mailbox.mark_told)]


def of_mail(db: Database, project: str, actor: Actor, *, told_or_not: bool = False) -> list[News]:
    """One line if unread mail rose. It holds none of the sender's words."""
    mailbox = Mailbox(db, project, actor)
    how = Line("Read your mail with mail_inbox(), then mail_ack.")
    return _of_mailbox(mailbox, 0 if told_or_not else mailbox.told, how)


def _of_mail_elsewhere(
    db: Database, context: RequestContext, project: str, actor: Actor
) -> list[News]:
    """Replies to what it sent or asked in another project stay in that project."""
    found = []
    for other in mailboxes.risen_elsewhere(db, context, project, actor):
        if not access.obstacle(db, other, actor):
            mailbox = Mailbox(db, other, actor)
            how = Line("It is in another project: run `treadle mail inbox --project {}`.", other)
            found += _of_mailbox(mailbox, mailbox.told, how)
    return found


def of_alerts(db: Database, actor: Actor, found: list[alerts.Alert]) -> list[News]:
    def news(alert: alerts.Alert) -> News:
        return News(alert.line(), lambda: alerts.mark_told(db, actor, alert))

    return list(map(news, found))


def _of_notices(db: Database, project: str, actor: Actor, listener: Listener) -> list[News]:
    from treadle.mail import notices

    prefix = f"notice {project} "

    def news(notice: notices.Notice) -> News:
        line = Line("Notice from {}: «{}»", notice.event.handle, notice.text, room=_NOTICE_BYTES)
        return News(line, lambda: listener.note(f"{prefix}{notice.event.seq}"))

    unheard, parameters = listener.has_not_heard("CAST(? AS TEXT) || n.seq", prefix)
    clause = f"e.actor != ? AND {unheard}"
    return list(map(news, notices.live(db, project, _MOST_NOTICES, clause, actor.id, *parameters)))


def urgent(db: Database, context: RequestContext, project: str, actor: Actor) -> list[News]:
    """What is told at any moment. Mail comes first: its line is short, and so always fits."""
    found = alerts.untold(db, actor, project, urgent=True)
    mail = of_mail(db, project, actor)
    return mail + of_alerts(db, actor, found) + _of_mail_elsewhere(db, context, project, actor)


def calm(db: Database, project: str, actor: Actor, listener: Listener) -> list[News]:
    """What can wait for a prompt."""
    found = alerts.untold(db, actor, project, urgent=False)
    return of_alerts(db, actor, found) + _of_notices(db, project, actor, listener)
