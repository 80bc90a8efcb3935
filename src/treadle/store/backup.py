"""Copies of a whole store. A backup is a SQLite store, whichever engine it came from."""

import os
import time
from contextlib import closing, suppress

from treadle.errors import BadInput, Refused, Unavailable
from treadle.home import Home
from treadle.store import migrate
from treadle.store.database import PATIENCE, VERSION, WHOLE_STORE, Database, marks, newer
from treadle.store.sqlite import Sqlite


def _copy_tables(source: Database, target: Database) -> None:
    for table in source.tables():
        target.run(f"DELETE FROM {table}")
        columns = "rowid, words" if table == "search" else "*"
        for rows in source.batches(f"SELECT {columns} FROM {table}"):
            names = list(rows[0].keys())
            target.run_many(
                f"INSERT INTO {table} ({', '.join(names)}) VALUES {marks(names)}",
                ([row[name] for name in names] for row in rows),
            )


def dated_name(db: Database) -> str:
    return f"treadle-v{db.version}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db"


def write(db: Database, path: str) -> None:
    """Save one consistent snapshot while others keep writing. `path` appears only when whole."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        copy = Sqlite.open(draft, create=True, patience=PATIENCE)
        assert copy is not None
        with closing(copy), db.read():
            db.read_identity()
            if db.version > VERSION:
                raise newer()  # we cannot make tables that we have no migration for
            migrate.apply(copy, db.version)
            with copy.exclusive([WHOLE_STORE], durable=True, patience=PATIENCE):
                _copy_tables(db, copy)
            copy.run("PRAGMA journal_mode = DELETE")  # one file, readable on read-only media
        os.replace(draft, path)
    finally:
        for suffix in ("", "-wal", "-shm", "-journal", ".gate", ".writer"):
            with suppress(OSError):
                os.remove(draft + suffix)


def keep(db: Database, home: Home) -> str:
    """Save a copy among the home's backups, before a step that is hard to undo."""
    home.create(home.backups)
    path = os.path.join(home.backups, dated_name(db))
    write(db, path)
    return path


def open_backup(path: str) -> Database:
    hint = "Give a file that `treadle backup` wrote."
    source = None
    try:
        source = Sqlite.open(path, create=False, patience=PATIENCE)
        if source is not None:
            source.read_identity()
            if 0 < source.version <= VERSION and not source.damage():
                return source
    except Unavailable:
        pass
    if source is not None:
        source.close()
    raise BadInput(
        "invalid_backup",
        f"{path} is missing, damaged, or no backup that this Treadle can read.",
        hint,
    )


def restore(source: Database, db: Database) -> None:
    """Fill an empty database from a backup, at the backup's version."""
    db.read_identity()
    if db.version == 0:
        migrate.apply(db, source.version)
    with source.read(), db.write(WHOLE_STORE):
        if db.version != source.version or db.value("SELECT COUNT(*) FROM projects"):
            raise Refused(
                "store_not_empty",
                f"There is already a store at {db.location}, and restoring would replace it.",
                "Move it aside, or point TREADLE_HOME or TREADLE_DATABASE_URL somewhere empty.",
            )
        _copy_tables(source, db)
