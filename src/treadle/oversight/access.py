"""Which hosts' sessions may use a project: all, or with `access = "ask"` those allowed to."""

from __future__ import annotations

import json

from treadle.agents.actors import Actor
from treadle.errors import Refused
from treadle.projects import config
from treadle.projects.resolve import Place
from treadle.remote.checkouts import is_afar
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import BRIEFLY, Database
from treadle.store.journal import Author

ALLOWED, WAITING, DENIED = "allowed", "waiting", "denied"


def recorded(db: Database, project: str, host: str | None) -> str | None:
    sql = "SELECT state FROM access WHERE project = ? AND host = ?"
    state: str | None = db.value(sql, project, host) if host else None
    return state


def record(db: Database, project: str, author: Author, host: str, state: str | None) -> None:
    """None forgets the host. Call it inside a transaction."""
    if recorded(db, project, host) == state:
        return
    seq = journal.append(db, project, author, f"access.{state or 'cleared'}", {"host": host})
    if state:
        db.upsert("access", {"project": project, "host": host}, state=state, seq=seq)
    else:
        db.run("DELETE FROM access WHERE project = ? AND host = ?", project, host)


def _must_ask(db: Database, place: Place, context: RequestContext) -> bool:
    """From outside the project's repositories, or through a hub, any of them may ask for it."""
    default = config.personal(context, "access").get("access")
    if place.clone and not context.is_at_hub:
        return bool(place.clone.config.get("access", default) == "ask")
    for row in db.query(
        "SELECT common, config, access FROM clones WHERE project = ?", place.project
    ):
        stated = (
            row["access"] if is_afar(row["common"]) else json.loads(row["config"]).get("access")
        )
        if (stated or default) == "ask":
            return True
    return False


def publish(db: Database, place: Place, operator: Author) -> None:
    """Through a hub, a clone's setting counts once the operator has called from it."""
    clone = place.clone
    if not (clone and clone.row and is_afar(clone.checkout.common)):
        return
    stated = json.loads(clone.stored_config()).get("access")
    if stated != clone.row["access"]:
        with db.write(place.project):
            db.update("clones", {"common": clone.checkout.common}, access=stated)
            journal.append(db, place.project, operator, "project.access", {"access": stated})


def apply(db: Database, place: Place, context: RequestContext, actor: Actor) -> Refused | None:
    """`obstacle`, after putting a new host on the waiting list if the project asks for that.

    Call it outside a transaction. The operator's decisions outlast the setting.
    """
    host, state = actor.caller_host, recorded(db, place.project, actor.caller_host)
    if host and state in (None, WAITING):
        wanted = WAITING if _must_ask(db, place, context) else None
        if state != wanted:
            with db.write(place.project):
                if recorded(db, place.project, host) == state:
                    record(db, place.project, actor.as_author(context), host, wanted)
                state = recorded(db, place.project, host)
    return _refusal(place.project, host, state)


def lets_in(db: Database, place: Place, context: RequestContext, actor: Actor) -> bool:
    """Whether `apply` would find no obstacle. It puts nobody on the waiting list."""
    state = recorded(db, place.project, actor.caller_host)
    if actor.caller_host and state in (None, WAITING):
        return not _must_ask(db, place, context)
    return state != DENIED


def drop_needless(db: Database, place: Place, context: RequestContext, author: Author) -> None:
    """Nobody waits once the project no longer asks. Call it outside a transaction."""
    sql = f"SELECT host FROM access WHERE project = ? AND state = '{WAITING}'"
    if db.one(sql, place.project) and not _must_ask(db, place, context):
        with db.write(place.project, patience=BRIEFLY):
            for host in db.column(sql, place.project):
                record(db, place.project, author, host, None)


def obstacle(db: Database, project: str, actor: Actor) -> Refused | None:
    """Why the actor may not use the project, if it may not."""
    return _refusal(project, actor.caller_host, recorded(db, project, actor.caller_host))


def _refusal(project: str, host: str | None, state: str | None) -> Refused | None:
    if state == DENIED:
        return Refused(
            "access_denied",
            f"The operator has denied {host} access to the project {project}.",
            f"Only the operator can lift that, with `treadle access clear {host}`.",
        )
    if state == WAITING:
        return Refused(
            "access_pending",
            f"The host {host} waits for the operator to allow it into the project {project}.",
            f"Ask the user to run `treadle access allow {host}` in a terminal of their own.",
        )
    return None


def has_met(db: Database, project: str, host: str) -> bool:
    sql = "SELECT 1 FROM sessions WHERE SUBSTR(id, 1, ?) = ? LIMIT 1"
    return bool(recorded(db, project, host) or db.one(sql, len(host) + 1, f"{host}:"))


def everything(db: Database, project: str) -> list[tuple[str, str, journal.Event]]:
    """Each host that has a record, its state, and the event that set it."""
    rows = db.query(
        "SELECT e.*, host, state FROM access a"
        " JOIN events e ON e.project = a.project AND e.seq = a.seq"
        " WHERE a.project = ? ORDER BY a.seq",
        project,
    )
    return [(row["host"], row["state"], journal.Event(row)) for row in rows]
