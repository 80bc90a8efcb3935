"""Standard output and error, which discard what is written once their reader has gone.

So a closed pipe interrupts no work, and the exit status still says how that work ended.
"""

import errno
import io
import os
import sys
from typing import Any, TextIO

_READER_GONE = (errno.EPIPE, errno.EINVAL if sys.platform == "win32" else errno.ECONNRESET)
_without_reader: set[int] = set()


def _discard(descriptor: int) -> None:
    """Point a descriptor at the null device, also for the programs that inherit it."""
    _without_reader.add(descriptor)
    null = os.open(os.devnull, os.O_WRONLY)
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
    os.set_inheritable(descriptor, True)


class _Output(io.FileIO):
    """A descriptor whose writes succeed even if nobody reads them."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            _discard(self.fileno())
            return len(data)


def _reopen(stream: TextIO | None, descriptor: int) -> TextIO:
    if stream is None:  # closed before the start, as by `2>&-`
        _discard(descriptor)
    elif isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="replace")
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Output(descriptor, "w", closefd=False)),
        stream.encoding if stream else "utf-8",
        errors="replace",
        line_buffering=descriptor == 2 or getattr(stream, "write_through", False),
    )


def prepare() -> None:
    """Make both streams survive a closed pipe, and replace characters that they cannot encode."""
    sys.stdout, sys.stderr = _reopen(sys.stdout, 1), _reopen(sys.stderr, 2)


def has_reader() -> bool:
    """Return whether standard output is still read. A command that only follows ends if not."""
    if sys.platform != "win32":  # there, only a failed write shows it
        import select

        poll = select.poll()
        poll.register(1, select.POLLERR | select.POLLHUP)
        if any(events & (select.POLLERR | select.POLLHUP) for _, events in poll.poll(0)):
            return False
    return 1 not in _without_reader
