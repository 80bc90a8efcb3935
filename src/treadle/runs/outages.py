"""Launching a lane again, with a backoff, while its provider is overloaded or out of reach."""

import time
from collections.abc import Callable
from itertools import accumulate

from treadle.runs.bench import CommandRunner, Stopped
from treadle.text import format_duration

_RETRY_DELAYS = (2, 10, 30, 120, 300, 600)
"""Seconds before each retry. The host has made its own, quicker ones by then."""
_POLL_SECONDS = 0.25


class OutageRetries:
    """The retries of one launch. Together they wait no longer than a program's deadline."""

    def __init__(self, bench: CommandRunner, say: Callable[[str], None]) -> None:
        self._should_stop, self._say = bench.should_stop, say
        totals = zip(_RETRY_DELAYS, accumulate(_RETRY_DELAYS), strict=True)
        self._delays = [delay for delay, total in totals if total * 1000 <= bench.settings.deadline]

    def has_retry(self) -> bool:
        return bool(self._delays)

    def wait(self, lane: str, error: str) -> None:
        delay = self._delays.pop(0)
        self._say(
            f"{lane}'s provider is unavailable, so it retries in {format_duration(delay * 1000)}: "
            f"{error}"
        )
        end = time.monotonic() + delay
        while time.monotonic() < end:
            if self._should_stop():
                raise Stopped
            time.sleep(_POLL_SECONDS)
