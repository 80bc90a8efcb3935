"""Standard input and output on the event loop.

The SDK's own hand each line to a thread and back, which adds about a quarter to a short call.
"""

import os
import stat
import sys
from collections.abc import AsyncIterator

import anyio


class _AsyncPipe(anyio.AsyncFile[str]):
    """A standard descriptor, read or written on the event loop.

    The SDK's own streams hand each line to a thread and back, which adds about a quarter to a short
    call. The descriptor is taken over, so that no child process or stray print can reach the
    client.
    """

    def __init__(self, descriptor: int, replacement: int) -> None:
        self._descriptor = os.dup(descriptor)
        os.dup2(replacement, descriptor)
        os.set_blocking(self._descriptor, False)

    async def __aiter__(self) -> AsyncIterator[str]:
        pending = bytearray()
        while True:
            await anyio.wait_readable(self._descriptor)
            try:
                chunk = os.read(self._descriptor, 65_536)
            except BlockingIOError:
                continue
            except ConnectionResetError:  # end of input, on a socket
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
                unsent = unsent[os.write(self._descriptor, unsent) :]
            except BlockingIOError:
                await anyio.wait_writable(self._descriptor)
        return len(b)

    async def flush(self) -> None:
        pass


def _open_standard_streams() -> tuple[anyio.AsyncFile[str] | None, anyio.AsyncFile[str] | None]:
    """Return standard input and output as asynchronous files.

    Where they cannot be waited on, both are None, and the SDK uses its own.
    """
    modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
    if sys.platform == "win32" or not all(stat.S_ISFIFO(m) or stat.S_ISSOCK(m) for m in modes):
        return None, None
    with open(os.devnull, "rb") as devnull:
        return _AsyncPipe(0, devnull.fileno()), _AsyncPipe(1, 2)
