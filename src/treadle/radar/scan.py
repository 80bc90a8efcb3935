"""Parallel comparison of many pairs of worktrees, within a deadline."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache

from treadle.claims import globs
from treadle.errors import BadInput, Unavailable
from treadle.git import divergence
from treadle.git.layout import Checkout, config_path
from treadle.git.read_only import ReadOnlyGit
from treadle.git.runner import GitTimeout
from treadle.projects import config
from treadle.radar import records, snapshots
from treadle.radar.records import OUT_OF_TIME, Comparison, PairKey, Sweep
from treadle.radar.snapshots import Snapshot
from treadle.radar.worktrees import AgentWorktree, Pair
from treadle.util import files

_CLEANUP_SECONDS = 0.05
_READING_SHARE = 0.7
"""The share of a hook's time for reading worktrees. The rest is for the comparison."""


@cache
def _ignore_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a test for paths that the patterns ignore.

    As in `.gitignore`, a bare name counts at any depth, and a folder covers all below it.
    """
    expanded = []
    for pattern in patterns:
        glob = pattern.removeprefix("./").strip("/")
        glob = glob if "/" in pattern.rstrip("/") else f"**/{glob}"
        expanded += [f"{glob}/**"] if pattern.endswith("/") else [glob, f"{glob}/**"]
    return lambda path: any(globs.matches(glob, path) for glob in expanded)


def _run_target(checkout: Checkout) -> str | None:
    """Return the project's `run.target`, if it sets one."""
    path = config_path(checkout.main_root())
    with suppress(BadInput):  # every command reports it
        text = files.read_settings(path) or ""
        if "target" in text:  # the parser is slow to load
            target = config.flatten(text, path).get("run.target")
            return target if isinstance(target, str) and target.isprintable() else None
    return None


class Scan:
    """One parallel comparison. It never uses the store: a connection belongs to one thread."""

    def __init__(
        self,
        deadline: float,
        earlier: dict[PairKey, Comparison],
        sweeps: dict[str, Sweep] | None,
    ) -> None:
        """Prepare a scan that reuses unchanged `earlier` results, and advances any `sweeps`."""
        self._deadline = deadline
        self._reading_time = (deadline - time.monotonic()) * _READING_SHARE
        self._earlier = earlier
        self._sweeps = sweeps
        self._trunks: dict[str, dict[str, str]] = {}
        self._git_cache: dict[object, bytes] = {}

    def _snapshot(self, worktree: AgentWorktree) -> Snapshot:
        reader, clone = ReadOnlyGit(worktree.checkout, self._deadline), worktree.checkout.common_dir
        if clone not in self._trunks:
            self._trunks[clone] = divergence.trunk_tips(reader, _run_target(worktree.checkout))
        if self._sweeps is None:
            return Snapshot(worktree, reader, reader.status(), self._trunks[clone])
        comparisons = [each for roots, each in self._earlier.items() if worktree.root in roots]
        edited = set(worktree.editors).union(*(each.read for each in comparisons))
        sweep = self._sweeps[worktree.root]
        status = snapshots.read_status_in_slices(reader, sweep, edited, self._reading_time)
        return Snapshot(worktree, reader, status, self._trunks[clone])

    def _compare(self, pair: Pair, snapshot_futures: list[Future[Snapshot]]) -> Comparison:
        ignored = tuple(sorted({glob for side in pair for glob in side.config["radar.ignore"]}))
        try:
            one, other = (future.result() for future in snapshot_futures)

            def digest_state(read: Iterable[str]) -> str:
                states = [snapshot.fingerprint(sorted(read)) for snapshot in (one, other)]
                return hashlib.sha256("\0".join([*states, ascii(ignored)]).encode()).hexdigest()

            last = self._earlier.get(records.pair_key(pair))
            if last and last.state == digest_state(last.read):
                return last
            from treadle.radar.compare import Comparer  # most hooks find nothing changed

            comparer = Comparer(digest_state, _ignore_matcher(ignored), self._git_cache)
            return comparer.with_trunk(one) if one is other else comparer.between(one, other)
        except GitTimeout:
            cause = OUT_OF_TIME
        except Unavailable as error:
            cause = str(error.details["cause"])
        except OSError as error:  # an agent may delete a file while we read it
            cause = f"a file could not be used: {error.strerror}"
        return Comparison(unchecked={cause: []})

    def run(self, pairs: list[Pair]) -> list[tuple[Pair, Comparison]]:
        """Compare the pairs. Those that come first are the likeliest to finish in time."""
        snapshot_futures: dict[str, Future[Snapshot]] = {}
        compared = []
        # One more than there are cores, as a comparison may be waiting for its snapshots.
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1)
        for pair in pairs:
            for worktree in pair:
                if worktree.root not in snapshot_futures:
                    snapshot_futures[worktree.root] = pool.submit(self._snapshot, worktree)
            compared.append(
                pool.submit(self._compare, pair, [snapshot_futures[w.root] for w in pair])
            )
        # Git is stopped on time, but a thread busy with a huge file list can only be abandoned.
        done, _ = wait(compared, self._deadline - time.monotonic() + _CLEANUP_SECONDS)
        pool.shutdown(wait=False, cancel_futures=True)
        timed_out = Comparison(unchecked={OUT_OF_TIME: []})
        comparisons = [future.result() if future in done else timed_out for future in compared]
        return list(zip(pairs, comparisons, strict=True))
