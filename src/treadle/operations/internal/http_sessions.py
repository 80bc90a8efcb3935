"""Sessions that reach a hub over plain HTTP: MCP connections, and other programs' hooks."""

from treadle.agents import identity, presence, registration
from treadle.agents.actors import Actor
from treadle.agents.registration import SessionInfo
from treadle.approvals import access
from treadle.board.model import Board
from treadle.errors import NotFound
from treadle.hooks import briefing, notifications, session_lifecycle
from treadle.hooks.reply import (
    MAX_PROMPT_BYTES,
    Notification,
    Reply,
    SeenTracker,
    send_notifications,
)
from treadle.hosts import HOSTS
from treadle.mail import maintenance
from treadle.operations.core import arguments as a
from treadle.operations.core.hub_executor import HubExecutor
from treadle.remote import tokens
from treadle.request.context import ToolCall

SESSION_ID = a.Text(200)
_UNKNOWN_HOST = "agent"
_ENDED = "ended"


def mcp_tool_call(secret: str, session: str, client: str) -> ToolCall:
    """Identify an MCP session. The same id with another token is another session."""
    return ToolCall(client, {}, tokens.digest_of(f"{secret} {session}")[:32])


def _mcp_session(executor: HubExecutor) -> tuple[SessionInfo, SeenTracker]:
    info = identity.session_for_connection(executor.tool_call) if executor.tool_call else None
    assert info is not None
    return info, SeenTracker(executor.store(), info.session, "")


def no_such_session_error() -> NotFound:
    message = "This MCP session has ended, or no hub began it."
    return NotFound("no_such_session", message, "Send `initialize` without an Mcp-Session-Id.")


def require_connected(executor: HubExecutor) -> None:
    """Refuse an MCP request for another token's project, or in a session that has ended."""
    if executor.project:
        executor.token.require_project(executor.project)
    call = executor.tool_call
    if call and call.connection and _mcp_session(executor)[1].has_seen(_ENDED):
        raise no_such_session_error()


def end_mcp_session(executor: HubExecutor) -> None:
    """End an MCP session, and release what it holds."""
    require_connected(executor)
    info, seen = _mcp_session(executor)
    if actor := registration.find_actor(executor.store(), executor.context, info.session):
        session_lifecycle.end_session(executor.store(), executor.context, actor, info)
    seen.mark_seen([_ENDED])


def _find_session(executor: HubExecutor, session: str) -> tuple[SessionInfo, Actor | None]:
    """Find a session by an id that names no host, preferring one that our hooks registered."""
    session = SESSION_ID("session id", session)
    for host in (*HOSTS, _UNKNOWN_HOST):
        info = SessionInfo(host, session)
        if actor := registration.find_actor(executor.store(), executor.context, info.session):
            return info, actor
    return info, None


def _open_board(executor: HubExecutor, info: SessionInfo, actor: Actor | None) -> Board:
    if actor and not executor.project:
        executor.project = next(
            filter(executor.context.covers, presence.projects_of(executor.store(), actor)), None
        )
    db, location = executor.locate(forgiving=True)
    if actor is None or not registration.is_up_to_date(actor, info):
        actor = registration.register_session(db, executor.context, info)
    return Board(db, executor.context, location, actor)


def record_activity(executor: HubExecutor, session: str | None) -> None:
    """Record that a session is alive.

    An ended session is not revived, since this event may be the one that reports its end.
    """
    if executor.project:
        executor.locate(forgiving=True)  # refuses a wrong project, even if the event is dropped
    if not session:
        return
    info, actor = _find_session(executor, session)
    if not (actor and actor.ended):
        board = _open_board(executor, info, actor)
        if not access.request_access(board.db, board.location, executor.context, board.actor):
            presence.record(board.db, executor.context, board.location, board.actor)


def prompt_context(executor: HubExecutor, session: str) -> str:
    """Return the alerts, mail and notices that a prompt hook would show, and mark them seen."""
    info, actor = _find_session(executor, session)
    board = _open_board(executor, info, actor)
    db, project, me = board.db, board.project, board.actor
    seen, reply = SeenTracker(db, info.session, ""), Reply()
    if access_error := access.request_access(db, board.location, executor.context, me):
        briefing.report_no_access(access_error, seen, reply, is_new_context=False)
        return reply.text
    presence.record(db, executor.context, board.location, me)
    maintenance.catch_up(board, maintenance.MAX_BACKLOG_PER_HOOK)

    def gather() -> list[Notification]:
        urgent = notifications.find_urgent(db, executor.context, project, me)
        return urgent + notifications.find_non_urgent(db, project, me, seen)

    send_notifications(db, project, gather, reply, MAX_PROMPT_BYTES)
    return reply.text
