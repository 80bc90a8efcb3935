"""The ledger of earlier imports.

It matches records to existing tasks, and decides which source a parsed board is a version of, and
whether that version is a later one.
"""

import struct
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter

import msgspec

from treadle.board import history
from treadle.board.fields import BY_NAME, empty_values
from treadle.board.model import Board, Task
from treadle.import_export.parsing import masking
from treadle.import_export.parsing.duplicate_ids import original_id
from treadle.import_export.records import ParsedBoard, TaskRecord
from treadle.platform import system
from treadle.store.database import placeholders
from treadle.util.text import DAY

TRACKED_FIELDS = (
    *("title", "body", "status", "assignee", "priority", "labels", "parent", "after"),
    *BY_NAME,
)
STATE_FIELDS = frozenset(("status", "assignee"))
"""The two fields that change together or not at all."""
_DIGEST_WIDTH = 8
_CHECKSUMS, _in_order = struct.Struct(f">{len(TRACKED_FIELDS)}I"), itemgetter(*TRACKED_FIELDS)
_encode = msgspec.json.Encoder().encode
_MIN_LENGTH = 12 * _DIGEST_WIDTH
"""The shortest stored string of digests: those of the first twelve fields.

Later fields that are empty are left off its end, so a task that lacks a new field has the digests
that it had before the field existed.
"""


class LedgerEntry(msgspec.Struct, gc=False):
    """A row of `imports`: a task as its source had it at the last import, as digests."""

    task: int
    id: str
    board: int
    created: int | None = None
    updated: int = 0
    saved: int = 0
    fields: str = ""
    """The fields' digests. Empty for a task that was already here, and matched the record."""
    versions: str = ""
    source: int | None = None
    """A number shared by the records that came in the same files."""
    gone: int | None = None
    """The latest time at which its source may have deleted it."""

    def digest(self, name: str) -> str:
        at = TRACKED_FIELDS.index(name) * _DIGEST_WIDTH
        return _pad_digests(self.fields)[at : at + _DIGEST_WIDTH]

    def digests(self) -> dict[str, str]:
        return _unpack_field_digests(self.fields)

    def with_state_of(self, task: Task) -> "LedgerEntry":
        """Return a copy with the digests of the task's present status and assignee."""
        current = field_digests(task, "")
        fields = self.digests() | {name: current[name] for name in STATE_FIELDS}
        return msgspec.structs.replace(self, fields=_trim_digests("".join(fields.values())))

    def with_digests_of(self, other: "LedgerEntry", names: list[str]) -> "LedgerEntry":
        """Return a copy with another entry's digests of these fields, if it has any."""
        fields = self.digests() | {name: other.digest(name) for name in names if other.fields}
        return msgspec.structs.replace(self, fields=_trim_digests("".join(fields.values())))


def digest_value(value: object) -> str:
    return f"{zlib.crc32(_encode(value)):08x}"


_EMPTY = "".join(digest_value(empty_values().get(name)) for name in TRACKED_FIELDS)


def _trim_digests(fields: str) -> str:
    """Remove the digests of the empty fields at the end, down to `_MIN_LENGTH`."""
    end = len(fields)
    while (
        end > _MIN_LENGTH and fields[end - _DIGEST_WIDTH : end] == _EMPTY[end - _DIGEST_WIDTH : end]
    ):
        end -= _DIGEST_WIDTH
    return fields[:end]


def _pad_digests(fields: str) -> str:
    """Restore the digests that `_trim_digests` removed."""
    return fields + _EMPTY[len(fields) :] if len(fields) >= _MIN_LENGTH else fields


def pack_field_digests(task: Task, body: str) -> str:
    """Return the digests of a task's tracked fields, as one string.

    A holder is identified by its handle, as `hub move` may give it another id.
    """
    values = task.state() | {"body": body, "assignee": task.holder and task.holder.handle.lower()}
    return _trim_digests(_CHECKSUMS.pack(*map(zlib.crc32, map(_encode, _in_order(values)))).hex())


def _unpack_field_digests(fields: str) -> dict[str, str]:
    fields = _pad_digests(fields)
    return {
        name: fields[at * _DIGEST_WIDTH : (at + 1) * _DIGEST_WIDTH]
        for at, name in enumerate(TRACKED_FIELDS)
    }


def field_digests(task: Task, body: str) -> dict[str, str]:
    return _unpack_field_digests(pack_field_digests(task, body))


def version_digest(record: TaskRecord, fields: str) -> str:
    return digest_value([fields, history.encode(list(record.history))])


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
"""Tests of whether a record matches an entry, the most reliable first.

Tasks that share an id may swap suffixes from one file to the next.
"""


def _match_earlier_imports(
    format: str, records: list[TaskRecord], entries: dict[str, list[LedgerEntry]], board: int
) -> dict[str, LedgerEntry]:
    """Match records to the entries of `board`, and return the entries by record id.

    `entries` is keyed by the id that the tool wrote.
    """
    matched: dict[str, LedgerEntry] = {}
    taken: set[int] = set()
    for matches in _MATCH_TESTS if entries else ():
        for record in records:
            for entry in entries.get(original_id(format, record.id.lower()), ()):
                if entry.board == board and entry.task not in taken and matches(record, entry):
                    matched[record.id] = entry
                    taken.add(entry.task)
                    break
        records = [record for record in records if record.id not in matched]
    return matched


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
    matched: dict[str, int] = {}
    taken: set[int] = set()
    for record in records if tasks else ():
        is_exact = record.created and record.created % 1000  # a date alone identifies nothing
        keys: list[object] = [(record.created, record.title, record.number)]
        if is_exact or masking.equal_but_for_masking(record.title, titles.get(record.number, "")):
            keys.append((record.created, record.number))
        keys.append((record.created, record.title))
        if num := next((tasks[k] for k in keys if k in tasks and tasks[k] not in taken), None):
            taken.add(num)
            matched[record.id] = num
    return matched


