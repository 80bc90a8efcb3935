"""Sessions that reach a hub over plain HTTP: MCP connections, and other programs' hooks."""

from treadle.agents import enrolment, identity, presence
from treadle.agents.actors import Actor
from treadle.agents.enrolment import Sighting
from treadle.agents.identity import ToolCall
from treadle.board.model import Board
from treadle.errors import NotFound
from treadle.hosts import HOSTS
from treadle.mail import upkeep
from treadle.operations import arguments as a
from treadle.operations.reception import HostedSite
from treadle.oversight import access
from treadle.remote import tokens
from treadle.sessions import briefing, lifetime, news
from treadle.sessions.reply import AT_PROMPT, Listener, News, Reply, tell

SESSION_ID = a.Text(200)
_UNKNOWN_HOST = "agent"
_ENDED = "ended"


def connection(secret: str, session: str, client: str) -> ToolCall:
    """An MCP session. The same id with another token is another session."""
    return ToolCall(client, {}, tokens.digest_of(f"{secret} {session}")[:32])


def _connected(site: HostedSite) -> tuple[Sighting, Listener]:
    sighting = identity.of_connection(site.tool_call) if site.tool_call else None
    assert sighting is not None
    return sighting, Listener(site.store(), sighting.session, "")


def no_such_session() -> NotFound:
    message = "This MCP session has ended, or no hub began it."
    return NotFound("no_such_session", message, "Send `initialize` without an Mcp-Session-Id.")


def require_connected(site: HostedSite) -> None:
    """Refuse an MCP request for another token's project, or in a session that has ended."""
    if site.project:
        site.token.require(site.project)
    if site.tool_call and site.tool_call.connection and _connected(site)[1].has_heard(_ENDED):
        raise no_such_session()


def hang_up(site: HostedSite) -> None:
    """End an MCP session, and release what it holds."""
    require_connected(site)
    sighting, listener = _connected(site)
    if actor := enrolment.known(site.store(), site.context, sighting.session):
        lifetime.end(site.store(), site.context, actor, sighting)
    listener.heard([_ENDED])


def _find(site: HostedSite, session: str) -> tuple[Sighting, Actor | None]:
    """The id does not say whose it is. One that Treadle's hooks have enrolled comes first."""
    session = SESSION_ID("session id", session)
    for host in (*HOSTS, _UNKNOWN_HOST):
        sighting = Sighting(host, session)
        if actor := enrolment.known(site.store(), site.context, sighting.session):
            return sighting, actor
    return sighting, None


def _enter(site: HostedSite, sighting: Sighting, actor: Actor | None) -> Board:
    if actor and not site.project:
        site.project = next(
            filter(site.context.covers, presence.projects_of(site.store(), actor)), None
        )
    db, place = site.locate(forgiving=True)
    if actor is None or not enrolment.is_up_to_date(actor, sighting):
        actor = enrolment.arrive(db, site.context, sighting)
    return Board(db, site.context, place, actor)


def sign_of_life(site: HostedSite, session: str | None) -> None:
    """It does not revive a session that has ended, since it may be word of that very end."""
    if site.project:
        site.locate(forgiving=True)  # a wrong project is refused even where the event is dropped
    if not session:
        return
    sighting, actor = _find(site, session)
    if not (actor and actor.ended):
        board = _enter(site, sighting, actor)
        if not access.apply(board.db, board.place, site.context, board.actor):
            presence.note(board.db, site.context, board.place, board.actor)


def context(site: HostedSite, session: str) -> str:
    """What a prompt hook would tell the session of alerts, mail and notices. It counts as said."""
    sighting, actor = _find(site, session)
    board = _enter(site, sighting, actor)
    db, project, me = board.db, board.project, board.actor
    listener, reply = Listener(db, sighting.session, ""), Reply()
    if obstacle := access.apply(db, board.place, site.context, me):
        briefing.keep_out(obstacle, listener, reply, afresh=False)
        return reply.text
    presence.note(db, site.context, board.place, me)
    upkeep.collect(board, upkeep.MOST_IN_A_HOOK)

    def gather() -> list[News]:
        return news.urgent(db, site.context, project, me) + news.calm(db, project, me, listener)

    tell(db, project, gather, reply, AT_PROMPT)
    return reply.text
