"""Telling whether the index file is as Treadle last left it.

SQLite has no checksums, and answers wrongly from most damaged pages. So a small file beside the
index records its signature, which any write by another program changes, and a checksum, which
also shows damage that the file system knows nothing of.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from treadle import system
from treadle.memory.folder import FACTS

_SMALL = 1_000_000
"""The bytes that every command has time to sum, and a hook now and then."""
_SECONDS_BETWEEN_SUMS = 60
_BACKDATED = 3
"""Seconds. A write in the same tick of the file system's clock must still move the time."""
_FIELDS = ("signature", "checksum", "summed_at", "stamp", "checked")
_WIDTH = 8
_UNKNOWN = -1


def is_busy(error: BaseException) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


class Seal:
    """It is changed only under its own lock, which is held for each change to the index.

    It also has two numbers of `upkeep`'s, so that a hook which finds nothing new writes nothing to
    the index. No value of those, however damaged, gives a wrong result.
    """

    def __init__(self, index: str, patience: float, *, is_hurried: bool) -> None:
        self._index, self._path = index, f"{index}.seal"
        self._patience, self._is_hurried = patience, is_hurried
        self.values = dict.fromkeys(_FIELDS, 0)

    def _load(self, data: bytes) -> None:
        for at, field in enumerate(_FIELDS):
            self.values[field] = int.from_bytes(data[at * _WIDTH :][:_WIDTH], signed=True)

    @contextmanager
    def _changing(self, patience: float) -> Iterator[None]:
        """Overwrites in place, which needs no free space and leaves no temporary file."""
        with open(system.lock_file(self._path, patience), "r+b", buffering=0) as file:
            self._load(file.read(_WIDTH * len(_FIELDS)))
            before = dict(self.values)
            try:
                yield
            finally:
                if self.values != before:
                    parts = (self.values[f].to_bytes(_WIDTH, signed=True) for f in _FIELDS)
                    file.seek(0)
                    file.write(b"".join(parts))

    def _signature(self) -> int | None:
        with suppress(FileNotFoundError):
            return hash(FACTS(os.stat(self._index)))
        return None

    def _sign(self) -> None:
        os.utime(self._index, (time.time() - _BACKDATED,) * 2)
        self.values["signature"] = self._signature() or 0

    def _checksum(self) -> int | None:
        """SQLite reads it: closing a descriptor of our own would drop this process's locks."""
        import zlib

        try:
            with closing(sqlite3.connect(self._index, timeout=self._patience)) as db:
                return zlib.crc32(db.serialize())
        except (sqlite3.Error, ValueError, MemoryError) as error:
            if is_busy(error):
                raise TimeoutError(self._index) from error
            return None

    def _is_due(self) -> bool:
        return abs(time.time() - self.values["summed_at"]) > _SECONDS_BETWEEN_SUMS

    def _has_time_to_sum(self) -> bool:
        is_small, is_due = os.path.getsize(self._index) <= _SMALL, self._is_due()
        return (is_small and is_due) if self._is_hurried else (is_small or is_due)

    def _holds(self, *, fully: bool) -> bool:
        """A backup program may change the signature alone, and the checksum then decides."""
        if (signature := self._signature()) is None:
            return False
        is_signed = signature == self.values["signature"]
        if self.values["checksum"] == _UNKNOWN:
            return is_signed
        if is_signed and not (fully or self._has_time_to_sum()):
            return True
        if self._checksum() != self.values["checksum"]:
            return False
        if not is_signed or self._is_due():
            self.values |= {"signature": signature, "summed_at": int(time.time())}
        return True

    def is_intact(self) -> bool:
        """It takes no lock, so an index that is being changed may seem not to be."""
        try:
            with open(self._path, "rb", buffering=0) as file:
                self._load(file.read(_WIDTH * len(_FIELDS)))
        except OSError:
            return False
        before = dict(self.values)
        if not self._holds(fully=False):
            return False
        if (after := dict(self.values)) != before:
            with suppress(OSError), self._changing(0):
                if self.values == before:
                    self.values = after
        return True

    def _start_afresh(self) -> None:
        for suffix in ("-journal", "-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.remove(self._index + suffix)
        sqlite3.connect(self._index).close()
        self.values = dict.fromkeys(_FIELDS, 0) | {"checksum": _UNKNOWN}
        self._sign()

    def verify(self) -> bool:
        """`is_intact`, whatever the time that it takes."""
        with suppress(OSError), self._changing(self._patience):
            return self._holds(fully=True)
        return self.is_intact()

    def repair(self) -> None:
        """Replace the index with an empty one, unless it is intact."""
        if not self.is_intact():
            with self._changing(self._patience):
                if not self._holds(fully=True):
                    self._start_afresh()

    def discard(self) -> None:
        with self._changing(self._patience):
            self._start_afresh()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Around each transaction that writes to the index."""
        with self._changing(self._patience):
            if self._signature() != self.values["signature"]:
                raise sqlite3.DatabaseError("another program has changed the index")
            try:
                yield
            finally:
                if self._signature() != self.values["signature"]:
                    self.values["checksum"] = _UNKNOWN
                    self._sign()

    def note(self, **values: int) -> None:
        """Of the index as it was last seen. They save work, so a failure does not matter."""
        seen = self.values["signature"]
        with suppress(OSError), self._changing(0):
            if self.values["signature"] == seen:
                self.values |= values

    def close(self) -> None:
        """Record the checksum after changes, if there is time."""
        with suppress(OSError):
            if self.values["checksum"] == _UNKNOWN and self._has_time_to_sum():
                with self._changing(0):
                    if self._signature() == self.values["signature"]:
                        checksum = self._checksum()
                        self.values["checksum"] = _UNKNOWN if checksum is None else checksum
                        self.values["summed_at"] = int(time.time())
