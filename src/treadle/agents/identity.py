"""Who is calling. Decided afresh on every call, so there is no token for an agent to lose."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from treadle.agents import actors, enrolment, runs
from treadle.agents.actors import LAPSED, OPERATOR, RUN, Actor
from treadle.agents.enrolment import RENEW_AFTER, Sighting
from treadle.errors import BadInput, Refused, Unavailable
from treadle.hosts import HOSTS
from treadle.projects.resolve import unused_name
from treadle.request.context import RequestContext
from treadle.store.database import BRIEFLY, Database, marks
from treadle.text import storable


class ToolCall:
    """What an MCP call says about its sender."""

    def __init__(self, client: str, meta: Mapping[str, object], connection: str = "") -> None:
        self.client = client
        self.meta = meta
        self.connection = connection
        """Its MCP session's id, over HTTP."""


def _under_ancestors(db: Database, context: RequestContext) -> list[Actor]:
    """The sessions whose host is the nearest ancestor that hosts any, latest first."""
    tokens = context.client.ancestors()
    clause = f"process IN {marks(tokens)} ORDER BY seen_at DESC"
    found = actors.select(db, clause, *tokens) if tokens else []
    found = [actor for actor in found if actor.is_open_to_caller(context)]
    nearest = min((tokens.index(actor.process or "") for actor in found), default=0)
    return [actor for actor in found if actor.process == tokens[nearest]]


def _outside_runs(db: Database, context: RequestContext) -> list[Actor]:
    """As `_under_ancestors`, for a caller with no run's token, such as a host's second server."""
    found = _under_ancestors(db, context)
    if found and found[0].kind == RUN:
        raise runs.without_token()
    return found


def _from_ancestors(db: Database, context: RequestContext) -> Sighting | None:
    found = _outside_runs(db, context)
    if len(found) > 1 and found[0].process_is_shared:
        raise Refused(
            "ambiguous_caller",
            f"This process runs under a {found[0].host} server that holds several sessions.",
            "Say which agent you are with --as HANDLE (`treadle who` lists them).",
        )
    return Sighting.again(found[0].session or "") if found else None


def _hosts_another(db: Database, context: RequestContext, actor: Actor) -> bool:
    """Whether we run under a host that this session started, and that sets no variable itself."""
    inner = next(iter(_under_ancestors(db, context)), None)
    host = HOSTS.get(inner.host or "") if inner else None
    if host is None or host.session_variable:
        return False
    return actor.process in context.client.ancestors()


def _from_environment(db: Database, context: RequestContext) -> Sighting | None:
    named = [
        (h, session)
        for h in HOSTS.values()
        if (session := context.client.variable(h.session_variable))
    ]
    if len(named) > 1:  # one agent was started from another's shell: the inner one is calling
        inner = next((actor.host for actor in _under_ancestors(db, context)), None)
        parents = (h.name for h, _ in named if context.client.host_process(h, as_parent=True))
        inner = next(parents, inner)
        named = [pair for pair in named if pair[0].name == inner] or named[-1:]
    if not named:
        return None
    host, session = named[0]
    actor = enrolment.known(db, context, enrolment.session_id(host.name, session))
    if actor and _hosts_another(db, context, actor):
        return None
    # Hooks know the host's process best. A shell may see a sandbox's wrapper in its place.
    has_process = actor is not None and actor.process and actor.life() != LAPSED
    return Sighting(host.name, session, None if has_process else context.client.host_process(host))


