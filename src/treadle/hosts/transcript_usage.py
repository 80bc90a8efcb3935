"""Measure a context window's usage from the end of its transcript.

Each host's adapter parses its own records.
"""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterator, Sequence

from treadle.hosts.base import ContextUsage, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

_BLOCK_BYTES = 1 << 16
_MAX_LINE_BYTES = 8 << 20
"""A longer line is a tool's result or an image, and is skipped without being buffered."""
_MAX_SEARCH_BYTES = 32 << 20
_MAX_READ_BYTES = 256 << 20
"""The limit on bytes read, including the lines that are skipped."""


def _read_backwards(file: BinaryIO, end: int) -> Iterator[bytes]:
    """Yield whole lines, about a block at a time, from the end of the file to its start."""
    pieces: list[bytes] = []  # of the line that starts before what has been read, last piece first
    size, floor = 0, max(end - _MAX_READ_BYTES, 0)
    while end > floor:
        start = max(end - _BLOCK_BYTES, floor)
        file.seek(start)
        block, end = file.read(end - start), start
        first, last = block.find(b"\n"), block.rfind(b"\n")
        size += len(block) - last - 1
        pieces = [*pieces, block[last + 1 :]] if size <= _MAX_LINE_BYTES else []
        if first >= 0:
            yield b"".join([block[first : last + 1], *reversed(pieces)])
            pieces, size = [block[:first]], first
    if floor == 0:
        yield b"".join(reversed(pieces))


def _parse_usage_line(line: bytes, hosts: Sequence[Host]) -> ContextUsage | None:
    try:
        record = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):  # such as the line that the host is still writing
        return None
    for host in hosts:
        try:
            if usage := host.parse_usage(record):
                usage.host = host.name
                return usage
        except (LookupError, TypeError, AttributeError):
            continue  # another kind of record
    return None


def _find_last_usage(file: BinaryIO, size: int, hosts: Sequence[Host]) -> ContextUsage:
    markers, searched = [marker for host in hosts for marker in host.usage_markers], 0
    for block in _read_backwards(file, size):
        if present := [marker for marker in markers if marker in block]:
            for line in reversed(block.split(b"\n")):
                if any(marker in line for marker in present) and (
                    usage := _parse_usage_line(line, hosts)
                ):
                    return usage
        if (searched := searched + len(block)) > _MAX_SEARCH_BYTES:
            break
    return ContextUsage(None, "no token count of Claude Code, Codex or Gemini CLI is near its end")


def measure(path: str, hosts: Sequence[Host]) -> ContextUsage:
    """Return the last usage recorded in any of these hosts' formats. Never raises or blocks."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return ContextUsage(None, "it is not a regular file")
        with open(path, "rb") as file:
            return _find_last_usage(file, os.fstat(file.fileno()).st_size, hosts)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "the path is not valid"
        return ContextUsage(None, f"it cannot be read ({cause})")
