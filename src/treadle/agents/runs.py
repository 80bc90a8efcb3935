"""A run as an agent: its handle, its token, and its lease, which is its worker's."""

from __future__ import annotations

import os

from treadle import system
from treadle.agents import actors, enrolment
from treadle.agents.actors import RUN, Actor
from treadle.errors import Refused
from treadle.home import RUN_TOKEN
from treadle.request.context import RequestContext
from treadle.store.database import Database
from treadle.store.journal import digest

_NO_WORKER = f"{RUN}:"


def _session(token: str) -> str:
    return f"{RUN}:{digest(RUN, token)}"


def enrol(db: Database, project: str, num: int) -> Actor:
    """Call it inside a transaction, as the rest of these."""
    db.lock("handles")
    names = (f"{RUN}-{num}", f"{RUN}-{num}-{project}"[:64], f"{RUN}-{num}-{os.urandom(4).hex()}")
    handle = next(name for name in names if actors.by_handle(db, name) is None)
    actor = actors.ensure(db, handle, numbered=True)
    db.update("actors", {"id": actor.id}, session=_NO_WORKER, owner="")
    return actors.get(db, actor.id)


def detach(db: Database, actor: str, *, ended: bool = False) -> None:
    """Its token stops working. Unless it has ended, its claim stands until a worker comes."""
    db.run("DELETE FROM sessions WHERE id = (SELECT session FROM actors WHERE id = ?)", actor)
    db.update("actors", {"id": actor}, session=_NO_WORKER, process=None, ended=int(ended))


def attach(db: Database, context: RequestContext, actor: str) -> str:
    """Put the run on this process's lease. Returns its new token."""
    detach(db, actor)
    token = f"{db.id}.{os.urandom(6).hex()}.{os.urandom(16).hex()}"
    worker = system.process(os.getpid())
    db.insert("sessions", id=_session(token), actor=actor)
    lease = {"process": worker.token if worker else "||", "process_is_shared": 1}
    db.update(
        "actors", {"id": actor}, session=_session(token), **lease, **actors.sign_of_life(context)
    )
    return token


def renew(db: Database, context: RequestContext, actor: str, token: str) -> None:
    db.update("actors", {"id": actor, "session": _session(token)}, **actors.sign_of_life(context))


def without_token() -> Refused:
    return Refused(
        "run_ended",
        f"This process belongs to a run, but has no {RUN_TOKEN} that still works.",
        "Stop: the run has ended or has a new worker, or the variable was removed.",
    )


def caller(db: Database, context: RequestContext) -> Actor | None:
    """The run that started this process. To any other store, its token means nothing."""
    token = context.client.run_token()
    if not token.startswith(f"{db.id}."):
        return None
    actor = enrolment.known(db, context, _session(token))
    if actor is None:
        raise without_token()
    return actor
