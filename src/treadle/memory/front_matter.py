"""Finding the `---` lines around the header of a Markdown file."""

from __future__ import annotations

import re

_STRICT = r"\s*+---[ \t]*(\n)", r"(?<=\n)---[ \t]*(?:\n|\Z)"
_LENIENT = r"\ufeff?\s*+---[ \t]*(\r\n?|\n)", r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)"
"""Each is a pair of patterns, for the opening line and the closing one."""


class FrontMatter:
    """Where a header is in a text. Its own lines are `text[start:stop]`."""

    def __init__(self, opening: re.Match[str], closing: re.Match[str] | None) -> None:
        self.newline = opening[1]
        self.is_closed = closing is not None
        self.start = opening.end()
        self.stop = closing.start() if closing else self.start
        self.end = closing.end() if closing else self.start
        """Where the line after the closing one starts."""


def find(text: str, *, lenient: bool = False) -> FrontMatter | None:
    """Locate the header that a text opens with.

    `lenient` allows a byte order mark, any line ending, and `...` as the closing line.
    """
    first, last = _LENIENT if lenient else _STRICT
    opening = re.match(first, text)
    return opening and FrontMatter(opening, re.compile(last).search(text, opening.end()))
