"""Look up entries by ref or by exact text. A typed ref is never used as a path."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from sqlite3 import Row

from treadle.errors import BadInput, NotFound
from treadle.memory.entries import Entry, display_name
from treadle.memory.indexing.index import Index
from treadle.util.text import abbreviate_list

_EXCERPT_CONTEXT = 100
_MIN_ID_LENGTH = 4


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
    for candidate in index.select("1 ORDER BY at DESC, num DESC"):
        for row, entry in index.read_entries([candidate]):
            lines = [(n, line) for n, line in entry.numbered_lines() if wanted in _casefold(line)]
            if lines:
                yield row, lines


def find_by_full_ref(index: Index, text: str) -> list[Row]:
    """Return the entries whose whole `agent:id` is the text, since a query may be a ref."""
    return index.select("ref = ?", text.strip().lower())


def _rows_by_id_prefix(index: Index, ref: str) -> list[Row]:
    agent, _, prefix = ref.lower().rpartition(":")
    if len(prefix) < _MIN_ID_LENGTH:
        raise BadInput(
            "invalid_id",
            f"{ref!r} cannot name an entry.",
            f"Give agent:id as recall prints it, with {_MIN_ID_LENGTH} or more characters of the "
            "id.",
        )
    return index.select("? IN ('', agent) AND substr(id, 1, ?) = ?", agent, len(prefix), prefix)


def _matching_rows(index: Index, ref: str | bytes) -> list[Row]:
    if isinstance(ref, bytes):
        return index.select("name = ?", ref)
    folded = ref.lower()
    exact = index.select("(ref = ? OR id = ? OR name = ?)", folded, folded, ref.encode())
    return exact or _rows_by_id_prefix(index, ref)


def resolve_ref(index: Index, ref: str | bytes) -> tuple[Row, Entry]:
    """Return the one entry that a ref names.

    The ref is `agent:id` or the id, either of which may be cut short, or the file's name.
    """
    rows = _matching_rows(index, ref)
    if len(rows) > 1:
        files = abbreviate_list([display_name(row["name"]) for row in rows], 5)
        raise BadInput(
            "ambiguous_entry",
            f"{ref!r} fits {len(rows)} entries: {files}.",
            "Give the name of the file that you mean.",
        )
    entries = index.read_entries(rows)
    if not entries:
        raise NotFound(
            "no_such_entry",
            f"There is no entry {ref!r} in {index.folder.label}.",
            "Find its agent:id with `treadle memory recall WORDS`.",
            'Find its ref with memory_recall(query="...").',
        )
    return entries[0]
