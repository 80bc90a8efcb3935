"""Check that the index file is as Treadle last left it.

SQLite has no checksums, and gives wrong answers from most damaged pages. So a small `.seal` file
beside the index records its signature, which any write by another program changes, and a checksum,
which also shows damage that leaves the signature unchanged.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from treadle.memory.folder import STAT_FIELDS
from treadle.platform import system

_SMALL_INDEX_BYTES = 1_000_000
"""The largest index that every command checksums. A hook does so only at intervals."""
_CHECKSUM_INTERVAL_SECONDS = 60
_BACKDATE_SECONDS = 3
"""How far the index is backdated, so that a write in the same clock tick moves its time."""
_FIELDS = ("signature", "checksum", "summed_at", "listing_signature", "last_checked_num")
_FIELD_BYTES = 8
_UNKNOWN_CHECKSUM = -1


def is_busy(error: BaseException) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


class IntegrityRecord:
    """The index's recorded signature and checksum.

    It is changed only under its own lock, which is held for each change to the index. It also
    stores two numbers for `refresh`, so that a hook which finds nothing new writes nothing to the
    index. Damage to those two never gives a wrong result.
    """

    def __init__(self, index_path: str, timeout: float, *, is_in_hook: bool) -> None:
        self._index_path, self._path = index_path, f"{index_path}.seal"
        self._timeout, self._is_in_hook = timeout, is_in_hook
        self.values = dict.fromkeys(_FIELDS, 0)

    def _load(self, data: bytes) -> None:
        for at, field in enumerate(_FIELDS):
            part = data[at * _FIELD_BYTES :][:_FIELD_BYTES]
            self.values[field] = int.from_bytes(part, signed=True)

    @contextmanager
    def _locked_update(self, timeout: float) -> Iterator[None]:
        """Lock and load the record, then save any changes.

        It overwrites in place, which needs no free space and leaves no temporary file.
        """
        with open(system.lock_file(self._path, timeout), "r+b", buffering=0) as file:
            self._load(file.read(_FIELD_BYTES * len(_FIELDS)))
            before = dict(self.values)
            try:
                yield
            finally:
                if self.values != before:
                    parts = (self.values[f].to_bytes(_FIELD_BYTES, signed=True) for f in _FIELDS)
                    file.seek(0)
                    file.write(b"".join(parts))

    def _signature(self) -> int | None:
        with suppress(FileNotFoundError):
            return hash(STAT_FIELDS(os.stat(self._index_path)))
        return None

    def _record_signature(self) -> None:
        os.utime(self._index_path, (time.time() - _BACKDATE_SECONDS,) * 2)
        self.values["signature"] = self._signature() or 0

    def _checksum(self) -> int | None:
        """Return the index's checksum, or None if it cannot be read.

        SQLite does the reading: closing a descriptor of our own would drop this process's locks.
        """
        import zlib

        try:
            with closing(sqlite3.connect(self._index_path, timeout=self._timeout)) as db:
                return zlib.crc32(db.serialize())
        except (sqlite3.Error, ValueError, MemoryError) as error:
            if is_busy(error):
                raise TimeoutError(self._index_path) from error
            return None

    def _is_checksum_due(self) -> bool:
        return abs(time.time() - self.values["summed_at"]) > _CHECKSUM_INTERVAL_SECONDS

    def _can_afford_checksum(self) -> bool:
        is_small = os.path.getsize(self._index_path) <= _SMALL_INDEX_BYTES
        is_due = self._is_checksum_due()
        return (is_small and is_due) if self._is_in_hook else (is_small or is_due)

    def _matches_index(self, *, fully: bool) -> bool:
        """Return whether the index matches the record.

        A backup program may change the signature alone, and the checksum then decides.
        """
        if (signature := self._signature()) is None:
            return False
        signature_matches = signature == self.values["signature"]
        if self.values["checksum"] == _UNKNOWN_CHECKSUM:
            return signature_matches
        if signature_matches and not (fully or self._can_afford_checksum()):
            return True
        if self._checksum() != self.values["checksum"]:
            return False
        if not signature_matches or self._is_checksum_due():
            self.values |= {"signature": signature, "summed_at": int(time.time())}
        return True

    def is_intact(self) -> bool:
        """Return whether the index matches the record, without waiting for the lock.

        So an index that is being changed may seem damaged.
        """
        try:
            with open(self._path, "rb", buffering=0) as file:
                self._load(file.read(_FIELD_BYTES * len(_FIELDS)))
        except OSError:
            return False
        before = dict(self.values)
        if not self._matches_index(fully=False):
            return False
        if (after := dict(self.values)) != before:
            with suppress(OSError), self._locked_update(0):
                if self.values == before:
                    self.values = after
        return True

    def _reset_index(self) -> None:
        for suffix in ("-journal", "-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.remove(self._index_path + suffix)
        sqlite3.connect(self._index_path).close()
        self.values = dict.fromkeys(_FIELDS, 0) | {"checksum": _UNKNOWN_CHECKSUM}
        self._record_signature()

    def verify(self) -> bool:
        """Like `is_intact`, but compare the checksum however long that takes."""
        with suppress(OSError), self._locked_update(self._timeout):
            return self._matches_index(fully=True)
        return self.is_intact()

    def repair(self) -> None:
        """Replace the index with an empty one, unless it is intact."""
        if not self.is_intact():
            with self._locked_update(self._timeout):
                if not self._matches_index(fully=True):
                    self._reset_index()

    def discard_index(self) -> None:
        """Replace the index with an empty one."""
        with self._locked_update(self._timeout):
            self._reset_index()

    @contextmanager
    def tracking_write(self) -> Iterator[None]:
        """Wrap a write to the index: check its signature before, and update it after."""
        with self._locked_update(self._timeout):
            if self._signature() != self.values["signature"]:
                raise sqlite3.DatabaseError("another program has changed the index")
            try:
                yield
            finally:
                if self._signature() != self.values["signature"]:
                    self.values["checksum"] = _UNKNOWN_CHECKSUM
                    self._record_signature()

    def save_position(self, **values: int) -> None:
        """Save values for `refresh`, unless the index has changed since it was last seen.

        They only save work, so a failure is ignored.
        """
        seen = self.values["signature"]
        with suppress(OSError), self._locked_update(0):
            if self.values["signature"] == seen:
                self.values |= values

    def close(self) -> None:
        """Record the checksum after changes, if there is time."""
        with suppress(OSError):
            if self.values["checksum"] == _UNKNOWN_CHECKSUM and self._can_afford_checksum():
                with self._locked_update(0):
                    if self._signature() == self.values["signature"]:
                        checksum = self._checksum()
                        self.values["checksum"] = (
                            _UNKNOWN_CHECKSUM if checksum is None else checksum
                        )
                        self.values["summed_at"] = int(time.time())
