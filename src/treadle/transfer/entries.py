"""What a task's source said of it at the last import, as a digest of each field."""

import struct
import zlib
from operator import itemgetter

import msgspec

from treadle.board import history
from treadle.board.fields import BY_NAME, empty_values
from treadle.board.model import Task
from treadle.transfer.records import TaskRecord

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
"""Every stored text of digests has the first twelve. It ends before later fields that are empty,
so a task that lacks a new field has the digests that it had before the field existed."""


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
        now = field_digests(task, "")
        fields = self.digests() | {name: now[name] for name in STATE_FIELDS}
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
    return digest_value([fields, history.encode(list(record.past))])
