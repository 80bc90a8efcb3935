"""A worker's connection to the store, which survives a restart of the server."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from treadle.errors import Unavailable
from treadle.home import Home
from treadle.store import open_store
from treadle.store.database import Database
from treadle.util import backoff

if TYPE_CHECKING:
    from treadle.store.database import Row

_MAX_OUTAGE_SECONDS = 60
_IDLE_TRANSACTION_SECONDS = 10
"""Shorter than other writers' lock timeout, and far shorter than a worker's lease."""
_RETRY_SECONDS = 0.2
_TRANSIENT_CODES = ("store_unavailable", "store_busy")

T = TypeVar("T")


def _with_idle_timeout(db: Database) -> Database:
    """Limit how long the connection may idle inside a transaction.

    A worker that is suspended in one must not lock a team out of its project.
    """
    db.idle_transaction_timeout = _IDLE_TRANSACTION_SECONDS
    return db


def connect(home: Home) -> Database:
    """Open the existing store with an idle timeout, without upgrading it."""
    db = open_store(home, upgrade=False)
    if db is None:
        raise Unavailable("store_unavailable", "The store is gone.", "Run `treadle doctor`.")
    return _with_idle_timeout(db)


class ReconnectingDatabase(Database):
    """A connection that reconnects and retries a query or the start of a transaction.

    A transaction that is cut off half-way still fails.
    """

    def __init__(self, home: Home, stopping: threading.Event, db: Database | None = None) -> None:
        self._home, self._stopping, self._is_in_transaction = home, stopping, False
        db = _with_idle_timeout(db) if db else self._retry(lambda: connect(home), lambda: None)
        self._db = db
        super().__init__(db.timeout)
        self.engine, self.location = db.engine, db.location
        self.id, self.version = db.id, db.version

    def _reconnect(self) -> None:
        if self._db.is_current():
            return
        with suppress(Unavailable):
            fresh = connect(self._home)
            if fresh.id == self.id:
                self._db, fresh = fresh, self._db
            fresh.close()

    def _is_transient(self, error: Exception) -> bool:
        is_transient = isinstance(error, Unavailable) and error.code in _TRANSIENT_CODES
        return is_transient and not self._is_in_transaction

    def _retry_delays(self, deadline: float) -> Iterator[float]:
        while time.monotonic() <= deadline:
            yield _RETRY_SECONDS
            if self._stopping.is_set():  # it has had one more try, to release the run
                return

    def _retry(self, action: Callable[[], T], before_retry: Callable[[], None]) -> T:
        def wait(seconds: float) -> None:
            self._stopping.wait(seconds)
            before_retry()

        delays = self._retry_delays(time.monotonic() + _MAX_OUTAGE_SECONDS)
        return backoff.retry(action, delays, self._is_transient, wait)

    @contextmanager
    def _transaction(self, begin: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
        with ExitStack() as stack:
            self._retry(lambda: stack.enter_context(begin()), self._reconnect)
            self._is_in_transaction = True
            try:
                yield
            finally:
                self._is_in_transaction = False

    def query(self, sql: str, *parameters: object) -> list["Row"]:
        return self._retry(lambda: self._db.query(sql, *parameters), self._reconnect)

    def read(self) -> AbstractContextManager[None]:
        return self._transaction(lambda: self._db.read())

    def exclusive(
        self, projects: Sequence[str], durable: bool, timeout: float
    ) -> AbstractContextManager[None]:
        return self._transaction(lambda: self._db.exclusive(projects, durable, timeout))

    def batches(self, sql: str, *parameters: object) -> Iterator[list["Row"]]:
        return self._db.batches(sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.run_many(sql, rows)

    def search_condition(self, terms: list[list[str]]) -> tuple[str, str]:
        return self._db.search_condition(terms)

    def lock(self, name: str) -> None:
        self._db.lock(name)

    def close(self) -> None:
        self._db.close()
