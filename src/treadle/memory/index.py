"""The search index: a SQLite cache outside the folder, which may be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from treadle import system
from treadle.errors import BadInput, TreadleError
from treadle.memory.folder import UNSETTLED
from treadle.memory.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from treadle.memory.entries import Entry

    R = TypeVar("R")

VERSION = 1
"""Raise it when the tables, or the words that go into them, change. The index is then rebuilt."""

_SMALLEST_PAGE = 512
_SCHEMA = [
    "CREATE TABLE meta (stamp INTEGER NOT NULL, checked INTEGER NOT NULL)",
    "INSERT INTO meta VALUES (0, 0)",
    # `reason` says why a file is no entry. Twins share a `digest`. An entry `is_active` unless it
    # is closed or cold. `reviewed` is whose work a review is of. Names and refs are in lower case.
    # It `is_partial` if a hook took it in, and had time for only the start of its body.
    """CREATE TABLE entries (
        num INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE,
        signature INTEGER NOT NULL, is_partial INTEGER, reason TEXT, flaw TEXT,
        digest TEXT NOT NULL, ref TEXT, agent TEXT, id TEXT, at INTEGER, project TEXT, value TEXT,
        by_operator INTEGER, is_retired INTEGER, is_open INTEGER, is_cold INTEGER,
        is_active INTEGER, revises TEXT, assignee TEXT, customer TEXT, reviewed TEXT
    )""",
    f"CREATE INDEX unsettled ON entries (name) WHERE signature = {UNSETTLED}",
    "CREATE INDEX by_ref ON entries (ref)",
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
    """With no `path` it lives in memory, for this one request."""

    def __init__(self, scope: Scope, path: str | None, patience: float) -> None:
        self.scope, self.folder, self.path, self.patience = scope, scope.folder, path, patience
        self.db = self._connect(path)

    def _connect(self, path: str | None) -> sqlite3.Connection:
        db = sqlite3.connect(path or ":memory:", timeout=self.patience, isolation_level=None)
        db.row_factory = sqlite3.Row
        return db

    def close(self) -> None:
        self.db.close()

    def prepare(self) -> None:
        if self.path and os.path.getsize(self.path) % _SMALLEST_PAGE:
            raise sqlite3.DatabaseError("the index has been cut short")
        if self._version() == VERSION:
            return
        from treadle.memory import ranking

        with self.transaction():
            if self._version() == 0:  # another process may have been first
                for statement in [*_SCHEMA, *ranking.SCHEMA, f"PRAGMA user_version = {VERSION}"]:
                    self.db.execute(statement)
            elif self._version() != VERSION:
                raise sqlite3.DatabaseError("another version of Treadle made this index")

    def verify(self) -> None:
        """Read all of it, to find damage that would otherwise only hide some entries."""
        if self.tuples("PRAGMA integrity_check(1)") != [("ok",)]:
            raise sqlite3.DatabaseError("the index is damaged")

    def _version(self) -> int:
        return int(self.tuples("PRAGMA user_version")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("PRAGMA secure_delete = ON")  # or forgotten words live on in free space
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextmanager
    def turn(self, patience: float) -> Iterator[None]:
        """One process at a time takes in files, so that none is read twice."""
        turn = None
        try:
            turn = system.lock_file(f"{self.path}.lock", patience) if self.path else None
        except TimeoutError:
            raise
        except OSError:  # as in a sandbox, where the cache can be read but not written
            with closing(self.db) as cached:
                self.db, self.path = self._connect(None), None
                cached.backup(self.db)
        try:
            yield
        finally:
            if turn is not None:
                os.close(turn)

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
            "SELECT name, COALESCE('is skipped: ' || reason, 'has a flaw: ' || flaw) AS problem"
            " FROM entries WHERE problem IS NOT NULL AND (reason IS NULL OR ? = '')"
            " ORDER BY reason IS NULL, name"
        )
        return self.tuples(sql, self.folder.only)


def _attempt(scope: Scope, path: str | None, patience: float, work: Callable[[Index], R]) -> R:
    with closing(Index(scope, path, patience)) as index:
        index.prepare()
        return work(index)


def _discard(scope: Scope) -> None:
    for suffix in ("", "-journal"):
        with suppress(FileNotFoundError):
            os.remove(_file(scope) + suffix)


def cached(scope: Scope, patience: float, work: Callable[[Index], R]) -> R:
    """Do some work with the index, and again with a new one if that proves to be damaged."""
    scope.home.create(scope.home.cache)
    try:
        return _attempt(scope, _file(scope), patience, work)
    except (TreadleError, OSError):
        raise
    except Exception as error:  # damage that SQLite does not notice can come out as anything
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise TimeoutError from error
    _discard(scope)
    return _attempt(scope, _file(scope), patience, work)


def any_way(scope: Scope, patience: float, work: Callable[[Index], R]) -> R:
    """`cached`; or, where no cache can be had, with an index that is built for the occasion."""
    if scope.folder.exists():
        with suppress(OSError, sqlite3.DatabaseError):
            return cached(scope, patience, work)
    return _attempt(scope, None, patience, work)
