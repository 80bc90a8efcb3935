"""Reading a SQLite store that the disk will not let us upgrade, from an upgraded copy in memory."""

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager

from treadle.errors import TreadleError
from treadle.store import database, migrate
from treadle.store.sqlite import Sqlite


class UpgradedCopy(Sqlite):
    """Serves one request. A write fails with `refusal`."""

    def __init__(self, original: Sqlite, refusal: TreadleError) -> None:
        super().__init__(original.location, original.patience)
        self.home = original.home
        self._refusal: TreadleError | None = None
        with original.read():
            original._connection.backup(self._connection)
        self.read_identity()
        migrate.apply(self, database.VERSION)
        self._refusal = refusal
        self.run("PRAGMA query_only = ON")

    def _connect(self) -> None:
        self._connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row

    def is_current(self) -> bool:
        return False

    def exclusive(  # type: ignore[override]
        self, projects: Sequence[str], durable: bool, patience: float
    ) -> AbstractContextManager[None]:
        if self._refusal:
            raise self._refusal
        return self.transaction("BEGIN")
