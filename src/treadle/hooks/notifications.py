"""Notifications of alerts, mail and notices that a session has not been shown yet."""

from __future__ import annotations

from treadle.agents.actors import Actor
from treadle.approvals import access
from treadle.board import alerts
from treadle.hooks.reply import Notification, SeenTracker
from treadle.mail import mailboxes
from treadle.mail.mailboxes import Mailbox
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.util.text import TemplateLine, plural

_MAX_NOTICES = 200
_NOTICE_BYTES = 3_600
"""Enough for the longest notice in any script, and still within a prompt's reply."""
_KINDS = {"request": "a request ", "update": "a request update ", "answer": "an answer "}


def _for_mailbox(mailbox: Mailbox, after: int, how_to_read: TemplateLine) -> list[Notification]:
    newest = mailbox.unread_after(after)
    if not newest:
        return []
    from treadle.mail import messages

    (message,) = messages.by_ids(mailbox.db, newest)
    sender = TemplateLine("{}", message.event.handle)
    if message.project != mailbox.project:
        sender += TemplateLine(" of {}", message.project)
    count, kind = plural(mailbox.unread, "unread message"), _KINDS.get(message.kind, "")
    latest = "the latest " if mailbox.unread > 1 else ""
    line = TemplateLine(f"{count}, {latest}{kind}from ") + sender
    return [Notification(line + TemplateLine(". ") + how_to_read, mailbox.mark_notified)]


def for_mail(
    db: Database, project: str, actor: Actor, *, include_notified: bool = False
) -> list[Notification]:
    """Return one notification if there is new unread mail. It quotes none of the mail."""
    mailbox = Mailbox(db, project, actor)
    how_to_read = TemplateLine("Read your mail with mail_inbox(), then mail_ack.")
    return _for_mailbox(mailbox, 0 if include_notified else mailbox.last_notified, how_to_read)


def _for_mail_in_other_projects(
    db: Database, context: RequestContext, project: str, actor: Actor
) -> list[Notification]:
    """Return notifications of mail in other projects.

    Replies to what the actor sent or asked in another project stay in that project.
    """
    notifications = []
    for other in mailboxes.other_projects_with_new_mail(db, context, project, actor):
        if not access.find_refusal(db, other, actor):
            mailbox = Mailbox(db, other, actor)
            how_to_read = TemplateLine(
                "It is in another project: run `treadle mail inbox --project {}`.", other
            )
            notifications += _for_mailbox(mailbox, mailbox.last_notified, how_to_read)
    return notifications


def for_alerts(
    db: Database, actor: Actor, pending: list[alerts.Alert], *, at_prompt: bool = False
) -> list[Notification]:
    """Return a notification for each alert. A prompt has room for a longer note."""
    room = alerts.MAX_NOTE_BYTES_AT_PROMPT if at_prompt else alerts.MAX_NOTE_BYTES_AFTER_TOOL

    def build(alert: alerts.Alert) -> Notification:
        return Notification(alert.line(room), lambda: alerts.mark_notified(db, actor, alert))

    return list(map(build, pending))


def _for_notices(
    db: Database, project: str, actor: Actor, tracker: SeenTracker
) -> list[Notification]:
    from treadle.mail import notices

    prefix = f"notice {project} "

    def build(notice: notices.Notice) -> Notification:
        line = TemplateLine(
            "Notice from {}: «{}»", notice.event.handle, notice.text, max_value_bytes=_NOTICE_BYTES
        )
        return Notification(line, lambda: tracker.record(f"{prefix}{notice.event.seq}"))

    unseen, parameters = tracker.unseen_condition("CAST(? AS TEXT) || n.seq", prefix)
    clause = f"e.actor != ? AND {unseen}"
    active = notices.list_active(db, project, _MAX_NOTICES, clause, actor.id, *parameters)
    return list(map(build, active))


def find_urgent(
    db: Database, context: RequestContext, project: str, actor: Actor, *, at_prompt: bool = False
) -> list[Notification]:
    """Return the notifications to show at any event.

    Mail comes first: its line is short, and so always fits.
    """
    new_alerts = alerts.list_unnotified(db, actor, project, urgent=True)
    in_project = for_mail(db, project, actor)
    in_project += for_alerts(db, actor, new_alerts, at_prompt=at_prompt)
    return in_project + _for_mail_in_other_projects(db, context, project, actor)


def find_non_urgent(
    db: Database, project: str, actor: Actor, tracker: SeenTracker
) -> list[Notification]:
    """Return the notifications that can wait for a prompt."""
    new_alerts = alerts.list_unnotified(db, actor, project, urgent=False)
    return for_alerts(db, actor, new_alerts) + _for_notices(db, project, actor, tracker)