def _from_tool_call(db: Database, context: RequestContext, call: ToolCall) -> Sighting | None:
    for host in HOSTS.values():
        if session := host.session_in_call(call.meta):
            process = context.client.host_process(host, as_parent=True)
            return Sighting(host.name, _storable_id(session), process)
        if (call_id := host.id_of_call(call.meta)) and (
            session := db.value(
                "SELECT session FROM tool_calls WHERE id = ?", _storable_id(call_id)
            )
        ):
            return Sighting.again(session)
    # A server keeps the environment it started with, so a session that is there may be long gone,
    # or have been resumed in another process.
    sighting = _from_environment(db, context)
    actor = sighting and enrolment.known(db, context, sighting.session)
    if actor and not actor.ended and (not actor.process or context.client.is_under(actor.process)):
        return sighting
    hosted = [actor for actor in _under_ancestors(db, context) if not actor.process_is_shared]
    if hosted:
        return Sighting.again(hosted[0].session or "")
    return sighting or _of_this_server(context, call)


def _storable_id(given: object) -> str:
    return storable(str(given)).replace("\0", "")[:500]


def _host_of(client: str) -> str:
    name = next((host.name for host in HOSTS.values() if host.mcp_client == client), None)
    wanted = client.lower()[:24] if client.isascii() and client else "agent"
    return name or unused_name(wanted, [RUN, OPERATOR])


def of_connection(call: ToolCall) -> Sighting | None:
    return Sighting(_host_of(call.client), call.connection) if call.connection else None


def _of_this_server(context: RequestContext, call: ToolCall) -> Sighting | None:
    """A client that names no session is one for as long as its server or its connection lasts."""
    if context.is_at_hub and not context.client.is_remote:
        return of_connection(call)
    host, server = _host_of(call.client), context.client.process()
    return Sighting(host, server or str(os.getpid()), (server, False) if server else None)


def _from_client(db: Database, context: RequestContext) -> Sighting | None:
    """The shell of a client without hooks has the session of that client's server."""
    name, server, wanted = context.client.mcp_client() or ("", None, "")
    if server is None:
        return None
    sighting = Sighting(_host_of(name), server, (server, False))
    sighting.wanted = wanted
    return sighting


def _sessionless(context: RequestContext, call: ToolCall | None) -> tuple[str | None, str | None]:
    """The host that a caller with no session comes through, and the handle of a client's shell."""
    if call:
        return _host_of(call.client), None
    client = context.client.mcp_client()
    if client is None:
        return None, None
    host = _host_of(client[0])
    return host, _own_name(client[2], "Its server's handle") if client[2] else f"{host}-shell"


def _by_name(db: Database, context: RequestContext, handle: str, writes: bool) -> Actor:
    actor = actors.by_handle(db, handle)
    if actor and handle != OPERATOR:
        actor.require_open_to_caller(context)
    is_unclaimed = actor is not None and actor.owner is None
    if writes and (
        not actor or is_unclaimed or actor.life() == LAPSED or actor.idle() >= RENEW_AFTER
    ):
        return enrolment.assert_name(db, context, handle)
    if actor and actor.kind == "handle" and not actor.ended and actor.idle() >= RENEW_AFTER:
        try:
            return enrolment.assert_name(db, context, handle, BRIEFLY)
        except Unavailable:
            return actor
    return actor or actors.unsaved(handle)


def _own_name(handle: str, origin: str) -> str:
    handle = actors.checked_handle(handle, origin)
    if handle.lower() == OPERATOR:
        raise BadInput(
            "invalid_handle",
            f"{origin} cannot be {OPERATOR!r}: that is the person, outside any agent's session.",
            "Choose another handle.",
        )
    return handle


def _chosen(context: RequestContext, handle: str | None) -> str | None:
    if handle is not None:
        return _own_name(handle, "--as")
    named = context.client.variable("TREADLE_AGENT")
    return _own_name(named, "TREADLE_AGENT") if named else None


