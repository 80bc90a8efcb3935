"""The store: one SQL database, on SQLite or PostgreSQL, with a journal of every change."""

from treadle.errors import Unavailable
from treadle.home import Home
from treadle.store.database import LOCK_TIMEOUT, VERSION, Database
from treadle.store.sqlite import Sqlite
from treadle.util import files


def _open_driver(home: Home, create: bool, timeout: float) -> Database | None:
    if home.database_url is None:
        return Sqlite.open(home.database, create, timeout)
    try:
        from treadle.store.postgres import Postgres
    except ImportError:
        raise Unavailable(
            "store_unavailable",
            "TREADLE_DATABASE_URL is set, but the PostgreSQL driver is not installed.",
            "Install Treadle with its `postgres` extra, or unset the variable.",
        ) from None
    return Postgres(home.database_url, timeout)


def connect(home: Home, create: bool, timeout: float = LOCK_TIMEOUT) -> Database | None:
    """Open a bare connection, without checking what its database holds."""
    home.require_outside_run("open the store itself")
    files.set_lock_folder(home.folder)
    if db := _open_driver(home, create, timeout):
        db.home = home
    return db


def open_store(
    home: Home, *, create: bool = False, upgrade: bool = True, timeout: float = LOCK_TIMEOUT
) -> Database | None:
    """Open the user's store and upgrade it. None if there is none and `create` is false.

    `timeout` is how many seconds a writer waits for the lock.
    """
    db = connect(home, create, timeout)
    if db is None:
        return None
    try:
        db.read_identity()
        if db.version == 0 and not create:
            db.close()
            return None
        if db.version < VERSION:
            if not upgrade:
                raise Unavailable(
                    "store_outdated",
                    "The store was written by an older Treadle.",
                    "Run `treadle status` to upgrade it.",
                )
            from treadle.store.upgrade import upgrade_store

            return upgrade_store(db, home)
    except BaseException:
        db.close()
        raise
    return db
