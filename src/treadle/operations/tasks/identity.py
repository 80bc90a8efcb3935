"""The `whoami` operation: the caller's identity, and what waits for it."""

from contextlib import suppress
from typing import TypedDict

from treadle.agents import actors, identity
from treadle.approvals import access, operator_requests
from treadle.board import alerts
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.mail import maintenance, notices
from treadle.mail.mailboxes import Mailbox
from treadle.operations.approvals import request_responses
from treadle.operations.approvals.request_responses import OperatorRequestResponse
from treadle.operations.core import responses
from treadle.operations.core.declare import Arguments, operation
from treadle.operations.core.executor import Executor
from treadle.operations.mail.notices import NoticeResponse, notice_response
from treadle.store.database import SHORT_TIMEOUT

_MAX_NOTICES_SHOWN = 5


class Identity(TypedDict):
    """The result of `whoami`."""

    handle: str
    project: str
    kind: str
    host: str | None
    claims: list[responses.TaskResponse]
    waiting: list[responses.AlertResponse]
    unread: int | None
    notices: list[NoticeResponse]
    asked: list[OperatorRequestResponse]
    access: str
    access_hint: str | None


def require_not_agent_shell(executor: Executor) -> None:
    """Refuse an agent's shell, which may not turn the guards off. It works with a broken store."""
    if host := identity.calling_host(executor.context, None):
        identity.require_operator(actors.unsaved(host))


def _deliver_waiting_mail(board: Board, folder: str, arguments: Arguments) -> None:
    db, project, actor = board.db, board.project, board.actor
    is_member = actor.kind == "handle" or Mailbox(db, project, actor).is_member
    if is_member and not access.find_refusal(db, project, actor):
        with suppress(Unavailable):  # undelivered mail is still counted
            maintenance.catch_up(board, timeout=SHORT_TIMEOUT)


@operation("read", "treadle", prepare=_deliver_waiting_mail, who="anyone")
def whoami(board: Board) -> Identity:
    """Show your handle, project, claims, alerts, unread mail and notices."""
    db, project, actor = board.db, board.project, board.actor
    me: Identity = {
        "handle": actor.handle,
        "project": project,
        "kind": actor.kind,
        "host": actor.host,
        "claims": [],
        "waiting": [],
        "unread": None,
        "notices": [],
        "asked": [],
        "access": access.get_state(db, project, actor.caller_host) or access.ALLOWED,
        "access_hint": None,
    }
    if access_error := access.find_refusal(db, project, actor):
        return {**me, "access_hint": str(access_error)}
    mailbox = Mailbox(db, project, actor)
    by_others = notices.list_active(db, project, _MAX_NOTICES_SHOWN, "e.actor != ?", actor.id)
    asked = operator_requests.select(board, "state = 'open' AND p.actor = ?", actor.id)
    return {
        **me,
        "claims": responses.task_responses(board, board.own_tasks()),
        "waiting": [responses.alert_response(alert) for alert in alerts.list_pending(board)],
        "unread": mailbox.unread + mailbox.backlog_size(),
        "notices": [notice_response(notice) for notice in by_others],
        "asked": [request_responses.request_response(board, request) for request in asked],
    }
