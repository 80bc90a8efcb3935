"""A short-lived cache for results that need git.

Every open tab renders its page again at every change, and would otherwise run git each time.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

R = TypeVar("R")

_FRESH_SECONDS, _EVICT_SECONDS, _FIRST_WAIT_SECONDS = 10, 120, 0.3


@dataclass
class _CacheEntry:
    """A computation that is running or finished, with the previous computation's outcome."""

    version: object
    future: "asyncio.Future[Any]"
    started_at: float
    previous: Any = None

    def is_stale(self) -> bool:
        return self.future.done() and time.monotonic() - self.started_at > _FRESH_SECONDS

    def outcome(self) -> Any:
        """Return the result or exception, or the previous outcome while still running."""
        if not self.future.done():
            return self.previous
        return self.future.exception() or self.future.result()


class ResultCache:
    """A cache of asynchronous results, in which concurrent callers share one computation."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _CacheEntry] = {}

    def _start(
        self, key: Hashable, version: object, compute: Callable[[], Awaitable[Any]]
    ) -> _CacheEntry:
        """Evict old entries, and start computing a new one."""
        now = time.monotonic()
        self._entries = {
            k: entry
            for k, entry in self._entries.items()
            if now - entry.started_at < _EVICT_SECONDS
        }
        previous = self._entries[key].outcome() if key in self._entries else None
        self._entries[key] = _CacheEntry(version, asyncio.ensure_future(compute()), now, previous)
        return self._entries[key]

    async def get_fresh(
        self, key: Hashable, version: object, compute: Callable[[], Awaitable[R]]
    ) -> R:
        """Return a fresh result for this version, waiting for a new one if necessary."""
        entry = self._entries.get(key)
        if entry is None or entry.version != version or entry.is_stale():
            entry = self._start(key, version, compute)
        result: R = await asyncio.shield(entry.future)
        return result

    async def get_stale_while_revalidating(
        self, key: Hashable, compute: Callable[[], Awaitable[R]], on_change: Callable[[], None]
    ) -> R | Exception | None:
        """Return the last outcome, if any, and refresh a stale one in the background.

        `on_change` is called if the new outcome differs.
        """
        entry = self._entries.get(key)
        if entry is None or entry.is_stale():
            entry = new = self._start(key, None, compute)

            def notify_if_changed(done: "asyncio.Future[R]") -> None:
                if not done.cancelled() and new.outcome() != new.previous:
                    on_change()

            new.future.add_done_callback(notify_if_changed)
            if new.previous is None:
                await asyncio.wait([new.future], timeout=_FIRST_WAIT_SECONDS)
        outcome: R | Exception | None = entry.outcome()
        return outcome
