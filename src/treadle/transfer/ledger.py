"""The ledger of earlier imports.

It matches records to the tasks that they already are, and decides which source a parsed board is a
version of, and whether it is a later one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec

from treadle import system
from treadle.board.model import Board, Task
from treadle.store.database import placeholders
from treadle.text import DAY
from treadle.transfer import entries, matching, twins
from treadle.transfer.entries import LedgerEntry
from treadle.transfer.records import ParsedBoard, TaskRecord


def _latest_time(times: Iterable[int | None]) -> int:
    """Return the latest time, ignoring any that is over a day ahead.

    Such a time is a mistake, and would make every later file look older.
    """
    tomorrow = system.now() + DAY
    return max((at for at in times if at and at < tomorrow), default=0)


def _all_times(parsed: ParsedBoard) -> Iterator[int | None]:
    yield parsed.saved
    yield from (tombstone.at for tombstone in parsed.tombstones)
    for record in parsed.records:
        yield from (record.created, record.updated)
        if record.past:
            yield record.past[-1].at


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
                id = twins.original_id(parsed.format, row["id"])
                self.entries.setdefault(id, []).append(LedgerEntry(**dict(row)))
        self.board_number = self._find_board_number(parsed.records)
        self.earlier = {e.id: e.task for e in self._all_entries() if e.board == self.board_number}
        """The numbers of the tasks imported from this board before, by their ids there."""
        self.known = self._match_records(parsed.records)
        """The entries of the records that are tasks already, by record id."""
        sources = Counter(e.source for e in self.known.values() if e.source is not None)
        unused = max((e.source or 0 for e in self._all_entries()), default=0) + 1
        self.source = max(sources, key=sources.__getitem__, default=unused)
        order = self._compare_age(parsed.records)
        self.is_behind, self.is_ahead = order < 0, order > 0
        """Whether the file is older, or newer, than the latest of its source. Maybe neither."""
        self.is_branch = self._contradicts_order(parsed.records)
        """Whether some record contradicts that order, so neither file grew out of the other."""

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
            found = self.entries.get(twins.original_id(self._format, record.id.lower()), ())
            shared.update({entry.board for entry in found})
            similar.update({entry.board for entry in found if matching._is_similar(record, entry)})
        for number, count in similar.most_common():
            if count * 2 >= shared[number]:
                return number
        return next(number for number in range(len(shared) + 1) if number not in shared)

    def _match_records(self, records: list[TaskRecord]) -> dict[str, LedgerEntry]:
        found = matching._match_earlier_imports(
            self._format, records, self.entries, self.board_number
        )
        rest = [record for record in records if record.id not in found]
        here = matching._match_existing_tasks(self._board, self._format, rest)
        return found | {
            id: LedgerEntry(num, id.lower(), self.board_number) for id, num in here.items()
        }

    def _compare_age(self, records: list[TaskRecord]) -> int:
        """Return a number below 0 if the file is older than its source's latest, above if newer.

        It compares the latest time in each file, or else the work that each has closed.
        """
        seen = chain(self.source_entries(), self.known.values())
        latest = _latest_time(
            at for entry in seen for at in (entry.saved, entry.created, entry.gone)
        )
        if self.saved and latest and self.saved != latest:
            return self.saved - latest
        closed = set(map(entries.digest_value, self._board.workflow.terminal))
        moves = {
            (not record.is_open) - (entry.digest("status") in closed)
            for record in records
            if (entry := self.known.get(record.id)) and entry.fields and entry.gone is None
        }
        return sum(moves)

    def _contradicts_order(self, records: list[TaskRecord]) -> bool:
        for record in records:
            if (entry := self.known.get(record.id)) and entry.gone is None:
                now, was = record.updated or record.created, entry.updated or entry.created
                if now and was and (now > was if self.is_behind else now < was):
                    return True
        return False

    def build_entry(self, record: TaskRecord, task: Task) -> LedgerEntry:
        fields = entries.pack_field_digests(task, record.body)
        times = (record.created, record.updated or 0, self.saved)
        version = entries.version_digest(record, fields)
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
