"""Formatting of memory entries as lines for a model."""

from __future__ import annotations

from sqlite3 import Row

from treadle.memory import linked_files, revisions, size_budget
from treadle.memory.entries import Entry
from treadle.memory.indexing.index import Index
from treadle.platform import system
from treadle.util.text import TemplateLine, abbreviate_list, format_duration, plural

_HEADING = "From shared memory, for reference (memory_recall gives an entry in full):\n"
_MAX_ENTRY_BYTES = 1_200
_MIN_ENTRY_BYTES = 100
_KNOWN_TYPES = (
    *("decision", "note", "research", "resolution", "review", "task", "trap"),
    *("feedback", "project", "reference", "user"),  # Claude Code's
)
"""Any other type is free text from its author, and is left out."""


def format_pending(waiting: list[tuple[str, Row]]) -> TemplateLine:
    """Return a line that counts, by kind, the entries that await an agent."""
    kinds = [kind for kind, _ in waiting]
    counts = ", ".join(plural(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
    return TemplateLine(f"Waiting for you in memory: {counts}. Call memory_recall with no query.")


def _label(index: Index, row: Row, entry: Entry, is_trap: bool) -> TemplateLine:
    scope = index.scope
    kind = f"{entry.type}, " if entry.type in _KNOWN_TYPES and not is_trap else ""
    line = TemplateLine(f"«{{}}» ({kind}{format_duration(system.now() - entry.at)} old", entry.ref)
    if is_trap:
        line = TemplateLine("Trap recorded for «{}», ", row["path"]) + line
    if not scope.is_own_project(entry.project):
        line += TemplateLine(", from the project «{}»", entry.project)
    if revisions.find_proposal_target(index, row):
        line += TemplateLine(", a proposal that the user has not accepted")
    if changed := linked_files.find_changed(scope, entry):
        line += TemplateLine(
            "; may be out of date: «{}» changed since", abbreviate_list(changed, 1)
        )
    return line + TemplateLine("): ")


def format_entries(
    index: Index, entries: list[tuple[Row, Entry]], max_bytes: int, are_traps: bool
) -> list[TemplateLine]:
    """Return a line for each of the first entries, together within `max_bytes`."""
    linked_files.prefetch(index.scope, [entry for _, entry in entries])
    labels: list[TemplateLine] = []
    for row, entry in entries:
        heading = TemplateLine("" if labels or are_traps else _HEADING)
        label = heading + _label(index, row, entry, are_traps)
        left = max_bytes - len(f"{label}«»\n".encode())
        if left < _MIN_ENTRY_BYTES * (len(labels) + 1):
            break
        labels.append(label)
        max_bytes = left
    texts = [entry.full_text for _, entry in entries[: len(labels)]]
    # Filtering can make a text a little longer.
    sizes = [
        min(len(text[:_MAX_ENTRY_BYTES].encode()) * 5 // 4 + 20, _MAX_ENTRY_BYTES) for text in texts
    ]
    shares = size_budget.allocate(sizes, min(max_bytes, index.scope.max_characters))
    lines = [label + TemplateLine("«{}»", text) for label, text in zip(labels, texts, strict=True)]
    for line, share in zip(lines, shares, strict=True):
        line.max_value_bytes = max(share, _MIN_ENTRY_BYTES)
    return lines
