"""Small conversions for text and times that every layer shares."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container
    from typing import Any

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_SEPARATORS_AND_BIDI = [0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {code: ascii(chr(code))[1:-1] for code in _CONTROLS + _SEPARATORS_AND_BIDI}
_VISIBLE[ord("\t")] = " "

TERMINAL_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]"
"""A pattern for the escape sequences that set colours or move the cursor."""

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY


class Line:
    """A sentence of ours with `{}` where other people's words go.

    Keeping the two apart lets whoever shows the line decide how far to trust the words. `room` is
    the bytes that each is worth where space is short: by default a path, or the gist of a title.
    """

    def __init__(self, template: str, *words: object, room: int = 160) -> None:
        self.template = template
        self.room = room
        self.words = [str(word) for word in words]

    def __add__(self, other: Line) -> Line:
        room = max(self.room, other.room)
        return Line(self.template + other.template, *self.words, *other.words, room=room)

    def __str__(self) -> str:
        return self.template.format(*self.words)


def storable(text: str) -> str:
    """Spell out the undecodable bytes that a file name may hold."""
    return text.encode(errors="backslashreplace").decode()


def with_lf(text: str) -> str:
    """With LF for CRLF. A last CR goes too: shells strip only the LF from the end of a file."""
    if "\r" not in text:
        return text
    return "\n".join([line.rstrip("\r") for line in text.split("\n")])


def inert(text: str) -> str:
    """One line that cannot steer a terminal: control characters are spelled out."""
    return storable(with_lf(text)).translate(_VISIBLE)


def map_strings(value: Any, change: Callable[[str], str], skip: Container[str] = ()) -> Any:
    """A copy of JSON data with each string changed, except keys and what is under `skip`'s."""
    if isinstance(value, dict):
        return {k: v if k in skip else map_strings(v, change, skip) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(each, change, skip) for each in value]
    return change(value) if isinstance(value, str) else value


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def some(items: list[str], most: int = 3) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def shortened(text: str, most: int) -> str:
    """On one line of at most so many characters."""
    words = " ".join(text.split())
    return words if len(words) <= most else f"{words[: most - 3]}..."


def age(milliseconds: int) -> str:
    """A short duration such as `45s` or `3h`; weeks start at 14 days."""
    for least, unit, suffix in (
        (2 * WEEK, WEEK, "w"),
        (DAY, DAY, "d"),
        (HOUR, HOUR, "h"),
        (MINUTE, MINUTE, "m"),
    ):
        if milliseconds >= least:
            return f"{milliseconds // unit}{suffix}"
    return f"{max(milliseconds, 0) // 1000}s"


def timestamp(milliseconds: int) -> str:
    """ISO 8601 in UTC, with milliseconds."""
    seconds, rest = divmod(milliseconds, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{rest:03d}Z"
