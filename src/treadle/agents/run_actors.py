"""A run as an agent: its handle, its token, and its lease, which is its worker's.

Call the functions that write inside a transaction.
"""

from __future__ import annotations

import os

from treadle.agents import actors, registration
from treadle.agents.actors import RUN, Actor
from treadle.errors import Refused
from treadle.home import RUN_TOKEN_VARIABLE
from treadle.platform import system
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.store.journal import digest

_NO_WORKER = f"{RUN}:"


def _session_id(token: str) -> str:
    return f"{RUN}:{digest(RUN, token)}"


def register(db: Database, project: str, num: int) -> Actor:
    """Create the actor of a run, with no worker yet."""
    db.lock("handles")
    names = (f"{RUN}-{num}", f"{RUN}-{num}-{project}"[:64], f"{RUN}-{num}-{os.urandom(4).hex()}")
    handle = next(name for name in names if actors.by_handle(db, name) is None)
    actor = actors.get_or_create(db, handle, numbered=True)
    db.update("actors", {"id": actor.id}, session=_NO_WORKER, owner="")
    return actors.get(db, actor.id)


def detach(db: Database, actor: str, *, ended: bool = False) -> None:
    """Revoke a run's token. Unless the run has ended, its claim lasts until the next worker."""
    db.run("DELETE FROM sessions WHERE id = (SELECT session FROM actors WHERE id = ?)", actor)
    db.update("actors", {"id": actor}, session=_NO_WORKER, process=None, ended=int(ended))


def attach(db: Database, context: RequestContext, actor: str) -> str:
    """Tie the run's lease to this process, and return the run's new token."""
    detach(db, actor)
    token = f"{db.id}.{os.urandom(6).hex()}.{os.urandom(16).hex()}"
    worker = system.find_process(os.getpid())
    db.insert("sessions", id=_session_id(token), actor=actor)
    lease = {"process": worker.identity if worker else "||", "process_is_shared": 1}
    heartbeat = actors.heartbeat_columns(context)
    db.update("actors", {"id": actor}, session=_session_id(token), **lease, **heartbeat)
    return token


def renew(db: Database, context: RequestContext, actor: str, token: str) -> None:
    """Renew a run's lease, if this token is still its current one."""
    db.update(
        "actors", {"id": actor, "session": _session_id(token)}, **actors.heartbeat_columns(context)
    )


def no_token_error() -> Refused:
    """Return the error for a run's process that has no valid token."""
    return Refused(
        "run_ended",
        f"This process belongs to a run, but has no {RUN_TOKEN_VARIABLE} that still works.",
        "Stop: the run has ended or has a new worker, or the variable was removed.",
    )


def find_calling_run(db: Database, context: RequestContext) -> Actor | None:
    """Return the run that started this process. A token from another store is ignored."""
    token = context.client.run_token()
    if not token.startswith(f"{db.id}."):
        return None
    actor = registration.find_actor(db, context, _session_id(token))
    if actor is None:
        raise no_token_error()
    return actor
