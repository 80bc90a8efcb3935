"""Read a SQLite store that cannot be upgraded on disk from an upgraded copy in memory."""

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager

from treadle.errors import TreadleError
from treadle.store import database, migrate
from treadle.store.sqlite import Sqlite


class UpgradedCopy(Sqlite):
    """An upgraded copy in memory, for one request. A write fails with `write_error`."""

    def __init__(self, original: Sqlite, write_error: TreadleError) -> None:
        super().__init__(original.location, original.timeout)
        self.home = original.home
        self._write_error: TreadleError | None = None
        with original.read():
            original._connection.backup(self._connection)
        self.read_identity()
        migrate.apply(self, database.VERSION)
        self._write_error = write_error
        self.run("PRAGMA query_only = ON")

    def _connect(self) -> None:
        self._connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row

    def is_current(self) -> bool:
        return False

    def exclusive(  # type: ignore[override]
        self, projects: Sequence[str], durable: bool, timeout: float
    ) -> AbstractContextManager[None]:
        if self._write_error:
            raise self._write_error
        return self.transaction("BEGIN")
