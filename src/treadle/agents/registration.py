"""Registration of a host's sessions as actors, and renewal of their leases."""

from __future__ import annotations

from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, ORCHESTRATOR, RETIRED, Actor
from treadle.platform import system
from treadle.projects.config import is_name
from treadle.request.context import RequestContext
from treadle.request.machine import HostProcess
from treadle.store.database import WHOLE_STORE, Database
from treadle.util.text import HOUR

RENEW_AFTER_MS = 5_000
"""The least time between renewals, so that a burst of calls renews a lease once."""
_SESSION_COLUMNS = (
    *("session", "process", "process_is_shared", "transcript", "context_window", "context_tokens"),
    *("seen_at", "seen_boot", "seen_awake", "ended", "owner"),
)


def session_id(host: str, host_id: str) -> str:
    """Return a session's id in the store, from the one that its host gave it."""
    return f"{host}:{host_id}"


class SessionInfo:
    """The details of a session, as learned from a hook, an MCP call or a shell command."""

    def __init__(self, host: str, session: str, process: HostProcess = None) -> None:
        self.host = host
        self.session = session_id(host, session)
        self.process = process[0] if process else None
        self.process_is_shared = bool(process and process[1])
        self.requested_handle = ""
        """The handle that its client was started with, if not the caller's TREADLE_AGENT."""
        self.transcript: str | None = None
        self.window: int | None = None
        self.tokens: int | None = None
        """Set by a hook, as `transcript` and `window` are, if a hub cannot measure it."""

    @classmethod
    def from_session_id(cls, session: str) -> SessionInfo:
        """Build one from a session's id in the store, with no process."""
        host, _, host_id = session.partition(":")
        return cls(host, host_id)


def find_actor(db: Database, context: RequestContext, session: str) -> Actor | None:
    """Return a session's actor, if registered. Raise if the caller may not act as it."""
    if actor := actors.by_session(db, session):
        actor.require_usable_by_caller(context)
    return actor


def _create_numbered(db: Database, stem: str, first: int) -> Actor:
    number = db.value("SELECT last FROM handle_counters WHERE stem = ?", stem.lower())
    number = number + 1 if number else first
    while actors.by_handle(db, f"{stem}-{number}"):
        number += 1
    db.upsert("handle_counters", {"stem": stem.lower()}, last=number)
    return actors.get_or_create(db, f"{stem}-{number}", numbered=True)


def _new_actor(db: Database, context: RequestContext, info: SessionInfo) -> Actor:
    """Return the actor for a new session.

    TREADLE_AGENT names it, unless another session that may still be alive has that name.
    """
    handle = (info.requested_handle or context.client.variable("TREADLE_AGENT")).removeprefix("@")
    if not is_name(handle) or handle.lower() == OPERATOR:
        return _create_numbered(db, info.host, 1)
    existing = actors.by_handle(db, handle)
    if existing is None:
        return actors.get_or_create(db, handle)
    is_free = existing.session is None or existing.is_running() is False
    if is_free and not existing.numbered and existing.belongs_to_caller(context):
        return existing
    return _create_numbered(db, handle[:56], 2)


def _actor_before_clear(db: Database, context: RequestContext, info: SessionInfo) -> Actor | None:
    """Return the actor that this session was before `/clear`, if it can be identified.

    The only link is a process that serves one session at a time.
    """
    if info.process is None or info.process_is_shared:
        return None
    latest = actors.select(db, "process = ? ORDER BY seen_at DESC LIMIT 1", info.process)
    return latest[0] if latest and latest[0].is_usable_by_caller(context) else None


def _is_earlier_id(actor: Actor, info: SessionInfo) -> bool:
    """Return whether `info` may be the actor's session before `/clear`, kept by its MCP server."""
    has_own_process = actor.process is not None and not actor.process_is_shared
    return has_own_process and info.process in (None, actor.process)


def _is_in_other_session(actor: Actor, info: SessionInfo) -> bool:
    """Return whether the session's old actor is now alive in another session."""
    return (
        actor.session not in (None, info.session)
        and not _is_earlier_id(actor, info)
        and not actor.ended
        and actor.is_running() is not False
    )


def is_up_to_date(actor: Actor, info: SessionInfo) -> bool:
    """Return whether the actor's row matches the session and needs no renewal yet."""
    return (
        actor.session == info.session
        and info.process in (None, actor.process)
        and info.transcript in (None, actor.transcript)
        and info.window in (None, actor.context_window)
        and not (actor.role and info.transcript and info.tokens != actor.context_tokens)
        and actor.idle_time() < RENEW_AFTER_MS
        and actor.liveness() != LAPSED
    )


def _role_and_window_columns(
    context: RequestContext, actor: Actor, info: SessionInfo
) -> dict[str, object]:
    wants_role = context.client.variable("TREADLE_ORCHESTRATOR").lower() in ("1", "true")
    # A process that serves many sessions has the environment of whichever started it.
    is_shared = info.process_is_shared if info.process else actor.process_is_shared
    return {
        "role": actor.role or (ORCHESTRATOR if wants_role and not is_shared else None),
        "transcript": info.transcript or actor.transcript,
        "context_window": info.window or actor.context_window,
        "context_tokens": info.tokens if info.transcript else actor.context_tokens,
    }


