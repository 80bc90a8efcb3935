"""Tying a host's sessions to actors, and keeping their signs of life."""

from __future__ import annotations

from treadle import system
from treadle.agents import actors
from treadle.agents.actors import LAPSED, OPERATOR, ORCHESTRATOR, RETIRED, Actor
from treadle.projects.config import is_name
from treadle.request.context import RequestContext
from treadle.request.machine import HostProcess
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import HOUR

RENEW_AFTER = 5_000
"""Milliseconds. A burst of calls renews a lease once."""
_OF_A_SESSION = (
    *("session", "process", "process_is_shared", "transcript", "context_window", "context_tokens"),
    *("seen_at", "seen_boot", "seen_awake", "ended", "owner"),
)


def session_id(host: str, own_id: str) -> str:
    """A session's id in the store, from the one that its host gave it."""
    return f"{host}:{own_id}"


class Sighting:
    """A session showing itself, through a hook, an MCP call or its shell."""

    def __init__(self, host: str, session: str, process: HostProcess = None) -> None:
        self.host = host
        self.session = session_id(host, session)
        self.process = process[0] if process else None
        self.shared = bool(process and process[1])
        self.wanted = ""
        """The handle that its client was started with, where the caller's variable is not it."""
        self.transcript: str | None = None
        self.window: int | None = None
        self.tokens: int | None = None
        """Only a hook knows these three, and the last only where a hub cannot measure it."""

    @classmethod
    def again(cls, session: str) -> Sighting:
        host, _, own_id = session.partition(":")
        return cls(host, own_id)


def known(db: Database, context: RequestContext, session: str) -> Actor | None:
    if actor := actors.by_session(db, session):
        actor.require_open_to_caller(context)
    return actor


def _numbered(db: Database, stem: str, first: int) -> Actor:
    number = db.value("SELECT last FROM handle_counters WHERE stem = ?", stem.lower())
    number = number + 1 if number else first
    while actors.by_handle(db, f"{stem}-{number}"):
        number += 1
    db.upsert("handle_counters", {"stem": stem.lower()}, last=number)
    return actors.ensure(db, f"{stem}-{number}", numbered=True)


def _new_actor(db: Database, context: RequestContext, sighting: Sighting) -> Actor:
    """TREADLE_AGENT names the session, unless another that may still be there has that name."""
    wanted = (sighting.wanted or context.client.variable("TREADLE_AGENT")).removeprefix("@")
    if not is_name(wanted) or wanted.lower() == OPERATOR:
        return _numbered(db, sighting.host, 1)
    namesake = actors.by_handle(db, wanted)
    if namesake is None:
        return actors.ensure(db, wanted)
    is_free = namesake.session is None or namesake.is_running() is False
    if is_free and not namesake.numbered and namesake.is_callers_own(context):
        return namesake
    return _numbered(db, wanted[:56], 2)


def _before_clear(db: Database, context: RequestContext, sighting: Sighting) -> Actor | None:
    """The only link across `/clear` is a process that serves one session at a time."""
    if sighting.process is None or sighting.shared:
        return None
    found = actors.select(db, "process = ? ORDER BY seen_at DESC LIMIT 1", sighting.process)
    return found[0] if found and found[0].is_open_to_caller(context) else None


def _is_earlier_id(actor: Actor, sighting: Sighting) -> bool:
    """Whether this may be the actor's own id from before `/clear`, still held by its server."""
    has_own_process = actor.process is not None and not actor.process_is_shared
    return has_own_process and sighting.process in (None, actor.process)


def _has_moved_on(actor: Actor, sighting: Sighting) -> bool:
    """Whether the session's old actor now lives on in another session."""
    return (
        actor.session not in (None, sighting.session)
        and not _is_earlier_id(actor, sighting)
        and not actor.ended
        and actor.is_running() is not False
    )


def is_up_to_date(actor: Actor, sighting: Sighting) -> bool:
    return (
        actor.session == sighting.session
        and sighting.process in (None, actor.process)
        and sighting.transcript in (None, actor.transcript)
        and sighting.window in (None, actor.context_window)
        and not (actor.role and sighting.transcript and sighting.tokens != actor.context_tokens)
        and actor.idle() < RENEW_AFTER
        and actor.life() != LAPSED
    )


def _of_context(context: RequestContext, actor: Actor, sighting: Sighting) -> dict[str, object]:
    wants_role = context.client.variable("TREADLE_ORCHESTRATOR").lower() in ("1", "true")
    # A process that serves many sessions has the environment of whichever started it.
    is_shared = sighting.shared if sighting.process else actor.process_is_shared
    return {
        "role": actor.role or (ORCHESTRATOR if wants_role and not is_shared else None),
        "transcript": sighting.transcript or actor.transcript,
        "context_window": sighting.window or actor.context_window,
        "context_tokens": sighting.tokens if sighting.transcript else actor.context_tokens,
    }


