"""The Treadle homes that write to a project, which show whether it spans machines."""

from __future__ import annotations

from contextlib import suppress

from treadle.home import Home
from treadle.remote import binding, checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database


def record(db: Database, project: str, home: Home) -> None:
    """Record that this home writes to the project. Call it outside a transaction."""
    if home.database_url is None:
        return
    with suppress(OSError):  # a sandbox may deny access to the home
        key = {"project": project, "machine": binding.machine_id(home)}
        if not db.one("SELECT 1 FROM homes WHERE project = ? AND machine = ?", *key.values()):
            with db.write(project):
                db.upsert("homes", key)


def has_other(db: Database, context: RequestContext, project: str) -> bool:
    """Return whether a home other than this one has written to the project."""
    machines = set(db.column("SELECT machine FROM homes WHERE project = ?", project))
    if not context.is_at_hub:  # a hub's own home counts only once it has written directly
        with suppress(OSError):
            machines.add(binding.machine_id(context.home))
    return len(machines) > 1


def spans_machines(db: Database, project: str, context: RequestContext) -> bool:
    """Return whether the project is used from more than one machine.

    It is for any remote client, and on PostgreSQL once the project has a second home or a clone
    behind a hub. A token alone does not count.
    """
    if context.client.is_remote:
        return True
    if context.home.database_url is None:
        return False
    clones = db.column("SELECT common FROM clones WHERE project = ?", project)
    return any(map(checkouts.is_remote_path, clones)) or has_other(db, context, project)
