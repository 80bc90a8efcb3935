"""Looking for exact text in the files themselves."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from sqlite3 import Row

from treadle.memory.index import Index

_EXCERPT_CONTEXT = 100


def _casefold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def excerpt(line: str, text: str) -> str:
    """Cut a long line down to the part around `text`."""
    at = max(_casefold(line).find(_casefold(text)), 0)
    start, end = max(at - _EXCERPT_CONTEXT, 0), at + len(text) + _EXCERPT_CONTEXT
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))


def find_exact_text(index: Index, text: str) -> Iterator[tuple[Row, list[tuple[int, str]]]]:
    """Yield each entry that contains the text, with its matching lines.

    It searches the files themselves, ignores case, and yields the newest first.
    """
    wanted = _casefold(text)
    for each in index.select("1 ORDER BY at DESC, num DESC"):
        for row, entry in index.read_entries([each]):
            if lines := [
                (n, line) for n, line in entry.numbered_lines() if wanted in _casefold(line)
            ]:
                yield row, lines
