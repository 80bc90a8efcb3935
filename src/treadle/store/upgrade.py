"""Upgrade the user's store to the current format, after a backup.

A SQLite store that cannot be upgraded on disk is read from an upgraded copy in memory.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing

from treadle.errors import TreadleError, Unavailable
from treadle.home import Home
from treadle.store import migrate
from treadle.store.database import DISK_FAILURES, SANDBOX_HINT, VERSION, Database
from treadle.store.sqlite import Sqlite


class _UpgradedCopy(Sqlite):
    """An upgraded copy in memory, for one request. A write fails with `write_error`."""

    def __init__(self, original: Sqlite, write_error: TreadleError) -> None:
        super().__init__(original.location, original.timeout)
        self.home = original.home
        self._write_error: TreadleError | None = None
        with original.read():
            original._connection.backup(self._connection)
        self.read_identity()
        migrate.apply(self, VERSION)
        self._write_error = write_error
        self.run("PRAGMA query_only = ON")

    def _connect(self) -> None:
        self._connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row

    def is_current(self) -> bool:
        return False

    def exclusive(  # type: ignore[override]
        self, projects: Sequence[str], durable: bool, timeout: float
    ) -> AbstractContextManager[None]:
        if self._write_error:
            raise self._write_error
        return self.transaction("BEGIN")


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

        refusal.message = f"The store has to be upgraded before it is written. {refusal.message}"
        refusal.hint = f"Free some space in {home.folder}, or make it writable. {SANDBOX_HINT}"
        with closing(db):
            return _UpgradedCopy(db, refusal)
    return db
