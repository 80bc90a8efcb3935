"""Results that take git, kept for a while: a page is drawn again at every change, in every tab."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

R = TypeVar("R")

_FRESH_SECONDS, _KEPT_SECONDS, _FIRST_WAIT_SECONDS = 10, 120, 0.3


@dataclass
class _Kept:
    version: object
    work: "asyncio.Future[Any]"
    at: float
    earlier: Any = None

    def is_stale(self) -> bool:
        return self.work.done() and time.monotonic() - self.at > _FRESH_SECONDS

    def outcome(self) -> Any:
        """Its result or its error; until it has one, that of the one before."""
        return (self.work.exception() or self.work.result()) if self.work.done() else self.earlier


class Sparing:
    def __init__(self) -> None:
        self._kept: dict[Hashable, _Kept] = {}

    def _start(self, key: Hashable, version: object, work: Callable[[], Awaitable[Any]]) -> _Kept:
        now = time.monotonic()
        self._kept = {k: kept for k, kept in self._kept.items() if now - kept.at < _KEPT_SECONDS}
        earlier = self._kept[key].outcome() if key in self._kept else None
        self._kept[key] = _Kept(version, asyncio.ensure_future(work()), now, earlier)
        return self._kept[key]

    async def recent(self, key: Hashable, version: object, work: Callable[[], Awaitable[R]]) -> R:
        kept = self._kept.get(key)
        if kept is None or kept.version != version or kept.is_stale():
            kept = self._start(key, version, work)
        result: R = await asyncio.shield(kept.work)
        return result

    async def meanwhile(
        self, key: Hashable, work: Callable[[], Awaitable[R]], on_news: Callable[[], None]
    ) -> R | Exception | None:
        """The last outcome, if there is one yet. A newer one is fetched behind the page's back."""
        kept = self._kept.get(key)
        if kept is None or kept.is_stale():
            kept = new = self._start(key, None, work)

            def tell(done: "asyncio.Future[R]") -> None:
                if not done.cancelled() and new.outcome() != new.earlier:
                    on_news()

            new.work.add_done_callback(tell)
            if new.earlier is None:
                await asyncio.wait([new.work], timeout=_FIRST_WAIT_SECONDS)
        outcome: R | Exception | None = kept.outcome()
        return outcome
