"""Knowing a record again: which task it is, among those with its id or those made here."""

from collections.abc import Callable

from treadle.board.model import Board
from treadle.transfer import twins, withholding
from treadle.transfer.entries import LedgerEntry, digest_value
from treadle.transfer.records import TaskRecord


def _has_same_title(record: TaskRecord, entry: LedgerEntry) -> bool:
    return entry.digest("title") == digest_value(record.title)


def _is_similar(record: TaskRecord, entry: LedgerEntry) -> bool:
    return (
        bool(record.created and record.created == entry.created)
        or _has_same_title(record, entry)
        or (bool(record.body) and entry.digest("body") == digest_value(record.body))
    )


def _has_same_id(record: TaskRecord, entry: LedgerEntry) -> bool:
    return entry.id == record.id.lower()


def _has_same_time_and_title(record: TaskRecord, entry: LedgerEntry) -> bool:
    return record.created == entry.created and _has_same_title(record, entry)


_MATCH_TESTS: tuple[Callable[[TaskRecord, LedgerEntry], bool], ...] = (
    lambda record, entry: _has_same_id(record, entry) and _has_same_time_and_title(record, entry),
    _has_same_time_and_title,
    lambda record, entry: _has_same_id(record, entry) and _is_similar(record, entry),
    _is_similar,
    lambda record, entry: _has_same_id(record, entry) and not (record.created and entry.created),
)
"""Tests of whether a record is an entry's, the surest first.

Tasks that share an id may swap suffixes from one file to the next.
"""


def _match_earlier_imports(
    format: str, records: list[TaskRecord], entries: dict[str, list[LedgerEntry]], board: int
) -> dict[str, LedgerEntry]:
    """Match records to that board's entries, and return those by record id.

    `entries` is keyed by the id that the tool wrote.
    """
    found: dict[str, LedgerEntry] = {}
    taken: set[int] = set()
    for matches in _MATCH_TESTS if entries else ():
        for record in records:
            for entry in entries.get(twins.original_id(format, record.id.lower()), ()):
                if entry.board == board and entry.task not in taken and matches(record, entry):
                    found[record.id] = entry
                    taken.add(entry.task)
                    break
        records = [record for record in records if record.id not in found]
    return found


def _match_existing_tasks(board: Board, format: str, records: list[TaskRecord]) -> dict[str, int]:
    """Match records to tasks that came through an export or were created here.

    Returns task numbers by record id.
    """
    tasks: dict[object, int] = {}
    titles: dict[int | None, str] = {}
    for rows in board.db.batches(
        "SELECT num, created_at, title FROM tasks t WHERE project = ? AND NOT EXISTS (SELECT 1"
        " FROM imports i WHERE i.project = t.project AND format = ? AND i.task = t.num)",
        board.project,
        format,
    ):
        for num, created, title in ((r["num"], r["created_at"], r["title"]) for r in rows):
            task_keys = [
                (created, title, num),
                (None, title, num),
                (created, num),
                (created, title),
            ]
            tasks |= dict.fromkeys(task_keys, num)
            titles[num] = title
    found: dict[str, int] = {}
    taken: set[int] = set()
    for record in records if tasks else ():
        is_exact = record.created and record.created % 1000  # a date alone identifies nothing
        keys: list[object] = [(record.created, record.title, record.number)]
        if is_exact or withholding.equal_but_for_masking(
            record.title, titles.get(record.number, "")
        ):
            keys.append((record.created, record.number))
        keys.append((record.created, record.title))
        if num := next((tasks[k] for k in keys if k in tasks and tasks[k] not in taken), None):
            taken.add(num)
            found[record.id] = num
    return found
