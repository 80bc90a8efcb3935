"""Whether a project is one person's or a team's."""

from __future__ import annotations

from contextlib import suppress

from treadle.home import Home
from treadle.remote import binding, checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database


def note(db: Database, project: str, home: Home) -> None:
    """This home writes to the project. Call it outside a transaction."""
    if home.database_url is None:
        return
    with suppress(OSError):  # a sandbox may keep it from its own home
        key = {"project": project, "machine": binding.machine(home)}
        if not db.one("SELECT 1 FROM homes WHERE project = ? AND machine = ?", *key.values()):
            with db.write(project):
                db.upsert("homes", key)


def has_other(db: Database, project: str, context: RequestContext) -> bool:
    """Whether a home other than this one has written to the project."""
    machines = set(db.column("SELECT machine FROM homes WHERE project = ?", project))
    if not context.is_at_hub:  # a hub's own home counts only once it has written directly
        with suppress(OSError):
            machines.add(binding.machine(context.home))
    return len(machines) > 1


def is_teams(db: Database, project: str, context: RequestContext) -> bool:
    """On PostgreSQL, once it has a second home or a clone behind a hub. For that clone, always."""
    if context.client.is_remote:
        return True
    if context.home.database_url is None:
        return False
    clones = db.column("SELECT common FROM clones WHERE project = ?", project)
    return any(map(checkouts.is_afar, clones)) or has_other(db, project, context)
