"""The search index: a SQLite cache outside the folder, which may be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from treadle.errors import BadInput, TreadleError
from treadle.memory.folder import TOO_RECENT
from treadle.memory.indexing.integrity import IntegrityRecord, is_busy
from treadle.memory.scope import MemoryScope
from treadle.platform import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from treadle.memory.entries import Entry

    R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""A progress callback, which takes (label, done, total)."""

VERSION = 3
"""The index's format. Raise it when the tables or the indexed words change.

The index is then rebuilt.
"""

_WRITE_ERRORS = ("READONLY", "FULL", "CANTOPEN", "PERM", "IOERR")
_READ_ERRORS = ("IOERR_READ", "IOERR_SHORT_READ", "IOERR_CORRUPTFS")
_SCHEMA = [
    # `reason`: why a file is skipped. Duplicates share a `digest`. An entry `is_active` unless it
    # is closed or cold. `reviewed` is whose work a review is of. Names and refs are in lower case.
    # It `is_partial` if a hook indexed it, and had time for only the start of its body.
    # `audience` says who gets it automatically. An empty `reason` is not reported.
    """CREATE TABLE entries (
        num INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,
        signature INTEGER NOT NULL, is_partial INTEGER, reason TEXT, flaw TEXT,
        digest TEXT NOT NULL, ref TEXT, agent TEXT, id TEXT, at INTEGER, project TEXT, value TEXT,
        by_operator INTEGER, is_retired INTEGER, is_open INTEGER, is_cold INTEGER,
        is_active INTEGER, revises TEXT, assignee TEXT, customer TEXT, reviewed TEXT,
        audience TEXT, type TEXT, has_pin INTEGER, pin_proposer TEXT
    )""",
    f"CREATE INDEX unsettled ON entries (name) WHERE signature = {TOO_RECENT}",
    "CREATE INDEX by_ref ON entries (ref)",
    "CREATE INDEX audiences ON entries (num, audience)",  # far fewer pages than the table has
    "CREATE INDEX by_revises ON entries (revises) WHERE revises IS NOT NULL",
    "CREATE INDEX by_assignee ON entries (assignee) WHERE assignee IS NOT NULL",
    "CREATE INDEX by_reviewed ON entries (reviewed) WHERE reviewed IS NOT NULL",
    "CREATE INDEX with_pin ON entries (at) WHERE has_pin",
    "CREATE INDEX by_pin_proposer ON entries (pin_proposer) WHERE pin_proposer IS NOT NULL",
    "CREATE TABLE traps (num INTEGER, path TEXT, repository TEXT, PRIMARY KEY (path, num))",
    "CREATE TABLE vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL)",
]


def _index_path(scope: MemoryScope) -> str:
    """Return the path of the scope's index file.

    One project's part of a folder has its own index, so that no word of the rest affects a score.
    """
    prefix = scope.folder.cache_prefix(scope.home)
    project = scope.folder.visible_project.encode().hex()
    return f"{prefix}-{project}.db" if project else f"{prefix}.db"


