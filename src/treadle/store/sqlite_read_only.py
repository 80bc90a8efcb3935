"""Read a SQLite store on a disk that is full or read-only.

SQLite's readers share an index of the write-ahead log, a file that the first of them has to write.
A reader that cannot write it reads without it, and blocks Treadle's writers meanwhile: the disk
may be read-only to this process alone, as in a sandbox.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from treadle.platform import system


@contextmanager
def _block_writers(lock: str, timeout: float) -> Iterator[None]:
    try:
        descriptor = os.open(lock, os.O_RDONLY)
    except FileNotFoundError:  # nobody has written to this copy of the store
        yield
        if os.path.exists(lock):
            raise TimeoutError(lock) from None
        return
    try:
        if sys.platform == "win32":  # which has no shared locks
            with system.locked(lock, timeout):
                yield
        else:
            import fcntl

            deadline = time.monotonic() + timeout
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    break
                if time.monotonic() > deadline:
                    raise TimeoutError(lock)
                time.sleep(0.001)
            yield
    finally:
        os.close(descriptor)


def _uri_options(path: str) -> str:
    try:
        has_log = os.path.getsize(f"{path}-wal") > 0
    except FileNotFoundError:
        has_log = False
    if not has_log:
        return "immutable=1"  # which would ignore a log
    if os.path.exists(f"{path}-shm"):
        return "readonly_shm=1"
    # The last resort, since closing such a connection drops this process's other locks on the file.
    return "vfs=win32-none" if sys.platform == "win32" else "vfs=unix-none"


def _connect(path: str, timeout: float) -> sqlite3.Connection:
    options, name = _uri_options(path), os.fsencode(os.path.abspath(path).replace(os.sep, "/"))
    quoted = "".join(chr(b) if b in b"/:" else f"%{b:02x}" for b in name.removeprefix(b"/"))
    connection = sqlite3.connect(
        f"file:///{quoted}?mode=ro&{options}",
        uri=True,
        timeout=timeout,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        connection.row_factory = sqlite3.Row
        if options.startswith("vfs"):
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # the index is then in memory
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute("BEGIN")
        connection.execute("PRAGMA user_version")
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def snapshot(path: str, timeout: float) -> Iterator[sqlite3.Connection]:
    """Yield a connection in a read transaction, which sees all commits and writes nothing."""
    with _block_writers(f"{path}.writer", timeout):
        deadline = time.monotonic() + min(timeout, 0.2)
        while True:
            try:
                connection = _connect(path, timeout)
                break
            except sqlite3.OperationalError:  # another reader may be making or removing the log
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        with closing(connection):
            yield connection