def _is_unchanged(context: RequestContext, actor: Actor, sighting: Sighting) -> bool:
    columns = _of_context(context, actor, sighting)
    return (
        actor.session == sighting.session
        and sighting.process in (None, actor.process)
        and (sighting.process is None or sighting.shared == actor.process_is_shared)
        and all(getattr(actor, name) == value for name, value in columns.items())
    )


def _renewed(
    db: Database, context: RequestContext, actor: Actor, patience: float | None
) -> Actor | None:
    """A team renews all the time, so a live actor does it without queueing for the whole store."""
    if actor.owner is None or actor.life() == LAPSED:
        return None
    life = actors.sign_of_life(context)
    sql = (
        f"UPDATE actors SET {', '.join(f'{name} = ?' for name in life)}"
        " WHERE id = ? AND COALESCE(session, '') = ? AND ended = 0 RETURNING *"
    )
    with db.write(durable=False, patience=patience):
        row = db.one(sql, *life.values(), actor.id, actor.session or "")
    return Actor(row) if row else None


def arrive(
    db: Database,
    context: RequestContext,
    sighting: Sighting,
    *,
    cleared: bool = False,
    patience: float | None = None,
) -> Actor:
    """The session's actor, enrolled if it is new, with its leases renewed."""
    actor = known(db, context, sighting.session)
    if (
        actor
        and _is_unchanged(context, actor, sighting)
        and (renewed := _renewed(db, context, actor, patience))
    ):
        return renewed
    with db.write(WHOLE_STORE, durable=False, patience=patience):
        actor = known(db, context, sighting.session)
        if actor is None or _has_moved_on(actor, sighting):
            actor = (_before_clear(db, context, sighting) if cleared else None) or _new_actor(
                db, context, sighting
            )
            db.upsert("sessions", {"id": sighting.session}, actor=actor.id)
            actor.session = actor.process = actor.transcript = actor.context_window = None
            actor.role = actor.role if cleared and actor.role != RETIRED else None
        changes = (
            actors.sign_of_life(context)
            | actor.callers_claim(context)
            | _of_context(context, actor, sighting)
        )
        if sighting.process or not _is_earlier_id(actor, sighting):
            changes["session"] = sighting.session
        if sighting.process or actor.process is None or actor.is_running() is False:
            changes |= {"process": sighting.process, "process_is_shared": int(sighting.shared)}
        db.update("actors", {"id": actor.id}, **changes)
        return actors.get(db, actor.id)


def assert_name(
    db: Database, context: RequestContext, handle: str, patience: float | None = None
) -> Actor:
    """The actor behind `--as`. It renews a plain handle, but proves nothing of a session."""
    actor = actors.by_handle(db, handle)
    is_plain = actor is not None and actor.session is None and actor.is_open_to_caller(context)
    if actor and is_plain and (renewed := _renewed(db, context, actor, patience)):
        return renewed
    with db.write(WHOLE_STORE, durable=False, patience=patience):
        actor = actors.ensure(db, handle)
        if actor.id != OPERATOR:
            actor.require_open_to_caller(context)
        if actor.session is None or (not actor.numbered and actor.life() == LAPSED):
            changes = actors.sign_of_life(context) | actor.callers_claim(context)
            db.update("actors", {"id": actor.id}, session=None, process=None, **changes)
        return actors.get(db, actor.id)


def end(db: Database, actor: Actor) -> None:
    """A chosen handle outlives its session, as a plain one. Call it inside a transaction."""
    session = actor.session if actor.numbered else None
    db.update("actors", {"id": actor.id}, ended=1, session=session, process=None)


def change_places(db: Database, agent: Actor, newcomer: Actor) -> None:
    """The newcomer's session becomes the agent's, and the agent's own retires under the other name.

    Call it inside a transaction.
    """
    sql = f"SELECT {', '.join(_OF_A_SESSION)} FROM actors WHERE id = ?"
    old, new = (dict(db.query(sql, actor.id)[0]) for actor in (agent, newcomer))
    db.update("actors", {"id": agent.id}, **new)
    old["ended"] = int(agent.ended or agent.session is None)
    db.update("actors", {"id": newcomer.id}, **old, role=RETIRED)
    db.run(
        "UPDATE sessions SET actor = CASE WHEN actor = ? THEN ? ELSE ? END WHERE actor IN (?, ?)",
        *(agent.id, newcomer.id, agent.id),
        *(agent.id, newcomer.id),
    )


def expect_call(db: Database, sighting: Sighting, call: str) -> None:
    """Note whose MCP call this will be, for a host that does not say so in the call."""
    with db.write(WHOLE_STORE, durable=False):
        db.run("DELETE FROM tool_calls WHERE at < ?", system.now() - HOUR)
        db.upsert("tool_calls", {"id": call}, session=sighting.session, at=system.now())
