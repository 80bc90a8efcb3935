"""Who is calling. Decided afresh on every call, so there is no token for an agent to lose."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from treadle import system
from treadle.agents import actors, enrolment, runs
from treadle.agents.actors import LAPSED, OPERATOR, RUN, Actor
from treadle.agents.enrolment import RENEW_AFTER, Sighting
from treadle.errors import BadInput, Refused, Unavailable
from treadle.hosts import HOSTS
from treadle.projects.resolve import unused_name
from treadle.store.database import BRIEFLY, Database, marks


class ToolCall:
    """What an MCP call says about its sender."""

    def __init__(self, client: str, meta: Mapping[str, object]) -> None:
        self.client = client
        self.meta = meta


def _under_ancestors(db: Database) -> list[Actor]:
    """The sessions whose host is the nearest ancestor that hosts any, latest first."""
    tokens = [process.token for process in system.ancestors()]
    found = actors.select(db, f"process IN {marks(tokens)} ORDER BY seen_at DESC", *tokens)
    nearest = min((tokens.index(actor.process or "") for actor in found), default=0)
    return [actor for actor in found if actor.process == tokens[nearest]]


def _from_ancestors(db: Database) -> Sighting | None:
    found = _under_ancestors(db)
    if found and found[0].kind == RUN:
        raise runs.without_token()
    if len(found) > 1 and found[0].process_is_shared:
        raise Refused(
            "ambiguous_caller",
            f"This process runs under a {found[0].host} server that holds several sessions.",
            "Say which agent you are with --as HANDLE (`treadle who` lists them).",
        )
    return Sighting.again(found[0].session or "") if found else None


def _hosts_another(db: Database, actor: Actor) -> bool:
    """Whether we run under a host that this session started, and that sets no variable itself."""
    inner = next(iter(_under_ancestors(db)), None)
    host = HOSTS.get(inner.host or "") if inner else None
    if host is None or host.session_variable:
        return False
    return any(process.token == actor.process for process in system.ancestors())


def _from_environment(db: Database) -> Sighting | None:
    named = [
        (h, os.environ[h.session_variable])
        for h in HOSTS.values()
        if os.environ.get(h.session_variable)
    ]
    if len(named) > 1:  # one agent was started from another's shell: the inner one is calling
        inner = next((actor.host for actor in _under_ancestors(db)), None)
        inner = next((host.name for host, _ in named if host.parent_process()), inner)
        named = [pair for pair in named if pair[0].name == inner] or named[-1:]
    if not named:
        return None
    host, session = named[0]
    actor = enrolment.known(db, f"{host.name}:{session}")
    if actor and _hosts_another(db, actor):
        return None
    # Hooks know the host's process best. A shell may see a sandbox's wrapper in its place.
    has_process = actor is not None and actor.process and actor.life() != LAPSED
    return Sighting.of(host, session, None if has_process else host.process())


def _from_tool_call(db: Database, call: ToolCall) -> Sighting:
    for host in HOSTS.values():
        if session := host.session_in_call(call.meta):
            return Sighting.of(host, str(session), host.parent_process())
        if (call_id := host.id_of_call(call.meta)) and (
            session := db.value("SELECT session FROM tool_calls WHERE id = ?", str(call_id))
        ):
            return Sighting.again(session)
    # A server keeps the environment it started with, so a session that is there may be long gone.
    sighting = _from_environment(db)
    actor = sighting and enrolment.known(db, sighting.session)
    if sighting and actor and not actor.ended:
        return sighting
    hosted = [actor for actor in _under_ancestors(db) if not actor.process_is_shared]
    if hosted:
        return Sighting.again(hosted[0].session or "")
    return sighting or _of_this_server(call.client)


def _of_this_server(client: str) -> Sighting:
    """A client that names no session is one for as long as its server runs."""
    name = next((host.name for host in HOSTS.values() if host.mcp_client == client), None)
    name = name or unused_name(client.lower()[:24] if client.isascii() and client else "agent", [])
    server = system.process(os.getpid())
    return Sighting(name, server.token if server else str(os.getpid()), server)


def _by_name(db: Database, handle: str, writes: bool) -> Actor:
    actor = actors.by_handle(db, handle)
    if writes and (actor is None or actor.life() == LAPSED or actor.idle() >= RENEW_AFTER):
        return enrolment.assert_name(db, handle)
    if actor and actor.kind == "handle" and not actor.ended and actor.idle() >= RENEW_AFTER:
        try:
            return enrolment.assert_name(db, handle, BRIEFLY)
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


def _chosen(handle: str | None) -> str | None:
    if handle is not None:
        return _own_name(handle, "--as")
    named = os.environ.get("TREADLE_AGENT")
    return _own_name(named, "TREADLE_AGENT") if named else None


def _asserted(db: Database, handle: str, call: ToolCall | None, writes: bool) -> Actor:
    """A session may go by a plain handle, but not by another session's, nor hide its host."""
    around = None
    with suppress(Refused):  # a caller that is ambiguous has been told to use --as
        around = _surrounding(db, call)
    namesake = actors.by_handle(db, handle)
    if namesake and namesake.kind == RUN:
        raise Refused("not_you", f"{namesake.handle} is a run.", "Choose another handle.")
    if around and not call and namesake and namesake.session and namesake.life() != LAPSED:
        own = enrolment.known(db, around.session)
        if own and own.id != namesake.id:
            raise Refused(
                "not_you",
                f"You are {own.handle}, and {namesake.handle} is another session.",
                "Leave out --as.",
            )
    actor = _by_name(db, handle, writes)
    actor.caller_host = actor.host or (around.host if around else None)
    return actor


def _surrounding(db: Database, call: ToolCall | None) -> Sighting | None:
    return _from_tool_call(db, call) if call else _from_environment(db) or _from_ancestors(db)


def without_store(handle: str | None, call: ToolCall | None) -> Actor:
    """The caller, as far as its own words and environment tell. A session goes by its host."""
    host = next((h.name for h in HOSTS.values() if os.environ.get(h.session_variable)), None)
    host = _of_this_server(call.client).host if call else host
    actor = actors.unsaved(_chosen(handle) or host or OPERATOR)
    actor.caller_host = host
    return actor


def identify(db: Database, handle: str | None, call: ToolCall | None, *, writes: bool) -> Actor:
    """The caller, with its leases renewed. Reading goes on where they cannot be renewed."""
    if run := runs.caller(db):
        return run
    chosen = _chosen(handle) or OPERATOR
    if handle is not None:
        return _asserted(db, chosen, call, writes)
    sighting = _surrounding(db, call)
    if sighting is None:
        return _by_name(db, chosen, writes)
    actor = enrolment.known(db, sighting.session)
    if actor and enrolment.is_up_to_date(actor, sighting):
        return actor
    if writes or actor is None:
        return enrolment.arrive(db, sighting)
    try:
        return enrolment.arrive(db, sighting, patience=BRIEFLY)
    except Unavailable:
        return actor
