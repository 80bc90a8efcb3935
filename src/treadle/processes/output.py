"""From a program's bytes to lines in a log, in bounded time, memory and disk space."""

from collections import deque
from collections.abc import Callable

from treadle.processes.log import Log
from treadle.text import plural, storable

MAX_LINE_BYTES = 4_000_000
MAX_LOGGED_BYTES = 4_000_000
TAIL_CHARACTERS = 8_000


class Transcript:
    """What one launch adds to a log: its output up to a cap, and the end of it."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._room = MAX_LOGGED_BYTES
        self._left_out = 0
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
        if self._left_out:
            self._left_out += len(lines)
            return
        masked = storable(self.log.mask(lines))
        data = masked.encode()
        kept = data[: self._room].decode(errors="ignore")
        # What masking removed counts too, or the cap would not bound the time that it takes.
        self._room = max(self._room - max(len(data), len(lines)), 0)
        if kept:
            self.log.write_masked(kept)
        self._left_out = len(masked) - len(kept)
        if self._left_out:
            self.log.write("[treadle: the output is too long; only its end will follow]")

    def finish(self) -> str:
        """Log the end of any output beyond the cap, and return the tail."""
        tail = storable("".join(map(self.log.mask, self._recent)))[-TAIL_CHARACTERS:]
        if self._left_out:
            end = tail[-self._left_out :]
            left_out = plural(self._left_out - len(end), "character")
            self.log.write_masked(f"[treadle: {left_out} left out]\n{end}")
        return tail


class Stream:
    """One of a program's outputs, which reaches the transcript in whole lines."""

    def __init__(
        self, transcript: Transcript, on_line: Callable[[str], str | None] | None = None
    ) -> None:
        self._transcript = transcript
        self._masker = transcript.log.masker
        self._on_line = on_line
        self._line = bytearray()
        self._is_cut = False
        self._held = ""

    def feed(self, data: bytes) -> None:
        """Take the next bytes, which are far fewer than a line may have."""
        first, newline, rest = data.partition(b"\n")
        room = MAX_LINE_BYTES - len(self._line)
        self._line += first[:room]
        self._is_cut |= len(first) > room
        if newline:
            whole = rest.rfind(b"\n") + 1
            self._pass_on(self._take_line() + rest[:whole].decode(errors="replace"))
            self._line += rest[whole:]

    def close(self, *, is_cut: bool = False) -> None:
        """Pass on what is left. `is_cut` says that the program's later bytes were thrown away."""
        if self._line:
            self._is_cut |= is_cut
            self._pass_on(self._take_line())
        self._transcript.add(self._held)
        self._held = ""

    def _take_line(self) -> str:
        line = self._line.decode(errors="replace")
        if self._is_cut:
            line = self._masker.trim(line) + " [treadle: the rest of this line is left out]"
        self._line.clear()
        self._is_cut = False
        return line + "\n"

    def _pass_on(self, lines: str) -> None:
        if self._on_line:
            shown = (self._on_line(line.removesuffix("\r")) for line in lines[:-1].split("\n"))
            lines = "".join(text.removesuffix("\n") + "\n" for text in shown if text is not None)
        lines = self._held + lines
        settled = self._masker.settled(lines)
        self._held = lines[settled:]
        self._transcript.add(lines[:settled])
