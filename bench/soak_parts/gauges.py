"""Resource usage, read once a second, and the limits on its growth."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

MB = 2**20
MEMORY, DESCRIPTORS, THREADS, CONNECTIONS = "MB", "descriptors", "threads", "connections"
MAX_RISE = {MEMORY: 5, DESCRIPTORS: 3, THREADS: 3, CONNECTIONS: 3}
"""The allowed rise from the lowest reading in the second quarter to the lowest in the last.

The first quarter warms caches. A leak raises the lowest reading, and a burst of work does not.
"""
SQLITE_WAL_MB = 16
"""The limit for each log at any reading. SQLite begins a checkpoint at 4."""
POSTGRES_CHECKPOINT_MB = 32
POSTGRES_WAL_MB = 3 * POSTGRES_CHECKPOINT_MB


class Gauges:
    """The readings of one soak."""

    def __init__(self) -> None:
        self.levels: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.logs: dict[str, tuple[float, int]] = {}
        """The largest size of each write-ahead log, and its limit."""

    def read_process(self, name: str, pid: int) -> None:
        process = psutil.Process(pid)
        self.levels[name, MEMORY].append(process.memory_info().rss / MB)
        self.levels[name, DESCRIPTORS].append(process.num_fds())
        self.levels[name, THREADS].append(process.num_threads())

    def _read_log(self, name: str, files: list[Path], limit: int) -> None:
        with suppress(FileNotFoundError):  # a log goes with its last connection
            size = sum(file.stat().st_size for file in files) / MB
            self.logs[name] = max(self.logs.get(name, (0, limit)), (size, limit))

    def read_sqlite(self, home: Path) -> None:
        for file in [*home.glob("*-wal"), *home.glob("cache/**/*-wal")]:
            name = file.name if file.parent == home else "memory's index"
            self._read_log(name, [file], SQLITE_WAL_MB)

    def read_postgres(self, data: Path, connections: int) -> None:
        self._read_log("pg_wal", list(data.glob("pg_wal/0*")), POSTGRES_WAL_MB)
        self.levels["PostgreSQL", CONNECTIONS].append(connections)

    def minimums(self) -> Iterator[tuple[str, str, float, float]]:
        """Yield each gauge's name, unit, and lowest readings in the second and last quarters."""
        for (name, unit), readings in self.levels.items():
            if quarter := len(readings) // 4:
                yield name, unit, min(readings[quarter : 2 * quarter]), min(readings[-quarter:])

    def leaks(self) -> Iterator[str]:
        for name, unit, early, late in self.minimums():
            if late - early > MAX_RISE[unit]:
                yield f"the {name} went from {early:.0f} to {late:.0f} {unit}"

    def oversized_logs(self) -> Iterator[str]:
        for name, (size, limit) in self.logs.items():
            if size > limit:
                yield f"{name} reached {size:.0f} MB, over {limit}"
