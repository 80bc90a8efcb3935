"""The SQLite driver: one file in WAL mode, with writers taking fair turns."""

from __future__ import annotations

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from treadle import system
from treadle.errors import Unavailable
from treadle.store.database import BATCH, SANDBOX_HINT, Database, busy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


def _failure(path: str, error: OSError | sqlite3.Error) -> Unavailable:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    number = getattr(error, "errno", None)
    cause = getattr(error, "strerror", None) or str(error)
    if isinstance(error, TimeoutError) or name.startswith(("BUSY", "LOCKED")):
        return busy(path)
    if name.startswith(("CORRUPT", "NOTADB")):
        return Unavailable(
            "store_corrupt",
            f"The store at {path} is damaged: {cause}.",
            "Move it and its -wal file aside, then run `treadle restore BACKUP`.",
        )
    if name.startswith(("FULL", "IOERR")) or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Unavailable(
            "disk_full",
            f"The store at {path} cannot be written: {cause}. The disk is full or failing.",
            "Nothing was changed. Free some space and try again.",
        )
    return Unavailable(
        "store_unavailable",
        f"The store at {path} cannot be used: {cause}.",
        f"{SANDBOX_HINT} Otherwise check TREADLE_HOME and its permissions.",
    )


class Sqlite(Database):
    engine = "sqlite"

    @classmethod
    def open(cls, path: str, create: bool, patience: float) -> Sqlite | None:
        try:
            if create and not os.path.exists(path):
                os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            return cls(path, patience)
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, FileNotFoundError) and not create:
                return None
            raise _failure(path, error) from error

    def __init__(self, path: str, patience: float) -> None:
        super().__init__(patience)
        self.location = path
        self._inode = os.stat(path).st_ino
        self._connection = sqlite3.connect(
            path, timeout=patience, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        self._durable: bool | None = None

    def query(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise _failure(self.location, error) from error

    def batches(self, sql: str, *parameters: object) -> Iterator[list[Row]]:
        try:
            cursor = self._connection.execute(sql, parameters)
            while rows := cursor.fetchmany(BATCH):
                yield rows
        except sqlite3.DatabaseError as error:
            raise _failure(self.location, error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise _failure(self.location, error) from error

    def tables(self) -> list[str]:
        # FTS5 keeps its own tables under the name of ours.
        return self.column(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
            " AND name NOT GLOB 'search_*' AND name NOT GLOB 'sqlite_*'"
        )

    def matching(self, terms: list[list[str]]) -> tuple[str, str]:
        def quoted(word: str) -> str:
            return f'"{word[:-1]}"*' if word.endswith("*") else f'"{word}"'

        groups = (" OR ".join(map(quoted, group)) for group in terms)
        return "search MATCH ?", " AND ".join(f"({group})" for group in groups)

    def damage(self) -> list[str]:
        return [line for line in self.column("PRAGMA integrity_check(10)") if line != "ok"]

    def is_current(self) -> bool:
        try:
            return os.stat(self.location).st_ino == self._inode
        except OSError:
            return False

    def close(self) -> None:
        self._connection.close()

    def roll_back(self) -> None:
        self._connection.rollback()

    def read(self) -> AbstractContextManager[None]:
        return self.transaction("BEGIN")

    def _take_turn(self, patience: float) -> int:
        # SQLite's own retries starve some writers, and so does a single lock that the last writer
        # can win straight back. Holding the gate while waiting makes everyone else queue behind.
        deadline = time.monotonic() + patience
        try:
            gate = system.lock_file(f"{self.location}.gate", patience)
            try:
                return system.lock_file(f"{self.location}.writer", deadline - time.monotonic())
            finally:
                os.close(gate)
        except OSError as error:
            raise _failure(self.location, error) from error

    @contextmanager
    def exclusive(self, projects: Sequence[str], durable: bool, patience: float) -> Iterator[None]:
        turn = self._take_turn(patience)
        try:
            self.run(f"PRAGMA busy_timeout = {int(patience * 1000)}")
            if self._durable is None:
                # The switch to WAL ignores the busy timeout, so it happens during our turn.
                self.run("PRAGMA journal_mode = WAL")
                self.run("PRAGMA journal_size_limit = 4194304")
                self.run("PRAGMA fullfsync = ON")  # on macOS a plain fsync does not reach the disk
            if durable != self._durable:
                self.run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            with self.transaction("BEGIN IMMEDIATE"):
                yield
        finally:
            os.close(turn)
