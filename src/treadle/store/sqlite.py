"""The SQLite driver: one file in WAL mode, with a fair lock for writers."""

from __future__ import annotations

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache

from treadle.errors import Unavailable
from treadle.platform import system
from treadle.store.database import (
    BATCH_SIZE,
    SANDBOX_HINT,
    VERSION,
    Database,
    store_busy_error,
    store_newer_error,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

MIN_SQLITE_VERSION = 3, 36
"""The first SQLite with both `RETURNING` and, for the memory index, `serialize`."""

_WRITE_ERRORS = ("SQLITE_IOERR", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY")
_LARGE_WAL_BYTES = 8 * 2**20
_CHECKPOINT_TIMEOUTS = 0.25, 1.0
"""The seconds that a writer waits for readers when the WAL gets large, and as it doubles."""


@cache
def check_library() -> None:
    """Refuse a Python whose SQLite is too old, or was built without full-text search."""
    problem = "is too old" if sqlite3.sqlite_version_info < MIN_SQLITE_VERSION else ""
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT fts5_source_id()")
        except sqlite3.OperationalError:
            problem = problem or "lacks FTS5"
    if problem:
        raise Unavailable(
            "sqlite_unsupported",
            f"This Python's SQLite, {sqlite3.sqlite_version}, {problem}. "
            f"Treadle needs {MIN_SQLITE_VERSION[0]}.{MIN_SQLITE_VERSION[1]} or later, with FTS5.",
            "Nothing was changed. Install Treadle with a Python that has a newer one, such as "
            "uv's (`uv tool install --managed-python`).",
        )


class DiskFull(Unavailable):
    """A write to the database at `path` that its disk refused."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(
            "disk_full",
            f"The store at {path} cannot be written: {cause}. The disk is full or failing.",
            "Nothing was changed. Free some space and try again.",
        )
        self.path = path


def _corrupt_error(path: str, cause: str) -> Unavailable:
    return Unavailable(
        "store_corrupt",
        f"The store at {path} is damaged: {cause}.",
        "Move it aside with its -wal and -shm files, then run `treadle restore BACKUP`.",
    )


def _translate_error(path: str, error: OSError | sqlite3.Error) -> Unavailable:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    number = getattr(error, "errno", None)
    cause = getattr(error, "strerror", None) or str(error)
    if isinstance(error, TimeoutError) or name.startswith(("BUSY", "LOCKED")):
        return store_busy_error(path)
    if name.startswith(("CORRUPT", "NOTADB")):
        return _corrupt_error(path, cause)
    if cause.startswith("Could not decode"):  # Python's own error, which has no SQLite code
        return _corrupt_error(path, "it holds text that is not UTF-8")
    if name.startswith(("FULL", "IOERR")) or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return DiskFull(path, cause)
    return Unavailable(
        "store_unavailable",
        f"The store at {path} cannot be used: {cause}.",
        f"{SANDBOX_HINT} Otherwise check TREADLE_HOME and its permissions.",
    )


def _needs_to_write(error: sqlite3.Error) -> bool:
    """Return whether a read may have failed because it could not write a file."""
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(_WRITE_ERRORS) and name != "SQLITE_READONLY_ROLLBACK"


def _acquire_write_lock(path: str, timeout: float) -> int:
    # SQLite's own retries starve some writers, and so does a single lock that the last writer
    # can win straight back. Holding `.gate` while waiting makes all other writers queue.
    deadline = time.monotonic() + timeout
    try:
        with system.locked(f"{path}.gate", timeout):
            return system.lock_file(f"{path}.writer", deadline - time.monotonic())
    except OSError as error:
        raise _translate_error(path, error) from error


def _remove(*paths: str) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.remove(path)


def _create_database(path: str, timeout: float) -> None:
    """Create the database file with its header, so that an empty file can only be damaged."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    lock_fd, temporary = _acquire_write_lock(path, timeout), f"{path}.new"
    try:
        if os.path.exists(path):
            return
        # These may belong to an earlier store, which some process still has open.
        _remove(f"{path}-wal", f"{path}-shm")
        os.close(os.open(temporary, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(temporary)
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        finally:
            connection.close()
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            _remove(temporary, f"{temporary}-journal")
        os.close(lock_fd)


def _record_wal_owner(path: str, inode: int, lock_fd: int) -> None:
    """Record in the writers' lock file which database file the WAL belongs to."""
    with suppress(OSError):
        os.write(lock_fd, b"%40d %40d" % (inode, os.stat(f"{path}-wal").st_ino))


def _has_foreign_wal(path: str, inode: int) -> bool:
    """Return whether the WAL belongs to a database file that has been replaced.

    SQLite would apply it to the new file, and so ruin that.
    """
    try:
        log = os.stat(f"{path}-wal")
        with open(f"{path}.writer", "rb", buffering=0) as file:
            recorded_file, recorded_log = map(int, file.read().split())
    except (OSError, ValueError):
        return False
    return log.st_size > 0 and recorded_log == log.st_ino and recorded_file != inode


class Sqlite(Database):
    """A connection to a store on SQLite."""

    engine = "sqlite"

    @classmethod
    def open(cls, path: str, create: bool, timeout: float) -> Sqlite | None:
        check_library()
        try:
            if create and not os.path.exists(path):
                _create_database(path, timeout)
            return cls(path, timeout)
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, FileNotFoundError) and not create:
                return None
            raise _translate_error(path, error) from error

    def __init__(self, path: str, timeout: float) -> None:
        super().__init__(timeout)
        self.location = path
        file = os.stat(path)
        self._inode = file.st_ino
        if file.st_size == 0:
            raise _corrupt_error(path, "the file is empty")
        if _has_foreign_wal(path, self._inode):
            raise Unavailable(
                "store_replaced",
                f"The file {path} was replaced, but the log beside it is still the old store's.",
                "Put the old file back, or move its -wal and -shm files aside too.",
            )
        self._is_erasing = self._is_in_transaction = self._was_read_only = False
        self._connect()

    def _connect(self) -> None:
        self._connection = sqlite3.connect(
            self.location, timeout=self.timeout, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        self._connection.execute("PRAGMA temp_store = MEMORY")  # a long sort needs no free disk
        self._durable: bool | None = None

    @contextmanager
    def _read_without_writing(self) -> Iterator[None]:
        """Open one snapshot without writing. The next read or write tries the usual way."""
        from treadle.store import sqlite_read_only

        self._connection.close()
        try:
            with ExitStack() as stack:
                try:
                    snapshot = sqlite_read_only.snapshot(self.location, self.timeout)
                    self._connection = stack.enter_context(snapshot)
                except (OSError, sqlite3.Error) as error:
                    raise _translate_error(self.location, error) from error
                yield
                try:
                    stack.close()
                except TimeoutError as error:
                    raise store_busy_error(self.location) from error
        finally:
            with suppress(OSError, sqlite3.Error):  # or it stays closed, and is not current
                if os.stat(self.location).st_ino == self._inode:
                    self._connect()

    def _translate_query_error(self, error: sqlite3.DatabaseError) -> Unavailable:
        self._was_read_only |= getattr(error, "sqlite_errorname", "").startswith("SQLITE_READONLY")
        if self.version > VERSION and getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":
            return store_newer_error()  # our SQL no longer fits its tables
        return _translate_error(self.location, error)

    def query(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            is_read = _needs_to_write(error) and sql.lstrip().startswith(("SELECT", "WITH"))
            if not is_read or self._is_in_transaction:
                raise self._translate_query_error(error) from error
        with self.read():
            return self.query(sql, *parameters)

    def batches(self, sql: str, *parameters: object) -> Iterator[list[Row]]:
        try:
            cursor = self._connection.execute(sql, parameters)
            while rows := cursor.fetchmany(BATCH_SIZE):
                yield rows
        except sqlite3.DatabaseError as error:
            raise self._translate_query_error(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._translate_query_error(error) from error

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Enlarge the cache: with the usual 2 MB, indexes' pages are written again and again."""
        usual = self.value("PRAGMA cache_size")
        self.run("PRAGMA cache_size = -64000")
        try:
            yield
        finally:
            self.run(f"PRAGMA cache_size = {usual}")

    def tables(self) -> list[str]:
        # FTS5 keeps its own tables under the name of ours, and a backup has one of files.
        return self.column(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
            " AND name NOT GLOB 'search_*' AND name NOT GLOB 'sqlite_*' AND name != 'backup_files'"
        )

    def search_condition(self, terms: list[list[str]]) -> tuple[str, str]:
        def quoted(word: str) -> str:
            return f'"{word[:-1]}"*' if word.endswith("*") else f'"{word}"'

        groups = (" OR ".join(map(quoted, group)) for group in terms)
        return "search MATCH ?", " AND ".join(f"({group})" for group in groups)

    def check_integrity(self) -> list[str]:
        return [line for line in self.column("PRAGMA integrity_check(10)") if line != "ok"]

    def is_current(self) -> bool:
        if self._was_read_only:  # only a new connection would notice a writable disk
            return False
        try:
            return os.stat(self.location).st_ino == self._inode and super().is_current()
        except OSError:
            return False

    def close(self) -> None:
        self._connection.close()

    def roll_back(self) -> None:
        self._connection.rollback()

    def _begin_reading(self) -> bool:
        """Begin a read. Returns False if that needs a write which the disk refuses."""
        self.run("BEGIN")
        try:
            self._connection.execute("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            self.roll_back()
            if _needs_to_write(error):
                return False
            raise self._translate_query_error(error) from error
        return True

    @contextmanager
    def read(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._begin_reading():
                stack.callback(self.roll_back)
            else:
                stack.enter_context(self._read_without_writing())
            self._is_in_transaction = True
            try:
                yield
            finally:
                self._is_in_transaction = False

    def compact(self, tables: Sequence[str]) -> bool:
        self.run("VACUUM")  # a page that was rebalanced keeps stale cells, despite secure_delete
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")

    def erase_on_commit(self) -> None:
        self._is_erasing = True

    def _wal_doublings(self) -> int:
        try:
            return (os.stat(f"{self.location}-wal").st_size // _LARGE_WAL_BYTES).bit_length()
        except OSError:
            return 0

    def _set_busy_timeout(self, seconds: float) -> None:
        self.run(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    def _truncate_wal(self, timeout: float) -> None:
        """Checkpoint and truncate the WAL, in short attempts.

        A long one can go on waiting for a slot that newer readers now share.
        """
        deadline = time.monotonic() + timeout
        with suppress(Unavailable):  # the commit stands, and the log is reused in time
            self._set_busy_timeout(0.02)
            while self.value("PRAGMA wal_checkpoint(TRUNCATE)") and time.monotonic() < deadline:
                time.sleep(0.001)
        self._set_busy_timeout(self.timeout)  # reads wait too, during WAL recovery

    @contextmanager
    def exclusive(self, projects: Sequence[str], durable: bool, timeout: float) -> Iterator[None]:
        lock_fd = _acquire_write_lock(self.location, timeout)
        try:
            self._is_in_transaction = True  # SQLite's own flag is cleared by some failures
            self._set_busy_timeout(timeout)
            is_first = self._durable is None
            if is_first:
                # The switch to WAL ignores the busy timeout, so it happens under our lock.
                self.run("PRAGMA journal_mode = WAL")
                self.run("PRAGMA journal_size_limit = 4194304")
                self.run("PRAGMA secure_delete = ON")  # or redacted text lives on in free space
                self.run("PRAGMA fullfsync = ON")  # on macOS a plain fsync does not reach the disk
            if durable != self._durable:
                self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            doublings = self._wal_doublings()
            with self.transaction("BEGIN IMMEDIATE"):
                if is_first:
                    _record_wal_owner(self.location, self._inode, lock_fd)
                yield
                if self._is_erasing:  # FTS5 keeps deleted words until it next merges
                    self.run("INSERT INTO search (search) VALUES ('optimize')")
            if self._is_erasing:
                self._truncate_wal(1)
            elif self._wal_doublings() > doublings:
                # SQLite reuses its log only when it has no readers, and does not wait for that.
                self._truncate_wal(min(timeout, _CHECKPOINT_TIMEOUTS[bool(doublings)]))
        finally:
            self._is_erasing = self._is_in_transaction = False
            os.close(lock_fd)
