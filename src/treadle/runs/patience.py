"""A worker's connection to the store, which outlasts a restart of its server."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from treadle import backoff
from treadle.errors import Unavailable
from treadle.home import Home
from treadle.store import open_store
from treadle.store.database import Database

if TYPE_CHECKING:
    from treadle.store.database import Row

_LONGEST_ABSENCE = 60
_LONGEST_SILENCE = 10
"""Less than other writers wait for their turn, and far less than other workers' leases last."""
_ASK_AGAIN = 0.2
_MAY_PASS = ("store_unavailable", "store_busy")

T = TypeVar("T")


def _unable_to_hang(db: Database) -> Database:
    """A worker that is suspended inside a transaction must not keep a team from its project."""
    db.longest_silence = _LONGEST_SILENCE
    return db


def connect(home: Home) -> Database:
    db = open_store(home, upgrade=False)
    if db is None:
        raise Unavailable("store_unavailable", "The store is gone.", "Run `treadle doctor`.")
    return _unable_to_hang(db)


class Patient(Database):
    """It waits to read or to begin a transaction. One that is cut off half-way still fails."""

    def __init__(self, home: Home, stopping: threading.Event, db: Database | None = None) -> None:
        self._home, self._stopping, self._is_in_transaction = home, stopping, False
        db = _unable_to_hang(db) if db else self._persist(lambda: connect(home), lambda: None)
        self._db = db
        super().__init__(db.patience)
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
        may_pass = isinstance(error, Unavailable) and error.code in _MAY_PASS
        return may_pass and not self._is_in_transaction

    def _retry_delays(self, deadline: float) -> Iterator[float]:
        while time.monotonic() <= deadline:
            yield _ASK_AGAIN
            if self._stopping.is_set():  # it has had one try more, to hand the run back
                return

    def _persist(self, action: Callable[[], T], between: Callable[[], None]) -> T:
        def wait(seconds: float) -> None:
            self._stopping.wait(seconds)
            between()

        delays = self._retry_delays(time.monotonic() + _LONGEST_ABSENCE)
        return backoff.retry(action, delays, self._is_transient, wait)

    @contextmanager
    def _within(self, begin: Callable[[], AbstractContextManager[None]]) -> Iterator[None]:
        with ExitStack() as stack:
            self._persist(lambda: stack.enter_context(begin()), self._reconnect)
            self._is_in_transaction = True
            try:
                yield
            finally:
                self._is_in_transaction = False

    def query(self, sql: str, *parameters: object) -> list["Row"]:
        return self._persist(lambda: self._db.query(sql, *parameters), self._reconnect)

    def read(self) -> AbstractContextManager[None]:
        return self._within(lambda: self._db.read())

    def exclusive(
        self, projects: Sequence[str], durable: bool, patience: float
    ) -> AbstractContextManager[None]:
        return self._within(lambda: self._db.exclusive(projects, durable, patience))

    def batches(self, sql: str, *parameters: object) -> Iterator[list["Row"]]:
        return self._db.batches(sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.run_many(sql, rows)

    def matching(self, terms: list[list[str]]) -> tuple[str, str]:
        return self._db.matching(terms)

    def lock(self, name: str) -> None:
        self._db.lock(name)

    def close(self) -> None:
        self._db.close()
