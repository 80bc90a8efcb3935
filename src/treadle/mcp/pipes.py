"""Standard input and output on the event loop.

The SDK's own hand each line to a thread and back, which adds about a quarter to a short call.
"""

import os
import stat
import sys
from collections.abc import AsyncIterator

import anyio


class _Pipe(anyio.AsyncFile[str]):
    """Takes a standard descriptor over, so that no child or stray print can reach the wire."""

    def __init__(self, descriptor: int, stand_in: int) -> None:
        self._wire = os.dup(descriptor)
        os.dup2(stand_in, descriptor)
        os.set_blocking(self._wire, False)

    async def __aiter__(self) -> AsyncIterator[str]:
        pending = bytearray()
        while True:
            await anyio.wait_readable(self._wire)
            try:
                chunk = os.read(self._wire, 65_536)
            except BlockingIOError:
                continue
            except ConnectionResetError:  # a socket's way of ending
                chunk = b""
            pending += chunk if chunk or not pending else b"\n"
            if b"\n" in chunk or not chunk:
                *lines, pending = pending.split(b"\n")
                for line in lines:
                    yield line.decode(errors="replace")
            if not chunk:
                return

    async def write(self, b: str) -> int:
        unsent = memoryview(b.encode())
        while unsent:
            try:
                unsent = unsent[os.write(self._wire, unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._wire)
        return len(b)

    async def flush(self) -> None:
        pass


def standard() -> tuple[anyio.AsyncFile[str] | None, anyio.AsyncFile[str] | None]:
    """Input and output; or None for the SDK's own, where they cannot be waited on."""
    modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
    if sys.platform == "win32" or not all(stat.S_ISFIFO(m) or stat.S_ISSOCK(m) for m in modes):
        return None, None
    with open(os.devnull, "rb") as nothing:
        return _Pipe(0, nothing.fileno()), _Pipe(1, 2)
