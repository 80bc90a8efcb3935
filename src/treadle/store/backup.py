"""Back up and restore a whole store.

A backup is a SQLite store, whichever engine it came from. It may have one more table, of files.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from treadle.errors import BadInput, Refused, Unavailable
from treadle.home import Home
from treadle.platform import system
from treadle.store import migrate
from treadle.store.database import (
    LOCK_TIMEOUT,
    VERSION,
    WHOLE_STORE,
    Database,
    TooOld,
    placeholders,
    store_busy_error,
    store_newer_error,
)
from treadle.store.sqlite import DiskFull, Sqlite
from treadle.util import files

_CREATE_FILES_TABLE = (
    "CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB)"
)


class BackupFile(NamedTuple):
    """One of the user's files in a backup, identified by an area and a name within it."""

    area: str
    name: bytes
    modified: int
    """In nanoseconds."""
    content: bytes


def _copy_tables(source: Database, target: Database) -> None:
    for table in source.tables():
        target.run(f"DELETE FROM {table}")
        columns = "rowid, words" if table == "search" else "*"
        for rows in source.batches(f"SELECT {columns} FROM {table}"):
            names = list(rows[0].keys())
            target.run_many(
                f"INSERT INTO {table} ({', '.join(names)}) VALUES {placeholders(names)}",
                ([row[name] for name in names] for row in rows),
            )


def dated_name(version: int) -> str:
    return f"treadle-v{version}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db"


def _copy_snapshot(copy: Database, db: Database) -> None:
    with db.read():
        db.read_identity()
        if db.version > VERSION:
            raise store_newer_error()  # we cannot make tables that we have no migration for
        migrate.apply(copy, db.version)
        with copy.exclusive([WHOLE_STORE], durable=True, timeout=LOCK_TIMEOUT):
            _copy_tables(db, copy)


def write_backup(db: Database | None, path: str, extra: Iterable[BackupFile] | None = None) -> None:
    """Save one consistent snapshot while others keep writing. `path` appears only when whole."""
    parent = os.path.realpath(os.path.dirname(path))
    with files.temporary_folder(parent, hidden=True) as folder:
        temporary = os.path.join(folder, "backup.db")
        try:
            copy = Sqlite.open(temporary, True, LOCK_TIMEOUT)
            assert copy is not None
            with closing(copy):
                if db:
                    _copy_snapshot(copy, db)
                else:
                    migrate.apply(copy, VERSION)
                if extra is not None:
                    with copy.exclusive([WHOLE_STORE], durable=True, timeout=LOCK_TIMEOUT):
                        copy.run(_CREATE_FILES_TABLE)
                        copy.run_many("INSERT INTO backup_files VALUES (?, ?, ?, ?)", extra)
                copy.run("PRAGMA journal_mode = DELETE")  # one file, readable on read-only media
        except DiskFull as error:
            if error.path != temporary:
                raise
            message = f"The backup cannot be written to {parent}. That disk is full or failing."
            raise Unavailable("disk_full", message, "Give a path on another disk.") from error
        os.replace(temporary, path)
    with suppress(OSError):  # some network disks cannot
        system.fsync_folder(parent)


def write_automatic_backup(db: Database, home: Home) -> str:
    """Save a copy among the home's backups before a step that is hard to undo.

    Returns its path.
    """
    home.create(home.backups)
    path = os.path.join(home.backups, dated_name(db.version))
    write_backup(db, path)
    return path


def open_backup(path: str) -> Database:
    message = f"{path} is missing, damaged, or not a backup that this Treadle can read."
    hint = "Give a file that `treadle backup` wrote."
    source = None
    try:
        source = Sqlite.open(path, create=False, timeout=LOCK_TIMEOUT)
        if source is not None:
            source.read_identity()
            if 0 < source.version <= VERSION and not source.check_integrity():
                return source
    except TooOld as error:
        message = f"{path} has format {error.version}, from before Treadle's first release."
        hint = "Restore it into an empty home with Treadle 0.1.0, and make a new backup there."
    except Unavailable as error:
        if error.code == "sqlite_unsupported":
            raise
    if source is not None:
        source.close()
    raise BadInput("invalid_backup", message, hint)


def _select_files(source: Database, columns: str) -> str:
    """Return a query of the backup's files, which finds nothing if it has no such table."""
    has_files = source.value("SELECT 1 FROM sqlite_master WHERE name = 'backup_files'")
    return f"SELECT {columns} FROM backup_files ORDER BY rowid" if has_files else "SELECT 1 LIMIT 0"


def file_names(source: Database) -> list[tuple[str, bytes]]:
    columns = "CAST(IFNULL(area, '') AS TEXT), CAST(IFNULL(name, '') AS BLOB)"
    return [(area, name) for area, name in source.query(_select_files(source, columns))]


def read_files(source: Database) -> Iterator[BackupFile]:
    """Yield the files in the order of saving, one at a time, since a log may be large."""
    columns = (
        "CAST(area AS TEXT), CAST(name AS BLOB), CAST(IFNULL(modified, 0) AS INTEGER),"
        " CAST(IFNULL(content, '') AS BLOB)"
    )
    for number in source.column(_select_files(source, "rowid")):
        yield BackupFile(
            *source.query(f"SELECT {columns} FROM backup_files WHERE rowid = ?", number)[0]
        )


def require_empty(db: Database) -> None:
    db.read_identity()
    if db.version and db.value("SELECT COUNT(*) FROM projects"):
        raise Refused(
            "store_not_empty",
            f"There is already a store at {db.location}, and restoring would replace it.",
            "Move it aside, or point TREADLE_HOME or TREADLE_DATABASE_URL somewhere empty. "
            "To get back only memory, settings and logs, add --files-only.",
        )


def restore(source: Database, db: Database) -> None:
    """Fill a database that has no project from a backup, at the later of their two versions."""
    require_empty(db)
    if db.version > source.version:
        if db.version > VERSION:
            raise store_newer_error()
        with files.temporary_folder() as folder:
            write_backup(source, path := os.path.join(folder, "upgraded.db"))
            with closing(open_backup(path)) as upgraded:
                migrate.apply(upgraded, db.version)
                restore(upgraded, db)
        return
    migrate.apply(db, source.version)
    with source.read(), db.write(WHOLE_STORE):
        require_empty(db)
        if db.version != source.version:
            raise store_busy_error(db.location)  # another command has just upgraded it
        _copy_tables(source, db)
