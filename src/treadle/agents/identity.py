"""Identification of the caller. It is done on every call, so an agent has no token to lose."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.agents import actors, registration, run_actors
from treadle.agents.actors import LAPSED, OPERATOR, RUN, Actor
from treadle.agents.registration import RENEW_AFTER_MS, SessionInfo
from treadle.errors import BadInput, Refused, Unavailable
from treadle.hosts import HOSTS
from treadle.projects.resolve import unused_name
from treadle.request.context import RequestContext, ToolCall
from treadle.store.database import SHORT_TIMEOUT, Database, placeholders
from treadle.util.text import escape_surrogates


def _ancestor_sessions(db: Database, context: RequestContext) -> list[Actor]:
    """Return the sessions of the nearest ancestor process that hosts any, latest first."""
    ancestors = context.client.ancestors()
    clause = f"process IN {placeholders(ancestors)} ORDER BY seen_at DESC"
    sessions = actors.select(db, clause, *ancestors) if ancestors else []
    sessions = [actor for actor in sessions if actor.is_usable_by_caller(context)]
    nearest = min((ancestors.index(actor.process or "") for actor in sessions), default=0)
    return [actor for actor in sessions if actor.process == ancestors[nearest]]


def _ancestor_sessions_unless_run(db: Database, context: RequestContext) -> list[Actor]:
    """Return `_ancestor_sessions`, but raise if they are a run's.

    Use it for a caller without a run's token, such as a host's second MCP server.
    """
    sessions = _ancestor_sessions(db, context)
    if sessions and sessions[0].kind == RUN:
        raise run_actors.no_token_error()
    return sessions


def _from_ancestors(db: Database, context: RequestContext) -> SessionInfo | None:
    sessions = _ancestor_sessions_unless_run(db, context)
    if len(sessions) > 1 and sessions[0].process_is_shared:
        raise Refused(
            "ambiguous_caller",
            f"This process runs under a {sessions[0].host} server that holds several sessions.",
            "Say which agent you are with --as HANDLE (`treadle who` lists them).",
        )
    return SessionInfo.from_session_id(sessions[0].session or "") if sessions else None


def _is_under_nested_host(db: Database, context: RequestContext, actor: Actor) -> bool:
    """Return whether we run under a host that this session started and that sets no variable."""
    inner = next(iter(_ancestor_sessions(db, context)), None)
    host = HOSTS.get(inner.host or "") if inner else None
    if host is None or host.session_variable:
        return False
    return actor.process in context.client.ancestors()


def _from_environment(db: Database, context: RequestContext) -> SessionInfo | None:
    client = context.client
    named = [(h, value) for h in HOSTS.values() if (value := client.variable(h.session_variable))]
    if len(named) > 1:  # one agent was started from another's shell: the inner one is calling
        inner = next((actor.host for actor in _ancestor_sessions(db, context)), None)
        parents = (h.name for h, _ in named if client.host_process(h, as_parent=True))
        inner = next(parents, inner)
        named = [pair for pair in named if pair[0].name == inner] or named[-1:]
    if not named:
        return None
    host, session = named[0]
    actor = registration.find_actor(db, context, registration.session_id(host.name, session))
    if actor and _is_under_nested_host(db, context, actor):
        return None
    # Hooks know the host's process best. A shell may see a sandbox's wrapper in its place.
    has_process = actor is not None and actor.process and actor.liveness() != LAPSED
    return SessionInfo(host.name, session, None if has_process else client.host_process(host))


def _from_tool_call(db: Database, context: RequestContext, call: ToolCall) -> SessionInfo | None:
    for host in HOSTS.values():
        if session := host.session_id_from_meta(call.meta):
            process = context.client.host_process(host, as_parent=True)
            return SessionInfo(host.name, _storable_id(session), process)
        call_id = host.call_id_from_meta(call.meta)
        sql = "SELECT session FROM tool_calls WHERE id = ?"
        if call_id and (session := db.value(sql, _storable_id(call_id))):
            return SessionInfo.from_session_id(session)
    # An MCP server keeps its initial environment, so the session named there may be long gone,
    # or have been resumed in another process.
    info = _from_environment(db, context)
    actor = info and registration.find_actor(db, context, info.session)
    is_open = actor and not actor.ended
    if actor and is_open and (not actor.process or context.client.has_ancestor(actor.process)):
        return info
    hosted = [actor for actor in _ancestor_sessions(db, context) if not actor.process_is_shared]
    if hosted:
        return SessionInfo.from_session_id(hosted[0].session or "")
    return info or _from_server(context, call)


def _storable_id(raw_id: object) -> str:
    return escape_surrogates(str(raw_id)).replace("\0", "")[:500]


def _host_name(client: str) -> str:
    name = next((host.name for host in HOSTS.values() if host.mcp_client == client), None)
    wanted = client.lower()[:24] if client.isascii() and client else "agent"
    return name or unused_name(wanted, [RUN, OPERATOR])


def session_for_connection(call: ToolCall) -> SessionInfo | None:
    """Return the session that an MCP connection over HTTP counts as, if the call has one."""
    return SessionInfo(_host_name(call.client), call.connection) if call.connection else None


def _from_server(context: RequestContext, call: ToolCall) -> SessionInfo | None:
    """Return a session for a client that names none. It lasts as its server or connection does."""
    if context.is_at_hub and not context.client.is_remote:
        return session_for_connection(call)
    host, server = _host_name(call.client), context.client.process()
    return SessionInfo(host, server or str(os.getpid()), (server, False) if server else None)


def _from_mcp_client(db: Database, context: RequestContext) -> SessionInfo | None:
    """Return the MCP server's session, for a shell command of a client without hooks."""
    name, server, handle = context.client.mcp_client() or ("", None, "")
    if server is None:
        return None
    info = SessionInfo(_host_name(name), server, (server, False))
    info.requested_handle = handle
    return info


