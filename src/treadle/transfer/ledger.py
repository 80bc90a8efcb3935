"""Knowing a record again: which task it became, and what its source said the last time."""

import struct
import zlib
from collections import Counter
from operator import itemgetter

import msgspec

from treadle.board import history
from treadle.board.model import Board, Task
from treadle.store.database import marks
from treadle.transfer.records import Reading, Record

FIELDS = (
    *("title", "body", "status", "assignee", "priority", "labels", "parent", "after"),
    *("band", "source", "pr", "branch"),
)
_WIDTH = 8
_CHECKSUMS, _in_order = struct.Struct(f">{len(FIELDS)}I"), itemgetter(*FIELDS)
_encode = msgspec.json.Encoder().encode


class Entry(msgspec.Struct, gc=False):
    """A row of `imports`."""

    task: int
    id: str
    board: int
    created: int | None = None
    updated: int = 0
    saved: int = 0
    fields: str = ""
    """Empty for a task that was here before, and only turned out to be the record's."""
    versions: str = ""

    def digests(self) -> dict[str, str]:
        return _by_name(self.fields)


def _digest(value: object) -> str:
    return f"{zlib.crc32(_encode(value)):08x}"


def _digests(task: Task, body: str) -> str:
    """A holder goes by its handle, as `hub move` may give it another id."""
    values = task.state() | {"body": body, "assignee": task.holder and task.holder.handle.lower()}
    return _CHECKSUMS.pack(*map(zlib.crc32, map(_encode, _in_order(values)))).hex()


def _by_name(fields: str) -> dict[str, str]:
    return {name: fields[at * _WIDTH : (at + 1) * _WIDTH] for at, name in enumerate(FIELDS)}


def digests(task: Task, body: str) -> dict[str, str]:
    return _by_name(_digests(task, body))


def version(record: Record, fields: str) -> str:
    return _digest([fields, history.packed(list(record.past))])


def _has_its_words(record: Record, entry: Entry) -> bool:
    was = entry.digests()
    return was["title"] == _digest(record.title) or (
        bool(record.body) and was["body"] == _digest(record.body)
    )


def _is_alike(record: Record, entry: Entry) -> bool:
    return bool(record.created and record.created == entry.created) or _has_its_words(record, entry)


class Ledger:
    """Ids alone do not tell: two Task Master files both have a task 1, and so may two branches."""

    def __init__(self, board: Board, reading: Reading) -> None:
        self._board, self._format = board, reading.format
        self.saved = max([reading.saved or 0, *(r.updated or 0 for r in reading.records)])
        self._entries: dict[str, list[Entry]] = {}
        columns = ", ".join(Entry.__struct_fields__)
        sql = f"SELECT {columns} FROM imports WHERE project = ? AND format = ? ORDER BY task"
        for rows in board.db.batches(sql, board.project, reading.format):
            for row in rows:
                self._entries.setdefault(row["id"], []).append(Entry(**dict(row)))
        self.number = self._source(reading.records)
        self.earlier = {
            id: entry.task
            for id, entries in self._entries.items()
            for entry in entries
            if entry.board == self.number
        }
        """The tasks that this source has given before, by their ids there."""

    def _source(self, records: list[Record]) -> int:
        """The one that this reading is a version of: most ids that they share are one task's."""
        shared, alike = Counter[int](), Counter[int]()
        for record in records if self._entries else ():
            entries = self._entries.get(record.id.lower(), ())
            shared.update({entry.board for entry in entries})
            alike.update({entry.board for entry in entries if _is_alike(record, entry)})
        for number, count in alike.most_common():
            if count * 2 >= shared[number]:
                return number
        return next(number for number in range(len(shared) + 1) if number not in shared)

    def _known(self, record: Record) -> Entry | None:
        entries = [e for e in self._entries.get(record.id.lower(), ()) if e.board == self.number]
        alike = (entry for entry in entries if _is_alike(record, entry))
        undated = (entry for entry in entries if not (record.created and entry.created))
        return next(alike, None) or next(undated, None)

    def _here_already(self, records: list[Record]) -> dict[str, Entry]:
        """Tasks that came another way: through an export, or by being made here."""
        board, found = self._board, dict[str, Entry]()
        tasks: dict[object, int] = {}
        for rows in board.db.batches(
            "SELECT num, created_at, title FROM tasks t WHERE project = ? AND NOT EXISTS (SELECT 1"
            " FROM imports i WHERE i.project = t.project AND format = ? AND i.task = t.num)",
            board.project,
            self._format,
        ):
            for num, created, title in ((r["num"], r["created_at"], r["title"]) for r in rows):
                ways = [(created, title, num), (None, title, num), (created, num), (created, title)]
                tasks |= dict.fromkeys(ways, num)
        taken: set[int] = set()
        for record in records if tasks else ():
            is_exact = record.created and record.created % 1000  # a mere date would not tell
            keys: list[object] = [(record.created, record.title, record.number)]
            keys += [(record.created, record.number)] if is_exact else []
            keys.append((record.created, record.title))
            if num := next((tasks[k] for k in keys if k in tasks and tasks[k] not in taken), None):
                taken.add(num)
                found[record.id] = Entry(num, record.id.lower(), self.number)
        return found

    def match(self, records: list[Record]) -> dict[str, Entry]:
        """By the ids of the records that are tasks already."""
        earlier = (record for record in records if record.id.lower() in self.earlier)
        found = {record.id: entry for record in earlier if (entry := self._known(record))}
        return found | self._here_already([r for r in records if r.id not in found])

    def entry(self, record: Record, task: Task) -> Entry:
        fields = _digests(task, record.body)
        facts = (record.created, record.updated or 0, self.saved, fields, version(record, fields))
        return Entry(task.num, record.id.lower(), self.number, *facts)

    def keep(self, entries: list[Entry]) -> None:
        names = Entry.__struct_fields__
        self._board.db.run_many(
            f"INSERT INTO imports (project, format, {', '.join(names)})"
            f" VALUES {marks(range(len(names) + 2))} ON CONFLICT (project, format, task)"
            f" DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in names[1:])}",
            [(self._board.project, self._format, *msgspec.structs.astuple(e)) for e in entries],
        )
