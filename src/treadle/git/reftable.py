"""Look up one ref in git's reftable format, for hooks, which cannot afford to run git."""

from __future__ import annotations

import os
from collections.abc import Iterator

_DELETED, _PEELED, _SYMBOLIC = 0, 2, 3


def _read_varint(block: bytes, offset: int) -> tuple[int, int]:
    """Return the variable-length integer at `offset`, and the offset after it."""
    value = block[offset] & 0x7F
    while block[offset] & 0x80:
        offset += 1
        value = (value + 1) << 7 | block[offset] & 0x7F
    return value, offset + 1


def _read_records(block: bytes, id_bytes: int) -> Iterator[tuple[bytes, str]]:
    """Yield each name in a ref block, with the text that a loose ref would hold."""
    name, offset, end = b"", 0, len(block) - 2 - 3 * int.from_bytes(block[-2:])
    while offset < end:
        shared, offset = _read_varint(block, offset)
        packed, offset = _read_varint(block, offset)
        length, kind = divmod(packed, 8)
        name = name[:shared] + block[offset : offset + length]
        _, offset = _read_varint(block, offset + length)
        if kind == _SYMBOLIC:
            length, offset = _read_varint(block, offset)
            yield name, f"ref: {os.fsdecode(block[offset : offset + length])}"
        else:
            length = {_DELETED: 0, _PEELED: 2 * id_bytes}.get(kind, id_bytes)
            yield name, block[offset : offset + min(length, id_bytes)].hex()
        offset += length


def _find_in_table(path: str, name: bytes) -> str | None:
    """Return a ref's value in one table: None if it is absent, empty if it is deleted."""
    with open(path, "rb") as file:
        header = file.read(28)
        block_size, is_v1 = int.from_bytes(header[5:8]), header[4] == 1
        id_bytes = 32 if header[24:] == b"s256" else 20
        # The first block's size counts the header.
        start, offset, block = 0, 24 if is_v1 else 28, b""
        while True:
            file.seek(offset)
            kind, size = file.read(1), int.from_bytes(file.read(3))
            if kind != b"r" or start + size <= offset + 4:
                break
            following = file.read(start + size - offset - 4)
            if next(_read_records(following, id_bytes), (b"",))[0] > name:
                break
            block, is_padded = following, file.read(1) == b"\0"
            start = offset = start + (max(block_size, size) if is_padded else size)
    return next((value for key, value in _read_records(block, id_bytes) if key == name), None)


def read_ref(git_dir: str, name: str) -> str:
    """Return the text that a loose ref would hold; empty if there is no such ref."""
    folder = os.path.join(git_dir, "reftable")
    for _ in range(3):  # git may compact the tables as we read
        try:
            with open(os.path.join(folder, "tables.list"), "rb") as file:
                tables = os.fsdecode(file.read()).split()
            values = (
                _find_in_table(os.path.join(folder, table), os.fsencode(name))
                for table in tables[::-1]
            )
            return next((value for value in values if value is not None), "")
        except (OSError, IndexError):
            continue
    return ""
