"""Bringing the user's store to the current format, after a backup."""

from contextlib import closing

from treadle.errors import TreadleError, Unavailable
from treadle.home import Home
from treadle.store import migrate
from treadle.store.database import DISK_FAILURES, SANDBOX_HINT, VERSION, Database
from treadle.store.sqlite import Sqlite


def _back_up_and_migrate(db: Database, home: Home) -> None:
    with db.upgrade_lock():
        db.read_identity()  # another process may have got here first
        if 0 < db.version < VERSION:
            from treadle.store import backup  # a new store needs none

            backup.write_automatic_backup(db, home)
        migrate.apply(db, VERSION)


def upgrade_store(db: Database, home: Home) -> Database:
    """Return the upgraded store, or a read-only copy of it if the disk refuses the upgrade."""
    try:
        _back_up_and_migrate(db, home)
    except (Unavailable, OSError) as error:
        refusal = TreadleError.from_exception(error)
        if not (isinstance(db, Sqlite) and db.version and refusal.code in DISK_FAILURES):
            raise
        from treadle.store.sqlite_upgraded_copy import UpgradedCopy

        refusal.message = f"The store has to be upgraded before it is written. {refusal.message}"
        refusal.hint = f"Free some space in {home.folder}, or make it writable. {SANDBOX_HINT}"
        with closing(db):
            return UpgradedCopy(db, refusal)
    return db
