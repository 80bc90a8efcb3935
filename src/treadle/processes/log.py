"""A run's log, which never holds a secret, and writing a program's output to it.

Output is logged in whole lines, in bounded time, memory and disk space.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable

from treadle.processes.masking import Masker
from treadle.util import files
from treadle.util.text import escape_surrogates, plural

MAX_LINE_BYTES = 4_000_000
MAX_LOGGED_BYTES = 4_000_000
TAIL_CHARACTERS = 8_000


def append(path: str, data: bytes) -> None:
    """Append to a private file. It is opened each time, so nothing needs flushing."""
    with open(path, "ab", opener=files.private_opener) as file:
        file.write(data)


class Log:
    """An append-only text file (0600) that `treadle run logs --follow` tails."""

    def __init__(self, path: str, secrets: Iterable[str] = ()) -> None:
        self.path = os.path.abspath(path)
        self.masker = Masker(secrets)
        self._lock = threading.Lock()
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        append(self.path, b"")

    def write(self, text: str) -> None:
        """Add one or more whole lines, masked."""
        self.write_masked(self.mask(text))

    def write_masked(self, text: str) -> None:
        """Add lines that are already masked."""
        with self._lock:
            append(self.path, escape_surrogates(text.removesuffix("\n") + "\n").encode())

    def mask(self, text: str) -> str:
        """Return the text with a marker in place of each secret, and of any other credential."""
        return self.masker.mask(text)


class LaunchLog:
    """One launch's part of a log: its output up to a limit, and then its tail."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._bytes_left = MAX_LOGGED_BYTES
        self._omitted = 0
        # Whole pieces, masked only when needed: a slice might begin in the middle of a secret.
        self._recent: deque[str] = deque()
        self._recent_size = 0

    def add(self, lines: str) -> None:
        if not lines:
            return
        self._recent.append(lines)
        self._recent_size += len(lines)
        while self._recent_size - len(self._recent[0]) >= TAIL_CHARACTERS:
            self._recent_size -= len(self._recent.popleft())
        if self._omitted:
            self._omitted += len(lines)
            return
        masked = escape_surrogates(self.log.mask(lines))
        data = masked.encode()
        kept = data[: self._bytes_left].decode(errors="ignore")
        # What masking removed counts too, or the cap would not bound the time that it takes.
        self._bytes_left = max(self._bytes_left - max(len(data), len(lines)), 0)
        if kept:
            self.log.write_masked(kept)
        self._omitted = len(masked) - len(kept)
        if self._omitted:
            self.log.write("[treadle: the output is too long; only its end will follow]")

    def finish(self) -> str:
        """Log the end of any output beyond the cap, and return the tail."""
        tail = escape_surrogates("".join(map(self.log.mask, self._recent)))[-TAIL_CHARACTERS:]
        if self._omitted:
            end = tail[-self._omitted :]
            left_out = plural(self._omitted - len(end), "character")
            self.log.write_masked(f"[treadle: {left_out} left out]\n{end}")
        return tail


class OutputStream:
    """One of a program's outputs, which is passed to the log in whole lines."""

    def __init__(
        self, launch_log: LaunchLog, on_line: Callable[[str], str | None] | None = None
    ) -> None:
        self._launch_log = launch_log
        self._masker = launch_log.log.masker
        self._on_line = on_line
        self._line = bytearray()
        self._is_cut = False
        self._pending = ""

    def feed(self, data: bytes) -> None:
        """Take the next chunk, which must be far smaller than `MAX_LINE_BYTES`."""
        first, newline, rest = data.partition(b"\n")
        room = MAX_LINE_BYTES - len(self._line)
        self._line += first[:room]
        self._is_cut |= len(first) > room
        if newline:
            whole = rest.rfind(b"\n") + 1
            self._emit(self._take_line() + rest[:whole].decode(errors="replace"))
            self._line += rest[whole:]

    def close(self, *, is_cut: bool = False) -> None:
        """Log what is left. `is_cut` means that the program's later bytes were discarded."""
        if self._line:
            self._is_cut |= is_cut
            self._emit(self._take_line())
        self._launch_log.add(self._pending)
        self._pending = ""

    def _take_line(self) -> str:
        line = self._line.decode(errors="replace")
        if self._is_cut:
            line = self._masker.trim(line) + " [treadle: the rest of this line is left out]"
        self._line.clear()
        self._is_cut = False
        return line + "\n"

    def _emit(self, lines: str) -> None:
        if self._on_line:
            shown = (self._on_line(line.removesuffix("\r")) for line in lines[:-1].split("\n"))
            lines = "".join(text.removesuffix("\n") + "\n" for text in shown if text is not None)
        lines = self._pending + lines
        safe_length = self._masker.safe_length(lines)
        self._pending = lines[safe_length:]
        self._launch_log.add(lines[:safe_length])