class Index:
    """An open search index of a memory folder.

    Without an `integrity` record, the index is held in memory, for this one request.
    """

    def __init__(
        self, scope: MemoryScope, timeout: float, integrity: IntegrityRecord | None
    ) -> None:
        self.scope = scope
        self.folder = scope.folder
        self.timeout = timeout
        self.integrity = integrity
        self.path = _index_path(scope) if integrity else None
        self.db = sqlite3.connect(self.path or ":memory:", timeout=timeout, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.db.execute("PRAGMA temp_store = MEMORY")  # so that sorting works on a full disk
        self.listing_signature = integrity.values["listing_signature"] if integrity else TOO_RECENT
        """The folder's listing signature when its files were last listed."""
        self.last_checked_num = integrity.values["last_checked_num"] if integrity else 0
        """The number of the last file that a hook checked for edits."""

    def close(self) -> None:
        self.db.close()

    def save_position(self, **values: int) -> None:
        """Record `listing_signature` or `last_checked_num` for the next process."""
        if self.integrity:
            self.integrity.save_position(**values)

    def ensure_schema(self) -> None:
        """Create the tables if the index is new. Raises if another version made it."""
        if self._version() == VERSION:
            return
        from treadle.memory.search import ranking
        from treadle.store.sqlite import check_library

        check_library()
        with self.transaction():
            if self._version() == 0:  # another process may have been first
                for statement in [*_SCHEMA, *ranking.SCHEMA, f"PRAGMA user_version = {VERSION}"]:
                    self.db.execute(statement)
            elif self._version() != VERSION:
                raise sqlite3.DatabaseError("another version of Treadle made this index")

    def verify(self) -> None:
        """Check the whole index, to find damage that would otherwise only hide entries."""
        is_intact = not self.integrity or self.integrity.verify()
        if not is_intact or self.query_tuples("PRAGMA integrity_check(1)") != [("ok",)]:
            raise sqlite3.DatabaseError("the index is damaged")

    def _version(self) -> int:
        return int(self.query_tuples("PRAGMA user_version")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Open a write transaction. Every write needs one, to update the integrity record."""
        self.db.execute("PRAGMA secure_delete = ON")  # or deleted words remain in free space
        with self.integrity.tracking_write() if self.integrity else nullcontext(), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def discard_file(self) -> None:
        """Delete the index file, which lacks the changes made to an index in memory."""
        with suppress(OSError):
            os.remove(_index_path(self.scope))

    @contextmanager
    def update_lock(self, timeout: float) -> Iterator[None]:
        """Lock the index so that one process at a time reads files, and none is read twice."""
        with system.locked(f"{self.path}.lock", timeout) if self.path else nullcontext():
            yield

    def query_tuples(self, sql: str, *parameters: object) -> list[Any]:
        """Run a query and return plain tuples, which are quicker to build than rows."""
        cursor = self.db.cursor()
        cursor.row_factory = None
        return cursor.execute(sql, parameters).fetchall()

    def select(self, clause: str, *parameters: object) -> list[sqlite3.Row]:
        """Return the rows of the entries that match a clause, leaving out unreadable files."""
        sql = f"SELECT * FROM entries WHERE reason IS NULL AND {clause}"
        return self.db.execute(sql, parameters).fetchall()

    def count(self) -> int:
        return int(self.query_tuples("SELECT COUNT(*) FROM entries WHERE reason IS NULL")[0][0])

    def read_entries(self, rows: list[sqlite3.Row]) -> list[tuple[sqlite3.Row, Entry]]:
        """Read each row's entry from its file, skipping one that has just gone.

        What is shown always comes from the files.
        """
        entries = []
        for row in rows:
            with suppress(BadInput):
                entries.append((row, self.folder.read(row["name"])))
        return entries

    def problems(self) -> list[tuple[bytes, str]]:
        """Return each file that was skipped or read only in part, with the reason."""
        sql = (
            "SELECT name, COALESCE('is skipped: ' || NULLIF(reason, ''),"
            " 'is read in part: ' || flaw) AS problem FROM entries WHERE problem IS NOT NULL"
            " AND (reason IS NULL OR ? = '') ORDER BY reason IS NULL, name"
        )
        return self.query_tuples(sql, self.folder.visible_project)


def _is_write_error(error: Exception) -> bool:
    name = str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_")
    return name.startswith(_WRITE_ERRORS) and name not in _READ_ERRORS


def _run_and_close(index: Index, work: Callable[[Index], R]) -> R:
    with closing(index):
        index.ensure_schema()
        return work(index)


def _run_on_disk(
    scope: MemoryScope, timeout: float, integrity: IntegrityRecord, work: Callable[[Index], R]
) -> R:
    """Run `work` with the index file.

    If the index fails although it passed its integrity check, run it again with a new one.
    """
    scope.home.create(scope.home.cache)
    integrity.repair()
    try:
        try:
            return _run_and_close(Index(scope, timeout, integrity), work)
        except (TreadleError, OSError):
            raise
        except Exception as error:  # damage that SQLite does not notice can come out as anything
            if is_busy(error):
                raise TimeoutError from error
            if _is_write_error(error):
                raise
        integrity.discard_index()
        return _run_and_close(Index(scope, timeout, integrity), work)
    finally:
        integrity.close()


def _run_in_memory(
    scope: MemoryScope, timeout: float, integrity: IntegrityRecord, work: Callable[[Index], R]
) -> R:
    """Run `work` with an index in memory, which starts as a copy of the file if intact."""
    with suppress(OSError, sqlite3.Error):
        if integrity.is_intact():
            with closing(Index(scope, timeout, integrity)) as file:
                copy = Index(scope, timeout, None)
                file.db.execute("BEGIN")
                file.count()  # take the lock now, since `backup` would wait for it with no timeout
                file.db.backup(copy.db)
                copy.listing_signature = file.listing_signature
                copy.last_checked_num = file.last_checked_num
            return _run_and_close(copy, work)
    return _run_and_close(Index(scope, timeout, None), work)


def run_for_hook(scope: MemoryScope, timeout: float, work: Callable[[Index], R]) -> R:
    """Run `work` with the index, for a hook. Raises `TimeoutError` if the index is busy.

    If its file cannot be written, as on a full disk or in a sandbox, it is kept in memory.
    """
    integrity = IntegrityRecord(_index_path(scope), timeout, is_in_hook=True)
    try:
        return _run_on_disk(scope, timeout, integrity, work)
    except TimeoutError:
        raise
    except (OSError, sqlite3.Error):
        return _run_in_memory(scope, timeout, integrity, work)


def run_for_command(scope: MemoryScope, timeout: float, work: Callable[[Index], R]) -> R:
    """Run `work` with the index, for a command.

    It checks more than `run_for_hook`, and works even if the folder is missing or the index is
    busy.
    """
    if not scope.folder.exists():
        return _run_and_close(Index(scope, timeout, None), work)
    integrity = IntegrityRecord(_index_path(scope), timeout, is_in_hook=False)
    with suppress(OSError, sqlite3.Error):
        return _run_on_disk(scope, timeout, integrity, work)
    return _run_in_memory(scope, timeout, integrity, work)
