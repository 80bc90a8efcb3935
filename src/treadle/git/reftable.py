"""Looking up one ref in git's reftable format, for hooks, which cannot afford to start git."""

from __future__ import annotations

import os
from collections.abc import Iterator

_DELETED, _PEELED, _SYMBOLIC = 0, 2, 3


def _varint(block: bytes, at: int) -> tuple[int, int]:
    """The number at this offset, and the offset after it."""
    value = block[at] & 0x7F
    while block[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | block[at] & 0x7F
    return value, at + 1


def _records(block: bytes, id_bytes: int) -> Iterator[tuple[bytes, str]]:
    """Each name in a ref block, with the text that a loose ref would hold."""
    name, at, end = b"", 0, len(block) - 2 - 3 * int.from_bytes(block[-2:])
    while at < end:
        shared, at = _varint(block, at)
        packed, at = _varint(block, at)
        length, kind = divmod(packed, 8)
        name = name[:shared] + block[at : at + length]
        _, at = _varint(block, at + length)
        if kind == _SYMBOLIC:
            length, at = _varint(block, at)
            yield name, f"ref: {os.fsdecode(block[at : at + length])}"
        else:
            length = {_DELETED: 0, _PEELED: 2 * id_bytes}.get(kind, id_bytes)
            yield name, block[at : at + min(length, id_bytes)].hex()
        at += length


def _find(path: str, name: bytes) -> str | None:
    """None if this table does not mention the ref; empty if it deletes it."""
    with open(path, "rb") as file:
        header = file.read(28)
        block_size, is_v1 = int.from_bytes(header[5:8]), header[4] == 1
        id_bytes = 32 if header[24:] == b"s256" else 20
        start, at, block = 0, 24 if is_v1 else 28, b""  # the first block's size counts the header
        while True:
            file.seek(at)
            kind, size = file.read(1), int.from_bytes(file.read(3))
            if kind != b"r" or start + size <= at + 4:
                break
            following = file.read(start + size - at - 4)
            if next(_records(following, id_bytes), (b"",))[0] > name:
                break
            block, is_padded = following, file.read(1) == b"\0"
            start = at = start + (max(block_size, size) if is_padded else size)
    return next((value for each, value in _records(block, id_bytes) if each == name), None)


def read(git_dir: str, name: str) -> str:
    """What the ref's file would hold in the usual format. Empty if there is no such ref."""
    folder = os.path.join(git_dir, "reftable")
    for _ in range(3):  # git may compact the tables as we read
        try:
            with open(os.path.join(folder, "tables.list"), "rb") as file:
                tables = os.fsdecode(file.read()).split()
            found = (_find(os.path.join(folder, each), os.fsencode(name)) for each in tables[::-1])
            return next((value for value in found if value is not None), "")
        except (OSError, IndexError):
            continue
    return ""