def _asserted(
    db: Database, context: RequestContext, handle: str, call: ToolCall | None, writes: bool
) -> Actor:
    """A session may go by a plain handle, but not by another session's, nor hide its host."""
    around = None
    with suppress(Refused):  # a caller that is ambiguous has been told to use --as
        around = _surrounding(db, context, call)
    namesake = actors.by_handle(db, handle)
    if namesake and namesake.kind == RUN:
        raise Refused("not_you", f"{namesake.handle} is a run.", "Choose another handle.")
    if around and namesake and namesake.session and namesake.life() != LAPSED:
        own = enrolment.known(db, context, around.session)
        if own and own.id != namesake.id:
            raise Refused(
                "not_you",
                f"You are {own.handle}, and {namesake.handle} is another session.",
                "Leave out --as.",
            )
    actor = _by_name(db, context, handle, writes)
    actor.caller_host = around.host if around else actor.host or _sessionless(context, None)[0]
    return actor


def _surrounding(db: Database, context: RequestContext, call: ToolCall | None) -> Sighting | None:
    if call:
        return _from_tool_call(db, context, call)
    return (
        _from_environment(db, context) or _from_ancestors(db, context) or _from_client(db, context)
    )


def calling_host(context: RequestContext, call: ToolCall | None) -> str | None:
    """The host that the caller comes through, as far as can be told without the store."""
    host = next(
        (h.name for h in HOSTS.values() if context.client.variable(h.session_variable)), None
    )
    return host if host and not call else _sessionless(context, call)[0]


def without_store(context: RequestContext, handle: str | None, call: ToolCall | None) -> Actor:
    """The caller, as far as its own words and environment tell. A session goes by its host."""
    host = calling_host(context, call)
    actor = actors.unsaved(_chosen(context, handle) or host or OPERATOR)
    actor.caller_host = host
    return actor


def _by_default(context: RequestContext, call: ToolCall | None) -> str:
    """Who is calling from outside any session. An MCP caller is never the operator."""
    token = context.token
    if token is None or (token.is_operator and call is None):
        return OPERATOR
    if call and (token.is_hubs_own or token.name.lower() == OPERATOR):
        return f"{_host_of(call.client)}-mcp"
    return token.name


def require_operator(actor: Actor) -> None:
    if actor.kind != OPERATOR:
        raise Refused(
            "operator_only",
            f"Only the operator can do this, and you are the agent {actor.handle}.",
            "Ask the user to run it in a terminal of their own.",
        )


def recognise(db: Database, context: RequestContext, handle: str | None) -> Actor:
    """A shell's user, as far as the store knows it already. Nothing is written."""
    around = _surrounding(db, context, None)
    host, shell = (around.host, None) if around else _sessionless(context, None)
    chosen = _chosen(context, handle) or shell or _by_default(context, None)
    session = enrolment.known(db, context, around.session) if around and handle is None else None
    actor = session or actors.by_handle(db, chosen) or actors.unsaved(chosen)
    if actor.id != OPERATOR:
        actor.require_open_to_caller(context)
    actor.caller_host = actor.host or host
    return actor


def identify(
    db: Database,
    context: RequestContext,
    handle: str | None,
    call: ToolCall | None,
    *,
    writes: bool,
) -> Actor:
    """The caller, with its leases renewed. Reading goes on where they cannot be renewed."""
    if run := runs.caller(db, context):
        return run
    chosen = _chosen(context, handle)
    if chosen and handle is not None:
        if call:
            _outside_runs(db, context)
        return _asserted(db, context, chosen, call, writes)
    sighting = _surrounding(db, context, call)
    if sighting is None:
        host, shell = _sessionless(context, call)
        named = _by_name(db, context, chosen or shell or _by_default(context, call), writes)
        named.caller_host = named.host or host
        return named
    actor = enrolment.known(db, context, sighting.session)
    if actor and enrolment.is_up_to_date(actor, sighting):
        return actor
    if call and actor is None:
        _outside_runs(db, context)
    if writes or actor is None:
        # With its hooks off, nothing announces Claude Code's /clear, and its server has the old id.
        return enrolment.arrive(
            db, context, sighting, cleared=actor is None and sighting.host == "claude"
        )
    try:
        return enrolment.arrive(db, context, sighting, patience=BRIEFLY)
    except Unavailable:
        return actor
