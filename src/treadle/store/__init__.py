"""The store: one SQL database, on SQLite or PostgreSQL, with a journal of every change."""

from contextlib import closing

from treadle import files
from treadle.errors import TreadleError, Unavailable
from treadle.home import Home
from treadle.store.database import DISK_FAILURES, PATIENCE, SANDBOX_HINT, VERSION, Database
from treadle.store.sqlite import Sqlite


def _driver(home: Home, create: bool, patience: float) -> Database | None:
    if home.database_url is None:
        return Sqlite.open(home.database, create, patience)
    try:
        from treadle.store.postgres import Postgres
    except ImportError:
        raise Unavailable(
            "store_unavailable",
            "TREADLE_DATABASE_URL is set, but the PostgreSQL driver is not installed.",
            "Install Treadle with its `postgres` extra, or unset the variable.",
        ) from None
    return Postgres(home.database_url, patience)


def connect(home: Home, create: bool, patience: float = PATIENCE) -> Database | None:
    """The bare connection, whatever its database holds."""
    home.require_no_run("open the store itself")
    files.keep_locks_in(home.folder)
    if db := _driver(home, create, patience):
        db.home = home
    return db


def _upgraded(db: Database, home: Home) -> Database:
    from treadle.store import migrate

    try:
        migrate.upgrade(db, home)
    except (Unavailable, OSError) as error:
        refusal = TreadleError.caught(error)
        if not (isinstance(db, Sqlite) and db.version and refusal.code in DISK_FAILURES):
            raise
        from treadle.store.upgraded_copy import UpgradedCopy

        refusal.message = f"The store has to be upgraded before it is written. {refusal.message}"
        refusal.hint = f"Free some space in {home.folder}, or make it writable. {SANDBOX_HINT}"
        with closing(db):
            return UpgradedCopy(db, refusal)
    return db


def open_store(
    home: Home, *, create: bool = False, upgrade: bool = True, patience: float = PATIENCE
) -> Database | None:
    """The user's store, brought up to date; None if there is none and `create` is false.

    `patience` is how many seconds a writer waits for its turn.
    """
    db = connect(home, create, patience)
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
            return _upgraded(db, home)
    except BaseException:
        db.close()
        raise
    return db
