"""Parse durations such as `90m` or `2w`."""

import re

from treadle.errors import BadInput
from treadle.util.text import DAY, HOUR, MINUTE, WEEK, format_duration


def parse_duration(duration: str) -> int:
    """Parse `90m`, `24h`, `1.5d`, `2w` or a bare number of milliseconds into milliseconds."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?(|ms|s|m|h|d|w)", duration.lower())
    if match is None:
        hint = "Write it like 90m, 24h, 3d or 2w."
        raise BadInput("invalid_argument", f"{duration!r} is not a duration.", hint)
    units = {"s": 1000, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
    return int(float(match[1]) * units.get(match[2], 1))


def parse_lifetime(name: str, duration: str, maximum: int) -> int:
    """Parse a positive duration of at most `maximum` into milliseconds.

    A unit is required, since a bare number here is surely a mistake.
    """
    if duration[-1:].isdigit() or not 0 < (parsed := parse_duration(duration)) <= maximum:
        limit = format_duration(maximum)
        hint = f"Give more than 0 and at most {limit}, with a unit: 90s, 30m, 8h or 2d."
        raise BadInput("invalid_argument", f"The {name} cannot be {duration!r}.", hint)
    return parsed
