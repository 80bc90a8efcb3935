"""Add files to the index in batches, so that an interruption loses little."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Iterator

from treadle.errors import BadInput
from treadle.memory import audience
from treadle.memory.entries import ONLY_AN_INDEX, OPEN, REVIEW, SUPERSEDED, TRAP, Entry
from treadle.memory.folder import TOO_RECENT, is_cold
from treadle.memory.indexing.index import Index, Progress
from treadle.memory.search import ranking
from treadle.platform.digests import sha256

_PROGRESS_LABEL = "Indexing memory"
_MIN_FILES_FOR_PROGRESS = 200
_BATCH_FILES = 100
_BATCH_CHARACTERS = 60_000
_MAX_BODY_IN_HOOK = 10_000
"""The characters of each body that a hook indexes.

A long body in Chinese could take all of a hook's time, at every attempt.
"""


class _ParsedFile:
    """A file as just read: an entry, a `reason` why it is not one, or gone (no `signature`)."""

    def __init__(
        self, index: Index, name: bytes, signature: int | None, has_deadline: bool
    ) -> None:
        self.name, self.signature = name, signature
        self.entry: Entry | None = None
        self.reason: str | None = None
        try:
            self.entry = index.folder.read(name) if signature is not None else None
        except BadInput as error:
            self.reason = "" if error.code == ONLY_AN_INDEX else error.message
        body = self.entry.body if self.entry else ""
        self.body = body[:_MAX_BODY_IN_HOOK] if has_deadline else body
        self.is_partial = self.body != body


def _entry_columns(entry: Entry) -> dict[str, object]:
    def word(key: str) -> str | None:
        return entry.header.word(key).lower().removeprefix("@") or None

    cold, is_open = is_cold(entry.name), entry.status == OPEN
    reviewed = (word("review_of") or "").rpartition(":")[0] if entry.type == REVIEW else None
    normalized = " ".join([*entry.summary.split(), "\n", *entry.body.split()]).casefold()
    return {
        "flaw": entry.parse_warning or None,
        "digest": sha256(normalized.encode())[:24],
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
        "audience": audience.entry_audience(entry),
        "type": entry.type,
        "has_pin": entry.has_pin,
        "pin_proposer": entry.pin_proposer.lower() or None,
    }


def _insert(index: Index, parsed: _ParsedFile, num: int | None) -> int:
    entry = parsed.entry
    row: dict[str, object] = (
        _entry_columns(entry) if entry else {"digest": "", "reason": parsed.reason}
    )
    row |= {"name": parsed.name, "signature": parsed.signature, "is_partial": parsed.is_partial}
    row["num"] = num
    sql = f"INSERT INTO entries ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    num = index.db.execute(sql, [*row.values()]).lastrowid
    assert num is not None
    if entry and entry.type == TRAP and not entry.header.word("closed_by"):
        repository = entry.header.word("repository")
        paths = [(num, posixpath.normpath(path), repository) for path in entry.paths]
        index.db.executemany("INSERT OR IGNORE INTO traps VALUES (?, ?, ?)", paths)
    return num


def _summary_labels(entry: Entry) -> list[str]:
    """Return the tags and the name, which count in recall as the summary does."""
    return [*entry.tags, *filter(None, [entry.header.text("name")])]


def _store_batch(index: Index, batch: list[_ParsedFile]) -> None:
    """Replace the index's rows for a batch of files, in one transaction.

    A file keeps its number, by which another process may be about to look up a match.
    """
    db, sql = index.db, "DELETE FROM entries WHERE name = ? RETURNING num"
    with index.transaction():
        old_nums = {
            file.name: num for file in batch for (num,) in index.query_tuples(sql, file.name)
        }
        ranking.remove_entries(db, [*old_nums.values()])
        db.executemany("DELETE FROM traps WHERE num = ?", [[num] for num in old_nums.values()])
        existing = [file for file in batch if file.signature is not None]
        inserted = [(_insert(index, file, old_nums.get(file.name)), file) for file in existing]
        ranking.add_entries(
            db,
            [
                (n, file.entry.summary, _summary_labels(file.entry), file.body)
                for n, file in inserted
                if file.entry
            ],
        )


def _is_indexed(index: Index, name: bytes, signature: int | None) -> bool:
    """Return whether another process has indexed the file meanwhile."""
    sql = "SELECT 1 FROM entries WHERE name = ? AND signature = ? AND NOT is_partial"
    return signature != TOO_RECENT and bool(index.query_tuples(sql, name, signature))


def _read_batches(
    index: Index, names: list[bytes], has_deadline: bool
) -> Iterator[tuple[int, list[_ParsedFile]]]:
    """Yield batches of parsed files, each with the number of names done so far."""
    files, characters = (_BATCH_FILES, _BATCH_CHARACTERS)
    if not has_deadline:  # each batch costs a flush, and an update of every term's count
        files, characters = files * 10, characters * 10
    batch: list[_ParsedFile] = []
    size = 0
    for done, name in enumerate(names, 1):
        signature = index.folder.signature(name)  # first, so a change while reading is seen later
        if not _is_indexed(index, name, signature):
            batch.append(_ParsedFile(index, name, signature, has_deadline))
            size += len(batch[-1].entry.text) if batch[-1].entry else 0
        if len(batch) >= files or size >= characters or done == len(names):
            yield done, batch
            batch, size = [], 0


def index_files(
    index: Index, names: list[bytes], deadline: float | None, progress: Progress | None
) -> bool:
    """Index these files, and return whether all were done before the deadline.

    `deadline` is a `time.monotonic` value. One batch is always indexed.
    """
    progress = progress if len(names) >= _MIN_FILES_FOR_PROGRESS else None
    if progress:
        progress(_PROGRESS_LABEL, 0, len(names))
    for done, batch in _read_batches(index, names, deadline is not None):
        _store_batch(index, batch)
        if progress:
            progress(_PROGRESS_LABEL, done, len(names))
        if deadline is not None and time.monotonic() > deadline and done < len(names):
            return False
    return True
