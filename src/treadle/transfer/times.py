"""Other tools' dates as milliseconds since 1970. One with no zone is in UTC."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from treadle.memory import dates
from treadle.transfer.records import Remark

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_END = (datetime(9000, 1, 1, tzinfo=UTC) - _EPOCH) // _MILLISECOND
_COUNT = re.compile(r"([0-9]{9,19})(?:\.([0-9]+))?")
_DAY_FIRST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d)(?!\d)")
_NEVER = "0001-01-01"  # how Go writes a time that was not set


def _counted(whole: str, fraction: str) -> int:
    """The number of digits tells seconds from their thousandths, millionths and billionths."""
    if len(whole) <= 10:
        return int(whole + fraction.ljust(3, "0")[:3])
    return int(whole) // int(1000 ** ((len(whole) - 11) // 3))


@lru_cache(maxsize=16)  # a record's times often repeat
def _milliseconds(text: str) -> int | None:
    if count := _COUNT.fullmatch(text):
        return _counted(*count.groups(""))
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        seconds = dates.parse(text)
        fraction = re.search(r":\d\d:\d\d[.,](\d{1,3})", text)
        return seconds + int(fraction[1].ljust(3, "0")) if seconds and fraction else seconds
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND


def parse(value: object, *, day_first: bool = False) -> int | None:
    """None for what is no date, or could be two, like 01/02/2026.

    `day_first` is for a tool that wrote 1 February 2026 as 01-02-26, 01/02/26 or 01.02.26.
    """
    if not isinstance(value, str | int | float | date) or len(text := str(value).strip()) > 100:
        return None
    if day_first and (old := _DAY_FIRST.match(text)):
        text = f"20{old[4]}-{old[3]:0>2}-{old[1]:0>2}{text[old.end() :]}"
    found = _milliseconds(text)
    return found if found is not None and 0 < found < _END else None


def read(
    value: object, warnings: list[Remark], id: str | None, where: str, *, day_first: bool = False
) -> int | None:
    """Like `parse`, with a warning for a value that is there and cannot be used."""
    if not value:
        return None
    found = parse(value, day_first=day_first)
    if found is None and (text := str(value).strip()) and not text.startswith(_NEVER):
        reason = (
            f"The date {text[:60]!r} is unreadable or ambiguous, so it was left out."
            " Write it as YYYY-MM-DD."
        )
        warnings.append(Remark("invalid_date", reason, id, where))
    return found
