"""The database interface for domain code: SQL with `?` parameters, and transactions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from treadle.errors import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias, TypeVar

    from treadle.home import Home

    _T = TypeVar("_T")
    Row: TypeAlias = Any  # columns by name: `row["id"]`, `row.keys()`

VERSION = 10
"""The number of the last file in `migrations/`."""
BASELINE = 9
"""The number of the first migration, which is the oldest format that can be opened."""

BATCH_SIZE = 200
LOCK_TIMEOUT = 15.0
"""The seconds that a writer waits for the lock, by default."""
SHORT_TIMEOUT = 0.25
"""The seconds that a reader waits for the lock to make an optional write."""
WHOLE_STORE = ""
"""Used in place of a project id when a transaction changes what no one project owns."""

DISK_FAILURES = ("disk_full", "io_error", "store_unavailable")
"""The codes with which a write fails on a disk that is full or read-only."""

SANDBOX_HINT = "If an agent's sandbox keeps this shell from the store, use the treadle MCP tools."


def placeholders(values: Collection[object]) -> str:
    """Return the `(?, ?, ...)` for an `IN` over these values."""
    return f"({', '.join('?' * len(values)) or 'NULL'})"


def batched(items: list[_T]) -> Iterator[list[_T]]:
    """Split a list into parts that are short enough for an `IN`."""
    return (items[at : at + BATCH_SIZE] for at in range(0, len(items), BATCH_SIZE))


def store_busy_error(location: str) -> Unavailable:
    return Unavailable(
        "store_busy",
        f"Another process has kept the store at {location} to itself for too long.",
        "Nothing was changed. Try again; if it lasts, end that process (it may be suspended).",
    )


def store_newer_error() -> Unavailable:
    return Unavailable(
        "store_newer",
        "A newer Treadle has upgraded the store, and this process is too old to work on it.",
        "Restart this program (for an MCP server, its agent), or upgrade Treadle here.",
    )


class TooOld(Unavailable):
    """The error for a store whose format is older than `BASELINE`."""

    def __init__(self, version: int) -> None:
        super().__init__(
            "store_too_old",
            f"The store has format {version}, from before Treadle's first release.",
            "Nothing was changed. Run `treadle status` once with Treadle 0.1.0, which upgrades it. "
            "To start over, point TREADLE_HOME or TREADLE_DATABASE_URL somewhere empty.",
        )
        self.version = version


class DryRunRollback(Exception):
    """The exception that ends a dry run, to roll back its transaction."""


class Database:
    """One connection. Drivers fill in the methods that raise NotImplementedError."""

    engine: str
    location: str
    """Where the store is, without any password."""
    home: Home | None = None
    """The home that it was opened for. A backup has none."""
    id = ""
    version = 0

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.idle_transaction_timeout = timeout * 4
        """The seconds after which a server ends a transaction whose writer is idle."""
        self.subscribers: list[Callable[[Any], None]] = []
        """Called with each `board.changes.TaskChange` that is saved on this connection."""
        self.may_have_waiting: set[str] = set()
        """The projects in which the open transaction may have made something wait for a person."""

    def query(self, sql: str, *parameters: object) -> list[Row]:
        raise NotImplementedError

    def batches(self, sql: str, *parameters: object) -> Iterator[list[Row]]:
        """Yield a long result a few hundred rows at a time. Call it inside a transaction."""
        raise NotImplementedError

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        raise NotImplementedError

    def tables(self) -> list[str]:
        raise NotImplementedError

    def search_condition(self, terms: list[list[str]]) -> tuple[str, str]:
        """Return a full-text condition on the `search` table, and its parameter.

        A row matches if it holds one word of every group. `word*` stands for a prefix.
        """
        raise NotImplementedError

    def check_integrity(self) -> list[str]:
        """Return the problems that the engine's own check of its files finds."""
        return []

    def store_row(self) -> Row | None:
        return self.one("SELECT id, version FROM store")

    def is_current(self) -> bool:
        """Return False if the connection is lost, or the store was replaced or upgraded."""
        try:
            row = self.store_row()
        except Unavailable:
            return False
        return row is not None and (row["id"], row["version"]) == (self.id, self.version)

    def close(self) -> None:
        raise NotImplementedError

    def read(self) -> AbstractContextManager[None]:
        """Open a consistent snapshot. It never waits for a writer."""
        raise NotImplementedError

    def exclusive(
        self, projects: Sequence[str], durable: bool, timeout: float
    ) -> AbstractContextManager[None]:
        """Lock the projects and open a transaction: `write` without its version check."""
        raise NotImplementedError

    @contextmanager
    def write(
        self, *projects: str, durable: bool = True, timeout: float | None = None
    ) -> Iterator[None]:
        """Open a transaction that locks these projects. Never run git or wait inside one.

        Unless `durable`, a power cut may lose the commit, which is acceptable for heartbeats.
        `timeout` is the seconds to wait for the lock, by default the connection's. 0 does not wait.
        """
        timeout = self.timeout if timeout is None else timeout
        with self.exclusive(sorted(projects), durable, timeout):
            if self.value("SELECT version FROM store") > VERSION:
                raise store_newer_error()
            self.may_have_waiting.clear()
            yield
            to_check = tuple(self.may_have_waiting)
        for project in to_check:
            self.notify_if_waiting(project)

    def notify_if_waiting(self, project: str) -> None:
        """If the user has set `[notify]`, have another process announce what newly waits."""
        if self.home and self.home.may_notify():
            from treadle.processes import notifier

            notifier.request_check(self.home, self.id, project)

    def lock(self, name: str) -> None:
        """Within `write`, also take a named lock, which all projects share.

        No project may be locked after it. An engine with one writer at a time has nothing to do.
        """

    def upgrade_lock(self) -> AbstractContextManager[None]:
        """Hold a lock across the transactions of an upgrade.

        It is for an engine on which one process's backup could deadlock with another's DDL.
        """
        return nullcontext()

    def in_bulk(self) -> AbstractContextManager[None]:
        """Wrap the writing of many rows, for an engine that gains by using more memory."""
        return nullcontext()

    def update_statistics(self, *tables: str) -> None:
        """Refresh the planner's statistics, if any. Call it within `write`, after a bulk insert."""

    def compact(self, tables: Sequence[str]) -> bool:
        """Rewrite the files of these tables, outside any transaction. False if they were in use."""
        raise NotImplementedError

    def erase_on_commit(self) -> None:
        """Within `write`, erase what it removes from the engine's files, where possible."""

    @contextmanager
    def transaction(self, begin: str) -> Iterator[None]:
        self.run(begin)
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            self.roll_back()
            raise

    def roll_back(self) -> None:
        raise NotImplementedError

    def run(self, sql: str, *parameters: object) -> None:
        self.query(sql, *parameters)

    def one(self, sql: str, *parameters: object) -> Row | None:
        """Return the first row, or None."""
        rows = self.query(sql, *parameters)
        return rows[0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column of every row."""
        rows = self.query(sql, *parameters)
        name = next(iter(rows[0].keys())) if rows else ""
        return [row[name] for row in rows]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None."""
        values = self.column(sql, *parameters)
        return values[0] if values else None

    def insert(self, table: str, **values: object) -> None:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES {placeholders(values)}"
        self.run(sql, *values.values())

    def upsert(self, table: str, key: Mapping[str, object], **values: object) -> None:
        """Insert a row, or set `values` on the one that has this key."""
        row = {**key, **values}
        changes = ", ".join(f"{name} = excluded.{name}" for name in values)
        action = f"UPDATE SET {changes}" if values else "NOTHING"
        self.run(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES {placeholders(row)}"
            f" ON CONFLICT ({', '.join(key)}) DO {action}",
            *row.values(),
        )

    def update(self, table: str, key: Mapping[str, object], **values: object) -> None:
        changes = ", ".join(f"{name} = ?" for name in values)
        where = " AND ".join(f"{name} = ?" for name in key)
        self.run(f"UPDATE {table} SET {changes} WHERE {where}", *values.values(), *key.values())

    def read_identity(self) -> None:
        """Load `id` and `version`, which stays 0 for a database that holds no store yet."""
        tables = self.tables()
        row = self.store_row() if "store" in tables else None
        if row is not None:
            if 0 < row["version"] < BASELINE:
                raise TooOld(row["version"])
            self.id, self.version = row["id"], row["version"]
        elif tables:
            raise Unavailable(
                "store_foreign",
                f"The database at {self.location} holds tables that are not a Treadle store.",
                "Give Treadle a database (or PostgreSQL schema) of its own.",
            )
