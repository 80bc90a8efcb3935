"""Comparing many pairs of worktrees at once, in the time there is."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache

from treadle.claims import globs
from treadle.errors import Unavailable
from treadle.git import history
from treadle.git.program import TooSlow
from treadle.git.reading import Reader
from treadle.radar import records, snapshots
from treadle.radar.records import OUT_OF_TIME, Finding, Roots, Sweep
from treadle.radar.snapshots import Snapshot
from treadle.radar.worktrees import Pair, Worktree

_SECONDS_TO_CLEAR_UP = 0.05
_SHARE_FOR_READING = 0.7
"""Of a hook's time. The rest is for the comparison."""


@cache
def _ignoring(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """As in `.gitignore`: a bare name counts at any depth, and a folder covers all below it."""
    spelled = []
    for pattern in patterns:
        glob = pattern.removeprefix("./").strip("/")
        glob = glob if "/" in pattern.rstrip("/") else f"**/{glob}"
        spelled += [f"{glob}/**"] if pattern.endswith("/") else [glob, f"{glob}/**"]
    return lambda path: any(globs.matches(glob, path) for glob in spelled)


class Scan:
    """It leaves the store alone: a connection belongs to one thread."""

    def __init__(
        self,
        deadline: float,
        earlier: dict[Roots, Finding],
        sweeps: dict[str, Sweep] | None,
    ) -> None:
        """An `earlier` finding stands if nothing has changed. `sweeps`, if given, are advanced."""
        self._deadline = deadline
        self._reading_time = (deadline - time.monotonic()) * _SHARE_FOR_READING
        self._earlier = earlier
        self._sweeps = sweeps
        self._trunks: dict[str, list[str]] = {}
        self._answers: dict[object, bytes] = {}

    def _snapshot(self, worktree: Worktree) -> Snapshot:
        reader, clone = Reader(worktree.checkout, self._deadline), worktree.checkout.common
        if clone not in self._trunks:
            self._trunks[clone] = history.trunks(reader)
        if self._sweeps is None:
            return Snapshot(worktree, reader, reader.status(), self._trunks[clone])
        found = [each for roots, each in self._earlier.items() if worktree.root in roots]
        known = set(worktree.editors).union(*(finding.read for finding in found))
        sweep = self._sweeps[worktree.root]
        status = snapshots.in_slices(reader, sweep, known, self._reading_time)
        return Snapshot(worktree, reader, status, self._trunks[clone])

    def _compare(self, pair: Pair, taken: list[Future[Snapshot]]) -> Finding:
        ignored = tuple(sorted({glob for side in pair for glob in side.config["radar.ignore"]}))
        try:
            one, other = (future.result() for future in taken)

            def state_of(read: Iterable[str]) -> str:
                states = [snapshot.state(sorted(read)) for snapshot in (one, other)]
                return hashlib.sha256("\0".join([*states, ascii(ignored)]).encode()).hexdigest()

            last = self._earlier.get(records.roots(pair))
            if last and last.state == state_of(last.read):
                return last
            from treadle.radar.compare import compare  # most hooks find nothing changed

            return compare(one, other, state_of, _ignoring(ignored), self._answers)
        except TooSlow:
            cause = OUT_OF_TIME
        except Unavailable as error:
            cause = str(error.details["cause"])
        except OSError as error:  # the agents are at work, and a file may go while we read it
            cause = f"a file could not be used: {error.strerror}"
        return Finding(unchecked={cause: []})

    def run(self, pairs: list[Pair]) -> list[tuple[Pair, Finding]]:
        """Those that come first are the surest to be done in time."""
        taken: dict[str, Future[Snapshot]] = {}
        compared = []
        # One more than there are cores, as a comparison may be waiting for its snapshots.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1)
        for pair in pairs:
            for worktree in pair:
                if worktree.root not in taken:
                    taken[worktree.root] = pool.submit(self._snapshot, worktree)
            compared.append(pool.submit(self._compare, pair, [taken[w.root] for w in pair]))
        # Git is stopped on time, but our own work on a vast list of files can only be left behind.
        done, _ = wait(compared, self._deadline - time.monotonic() + _SECONDS_TO_CLEAR_UP)
        pool.shutdown(wait=False, cancel_futures=True)
        late = Finding(unchecked={OUT_OF_TIME: []})
        findings = [future.result() if future in done else late for future in compared]
        return list(zip(pairs, findings, strict=True))
