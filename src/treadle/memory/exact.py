"""Looking for exact text in the files themselves."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from sqlite3 import Row

from treadle.memory.index import Index

_AROUND = 100


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def excerpt(line: str, text: str) -> str:
    """A long line is cut down to what surrounds the text."""
    at = max(_folded(line).find(_folded(text)), 0)
    start, end = max(at - _AROUND, 0), at + len(text) + _AROUND
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))


def find(index: Index, text: str) -> Iterator[tuple[Row, list[tuple[int, str]]]]:
    """Each entry that holds the text in any case, newest first, with the lines that do."""
    wanted = _folded(text)
    for each in index.rows("1 ORDER BY at DESC, num DESC"):
        for row, entry in index.read([each]):
            if lines := [(n, line) for n, line in entry.lines() if wanted in _folded(line)]:
                yield row, lines
