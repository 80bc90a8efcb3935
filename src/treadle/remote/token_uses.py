"""Recording when tokens were last used, in a thread that no request waits for."""

import threading
from contextlib import closing, suppress

from treadle import system
from treadle.errors import TreadleError
from treadle.home import Home
from treadle.remote import tokens
from treadle.store import open_store

_RETRY_SECONDS = 2


class TokenUseRecorder:
    """A recorder of when tokens were last used, in a thread that no request waits for.

    It keeps each use until the store has it. The thread exists only while there are any.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._pending: dict[str, int] = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._writer: threading.Thread | None = None

    def record(self, token: tokens.Token) -> None:
        with self._lock:
            self._pending[token.digest] = system.now()
            if self._writer is None:
                self._writer = threading.Thread(target=self._write_all, daemon=True)
                self._writer.start()

    def _write(self, uses: dict[str, int]) -> bool:
        with suppress(TreadleError, OSError):  # requests report a store that is busy, full or down
            if db := open_store(self._home):
                with closing(db):
                    tokens.record_uses(db, uses)
            return True
        return False

    def _write_all(self) -> None:
        while True:
            with self._lock:
                uses, self._pending = self._pending, {}
                if not uses:
                    self._writer = None
                    return
            if not self._write(uses) and not self._closed.wait(_RETRY_SECONDS):
                with self._lock:
                    self._pending = uses | self._pending

    def close(self) -> None:
        """Give a write that is under way a moment to finish."""
        self._closed.set()
        if writer := self._writer:
            writer.join(1)
