"""Parse dates as people and other tools write them. A date with no zone is in UTC."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME_OF_DAY = (
    r"(?<![\d+-])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(?:z|utc|gmt)?"
    r" ?(?:([+-])(\d\d?):?(\d\d)?)?"
)
_NOT_ZONE_NAMES = ("at ", "oct", "sat", "sep")
_EPOCH_NUMBER = r"([0-9]{9,19})(?:\.([0-9]+))?"
_DAY_FIRST = r"(\d\d?)([-/.])(\d\d?)\2(\d\d)(?!\d)"
_MAX_LENGTH = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_YEAR_1971, _YEAR_9000 = (
    (datetime(year, 1, 1, tzinfo=UTC) - _EPOCH) // _MILLISECOND for year in (1971, 9000)
)


def _parse_fraction(digits: str) -> int:
    """Return the milliseconds in the digits that follow a decimal point."""
    return int(digits.ljust(3, "0")[:3])


def _parse_day(text: str) -> datetime:
    numbers = re.findall(r"\d+", text)
    months = [_MONTHS.index(w[:3]) + 1 for w in re.findall("[a-z]+", text) if w[:3] in _MONTHS]
    (year,) = (number for number in numbers if len(number) == 4)
    rest = [int(number) for number in numbers if len(number) != 4]
    month, day = months + rest
    if not months and numbers[0] != year:
        if "." in text or month > 12:
            month, day = day, month
        elif day <= 12 and day != month:
            raise ValueError("either could be the month")
    return datetime(int(year), month, day, tzinfo=UTC)


def _parse_free_form(text: str) -> datetime:
    clock = re.search(_TIME_OF_DAY, text)
    if clock is None:
        return _parse_day(text)
    after = text[clock.end() :]
    if re.match(r"[a-z]{1,3}t\b", after) and after[:3] not in _NOT_ZONE_NAMES:
        raise ValueError("a zone's letters can mean several offsets")
    hour, minute, second, fraction, am_pm, sign, *offset = clock.groups(default="")
    hours = int(hour) % 12 + 12 * (am_pm == "pm") if am_pm else int(hour)
    utc_offset = timedelta(hours=int(offset[0] or 0), minutes=int(offset[1] or 0))
    day = _parse_day(f"{text[: clock.start()]} {after}")
    local = day.replace(hour=hours, minute=int(minute), second=int(second or 0))
    local += _parse_fraction(fraction) * _MILLISECOND
    return local + utc_offset if sign == "-" else local - utc_offset


def _match_epoch_number(text: str) -> re.Match[str] | None:
    """Match a Unix time. A cheap test comes first, to spare compiling the pattern."""
    return re.fullmatch(_EPOCH_NUMBER, text) if text[:9].isdecimal() else None


def _parse_epoch_number(whole: str, fraction: str) -> int:
    """Convert a Unix time to milliseconds. Its length gives its unit, from s to ns."""
    if len(whole) <= 10:
        return int(whole) * 1000 + _parse_fraction(fraction)
    return int(whole) // int(1000 ** ((len(whole) - 11) // 3))


@lru_cache(maxsize=16)  # a record's times often repeat
def _parse_text(text: str) -> int | None:
    if count := _match_epoch_number(text):
        return _parse_epoch_number(*count.groups(""))
    try:
        parsed = datetime.fromisoformat(text.upper())
    except ValueError:
        try:
            parsed = _parse_free_form(text.lower())
        except (ValueError, OverflowError):
            return None
        if parsed.year <= 1970:  # how a time that was never set is printed, in any zone
            return None
    return ((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND


def parse(value: object, *, day_first: bool = False) -> int | None:
    """Return milliseconds since 1970, or None if not a date or if ambiguous (01/02/2026).

    `day_first` is for a tool that wrote 1 February 2026 as 01-02-26, 01/02/26 or 01.02.26.
    """
    if not isinstance(value, str | int | float | date):
        return None
    if len(text := str(value).strip()) > _MAX_LENGTH:
        return None
    if day_first and (short := re.match(_DAY_FIRST, text)):
        text = f"20{short[4]}-{short[3]:0>2}-{short[1]:0>2}{text[short.end() :]}"
    millis = _parse_text(text)
    return millis if millis is not None and 0 < millis < _YEAR_9000 else None


def parse_handwritten(text: str) -> int | None:
    """Parse a date that a person may have typed, to the second.

    A bare number must have 10 or 13 digits, since 202603251430 is more likely a date and a time
    than a Unix time. A date in 1970 is treated as never set.
    """
    if _match_epoch_number(text) and not (text.isdecimal() and len(text) in (10, 13)):
        return None
    millis = parse(text)
    return millis - millis % 1000 if millis and millis >= _YEAR_1971 else None