def _host_and_shell_handle(
    context: RequestContext, call: ToolCall | None
) -> tuple[str | None, str | None]:
    """Return a sessionless caller's host, and its handle if it is an MCP client's shell."""
    if call:
        return _host_name(call.client), None
    client = context.client.mcp_client()
    if client is None:
        return None, None
    host, handle = _host_name(client[0]), client[2]
    if handle:
        return host, _validate_agent_handle(handle, "Its server's handle")
    return host, f"{host}-shell"


def _actor_for_handle(db: Database, context: RequestContext, handle: str, writes: bool) -> Actor:
    actor = actors.by_handle(db, handle)
    if actor and handle != OPERATOR:
        actor.require_usable_by_caller(context)
    has_no_owner = actor is not None and actor.owner is None
    if writes and (
        not actor
        or has_no_owner
        or actor.liveness() == LAPSED
        or actor.idle_time() >= RENEW_AFTER_MS
    ):
        return registration.register_handle(db, context, handle)
    if actor and actor.kind == "handle" and not actor.ended and actor.idle_time() >= RENEW_AFTER_MS:
        try:
            return registration.register_handle(db, context, handle, SHORT_TIMEOUT)
        except Unavailable:
            return actor
    return actor or actors.unsaved(handle)


def _validate_agent_handle(handle: str, origin: str) -> str:
    handle = actors.validate_handle(handle, origin)
    if handle.lower() == OPERATOR:
        raise BadInput(
            "invalid_handle",
            f"{origin} cannot be {OPERATOR!r}: that is the person, outside any agent's session.",
            "Choose another handle.",
        )
    return handle


def _chosen_handle(context: RequestContext, handle: str | None) -> str | None:
    if handle is not None:
        return _validate_agent_handle(handle, "--as")
    from_env = context.client.variable("TREADLE_AGENT")
    return _validate_agent_handle(from_env, "TREADLE_AGENT") if from_env else None