def _latest_time(times: Iterable[int | None]) -> int:
    """Return the latest time, ignoring any that is over a day ahead.

    Such a time is a mistake, and would make every later file look older.
    """
    tomorrow = system.now() + DAY
    return max((at for at in times if at and at < tomorrow), default=0)


def _all_times(parsed: ParsedBoard) -> Iterator[int | None]:
    yield parsed.saved_at
    yield from (tombstone.at for tombstone in parsed.tombstones)
    for record in parsed.records:
        yield from (record.created, record.updated)
        if record.history:
            yield record.history[-1].at


class Ledger:
    """A project's earlier imports in one format, compared with a parsed board.

    Ids alone do not identify tasks: two Task Master files both have a task 1, and so may two
    branches.
    """

    def __init__(self, board: Board, parsed: ParsedBoard) -> None:
        self._board, self._format = board, parsed.format
        self.saved = _latest_time(_all_times(parsed))
        self.entries: dict[str, list[LedgerEntry]] = {}
        """The entries of every source in this format, by the id that their tool wrote."""
        columns = ", ".join(LedgerEntry.__struct_fields__)
        sql = f"SELECT {columns} FROM imports WHERE project = ? AND format = ? ORDER BY task"
        for rows in board.db.batches(sql, board.project, parsed.format):
            for row in rows:
                id = original_id(parsed.format, row["id"])
                self.entries.setdefault(id, []).append(LedgerEntry(**dict(row)))
        self.board_number = self._find_board_number(parsed.records)
        self.earlier_numbers = {
            e.id: e.task for e in self._all_entries() if e.board == self.board_number
        }
        """The numbers of the tasks imported from this board before, by their ids there."""
        self.matched = self._match_records(parsed.records)
        """The entries of the records that match existing tasks, by record id."""
        sources = Counter(e.source for e in self.matched.values() if e.source is not None)
        unused = max((e.source or 0 for e in self._all_entries()), default=0) + 1
        self.source = max(sources, key=sources.__getitem__, default=unused)
        order = self._compare_age(parsed.records)
        self.is_behind, self.is_ahead = order < 0, order > 0
        """Whether the file is older, or newer, than the latest of its source. Maybe neither."""
        self.is_branch = self._contradicts_order(parsed.records)
        """Whether some record contradicts that order, so neither file derives from the other."""

    def _all_entries(self) -> Iterator[LedgerEntry]:
        return chain.from_iterable(self.entries.values())

    def source_entries(self) -> Iterator[LedgerEntry]:
        """Yield the entries from the files of which this parsed board is a version."""
        return (entry for entry in self._all_entries() if entry.source == self.source)

    def _find_board_number(self, records: list[TaskRecord]) -> int:
        """Return the board on which most ids shared with the records mean the same task.

        Sources that share no id share a board, and may name each other's tasks.
        """
        shared, similar = Counter[int](), Counter[int]()
        for record in records if self.entries else ():
            entries = self.entries.get(original_id(self._format, record.id.lower()), ())
            shared.update({entry.board for entry in entries})
            similar.update({entry.board for entry in entries if _is_similar(record, entry)})
        for number, count in similar.most_common():
            if count * 2 >= shared[number]:
                return number
        return next(number for number in range(len(shared) + 1) if number not in shared)

    def _match_records(self, records: list[TaskRecord]) -> dict[str, LedgerEntry]:
        matched = _match_earlier_imports(self._format, records, self.entries, self.board_number)
        rest = [record for record in records if record.id not in matched]
        existing = _match_existing_tasks(self._board, self._format, rest)
        return matched | {
            id: LedgerEntry(num, id.lower(), self.board_number) for id, num in existing.items()
        }

    def _compare_age(self, records: list[TaskRecord]) -> int:
        """Return a number below 0 if the file is older than its source's latest, above if newer.

        It compares the latest time in each file, or else the work that each has closed.
        """
        seen = chain(self.source_entries(), self.matched.values())
        latest = _latest_time(
            at for entry in seen for at in (entry.saved, entry.created, entry.gone)
        )
        if self.saved and latest and self.saved != latest:
            return self.saved - latest
        closed = set(map(digest_value, self._board.workflow.terminal))
        moves = {
            (not record.is_open) - (entry.digest("status") in closed)
            for record in records
            if (entry := self.matched.get(record.id)) and entry.fields and entry.gone is None
        }
        return sum(moves)

    def _contradicts_order(self, records: list[TaskRecord]) -> bool:
        for record in records:
            if (entry := self.matched.get(record.id)) and entry.gone is None:
                record_at, entry_at = (
                    record.updated or record.created,
                    entry.updated or entry.created,
                )
                if (
                    record_at
                    and entry_at
                    and (record_at > entry_at if self.is_behind else record_at < entry_at)
                ):
                    return True
        return False

    def build_entry(self, record: TaskRecord, task: Task) -> LedgerEntry:
        fields = pack_field_digests(task, record.body)
        times = (record.created, record.updated or 0, self.saved)
        version = version_digest(record, fields)
        return LedgerEntry(
            task.num, record.id.lower(), self.board_number, *times, fields, version, self.source
        )

    def save(self, changed: list[LedgerEntry]) -> None:
        names = LedgerEntry.__struct_fields__
        self._board.db.run_many(
            f"INSERT INTO imports (project, format, {', '.join(names)})"
            f" VALUES {placeholders(range(len(names) + 2))} ON CONFLICT (project, format, task)"
            f" DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in names[1:])}",
            [(self._board.project, self._format, *msgspec.structs.astuple(e)) for e in changed],
        )
