"""Finding the one entry that somebody means. What they typed is never used as a path."""

from __future__ import annotations

from sqlite3 import Row

from treadle.errors import BadInput, NotFound
from treadle.memory.entries import Entry, shown
from treadle.memory.index import Index
from treadle.text import some

_SHORTEST_ID = 4


def _by_start(index: Index, typed: str) -> list[Row]:
    agent, _, start = typed.lower().rpartition(":")
    if len(start) < _SHORTEST_ID:
        raise BadInput(
            "invalid_id",
            f"{typed!r} cannot name an entry.",
            f"Give agent:id as recall prints it, with {_SHORTEST_ID} or more characters of the id.",
        )
    return index.rows("? IN ('', agent) AND substr(id, 1, ?) = ?", agent, len(start), start)


def _fitting(index: Index, typed: str | bytes) -> list[Row]:
    if isinstance(typed, bytes):
        return index.rows("name = ?", typed)
    folded = typed.lower()
    exact = index.rows("(ref = ? OR id = ? OR name = ?)", folded, folded, typed.encode())
    return exact or _by_start(index, typed)


def resolve(index: Index, typed: str | bytes) -> tuple[Row, Entry]:
    """By `agent:id` or the id, either of which may be cut short, or by the name of its file."""
    rows = _fitting(index, typed)
    if len(rows) > 1:
        files = some([shown(row["name"]) for row in rows], 5)
        raise BadInput(
            "ambiguous_entry",
            f"{typed!r} fits {len(rows)} entries: {files}.",
            "Give the name of the file that you mean.",
        )
    found = index.read(rows)
    if not found:
        raise NotFound(
            "no_such_entry",
            f"There is no entry {typed!r} in {index.folder.label}.",
            "Find its agent:id with `treadle memory recall WORDS`.",
            'Find its ref with memory_recall(query="...").',
        )
    return found[0]
