"""Who I am, and what waits for me."""

from contextlib import suppress
from typing import TypedDict

from treadle.agents import actors, identity
from treadle.board import alerts
from treadle.board.model import Board
from treadle.errors import Unavailable
from treadle.mail import notices, upkeep
from treadle.mail.mailboxes import Mailbox
from treadle.operations import petition_shapes, shapes
from treadle.operations.declare import Arguments, operation
from treadle.operations.notices import Notice, posted
from treadle.operations.petition_shapes import Petition
from treadle.operations.site import Site
from treadle.oversight import access, petitions
from treadle.request.mcp_clients import Registration
from treadle.store.database import BRIEFLY

__all__ = ["Identity", "Registration", "require_person", "whoami"]

_NOTICES_SHOWN = 5


class Identity(TypedDict):
    handle: str
    project: str
    kind: str
    host: str | None
    claims: list[shapes.Task]
    waiting: list[shapes.Waiting]
    unread: int | None
    notices: list[Notice]
    asked: list[Petition]
    access: str
    access_hint: str | None


def require_person(site: Site) -> None:
    """Refuse an agent's shell, which may not turn the guards off. It works with a broken store."""
    if host := identity.calling_host(site.context, None):
        identity.require_operator(actors.unsaved(host))


def _look_for_mail(board: Board, folder: str, arguments: Arguments) -> None:
    db, project, actor = board.db, board.project, board.actor
    is_here = actor.kind == "handle" or Mailbox(db, project, actor).is_member
    if is_here and not access.obstacle(db, project, actor):
        with suppress(Unavailable):  # what it would have been given is still counted
            upkeep.collect(board, patience=BRIEFLY)


@operation("read", "treadle", prepare=_look_for_mail, who="anyone")
def whoami(board: Board) -> Identity:
    """Your handle, project and claims, and what waits for you: news, unread mail, notices."""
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
        "access": access.recorded(db, project, actor.caller_host) or access.ALLOWED,
        "access_hint": None,
    }
    if obstacle := access.obstacle(db, project, actor):
        return {**me, "access_hint": str(obstacle)}
    mailbox = Mailbox(db, project, actor)
    by_others = notices.live(db, project, _NOTICES_SHOWN, "e.actor != ?", actor.id)
    asked = petitions.select(board, "state = 'open' AND p.actor = ?", actor.id)
    return {
        **me,
        "claims": shapes.tasks(board, board.mine()),
        "waiting": [shapes.waiting(alert) for alert in alerts.waiting(board)],
        "unread": mailbox.unread + mailbox.owed(),
        "notices": [posted(notice) for notice in by_others],
        "asked": [petition_shapes.of(board, petition) for petition in asked],
    }
