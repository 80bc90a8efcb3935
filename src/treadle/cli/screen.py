"""Writing to the terminal. All text passes through `line`, which makes it inert."""

import io
import json
import os
import sys
from collections.abc import Mapping
from typing import Any, TextIO

from treadle import system
from treadle.errors import TreadleError
from treadle.text import age, inert, with_lf

PIPED_WIDTH = 76
_ONE_COLUMN = ("\xa1\xac", "\xae\u024f", "\u0391\u0481", "\u2010\u2027", "\u2190\u21ff")
"""Ranges: Latin letters and signs, Greek and Cyrillic, dashes and quotation marks, and arrows."""
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}

Part = str | tuple[str, str]
"""Text, or text and its style."""


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def width() -> int:
    try:
        return max(os.get_terminal_size(sys.stdout.fileno()).columns or PIPED_WIDTH, 30)
    except (OSError, ValueError):
        return PIPED_WIDTH


def _is_simple(text: str) -> bool:
    """Whether each character is sure to take one column, and to stand by itself."""
    return text.isascii() or all(
        character.isascii() or any(ends[0] <= character <= ends[1] for ends in _ONE_COLUMN)
        for character in set(text)
    )


def cells(text: str) -> int:
    """How many columns inert text takes up."""
    if _is_simple(text):
        return len(text)
    import wcwidth  # slow to load, and most text needs none of it

    return max(wcwidth.wcswidth(text), 0)


def fit(text: str, room: int) -> str:
    """Inert, and cut with three dots if it is wider than `room`."""
    text = inert(text)
    if cells(text) <= room:
        return text
    if _is_simple(text):
        return text[: max(room - 3, 0)] + "..."[:room]
    import wcwidth

    kept = ""
    for grapheme in wcwidth.iter_graphemes(text):
        if cells(kept + grapheme) > room - 3:
            break
        kept += grapheme
    return kept + "..."[:room]


def pad(text: str, room: int) -> str:
    text = fit(text, room)
    return text + " " * (room - cells(text))


def line(*parts: Part, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    coloured = (
        stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    pieces = []
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        plain = inert(text)
        pieces.append(
            f"\x1b[{_STYLES[style]}m{plain}\x1b[0m" if coloured and style and text else plain
        )
    stream.write("".join(pieces).rstrip(" ") + "\n")


def warn(text: str | None, stream: TextIO | None = None) -> None:
    if text:
        line(("warning: ", "yellow"), text, stream=stream)


def verbatim(text: str) -> None:
    """A program's output, inert but neither wrapped nor trimmed, and with its tabs."""
    for each in with_lf(text).removesuffix("\n").split("\n") if text else []:
        sys.stdout.write("\t".join(map(inert, each.split("\t"))) + "\n")
    sys.stdout.flush()


def wrapped(text: str, room: int) -> list[str]:
    """Inert lines that fit the room, keeping the text's own line breaks."""
    lines = []
    for given in with_lf(text).strip("\n").split("\n"):
        given = inert(given.expandtabs(4))
        if cells(given) <= room:
            lines.append(given)
        elif _is_simple(given):
            import textwrap

            lines += textwrap.wrap(given, room, break_on_hyphens=False)
        else:
            import wcwidth

            lines += wcwidth.wrap(given, room)
    return lines


def block(text: str, indent: int, style: str = "") -> None:
    for each in wrapped(text, width() - indent):
        line(" " * indent, (each, style))


def ago(timestamp: str) -> str:
    from datetime import datetime

    return age(system.now() - int(datetime.fromisoformat(timestamp).timestamp() * 1000))


def when(timestamp: str) -> str:
    """The date, and the time to the minute."""
    return f"{timestamp[:10]} {timestamp[11:16]}"


def rest_of(page: Mapping[str, Any], offset: int | None) -> None:
    """Say what a page leaves out."""
    shown = (offset or 0) + len(page["items"])
    if shown < page["total"]:
        line((f"{page['total'] - shown:,} more: add --offset {shown}", "dim"))


class Progress:
    """On standard error: one line that changes, or in a pipe a line for every tenth."""

    def __init__(self) -> None:
        self._shown: tuple[str, int] | None = None
        self._width = 0

    def __call__(self, what: str, done: int, total: int) -> None:
        text, step = f"{what}: {done:,} of {total:,}", (what, done * 10 // total)
        if sys.stderr.isatty():
            # A step may stop short of its total, and what comes next then writes over it.
            sys.stderr.write(text.ljust(self._width) + ("\n" if done >= total else "\r"))
            self._width = len(text) * (done < total)
        elif step != self._shown:
            sys.stderr.write(f"{text}\n")
        self._shown = step
        sys.stderr.flush()


def write_json(value: object) -> None:
    sys.stdout.write(json.dumps(value).replace("\x7f", "\\u007f") + "\n")


def fail(error: TreadleError, *, as_json: bool) -> None:
    if as_json:
        write_json(error.as_json())
        return
    line(("error: ", "red"), error.message, stream=sys.stderr)
    line(("hint: ", "cyan"), error.hint, stream=sys.stderr)
