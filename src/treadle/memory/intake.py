"""Putting files into the index, a batch at a time, so that an interruption loses little."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Iterator

from treadle.digests import sha256
from treadle.errors import BadInput
from treadle.memory import audience, ranking
from treadle.memory.entries import ONLY_AN_INDEX, OPEN, REVIEW, SUPERSEDED, TRAP, Entry
from treadle.memory.folder import UNSETTLED, is_cold
from treadle.memory.index import Index, Progress

_WHAT = "Indexing memory"
_WORTH_SHOWING = 200
_BATCH_FILES = 100
_BATCH_CHARACTERS = 60_000
_CHARACTERS_IN_A_HURRY = 10_000
"""Of each body. A long one in Chinese could take a hook all of its time, at every try."""


class _Reading:
    """A file as it is now: an entry, a `reason` why it is none, or gone (no `signature`)."""

    def __init__(self, index: Index, name: bytes, signature: int | None, is_hurried: bool) -> None:
        self.name, self.signature = name, signature
        self.entry: Entry | None = None
        self.reason: str | None = None
        try:
            self.entry = index.folder.read(name) if signature is not None else None
        except BadInput as error:
            self.reason = "" if error.code == ONLY_AN_INDEX else error.message
        body = self.entry.body if self.entry else ""
        self.body = body[:_CHARACTERS_IN_A_HURRY] if is_hurried else body
        self.is_partial = self.body != body


def _columns(entry: Entry) -> dict[str, object]:
    def word(key: str) -> str | None:
        return entry.header.word(key).lower().removeprefix("@") or None

    cold, is_open = is_cold(entry.name), entry.status == OPEN
    reviewed = (word("review_of") or "").rpartition(":")[0] if entry.type == REVIEW else None
    same_for_twins = " ".join([*entry.summary.split(), "\n", *entry.body.split()]).casefold()
    return {
        "flaw": entry.flaw or None,
        "digest": sha256(same_for_twins.encode())[:24],
        "ref": entry.ref.lower(),
        "agent": entry.agent.lower(),
        "id": entry.id.lower(),
        "at": entry.at,
        "project": entry.project,
        "value": word("training_value"),
        "by_operator": entry.by_operator,
        "is_retired": entry.status == SUPERSEDED,
        "is_open": is_open,
        "is_cold": cold,
        "is_active": not cold and (is_open or not word("closed_by")),
        "revises": word("revises"),
        "assignee": word("assigned_to"),
        "customer": word("customer_id"),
        "reviewed": reviewed or None,
        "audience": audience.of_entry(entry),
    }


def _insert(index: Index, reading: _Reading, num: int | None) -> int:
    entry = reading.entry
    row: dict[str, object] = _columns(entry) if entry else {"digest": "", "reason": reading.reason}
    row |= {"name": reading.name, "signature": reading.signature, "is_partial": reading.is_partial}
    row["num"] = num
    sql = f"INSERT INTO entries ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    num = index.db.execute(sql, [*row.values()]).lastrowid
    assert num is not None
    if entry and entry.type == TRAP and not entry.header.word("closed_by"):
        repository = entry.header.word("repository")
        paths = [(num, posixpath.normpath(path), repository) for path in entry.paths]
        index.db.executemany("INSERT OR IGNORE INTO traps VALUES (?, ?, ?)", paths)
    return num


def _labels(entry: Entry) -> list[str]:
    """What counts in recall as its summary does."""
    return [*entry.tags, *filter(None, [entry.header.text("name")])]


def _store(index: Index, batch: list[_Reading]) -> None:
    """A file keeps its number, by which another process may be about to look up a match."""
    db, sql = index.db, "DELETE FROM entries WHERE name = ? RETURNING num"
    with index.transaction():
        old = {each.name: num for each in batch for (num,) in index.tuples(sql, each.name)}
        ranking.remove(db, [*old.values()])
        db.executemany("DELETE FROM traps WHERE num = ?", [[num] for num in old.values()])
        there = [each for each in batch if each.signature is not None]
        new = [(_insert(index, each, old.get(each.name)), each) for each in there]
        ranking.add(db, [(n, r.entry.summary, _labels(r.entry), r.body) for n, r in new if r.entry])


def _is_in(index: Index, name: bytes, signature: int | None) -> bool:
    """Whether another process has taken it in meanwhile."""
    sql = "SELECT 1 FROM entries WHERE name = ? AND signature = ? AND NOT is_partial"
    return signature != UNSETTLED and bool(index.tuples(sql, name, signature))


def _batches(
    index: Index, names: list[bytes], is_hurried: bool
) -> Iterator[tuple[int, list[_Reading]]]:
    """Each with how many of the names are done by then."""
    files, characters = (_BATCH_FILES, _BATCH_CHARACTERS)
    if not is_hurried:  # each batch costs a flush, and an update of every term's count
        files, characters = files * 10, characters * 10
    batch: list[_Reading] = []
    size = 0
    for done, name in enumerate(names, 1):
        signature = index.folder.signature(name)  # first, so a change while reading is seen later
        if not _is_in(index, name, signature):
            batch.append(_Reading(index, name, signature, is_hurried))
            size += len(batch[-1].entry.text) if batch[-1].entry else 0
        if len(batch) >= files or size >= characters or done == len(names):
            yield done, batch
            batch, size = [], 0


def take_in(
    index: Index, names: list[bytes], until: float | None, progress: Progress | None
) -> bool:
    """Returns whether all were taken in before the `time.monotonic` given. One batch always is."""
    progress = progress if len(names) >= _WORTH_SHOWING else None
    if progress:
        progress(_WHAT, 0, len(names))
    for done, batch in _batches(index, names, until is not None):
        _store(index, batch)
        if progress:
            progress(_WHAT, done, len(names))
        if until is not None and time.monotonic() > until and done < len(names):
            return False
    return True
