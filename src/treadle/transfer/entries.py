"""What a task's source said of it at the last import, as a digest of each field."""

import struct
import zlib
from operator import itemgetter

import msgspec

from treadle.board import history
from treadle.board.fields import BY_NAME, empty_values
from treadle.board.model import Task
from treadle.transfer.records import Record

FIELDS = (
    *("title", "body", "status", "assignee", "priority", "labels", "parent", "after"),
    *BY_NAME,
)
STATE = frozenset(("status", "assignee"))
"""These two change together or not at all."""
_WIDTH = 8
_CHECKSUMS, _in_order = struct.Struct(f">{len(FIELDS)}I"), itemgetter(*FIELDS)
_encode = msgspec.json.Encoder().encode
_MIN_LENGTH = 12 * _WIDTH
"""Every stored text of digests has the first twelve. It ends before later fields that are empty,
so a task that lacks a new field has the digests that it had before the field existed."""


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
    source: int | None = None
    """Shared by the records that came in the same files."""
    gone: int | None = None
    """When its source had deleted it, at the latest."""

    def digest(self, name: str) -> str:
        at = FIELDS.index(name) * _WIDTH
        return _padded(self.fields)[at : at + _WIDTH]

    def digests(self) -> dict[str, str]:
        return _by_name(self.fields)

    def with_state_of(self, task: Task) -> "Entry":
        now = digests(task, "")
        fields = self.digests() | {name: now[name] for name in STATE}
        return msgspec.structs.replace(self, fields=_trimmed("".join(fields.values())))


def digest(value: object) -> str:
    return f"{zlib.crc32(_encode(value)):08x}"


_EMPTY = "".join(digest(empty_values().get(name)) for name in FIELDS)


def _trimmed(fields: str) -> str:
    """Remove the digests of the empty fields at the end, down to `_MIN_LENGTH`."""
    end = len(fields)
    while end > _MIN_LENGTH and fields[end - _WIDTH : end] == _EMPTY[end - _WIDTH : end]:
        end -= _WIDTH
    return fields[:end]


def _padded(fields: str) -> str:
    """Restore the digests that `_trimmed` removed."""
    return fields + _EMPTY[len(fields) :] if len(fields) >= _MIN_LENGTH else fields


def fields_of(task: Task, body: str) -> str:
    """A holder goes by its handle, as `hub move` may give it another id."""
    values = task.state() | {"body": body, "assignee": task.holder and task.holder.handle.lower()}
    return _trimmed(_CHECKSUMS.pack(*map(zlib.crc32, map(_encode, _in_order(values)))).hex())


def _by_name(fields: str) -> dict[str, str]:
    fields = _padded(fields)
    return {name: fields[at * _WIDTH : (at + 1) * _WIDTH] for at, name in enumerate(FIELDS)}


def digests(task: Task, body: str) -> dict[str, str]:
    return _by_name(fields_of(task, body))


def version(record: Record, fields: str) -> str:
    return digest([fields, history.packed(list(record.past))])
