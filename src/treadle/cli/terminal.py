"""Terminal output: styled lines, wrapping, progress, JSON and errors.

All text has its control characters escaped before it is printed.
"""

import json
import os
import sys
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TextIO

from treadle.errors import TreadleError
from treadle.platform import system
from treadle.util.text import escape_controls, format_duration, normalize_newlines

PIPED_WIDTH = 76
_SINGLE_WIDTH_RANGES = ("\xa1\xac", "\xae\u024f", "\u0391\u0481", "\u2010\u2027", "\u2190\u21ff")
"""Latin letters and signs, Greek and Cyrillic, dashes and quotation marks, and arrows."""
_ANSI_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}

Span = str | tuple[str, str]
"""A piece of a line: text, or text and its style."""


def width() -> int:
    """Return the terminal's width, at least 30, or `PIPED_WIDTH` if there is no terminal."""
    try:
        return max(os.get_terminal_size(sys.stdout.fileno()).columns or PIPED_WIDTH, 30)
    except (OSError, ValueError):
        return PIPED_WIDTH


def _is_single_width(text: str) -> bool:
    """Return whether every character takes one column and combines with no other."""
    return text.isascii() or all(
        character.isascii() or any(span[0] <= character <= span[1] for span in _SINGLE_WIDTH_RANGES)
        for character in set(text)
    )


def display_width(text: str) -> int:
    """Return how many columns already escaped text takes up."""
    if _is_single_width(text):
        return len(text)
    import wcwidth  # slow to load, and most text does not need it

    return max(wcwidth.wcswidth(text), 0)


def truncate(text: str, columns: int) -> str:
    """Escape text, and truncate it with "..." if it is wider than `columns`."""
    text = escape_controls(text)
    if display_width(text) <= columns:
        return text
    if _is_single_width(text):
        return text[: max(columns - 3, 0)] + "..."[:columns]
    import wcwidth

    prefix = ""
    for grapheme in wcwidth.iter_graphemes(text):
        if display_width(prefix + grapheme) > columns - 3:
            break
        prefix += grapheme
    return prefix + "..."[:columns]


def pad(text: str, columns: int) -> str:
    """Truncate or pad text to exactly `columns`."""
    text = truncate(text, columns)
    return text + " " * (columns - display_width(text))


def print_line(*spans: Span, stream: TextIO | None = None) -> None:
    """Print one line of escaped text, in colour if the stream is a terminal that allows it."""
    stream = stream or sys.stdout
    coloured = (
        stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    pieces = []
    for span in spans:
        text, style = (span, "") if isinstance(span, str) else span
        plain = escape_controls(text)
        pieces.append(
            f"\x1b[{_ANSI_CODES[style]}m{plain}\x1b[0m" if coloured and style and text else plain
        )
    stream.write("".join(pieces).rstrip(" ") + "\n")


def warn(text: str | None, stream: TextIO | None = None) -> None:
    """Print a warning, unless the text is empty or None."""
    if text:
        print_line(("warning: ", "yellow"), text, stream=stream)


def print_verbatim(text: str) -> None:
    """Print a program's output escaped, but with its tabs and without wrapping or trimming."""
    for line in normalize_newlines(text).removesuffix("\n").split("\n") if text else []:
        sys.stdout.write("\t".join(map(escape_controls, line.split("\t"))) + "\n")
    sys.stdout.flush()


def wrap(text: str, columns: int) -> list[str]:
    """Escape text and wrap it to `columns`, keeping its own line breaks."""
    lines = []
    for paragraph in normalize_newlines(text).strip("\n").split("\n"):
        paragraph = escape_controls(paragraph.expandtabs(4))
        if display_width(paragraph) <= columns:
            lines.append(paragraph)
        elif _is_single_width(paragraph):
            import textwrap

            lines += textwrap.wrap(paragraph, columns, break_on_hyphens=False)
        else:
            import wcwidth

            lines += wcwidth.wrap(paragraph, columns)
    return lines


def print_block(text: str, indent: int, style: str = "") -> None:
    """Print text indented and wrapped to the terminal's width."""
    for line in wrap(text, width() - indent):
        print_line(" " * indent, (line, style))


def print_heading(text: str) -> None:
    """Print a blank line and a bold heading."""
    print_line()
    print_line((text, "bold"))


def print_labelled(label: str, text: str, indent: int) -> None:
    """Print a dim label, and beside it text that is wrapped at `indent`."""
    for number, line in enumerate(wrap(text, width() - indent)):
        print_line((("" if number else label).ljust(indent), "dim"), line)


def format_age(timestamp: str) -> str:
    """Format the time that has passed since an ISO timestamp."""
    return format_duration(system.now() - int(datetime.fromisoformat(timestamp).timestamp() * 1000))


def format_timestamp(timestamp: str) -> str:
    """Format an ISO timestamp as the date and the time to the minute."""
    return f"{timestamp[:10]} {timestamp[11:16]}"


def format_utc(timestamp: str) -> str:
    """Format an ISO timestamp to the minute, and name its time zone."""
    return f"{format_timestamp(timestamp)} UTC"


def print_paging_hint(page: Mapping[str, Any], offset: int | None) -> None:
    """Print how many items follow this page, if any, and the offset that shows them."""
    shown = (offset or 0) + len(page["items"])
    if shown < page["total"]:
        print_line((f"{page['total'] - shown:,} more: add --offset {shown}", "dim"))


class Progress:
    """A progress indicator on standard error.

    On a terminal it rewrites one line; in a pipe it prints a line at every tenth of the total.
    """

    def __init__(self) -> None:
        self._last_tenth: tuple[str, int] | None = None
        self._width = 0

    def __call__(self, label: str, done: int, total: int) -> None:
        text = f"{label}: {done:,} of {total:,}"
        tenth = label, (done * 10 // total if total else 10)
        if sys.stderr.isatty():
            # Pad to erase the previous line, which remains if its count never reached the total.
            sys.stderr.write(text.ljust(self._width) + ("\n" if done >= total else "\r"))
            self._width = len(text) * (done < total)
        elif tenth != self._last_tenth:
            sys.stderr.write(f"{text}\n")
        self._last_tenth = tenth
        sys.stderr.flush()


def print_json(value: object) -> None:
    """Print a value as one line of ASCII JSON, with DEL escaped too."""
    sys.stdout.write(json.dumps(value).replace("\x7f", "\\u007f") + "\n")


def print_error(error: TreadleError, *, as_json: bool) -> None:
    """Print an error and its hint to standard error, or as JSON to standard output."""
    if as_json:
        print_json(error.as_json())
        return
    print_line(("error: ", "red"), error.message, stream=sys.stderr)
    print_line(("hint: ", "cyan"), error.hint, stream=sys.stderr)
