"""Hosts' access to a project: open to all, or with `access = "ask"` only to allowed ones."""

from __future__ import annotations

import json

from treadle.agents.actors import Actor
from treadle.errors import Refused
from treadle.projects import config
from treadle.projects.resolve import ProjectLocation
from treadle.remote.checkouts import is_remote_path
from treadle.request.context import RequestContext
from treadle.store import journal
from treadle.store.database import SHORT_TIMEOUT, Database
from treadle.store.journal import Author

ALLOWED, WAITING, DENIED = "allowed", "waiting", "denied"


def get_state(db: Database, project: str, host: str | None) -> str | None:
    """Return ALLOWED, WAITING or DENIED for a host, or None if it has no record."""
    sql = "SELECT state FROM access WHERE project = ? AND host = ?"
    state: str | None = db.value(sql, project, host) if host else None
    return state


def set_state(db: Database, project: str, author: Author, host: str, state: str | None) -> None:
    """Set a host's state, or with None clear it. Call it inside a transaction."""
    if get_state(db, project, host) == state:
        return
    seq = journal.append(db, project, author, f"access.{state or 'cleared'}", {"host": host})
    if state:
        db.upsert("access", {"project": project, "host": host}, state=state, seq=seq)
    else:
        db.run("DELETE FROM access WHERE project = ? AND host = ?", project, host)


def _needs_approval(db: Database, location: ProjectLocation, context: RequestContext) -> bool:
    """Return whether the project has `access = "ask"`.

    From outside its repositories, or through a hub, the setting in any one clone is enough.
    """
    default = config.load_personal_if_mentioned(context, "access").get("access")
    if location.clone and not context.is_at_hub:
        return bool(location.clone.config.get("access", default) == "ask")
    sql = "SELECT common, config, access FROM clones WHERE project = ?"
    for row in db.query(sql, location.project):
        is_remote = is_remote_path(row["common"])
        setting = row["access"] if is_remote else json.loads(row["config"]).get("access")
        if (setting or default) == "ask":
            return True
    return False


def publish_setting(db: Database, location: ProjectLocation, operator: Author) -> None:
    """Store a remote clone's `access` setting, which counts once the operator calls from it."""
    clone = location.clone
    if not (clone and clone.row and is_remote_path(clone.checkout.common_dir)):
        return
    setting = json.loads(clone.stored_config()).get("access")
    if setting != clone.row["access"]:
        with db.write(location.project):
            db.update("clones", {"common": clone.checkout.common_dir}, access=setting)
            journal.append(db, location.project, operator, "project.access", {"access": setting})


def request_access(
    db: Database, location: ProjectLocation, context: RequestContext, actor: Actor
) -> Refused | None:
    """Put a new host on the waiting list if `access = "ask"`, and return any refusal.

    Call it outside a transaction. The operator's decisions outlast the setting.
    """
    host, state = actor.caller_host, get_state(db, location.project, actor.caller_host)
    if host and state in (None, WAITING):
        new_state = WAITING if _needs_approval(db, location, context) else None
        if state != new_state:
            with db.write(location.project):
                if get_state(db, location.project, host) == state:
                    set_state(db, location.project, actor.as_author(context), host, new_state)
                state = get_state(db, location.project, host)
    return _refusal(location.project, host, state)


def is_allowed(
    db: Database, location: ProjectLocation, context: RequestContext, actor: Actor
) -> bool:
    """Return whether `request_access` would succeed, and put nobody on the waiting list."""
    state = get_state(db, location.project, actor.caller_host)
    if actor.caller_host and state in (None, WAITING):
        return not _needs_approval(db, location, context)
    return state != DENIED


def clear_waiting_if_open(
    db: Database, location: ProjectLocation, context: RequestContext, author: Author
) -> None:
    """Empty the waiting list unless `access = "ask"`. Call it outside a transaction."""
    sql = f"SELECT host FROM access WHERE project = ? AND state = '{WAITING}'"
    if db.one(sql, location.project) and not _needs_approval(db, location, context):
        with db.write(location.project, timeout=SHORT_TIMEOUT):
            for host in db.column(sql, location.project):
                set_state(db, location.project, author, host, None)


def find_refusal(db: Database, project: str, actor: Actor) -> Refused | None:
    """Return the refusal, if the actor's host is denied or still waits. Nothing is written."""
    return _refusal(project, actor.caller_host, get_state(db, project, actor.caller_host))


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


def is_known_host(db: Database, project: str, host: str) -> bool:
    """Return whether the host has an access record here, or any session in the store."""
    sql = "SELECT 1 FROM sessions WHERE SUBSTR(id, 1, ?) = ? LIMIT 1"
    return bool(get_state(db, project, host) or db.one(sql, len(host) + 1, f"{host}:"))


def list_hosts(db: Database, project: str) -> list[tuple[str, str, journal.Event]]:
    """Return each host that has a record, with its state and the event that set it."""
    rows = db.query(
        "SELECT e.*, host, state FROM access a"
        " JOIN events e ON e.project = a.project AND e.seq = a.seq"
        " WHERE a.project = ? ORDER BY a.seq",
        project,
    )
    return [(row["host"], row["state"], journal.Event(row)) for row in rows]
