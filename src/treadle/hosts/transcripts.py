"""How full a context is, read from the end of its transcript. Each host knows its own records."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterator, Sequence

from treadle.hosts.base import Host, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

_BLOCK = 1 << 16
_LONGEST_LINE = 8 << 20
"""A longer one is a tool's result or a picture, and is passed over without being kept."""
_MOST_SEARCHED = 32 << 20
_MOST_READ = 256 << 20
"""With the lines that are passed over."""


def _runs_of_lines(file: BinaryIO, end: int) -> Iterator[bytes]:
    """Whole lines, a block or so at a time, from the last to the first."""
    pieces: list[bytes] = []  # of the line that starts before what has been read, last piece first
    size, floor = 0, max(end - _MOST_READ, 0)
    while end > floor:
        start = max(end - _BLOCK, floor)
        file.seek(start)
        block, end = file.read(end - start), start
        first, last = block.find(b"\n"), block.rfind(b"\n")
        size += len(block) - last - 1
        pieces = [*pieces, block[last + 1 :]] if size <= _LONGEST_LINE else []
        if first >= 0:
            yield b"".join([block[first : last + 1], *reversed(pieces)])
            pieces, size = [block[:first]], first
    if floor == 0:
        yield b"".join(reversed(pieces))


def _of_line(line: bytes, hosts: Sequence[Host]) -> Usage | None:
    try:
        record = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):  # such as the line that the host is still writing
        return None
    for host in hosts:
        try:
            if usage := host.usage(record):
                usage.host = host.name
                return usage
        except (LookupError, TypeError, AttributeError):
            continue  # another kind of record
    return None


def _search(file: BinaryIO, size: int, hosts: Sequence[Host]) -> Usage:
    marks, searched = [mark for host in hosts for mark in host.usage_marks], 0
    for run in _runs_of_lines(file, size):
        if present := [mark for mark in marks if mark in run]:
            for line in reversed(run.split(b"\n")):
                if any(mark in line for mark in present) and (usage := _of_line(line, hosts)):
                    return usage
        if (searched := searched + len(run)) > _MOST_SEARCHED:
            break
    return Usage(None, "no token count of Claude Code, Codex or Gemini CLI is near its end")


def measure(path: str, hosts: Sequence[Host]) -> Usage:
    """The last word on it in the format of any of these hosts. It never raises, and never waits."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return Usage(None, "it is not a regular file")
        with open(path, "rb") as file:
            return _search(file, os.fstat(file.fileno()).st_size, hosts)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "that is no path"
        return Usage(None, f"it cannot be read ({cause})")
