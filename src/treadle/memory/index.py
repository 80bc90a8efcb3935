"""The search index: a SQLite cache outside the folder, which may be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from treadle import system
from treadle.errors import BadInput, TreadleError
from treadle.memory.folder import UNSETTLED
from treadle.memory.scope import Scope
from treadle.memory.seal import Seal, is_busy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from treadle.memory.entries import Entry

    R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""A callback that shows the progress of long work: (what, done, total)."""

VERSION = 2
"""Raise it when the tables, or the words that go into them, change. The index is then rebuilt."""

_CANNOT_WRITE = ("READONLY", "FULL", "CANTOPEN", "PERM", "IOERR")
_CANNOT_READ = ("IOERR_READ", "IOERR_SHORT_READ", "IOERR_CORRUPTFS")
_SCHEMA = [
    # `reason` says why a file is no entry. Twins share a `digest`. An entry `is_active` unless it
    # is closed or cold. `reviewed` is whose work a review is of. Names and refs are in lower case.
    # It `is_partial` if a hook took it in, and had time for only the start of its body.
    # `audience` says where it may go unasked. An empty `reason` is not reported.
    """CREATE TABLE entries (
        num INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,
        signature INTEGER NOT NULL, is_partial INTEGER, reason TEXT, flaw TEXT,
        digest TEXT NOT NULL, ref TEXT, agent TEXT, id TEXT, at INTEGER, project TEXT, value TEXT,
        by_operator INTEGER, is_retired INTEGER, is_open INTEGER, is_cold INTEGER,
        is_active INTEGER, revises TEXT, assignee TEXT, customer TEXT, reviewed TEXT,
        audience TEXT
    )""",
    f"CREATE INDEX unsettled ON entries (name) WHERE signature = {UNSETTLED}",
    "CREATE INDEX by_ref ON entries (ref)",
    "CREATE INDEX audiences ON entries (num, audience)",  # far fewer pages than the table has
    "CREATE INDEX by_revises ON entries (revises) WHERE revises IS NOT NULL",
    "CREATE INDEX by_assignee ON entries (assignee) WHERE assignee IS NOT NULL",
    "CREATE INDEX by_reviewed ON entries (reviewed) WHERE reviewed IS NOT NULL",
    "CREATE TABLE traps (num INTEGER, path TEXT, repository TEXT, PRIMARY KEY (path, num))",
    "CREATE TABLE vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL)",
]


def _file(scope: Scope) -> str:
    """A part of a folder has an index of its own, so that no word of the rest bears on a score."""
    stem, only = scope.folder.cache_stem(scope.home), scope.folder.only.encode().hex()
    return f"{stem}-{only}.db" if only else f"{stem}.db"


