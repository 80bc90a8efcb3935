"""What must stay flat, read once a second, and the criteria for that."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

MB = 2**20
MEMORY, DESCRIPTORS, THREADS, CONNECTIONS = "MB", "descriptors", "threads", "connections"
MAY_RISE = {MEMORY: 5, DESCRIPTORS: 3, THREADS: 3, CONNECTIONS: 3}
"""From the lowest reading in the second quarter of the run to the lowest in the last.

The first quarter warms caches. A leak raises the lowest reading, and a busy moment does not.
"""
SQLITE_WAL_MB = 16
"""For each log at any reading. SQLite begins a checkpoint at 4."""
POSTGRES_CHECKPOINT_MB = 32
POSTGRES_WAL_MB = 3 * POSTGRES_CHECKPOINT_MB


class Gauges:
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

    def floors(self) -> Iterator[tuple[str, str, float, float]]:
        for (name, unit), readings in self.levels.items():
            if quarter := len(readings) // 4:
                yield name, unit, min(readings[quarter : 2 * quarter]), min(readings[-quarter:])

    def rising(self) -> Iterator[str]:
        for name, unit, early, late in self.floors():
            if late - early > MAY_RISE[unit]:
                yield f"the {name} went from {early:.0f} to {late:.0f} {unit}"

    def overgrown(self) -> Iterator[str]:
        for name, (size, limit) in self.logs.items():
            if size > limit:
                yield f"{name} reached {size:.0f} MB, over {limit}"
