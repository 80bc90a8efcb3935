"""`treadle mcp`: the MCP server over standard input and output."""

import os
import stat
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext, suppress
from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.stdio import stdio_server

from treadle.errors import TreadleError
from treadle.mcp import handlers
from treadle.mcp.compat import NATIVE_TOOLSETS
from treadle.operations.core.executor import Executor
from treadle.request.context import ToolCall
from treadle.request.mcp_clients import ServerRegistration
from treadle.util.parsing import get_table


class _AsyncPipe(anyio.AsyncFile[str]):
    """A standard descriptor, read or written on the event loop.

    The SDK's own streams hand each line to a thread and back, which adds about a quarter to a short
    call. The original descriptor is redirected, so that no child process or stray print can reach
    the client.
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


class _StdioRunner:
    """The runner of one client's tool calls, on an executor that is opened on first use."""

    def __init__(self, open_executor: Callable[[], Executor], *, is_main: bool) -> None:
        self._open_executor, self._is_main = open_executor, is_main
        self._executor: Executor | None = None
        self._registration: ServerRegistration | None = None

    def get_executor(self) -> Executor:
        """Return the executor, creating it and the server's registration on first use."""
        if self._executor is None:
            executor = self._executor = self._open_executor()
            self._registration = ServerRegistration(
                executor.home, executor.folder, executor.handle, is_main=self._is_main
            )
        return self._executor

    async def register(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        """Renew the client's registration, as middleware, from its first message on.

        It does not wait for a tool call, since the agent may use only the shell.
        """
        client = ctx.session.client_params
        name = (
            client.client_info.name if client else get_table(ctx.params, "clientInfo").get("name")
        )
        if self._registration and (isinstance(name, str) or ctx.method.startswith("tools/")):
            self._registration.renew(name or "")
        return await call_next(ctx)

    def close(self) -> None:
        if self._registration:
            self._registration.close()
        if self._executor:
            self._executor.close()

    async def run(self, call: ToolCall, job: Callable[[handlers.OpenExecutor], Any]) -> Any:
        """Run a tool call's job on the event loop.

        Calls run one at a time anyway, and most cost less than a switch of threads.
        """

        def open_executor() -> nullcontext[Executor]:
            executor = self.get_executor()
            executor.tool_call = call
            return nullcontext(executor)

        return job(open_executor)


async def _serve(
    open_executor: Callable[[], Executor], toolsets: list[str], has_shell: bool
) -> None:
    runner = _StdioRunner(open_executor, is_main=not set(NATIVE_TOOLSETS).isdisjoint(toolsets))
    # Start despite any error, which each call then reports: Codex will not run without the server.
    with suppress(TreadleError):
        runner.get_executor()
    server = handlers.build_server(toolsets, runner.run)
    if has_shell:
        server.middleware.append(runner.register)
    try:
        async with stdio_server(*_open_standard_streams()) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    except* (BrokenPipeError, ConnectionResetError):
        pass  # the client has gone, and a call is never interrupted by the write of a reply
    finally:
        runner.close()


def serve(open_executor: Callable[[], Executor], toolsets: list[str], *, has_shell: bool) -> None:
    """Serve until the input ends, or the client stops reading.

    With `has_shell`, shell commands that the client runs are attributed to this session's agent.
    """
    anyio.run(_serve, open_executor, toolsets, has_shell)