class Index:
    """With no `seal` it lives in memory, for this one request."""

    def __init__(self, scope: Scope, patience: float, seal: Seal | None) -> None:
        self.scope, self.folder, self.patience, self.seal = scope, scope.folder, patience, seal
        self.path = _file(scope) if seal else None
        self.db = sqlite3.connect(self.path or ":memory:", timeout=patience, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.db.execute("PRAGMA temp_store = MEMORY")  # so that sorting works on a full disk
        self.stamp = seal.values["stamp"] if seal else UNSETTLED
        """The folder's, when its files were last listed."""
        self.checked = seal.values["checked"] if seal else 0
        """The number of the last file that a hook looked at for edits."""

    def close(self) -> None:
        self.db.close()

    def note(self, **values: int) -> None:
        """Record `stamp` or `checked` for the next process."""
        if self.seal:
            self.seal.note(**values)

    def prepare(self) -> None:
        if self._version() == VERSION:
            return
        from treadle.memory import ranking
        from treadle.store.sqlite import check_library

        check_library()
        with self.transaction():
            if self._version() == 0:  # another process may have been first
                for statement in [*_SCHEMA, *ranking.SCHEMA, f"PRAGMA user_version = {VERSION}"]:
                    self.db.execute(statement)
            elif self._version() != VERSION:
                raise sqlite3.DatabaseError("another version of Treadle made this index")

    def verify(self) -> None:
        """Read all of it, to find damage that would otherwise only hide some entries."""
        is_intact = not self.seal or self.seal.verify()
        if not is_intact or self.tuples("PRAGMA integrity_check(1)") != [("ok",)]:
            raise sqlite3.DatabaseError("the index is damaged")

    def _version(self) -> int:
        return int(self.tuples("PRAGMA user_version")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("PRAGMA secure_delete = ON")  # or forgotten words live on in free space
        with self.seal.opened() if self.seal else nullcontext(), self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def discard_file(self) -> None:
        """For an index in memory, whose changes the file lacks."""
        with suppress(OSError):
            os.remove(_file(self.scope))

    @contextmanager
    def turn(self, patience: float) -> Iterator[None]:
        """One process at a time takes in files, so that none is read twice."""
        with system.locked(f"{self.path}.lock", patience) if self.path else nullcontext():
            yield

    def tuples(self, sql: str, *parameters: object) -> list[Any]:
        """Plain ones, which are quicker to make by the thousand than rows."""
        cursor = self.db.cursor()
        cursor.row_factory = None
        return cursor.execute(sql, parameters).fetchall()

    def rows(self, clause: str, *parameters: object) -> list[sqlite3.Row]:
        """Of entries, and not of the files that could not be read as one."""
        sql = f"SELECT * FROM entries WHERE reason IS NULL AND {clause}"
        return self.db.execute(sql, parameters).fetchall()

    def count(self) -> int:
        return int(self.tuples("SELECT COUNT(*) FROM entries WHERE reason IS NULL")[0][0])

    def read(self, rows: list[sqlite3.Row]) -> list[tuple[sqlite3.Row, Entry]]:
        """What is shown always comes from the files. One that has just gone is left out."""
        found = []
        for row in rows:
            with suppress(BadInput):
                found.append((row, self.folder.read(row["name"])))
        return found

    def problems(self) -> list[tuple[bytes, str]]:
        """Each file that was skipped or read in part, and why."""
        sql = (
            "SELECT name, COALESCE('is skipped: ' || NULLIF(reason, ''), 'has a flaw: ' || flaw)"
            " AS problem FROM entries WHERE problem IS NOT NULL AND (reason IS NULL OR ? = '')"
            " ORDER BY reason IS NULL, name"
        )
        return self.tuples(sql, self.folder.only)


def _cannot_write(error: Exception) -> bool:
    name = str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_")
    return name.startswith(_CANNOT_WRITE) and name not in _CANNOT_READ


def _attempt(index: Index, work: Callable[[Index], R]) -> R:
    with closing(index):
        index.prepare()
        return work(index)


def _on_disk(scope: Scope, patience: float, seal: Seal, work: Callable[[Index], R]) -> R:
    """Does the work again with a new index, if this one fails in spite of its seal."""
    scope.home.create(scope.home.cache)
    seal.repair()
    try:
        try:
            return _attempt(Index(scope, patience, seal), work)
        except (TreadleError, OSError):
            raise
        except Exception as error:  # damage that SQLite does not notice can come out as anything
            if is_busy(error):
                raise TimeoutError from error
            if _cannot_write(error):
                raise
        seal.discard()
        return _attempt(Index(scope, patience, seal), work)
    finally:
        seal.close()


def _in_memory(scope: Scope, patience: float, seal: Seal, work: Callable[[Index], R]) -> R:
    """Starts from a copy of the file, if that is intact."""
    with suppress(OSError, sqlite3.Error):
        if seal.is_intact():
            with closing(Index(scope, patience, seal)) as file:
                copy = Index(scope, patience, None)
                file.db.execute("BEGIN")
                file.count()  # takes the lock, for which a backup would wait without a limit
                file.db.backup(copy.db)
                copy.stamp, copy.checked = file.stamp, file.checked
            return _attempt(copy, work)
    return _attempt(Index(scope, patience, None), work)


def cached(scope: Scope, patience: float, work: Callable[[Index], R]) -> R:
    """Do some work with the index, for a hook. Raises `TimeoutError` if it is busy.

    Where its file cannot be written, as on a full disk or in a sandbox, it is kept in memory.
    """
    seal = Seal(_file(scope), patience, is_hurried=True)
    try:
        return _on_disk(scope, patience, seal, work)
    except TimeoutError:
        raise
    except (OSError, sqlite3.Error):
        return _in_memory(scope, patience, seal, work)


def any_way(scope: Scope, patience: float, work: Callable[[Index], R]) -> R:
    """`cached`, for a command: it checks more, and needs neither the folder nor a turn."""
    if not scope.folder.exists():
        return _attempt(Index(scope, patience, None), work)
    seal = Seal(_file(scope), patience, is_hurried=False)
    with suppress(OSError, sqlite3.Error):
        return _on_disk(scope, patience, seal, work)
    return _in_memory(scope, patience, seal, work)
