"""Whether a project is one person's or a team's."""

from __future__ import annotations

from contextlib import suppress

from treadle.home import Home
from treadle.remote import binding, visits
from treadle.store.database import Database


def note(db: Database, project: str, home: Home) -> None:
    """This home writes to the project. Call it outside a transaction."""
    if home.database_url is None or visits.current():
        return
    with suppress(OSError):  # a sandbox may keep it from its own home
        key: dict[str, object] = {"project": project, "machine": binding.machine(home)}
        if not db.one("SELECT 1 FROM homes WHERE project = ? AND machine = ?", *key.values()):
            with db.write(project):
                db.upsert("homes", key)


def is_teams(db: Database, project: str, home: Home) -> bool:
    """On PostgreSQL, once it has a token or a second home. Always, for a clone behind a hub."""
    from treadle.remote import tokens

    if visits.from_afar():
        return True
    if home.database_url is None:
        return False
    sql = "SELECT COUNT(*) FROM homes WHERE project = ?"
    standing = tokens.select(db, "revoked_at IS NULL")
    return db.value(sql, project) > 1 or any(token.covers(project) for token in standing)