def _is_unchanged(context: RequestContext, actor: Actor, info: SessionInfo) -> bool:
    columns = _role_and_window_columns(context, actor, info)
    return (
        actor.session == info.session
        and info.process in (None, actor.process)
        and (info.process is None or info.process_is_shared == actor.process_is_shared)
        and all(getattr(actor, name) == value for name, value in columns.items())
    )


def _try_renew(
    db: Database, context: RequestContext, actor: Actor, timeout: float | None
) -> Actor | None:
    """Renew a live actor without locking the whole store, or return None.

    A team renews leases all the time, and must not queue for that lock.
    """
    if actor.owner is None or actor.liveness() == LAPSED:
        return None
    heartbeat = actors.heartbeat_columns(context)
    sql = (
        f"UPDATE actors SET {', '.join(f'{name} = ?' for name in heartbeat)}"
        " WHERE id = ? AND COALESCE(session, '') = ? AND ended = 0 RETURNING *"
    )
    with db.write(durable=False, timeout=timeout):
        row = db.one(sql, *heartbeat.values(), actor.id, actor.session or "")
    return Actor(row) if row else None


def register_session(
    db: Database,
    context: RequestContext,
    info: SessionInfo,
    *,
    cleared: bool = False,
    timeout: float | None = None,
) -> Actor:
    """Return the session's actor, registered if it is new, with its leases renewed."""
    actor = find_actor(db, context, info.session)
    is_unchanged = actor and _is_unchanged(context, actor, info)
    if actor and is_unchanged and (renewed := _try_renew(db, context, actor, timeout)):
        return renewed
    with db.write(WHOLE_STORE, durable=False, timeout=timeout):
        actor = find_actor(db, context, info.session)
        if actor is None or _is_in_other_session(actor, info):
            earlier = _actor_before_clear(db, context, info) if cleared else None
            actor = earlier or _new_actor(db, context, info)
            db.upsert("sessions", {"id": info.session}, actor=actor.id)
            actor.session = actor.process = actor.transcript = actor.context_window = None
            actor.role = actor.role if cleared and actor.role != RETIRED else None
        changes = actors.heartbeat_columns(context) | actor.owner_columns(context)
        changes |= _role_and_window_columns(context, actor, info)
        if info.process or not _is_earlier_id(actor, info):
            changes["session"] = info.session
        if info.process or actor.process is None or actor.is_running() is False:
            changes |= {"process": info.process, "process_is_shared": int(info.process_is_shared)}
        db.update("actors", {"id": actor.id}, **changes)
        return actors.get(db, actor.id)


def register_handle(
    db: Database, context: RequestContext, handle: str, timeout: float | None = None
) -> Actor:
    """Return the actor for `--as`. It renews a plain handle, but never a session's lease."""
    actor = actors.by_handle(db, handle)
    is_plain = actor is not None and actor.session is None and actor.is_usable_by_caller(context)
    if actor and is_plain and (renewed := _try_renew(db, context, actor, timeout)):
        return renewed
    with db.write(WHOLE_STORE, durable=False, timeout=timeout):
        actor = actors.get_or_create(db, handle)
        if actor.id != OPERATOR:
            actor.require_usable_by_caller(context)
        if actor.session is None or (not actor.numbered and actor.liveness() == LAPSED):
            changes = actors.heartbeat_columns(context) | actor.owner_columns(context)
            db.update("actors", {"id": actor.id}, session=None, process=None, **changes)
        return actors.get(db, actor.id)


def end_session(db: Database, actor: Actor) -> None:
    """Mark an actor's session as ended. Call it inside a transaction.

    A chosen handle outlives its session, as a plain handle.
    """
    session = actor.session if actor.numbered else None
    db.update("actors", {"id": actor.id}, ended=1, session=session, process=None)


def swap_sessions(db: Database, agent: Actor, successor: Actor) -> None:
    """Give the agent the successor's session, and retire its own under the other handle.

    Call it inside a transaction.
    """
    sql = f"SELECT {', '.join(_SESSION_COLUMNS)} FROM actors WHERE id = ?"
    old, new = (dict(db.query(sql, actor.id)[0]) for actor in (agent, successor))
    db.update("actors", {"id": agent.id}, **new)
    old["ended"] = int(agent.ended or agent.session is None)
    db.update("actors", {"id": successor.id}, **old, role=RETIRED)
    db.run(
        "UPDATE sessions SET actor = CASE WHEN actor = ? THEN ? ELSE ? END WHERE actor IN (?, ?)",
        *(agent.id, successor.id, agent.id),
        *(agent.id, successor.id),
    )


def record_tool_call(db: Database, info: SessionInfo, call: str) -> None:
    """Record the session of a coming MCP call, for a host that omits it from the call."""
    with db.write(WHOLE_STORE, durable=False):
        db.run("DELETE FROM tool_calls WHERE at < ?", system.now() - HOUR)
        db.upsert("tool_calls", {"id": call}, session=info.session, at=system.now())
