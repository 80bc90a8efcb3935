"""Dates as people and their editors spell them. One with no zone is in UTC."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = (
    r"(?<![\d+-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc|gmt)?"
    r" ?(?:([+-])(\d\d?):?(\d\d)?)?"
)
_NO_ZONES = ("at ", "oct", "sat", "sep")
_LAST_YEAR = 9000


def _day(text: str) -> datetime:
    numbers = re.findall(r"\d+", text)
    named = [_MONTHS.index(w[:3]) + 1 for w in re.findall("[a-z]+", text) if w[:3] in _MONTHS]
    (year,) = (number for number in numbers if len(number) == 4)
    rest = [int(number) for number in numbers if len(number) != 4]
    month, day = named + rest
    if not named and numbers[0] != year:
        if "." in text or month > 12:
            month, day = day, month
        elif day <= 12 and day != month:
            raise ValueError("either could be the month")
    return datetime(int(year), month, day, tzinfo=UTC)


def _spelled_out(text: str) -> datetime:
    clock = re.search(_CLOCK, text)
    if clock is None:
        return _day(text)
    if re.match(r"[a-z]{1,3}t\b", text[clock.end() :]) and text[clock.end() :][:3] not in _NO_ZONES:
        raise ValueError("a zone's letters can mean several offsets")
    hour, minute, second, half, sign, *offset = clock.groups(default="")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    ahead = timedelta(hours=int(offset[0] or 0), minutes=int(offset[1] or 0))
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    local = day.replace(hour=hours, minute=int(minute), second=int(second or 0))
    return local + ahead if sign == "-" else local - ahead


def _moment(text: str) -> datetime:
    if text.isdecimal() and len(text) in (10, 13):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(int(text[:10]), UTC)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return _spelled_out(text.lower())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def parse(text: str) -> int | None:
    """Milliseconds since 1970; None for what is no date, or could be two, like 01/02/2026."""
    with suppress(ValueError, OverflowError):
        moment = _moment(text)
        if 1970 < moment.year < _LAST_YEAR:
            return int(moment.timestamp()) * 1000
    return None
