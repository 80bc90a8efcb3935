"""Lengths of time as people write them."""

import re

from treadle.errors import BadInput
from treadle.text import DAY, HOUR, MINUTE, WEEK, age


def _invalid(message: str, hint: str) -> BadInput:
    return BadInput("invalid_argument", message, hint)


def milliseconds(duration: str) -> int:
    """`90m`, `24h`, `1.5d`, `2w`, or a bare number of milliseconds."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?(|ms|s|m|h|d|w)", duration.lower())
    if match is None:
        raise _invalid(f"{duration!r} is not a duration.", "Write it like 90m, 24h, 3d or 2w.")
    units = {"s": 1000, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
    return int(float(match[1]) * units.get(match[2], 1))


def lifetime(name: str, duration: str, longest: int) -> int:
    """How long something is to last, in milliseconds. Here a bare number is surely a slip."""
    if duration[-1:].isdigit() or not 0 < (lasts := milliseconds(duration)) <= longest:
        hint = f"Give more than 0 and at most {age(longest)}, with a unit: 90s, 30m, 8h or 2d."
        raise _invalid(f"The {name} cannot be {duration!r}.", hint)
    return lasts