def _actor_for_as_option(
    db: Database, context: RequestContext, handle: str, call: ToolCall | None, writes: bool
) -> Actor:
    """Return the actor that `--as` names.

    A session may use a plain handle, but not another session's, and cannot hide its host.
    """
    enclosing = None
    with suppress(Refused):  # a caller that is ambiguous has been told to use --as
        enclosing = _enclosing_session(db, context, call)
    existing = actors.by_handle(db, handle)
    if existing and existing.kind == RUN:
        raise Refused("not_you", f"{existing.handle} is a run.", "Choose another handle.")
    if enclosing and existing and existing.session and existing.liveness() != LAPSED:
        caller = registration.find_actor(db, context, enclosing.session)
        if caller and caller.id != existing.id:
            raise Refused(
                "not_you",
                f"You are {caller.handle}, and {existing.handle} is another session.",
                "Leave out --as.",
            )
    actor = _actor_for_handle(db, context, handle, writes)
    actor.caller_host = (
        enclosing.host if enclosing else actor.host or _host_and_shell_handle(context, None)[0]
    )
    return actor


def _enclosing_session(
    db: Database, context: RequestContext, call: ToolCall | None
) -> SessionInfo | None:
    if call:
        return _from_tool_call(db, context, call)
    return (
        _from_environment(db, context)
        or _from_ancestors(db, context)
        or _from_mcp_client(db, context)
    )


def calling_host(context: RequestContext, call: ToolCall | None) -> str | None:
    """Return the host that the caller comes through, judged without the store."""
    host = next(
        (h.name for h in HOSTS.values() if context.client.variable(h.session_variable)), None
    )
    return host if host and not call else _host_and_shell_handle(context, call)[0]


def identify_without_store(
    context: RequestContext, handle: str | None, call: ToolCall | None
) -> Actor:
    """Identify the caller from its arguments and environment. A session is named by its host."""
    host = calling_host(context, call)
    actor = actors.unsaved(_chosen_handle(context, handle) or host or OPERATOR)
    actor.caller_host = host
    return actor


def _default_handle(context: RequestContext, call: ToolCall | None) -> str:
    """Return the handle of a caller outside any session. An MCP caller is never the operator."""
    token = context.token
    if token is None or (token.is_operator and call is None):
        return OPERATOR
    if call and (token.is_hubs_own or token.name.lower() == OPERATOR):
        return f"{_host_name(call.client)}-mcp"
    return token.name


def require_operator(actor: Actor) -> None:
    if actor.kind != OPERATOR:
        raise Refused(
            "operator_only",
            f"Only the operator can do this, and you are the agent {actor.handle}.",
            "Ask the user to run it in a terminal of their own.",
        )


def identify_read_only(db: Database, context: RequestContext, handle: str | None) -> Actor:
    """Identify a shell's user from what the store knows already. Nothing is written."""
    enclosing = _enclosing_session(db, context, None)
    host, shell = (enclosing.host, None) if enclosing else _host_and_shell_handle(context, None)
    chosen = _chosen_handle(context, handle) or shell or _default_handle(context, None)
    session = None
    if enclosing and handle is None:
        session = registration.find_actor(db, context, enclosing.session)
    actor = session or actors.by_handle(db, chosen) or actors.unsaved(chosen)
    if actor.id != OPERATOR:
        actor.require_usable_by_caller(context)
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
    """Identify the caller, and renew its leases. A read continues if the renewal fails."""
    if run := run_actors.find_calling_run(db, context):
        return run
    chosen = _chosen_handle(context, handle)
    if chosen and handle is not None:
        if call:
            _ancestor_sessions_unless_run(db, context)
        return _actor_for_as_option(db, context, chosen, call, writes)
    info = _enclosing_session(db, context, call)
    if info is None:
        host, shell_handle = _host_and_shell_handle(context, call)
        chosen = chosen or shell_handle or _default_handle(context, call)
        handle_actor = _actor_for_handle(db, context, chosen, writes)
        handle_actor.caller_host = handle_actor.host or host
        return handle_actor
    actor = registration.find_actor(db, context, info.session)
    if actor and registration.is_up_to_date(actor, info):
        return actor
    if call and actor is None:
        _ancestor_sessions_unless_run(db, context)
    if writes or actor is None:
        # With its hooks off, nothing reports Claude Code's /clear, and its server has the old id.
        return registration.register_session(
            db, context, info, cleared=actor is None and info.host == "claude"
        )
    try:
        return registration.register_session(db, context, info, timeout=SHORT_TIMEOUT)
    except Unavailable:
        return actor
