"""The PostgreSQL driver: writers queue on one advisory lock per project.

No lock or setting outlasts its transaction, so that a pooler such as PgBouncer may lie between.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import TYPE_CHECKING

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from treadle.errors import BadInput, TreadleError, Unavailable
from treadle.platform import system
from treadle.store.database import (
    BATCH_SIZE,
    SANDBOX_HINT,
    VERSION,
    Database,
    store_busy_error,
    store_newer_error,
)

if TYPE_CHECKING:
    from treadle.store.database import Row

_MAX_PREPARED_STATEMENTS = 500
"""A hub's connection meets more statements than the 100 whose plans the driver keeps by default."""


def _convert_placeholders(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")


def _location_without_password(url: str) -> str:
    # A bare @ or / in a password would pass the rest of it off as the host or the database, which
    # errors name. The driver's own complaint about a URL may quote the password too.
    authority, _, path = url.partition("://")[2].partition("/")
    if authority.count("@") <= 1 and "@" not in path.partition("?")[0]:
        with suppress(psycopg.Error, UnicodeError):
            parts = conninfo_to_dict(url)
            host, port = parts.get("host", ""), parts.get("port", 5432)
            return f"postgresql://{host}:{port}/{parts.get('dbname', '')}"
    raise BadInput(
        "invalid_database_url",
        "TREADLE_DATABASE_URL is not a PostgreSQL connection URL.",
        "Write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for an @ and %2F "
        "for a / in the password, or unset it.",
    )


class Postgres(Database):
    """A connection to a store on PostgreSQL."""

    engine = "postgresql"

    def __init__(self, url: str, timeout: float) -> None:
        super().__init__(timeout)
        self.location, self._url = _location_without_password(url), url
        self._locked: set[str] = set()
        try:
            self._connection = psycopg.connect(
                url,
                autocommit=True,
                row_factory=dict_row,
                client_encoding="utf8",
                connect_timeout=max(int(timeout), 2),
            )
        except psycopg.Error as error:
            raise self._translate_error(error) from None
        self._connection.prepared_max = _MAX_PREPARED_STATEMENTS
        try:
            # A pooler reports a process id of its own, not the server's.
            self.is_pooled: bool = (
                self.value("SELECT pg_backend_pid()") != self._connection.info.backend_pid
            )
            if self.is_pooled:
                self._connection.prepare_threshold = None
                self._require_named_schema()
        except BaseException:
            self.close()
            raise

    def _require_named_schema(self) -> None:
        """Refuse if a pooler has silently dropped the URL's `search_path`.

        The connection would otherwise lead to another schema's store.
        """
        named = re.search(r"search[_-]path=([^\s,\\]+)", self._connection.info.options)
        if named and named[1] != self.value("SHOW search_path").partition(",")[0]:
            raise Unavailable(
                "store_unavailable",
                f"The pooler at {self.location} ignores the search_path that was asked for.",
                f"Set it on the server instead: ALTER ROLE ... SET search_path = {named[1]}",
            )

    def _translate_error(self, error: psycopg.Error) -> TreadleError:
        if isinstance(error, psycopg.errors.ProgramLimitExceeded):
            message = "A name or a path is too long for PostgreSQL to index."
            return BadInput("too_long", message, "Use a shorter one.")
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return store_busy_error(self.location)
        if self.version > VERSION and isinstance(error, psycopg.ProgrammingError):
            return store_newer_error()  # our SQL no longer fits its tables
        cause = str(error).strip().partition("\n")[0]
        return Unavailable(
            "disk_full" if isinstance(error, psycopg.errors.DiskFull) else "store_unavailable",
            f"The store at {self.location} cannot be used: {cause}.",
            f"Check the server and TREADLE_DATABASE_URL. {SANDBOX_HINT}",
        )

    def query(self, sql: str, *parameters: object) -> list[Row]:
        try:
            cursor = self._connection.execute(_convert_placeholders(sql), parameters)
            # Asking for its `description` instead would take a quarter of the time of a query.
            return [] if cursor.rownumber is None else cursor.fetchall()
        except psycopg.Error as error:
            raise self._translate_error(error) from error

    def batches(self, sql: str, *parameters: object) -> Iterator[list[Row]]:
        try:
            with self._connection.cursor(name=f"batches_{os.urandom(4).hex()}") as cursor:
                cursor.execute(_convert_placeholders(sql), parameters)
                while rows := cursor.fetchmany(BATCH_SIZE):
                    yield rows
        except psycopg.Error as error:
            raise self._translate_error(error) from error

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection.cursor().executemany(_convert_placeholders(sql), rows)
        except psycopg.Error as error:
            raise self._translate_error(error) from error

    def store_row(self) -> Row | None:
        """Read the store's row, and the server's clock, since each request begins here."""
        clock = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
        asked_at = system.now()
        if row := self.one(f"SELECT id, version, {clock} AS now FROM store"):
            system.follow_clock(row["now"], asked_at)
        return row

    def tables(self) -> list[str]:
        return self.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")

    def search_condition(self, terms: list[list[str]]) -> tuple[str, str]:
        def quoted(word: str) -> str:
            return f"'{word[:-1]}':*" if word.endswith("*") else f"'{word}'"

        groups = (" | ".join(map(quoted, group)) for group in terms)
        return "vector @@ CAST(? AS tsquery)", " & ".join(f"({group})" for group in groups)

    def close(self) -> None:
        self._connection.close()

    def roll_back(self) -> None:
        with suppress(psycopg.Error):  # a lost connection has rolled back already
            self._connection.rollback()

    def read(self) -> AbstractContextManager[None]:
        return self.transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def exclusive(self, projects: Sequence[str], durable: bool, timeout: float) -> Iterator[None]:
        # Each statement must see what the lock's previous holder committed.
        begin = [
            "BEGIN ISOLATION LEVEL READ COMMITTED",
            f"SET LOCAL lock_timeout = {max(int(timeout * 1000), 1)}",  # 0 would wait for ever
            # Or a writer whose machine has vanished would keep its projects for hours.
            "SET LOCAL idle_in_transaction_session_timeout = "
            f"{int(self.idle_transaction_timeout * 1000)}",
            *([] if durable else ["SET LOCAL synchronous_commit = off"]),
        ]
        with self.transaction("; ".join(begin)):
            for project in projects:
                self._acquire_lock(f"treadle:{project}")
            self._locked.clear()
            yield

    @contextmanager
    def long_lock(self, name: str) -> Iterator[None]:
        """Hold a lock across transactions, by an open transaction on a second connection."""
        try_lock = f"SELECT pg_try_advisory_xact_lock(hashtextextended('{name}', 0))"
        with closing(Postgres(self._url, self.timeout)) as holder:
            holder._connection.prepare_threshold = None  # or its snapshot would be held too
            while True:
                holder.run(
                    "BEGIN ISOLATION LEVEL READ COMMITTED;"
                    " SET LOCAL idle_in_transaction_session_timeout = 0"
                )
                try:
                    if holder.value(try_lock):
                        yield
                        return
                finally:
                    holder.roll_back()
                time.sleep(0.05)  # outside any transaction, since the holder needs the pool

    def upgrade_lock(self) -> AbstractContextManager[None]:
        return self.long_lock("treadle upgrade")

    def update_statistics(self, *tables: str) -> None:
        # Until autovacuum runs, the planner would assume one row, and choose nested loops.
        self.run(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")

    def _rewrite(self, table: str) -> bool:
        """Give a table a new file, trying until it is free. False if it is still in use.

        VACUUM cannot run in a transaction, so it could only wait under a session's `lock_timeout`.
        """
        file_id_sql = "SELECT pg_relation_filenode(CAST(? AS regclass))"
        before, deadline = self.value(file_id_sql, table), time.monotonic() + self.timeout
        while True:
            self.run(f"VACUUM (FULL, SKIP_LOCKED) {table}")  # a plain one leaves the old bytes
            if self.value(file_id_sql, table) != before:
                return True
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)

    def compact(self, tables: Sequence[str]) -> bool:
        if not all(map(self._rewrite, tables)):
            return False
        with self.exclusive([], durable=True, timeout=self.timeout):
            self.run(f"ANALYZE {', '.join(tables)}")  # statistics hold sample values
        owns_database = self.value(
            "SELECT pg_has_role(datdba, 'USAGE') FROM pg_database"
            " WHERE datname = current_database()"
        )
        return not owns_database or self._rewrite("pg_statistic")

    def lock(self, name: str) -> None:
        if name not in self._locked:
            self._acquire_lock(f"treadle/{name}")
            self._locked.add(name)

    def _acquire_lock(self, key: str) -> None:
        self.run("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", key)
