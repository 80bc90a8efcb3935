"""Exponential backoff, and a retry loop that uses it. Hooks load this module."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    T = TypeVar("T")

_MAX_EXPONENT = 64
"""A cap that keeps the power within a float, however many failures there are."""


class Backoff:
    """An endless series of delays that grow from `first` to `maximum`, in any one unit."""

    def __init__(self, first: float, maximum: float, factor: float = 2) -> None:
        self.first, self.maximum, self.factor = first, maximum, factor

    def delay(self, retries: int) -> float:
        """Return the delay that follows this many earlier ones."""
        return min(self.first * self.factor ** min(retries, _MAX_EXPONENT), self.maximum)

    def __iter__(self) -> Iterator[float]:
        retries = 0
        while True:
            yield self.delay(retries)
            retries += 1


class KeyedBackoff:
    """A backoff in seconds for each key, for a loop that skips what failed and does not sleep."""

    def __init__(self, backoff: Backoff) -> None:
        self._backoff = backoff
        self._failures: dict[str, tuple[int, float]] = {}

    def record_failure(self, key: str) -> None:
        count, _ = self._failures.get(key, (0, 0))
        self._failures[key] = count + 1, time.monotonic() + self._backoff.delay(count)

    def is_waiting(self, key: str) -> bool:
        return key in self._failures and time.monotonic() < self._failures[key][1]

    def clear(self) -> None:
        self._failures.clear()


def retry(
    action: Callable[[], T],
    delays: Iterable[float],
    is_transient: Callable[[Exception], bool],
    wait: Callable[[float], object] = time.sleep,
) -> T:
    """Call `action`, and again after each delay while it raises a transient error."""
    remaining = iter(delays)
    while True:
        try:
            return action()
        except Exception as error:
            if not is_transient(error) or (delay := next(remaining, None)) is None:
                raise
        wait(delay)
