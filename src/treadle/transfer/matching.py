"""Knowing a record again: which task it is, among those with its id or those made here."""

from collections.abc import Callable

from treadle.board.model import Board
from treadle.transfer import twins, withholding
from treadle.transfer.entries import Entry, digest
from treadle.transfer.records import Record


def _has_its_title(record: Record, entry: Entry) -> bool:
    return entry.digest("title") == digest(record.title)


def is_alike(record: Record, entry: Entry) -> bool:
    return (
        bool(record.created and record.created == entry.created)
        or _has_its_title(record, entry)
        or (bool(record.body) and entry.digest("body") == digest(record.body))
    )


def _has_its_id(record: Record, entry: Entry) -> bool:
    return entry.id == record.id.lower()


def _is_the_same(record: Record, entry: Entry) -> bool:
    return record.created == entry.created and _has_its_title(record, entry)


_TESTS: tuple[Callable[[Record, Entry], bool], ...] = (
    lambda record, entry: _has_its_id(record, entry) and _is_the_same(record, entry),
    _is_the_same,
    lambda record, entry: _has_its_id(record, entry) and is_alike(record, entry),
    is_alike,
    lambda record, entry: _has_its_id(record, entry) and not (record.created and entry.created),
)
"""The surest first. Tasks that share an id may swap suffixes from one file to the next."""


def among(
    format: str, records: list[Record], entries: dict[str, list[Entry]], board: int
) -> dict[str, Entry]:
    """That board's entries, by the ids of their records. `entries` are by shared id."""
    found: dict[str, Entry] = {}
    taken: set[int] = set()
    for fits in _TESTS if entries else ():
        for record in records:
            for entry in entries.get(twins.shared_id(format, record.id.lower()), ()):
                if entry.board == board and entry.task not in taken and fits(record, entry):
                    found[record.id] = entry
                    taken.add(entry.task)
                    break
        records = [record for record in records if record.id not in found]
    return found


def here_already(board: Board, format: str, records: list[Record]) -> dict[str, int]:
    """Tasks that came another way, through an export or by being made here, by records' ids."""
    tasks: dict[object, int] = {}
    titles: dict[int | None, str] = {}
    for rows in board.db.batches(
        "SELECT num, created_at, title FROM tasks t WHERE project = ? AND NOT EXISTS (SELECT 1"
        " FROM imports i WHERE i.project = t.project AND format = ? AND i.task = t.num)",
        board.project,
        format,
    ):
        for num, created, title in ((r["num"], r["created_at"], r["title"]) for r in rows):
            ways = [(created, title, num), (None, title, num), (created, num), (created, title)]
            tasks |= dict.fromkeys(ways, num)
            titles[num] = title
    found: dict[str, int] = {}
    taken: set[int] = set()
    for record in records if tasks else ():
        is_exact = record.created and record.created % 1000  # a mere date would not tell
        keys: list[object] = [(record.created, record.title, record.number)]
        if is_exact or withholding.are_alike(record.title, titles.get(record.number, "")):
            keys.append((record.created, record.number))
        keys.append((record.created, record.title))
        if num := next((tasks[k] for k in keys if k in tasks and tasks[k] not in taken), None):
            taken.add(num)
            found[record.id] = num
    return found
