"""Text escaping, and formatting of counts, lists and times."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container
    from typing import Any

_CONTROL_CODES = [*range(0x20), *range(0x7F, 0xA0)]
_SEPARATORS_AND_BIDI = [0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROL_CODES + _SEPARATORS_AND_BIDI}
_ESCAPES[ord("\t")] = " "

TERMINAL_CODES = r"\x1b\[[0-?]*[ -/]*[@-~]"
"""A pattern for the escape sequences that set colours or move the cursor."""

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY


class OperatorText(str):
    """The operator's own words to an agent. A path in them is meant, and is not withheld."""


class TemplateLine:
    """A trusted message template, with `{}` placeholders for untrusted text.

    Keeping the two apart lets the code that shows the line decide how far to trust the values.
    `max_value_bytes` limits each value where space is short: by default, enough for a path or the
    start of a title.
    """

    def __init__(self, template: str, *values: object, max_value_bytes: int = 160) -> None:
        self.template = template
        self.max_value_bytes = max_value_bytes
        self.values = [value if isinstance(value, str) else str(value) for value in values]

    def __add__(self, other: TemplateLine) -> TemplateLine:
        limit = max(self.max_value_bytes, other.max_value_bytes)
        values = self.values + other.values
        return TemplateLine(self.template + other.template, *values, max_value_bytes=limit)

    def __str__(self) -> str:
        return self.template.format(*self.values)


def escape_surrogates(text: str) -> str:
    """Escape the undecodable bytes that a file name may hold, so that it can be stored."""
    return text.encode(errors="backslashreplace").decode()


def normalize_newlines(text: str) -> str:
    """Replace CRLF with LF.

    A final CR is removed too, since shells strip only the LF from the end of a file.
    """
    if "\r" not in text:
        return text
    return "\n".join([line.rstrip("\r") for line in text.split("\n")])


def escape_controls(text: str) -> str:
    """Escape control characters, giving one line that is safe to print to a terminal."""
    return escape_surrogates(normalize_newlines(text)).translate(_ESCAPES)


def map_strings(value: Any, transform: Callable[[str], str], skip: Container[str] = ()) -> Any:
    """Copy JSON data, transforming each string except keys and values under `skip`."""
    if isinstance(value, dict):
        return {k: v if k in skip else map_strings(v, transform, skip) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(each, transform, skip) for each in value]
    return transform(value) if isinstance(value, str) else value


def plural(count: int, noun: str, plural_noun: str = "") -> str:
    """Format a count with its noun, such as `1 task` or `2 tasks`."""
    return f"{count:,} {noun if count == 1 else plural_noun or noun + 's'}"


def format_change_size(files: int, added: int, removed: int) -> str:
    """Format the size of a change, such as `2 files, +10 -3`."""
    return f"{plural(files, 'file')}, +{added:,} -{removed:,}"


def abbreviate_list(items: list[str], limit: int = 3) -> str:
    """Join the first few items, and say how many more there are."""
    shown = ", ".join(items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit} more"


def truncate(text: str, limit: int, ellipsis: str = "…") -> str:
    """Truncate text to at most `limit` characters, including the ellipsis."""
    return text if len(text) <= limit else text[: limit - len(ellipsis)] + ellipsis


def shorten(text: str, limit: int) -> str:
    """Collapse whitespace, and truncate to at most `limit` characters."""
    return truncate(" ".join(text.split()), limit, "...")


def format_duration(milliseconds: int) -> str:
    """Format a duration compactly, such as `45s` or `3h`. Weeks start at 14 days."""
    for threshold, unit, suffix in (
        (2 * WEEK, WEEK, "w"),
        (DAY, DAY, "d"),
        (HOUR, HOUR, "h"),
        (MINUTE, MINUTE, "m"),
    ):
        if milliseconds >= threshold:
            return f"{milliseconds // unit}{suffix}"
    return f"{max(milliseconds, 0) // 1000}s"


def iso_timestamp(milliseconds: int) -> str:
    """Format a time as ISO 8601 in UTC, with milliseconds."""
    seconds, rest = divmod(milliseconds, 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{rest:03d}Z"
