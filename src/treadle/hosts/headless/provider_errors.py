"""Classify a provider's error as a usage limit or an outage, and find when a limit ends.

Most hosts pass these on only as a sentence, some of them without the HTTP status.
"""

import re
from contextlib import suppress
from datetime import datetime

from treadle.platform import system
from treadle.util.text import DAY, HOUR, MINUTE

_LIMIT = re.compile(
    r"(?i)rate.?limit|usage.?limit|quota|too many requests|resource.?(has been )?exhausted"
    r"|credit balance|(insufficient|out of) (credits|balance|funds)|hit your [\w -]*limit"
    r"|spend(ing)? (cap|limit)"
)
_OUTAGE = re.compile(
    r"(?i)overloaded|at capacity|high demand|(service( is)?|currently|temporarily) unavailable"
    r"|bad gateway|gateway time.?out|internal (server )?error|server.error|request timed out"
    r"|connection (error|dropped|failed|refused|reset)|(cannot|unable to) connect|fetch failed"
    r"|\bE(CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|error sending request|stream closed before"
    r'|idle timeout|"(code|status)": ?(5\d\d\b|"(UNAVAILABLE|INTERNAL)")'
)
_UNITS = {"ms": 1, "s": 1000, "m": MINUTE, "h": HOUR, "d": DAY}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay)?s?(?![a-z])"
_DELAY = re.compile(
    rf'(?i)(?:(?:try again|retry|resets?) (?:in|after) ~?|"retryDelay": ?")((?:{_AMOUNT},? ?)+)'
)
_RESET_TIME = re.compile(
    r"(?i)try again at (?:([a-z]{3}) (\d\d?)[a-z]{2}, (\d{4}) )?(\d\d?):(\d\d) ([ap])m"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def is_usage_limit(message: str, status: int | None) -> bool:
    return status in (402, 429) or bool(_LIMIT.search(message))


def is_outage(message: str, status: int | None) -> bool:
    """Return whether the provider is overloaded or unreachable, so a retry may succeed."""
    if status:
        return status == 408 or (status >= 500 and status not in (501, 505))
    return bool(_OUTAGE.search(message))


def _end_of_minute(clock: re.Match[str]) -> int:
    """Return the end of the minute that Codex names, in local time.

    Codex omits the seconds, and the date if that is today.
    """
    month, day, year, hour, minute, half = clock.groups()
    date = datetime.fromtimestamp(system.now() / 1000)
    if month:
        date = datetime(int(year), _MONTHS.index(month.lower()) + 1, int(day))
    hours = int(hour) % 12 + 12 * (half.lower() == "p")
    reset_time = date.replace(hour=hours, minute=int(minute), second=0, microsecond=0)
    return int(reset_time.timestamp()) * 1000 + MINUTE


def parse_reset_time(message: str) -> int | None:
    """Return when the message says that the limit ends, in milliseconds since 1970."""
    if stamp := re.search(r'"resets_at": ?(\d{10})\b', message):
        return int(stamp[1]) * 1000
    if delay := _DELAY.search(message):
        parts = re.findall(_AMOUNT, delay[1].lower())
        return system.now() + round(sum(float(count) * _UNITS[unit] for count, unit in parts))
    if clock := _RESET_TIME.search(message):
        with suppress(ValueError, OverflowError, OSError):
            return _end_of_minute(clock)
    return None
