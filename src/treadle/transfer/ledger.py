"""The record of earlier imports: which source a reading is a version of, and if a later one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec

from treadle import system
from treadle.board.model import Board, Task
from treadle.store.database import marks
from treadle.text import DAY
from treadle.transfer import entries, matching, twins
from treadle.transfer.entries import Entry
from treadle.transfer.records import Reading, Record


def _latest(times: Iterable[int | None]) -> int:
    """A time in the future is a mistake, and would make every later file look older."""
    tomorrow = system.now() + DAY
    return max((at for at in times if at and at < tomorrow), default=0)


def _times(reading: Reading) -> Iterator[int | None]:
    yield reading.saved
    yield from (stone.at for stone in reading.tombstones)
    for record in reading.records:
        yield from (record.created, record.updated)
        if record.past:
            yield record.past[-1].at


class Ledger:
    """Ids alone do not tell: two Task Master files both have a task 1, and so may two branches."""

    def __init__(self, board: Board, reading: Reading) -> None:
        self._board, self._format = board, reading.format
        self.saved = _latest(_times(reading))
        self.entries: dict[str, list[Entry]] = {}
        """Of every source in this format, by the id that their tool wrote."""
        columns = ", ".join(Entry.__struct_fields__)
        sql = f"SELECT {columns} FROM imports WHERE project = ? AND format = ? ORDER BY task"
        for rows in board.db.batches(sql, board.project, reading.format):
            for row in rows:
                id = twins.shared_id(reading.format, row["id"])
                self.entries.setdefault(id, []).append(Entry(**dict(row)))
        self.number = self._board_number(reading.records)
        self.earlier = {e.id: e.task for e in self._all() if e.board == self.number}
        """The tasks that this board has given before, by their ids there."""
        self.known = self._match(reading.records)
        """By the ids of the records that are tasks already."""
        sources = Counter(e.source for e in self.known.values() if e.source is not None)
        unused = max((e.source or 0 for e in self._all()), default=0) + 1
        self.source = max(sources, key=sources.__getitem__, default=unused)
        order = self._order(reading.records)
        self.is_behind, self.is_ahead = order < 0, order > 0
        """Whether the reading is older, or newer, than the latest of its source. Maybe neither."""
        self.is_branch = self._contradicts(reading.records)
        """Whether some record says the opposite, so that neither file grew out of the other."""

    def _all(self) -> Iterator[Entry]:
        return chain.from_iterable(self.entries.values())

    def of_source(self) -> Iterator[Entry]:
        """Those that came in the files of which this reading is a version."""
        return (entry for entry in self._all() if entry.source == self.source)

    def _board_number(self, records: list[Record]) -> int:
        """The board on which most ids that it shares with the reading are the same task's.

        Sources that share no id share a board, and may name each other's tasks.
        """
        shared, alike = Counter[int](), Counter[int]()
        for record in records if self.entries else ():
            found = self.entries.get(twins.shared_id(self._format, record.id.lower()), ())
            shared.update({entry.board for entry in found})
            alike.update({entry.board for entry in found if matching.is_alike(record, entry)})
        for number, count in alike.most_common():
            if count * 2 >= shared[number]:
                return number
        return next(number for number in range(len(shared) + 1) if number not in shared)

    def _match(self, records: list[Record]) -> dict[str, Entry]:
        found = matching.among(self._format, records, self.entries, self.number)
        rest = [record for record in records if record.id not in found]
        here = matching.here_already(self._board, self._format, rest)
        return found | {id: Entry(num, id.lower(), self.number) for id, num in here.items()}

    def _order(self, records: list[Record]) -> int:
        """By the latest time in each file, or else by the work that each has closed."""
        seen = chain(self.of_source(), self.known.values())
        latest = _latest(at for entry in seen for at in (entry.saved, entry.created, entry.gone))
        if self.saved and latest and self.saved != latest:
            return self.saved - latest
        closed = set(map(entries.digest, self._board.workflow.terminal))
        moves = {
            (not record.is_open) - (entry.digest("status") in closed)
            for record in records
            if (entry := self.known.get(record.id)) and entry.fields and entry.gone is None
        }
        return sum(moves)

    def _contradicts(self, records: list[Record]) -> bool:
        for record in records:
            if (entry := self.known.get(record.id)) and entry.gone is None:
                now, was = record.updated or record.created, entry.updated or entry.created
                if now and was and (now > was if self.is_behind else now < was):
                    return True
        return False

    def entry(self, record: Record, task: Task) -> Entry:
        fields = entries.fields_of(task, record.body)
        times = (record.created, record.updated or 0, self.saved)
        version = entries.version(record, fields)
        return Entry(task.num, record.id.lower(), self.number, *times, fields, version, self.source)

    def keep(self, changed: list[Entry]) -> None:
        names = Entry.__struct_fields__
        self._board.db.run_many(
            f"INSERT INTO imports (project, format, {', '.join(names)})"
            f" VALUES {marks(range(len(names) + 2))} ON CONFLICT (project, format, task)"
            f" DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in names[1:])}",
            [(self._board.project, self._format, *msgspec.structs.astuple(e)) for e in changed],
        )
