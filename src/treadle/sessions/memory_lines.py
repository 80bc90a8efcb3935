"""How entries of memory are put to a model."""

from __future__ import annotations

from sqlite3 import Row

from treadle import system
from treadle.memory import budget, lineage, ties
from treadle.memory.entries import Entry
from treadle.memory.index import Index
from treadle.text import Line, age, plural, some

_RECALLED = "From shared memory, for reference (memory_recall gives an entry in full):\n"
_LONGEST = 1_200
_SHORTEST = 100
_PLAIN_TYPES = (
    *("decision", "note", "research", "resolution", "review", "task", "trap"),
    *("feedback", "project", "reference", "user"),  # Claude Code's
)
"""Any other type is somebody's own word, and is left out."""


def of_pending(waiting: list[tuple[str, Row]]) -> Line:
    kinds = [kind for kind, _ in waiting]
    counts = ", ".join(plural(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    return Line(f"Waiting for you in memory: {counts}. Call memory_recall with no query.")


def _label(index: Index, row: Row, entry: Entry, is_trap: bool) -> Line:
    scope = index.scope
    kind = f"{entry.type}, " if entry.type in _PLAIN_TYPES and not is_trap else ""
    line = Line(f"«{{}}» ({kind}{age(system.now() - entry.at)} old", entry.ref)
    if is_trap:
        line = Line("Trap recorded for «{}», ", row["path"]) + line
    if not scope.owns(entry.project):
        line += Line(", from the project «{}»", entry.project)
    if lineage.opposed(index, row):
        line += Line(", a proposal that the user has not accepted")
    if changed := ties.changed(scope, entry):
        line += Line("; may be out of date: «{}» changed since", some(changed, 1))
    return line + Line("): ")


def _text(entry: Entry) -> str:
    is_repeated = entry.body.startswith(entry.summary)
    return entry.body if is_repeated else " — ".join(filter(None, [entry.summary, entry.body]))


def of_entries(
    index: Index, read: list[tuple[Row, Entry]], room: int, are_traps: bool
) -> list[Line]:
    """A line for each of the first entries, together within `room` bytes."""
    ties.look_ahead(index.scope, [entry for _, entry in read])
    labels: list[Line] = []
    for row, entry in read:
        label = Line("" if labels or are_traps else _RECALLED) + _label(
            index, row, entry, are_traps
        )
        left = room - len(f"{label}«»\n".encode())
        if left < _SHORTEST * (len(labels) + 1):
            break
        labels.append(label)
        room = left
    texts = [_text(entry) for _, entry in read[: len(labels)]]
    # Filtering can make a text a little longer.
    sizes = [min(len(text[:_LONGEST].encode()) * 5 // 4 + 20, _LONGEST) for text in texts]
    shares = budget.shares(sizes, min(room, index.scope.max_characters))
    lines = [label + Line("«{}»", text) for label, text in zip(labels, texts, strict=True)]
    for line, share in zip(lines, shares, strict=True):
        line.room = max(share, _SHORTEST)
    return lines
