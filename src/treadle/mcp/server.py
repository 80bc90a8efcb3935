"""`treadle mcp`: the operations over standard input and output."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from treadle.errors import TreadleError
from treadle.mcp import pipes, protocol
from treadle.operations.site import Site, ToolCall


class _Runner:
    def __init__(self, open_site: Callable[[], Site]) -> None:
        self._open_site = open_site
        self._site: Site | None = None

    def site(self) -> Site:
        self._site = self._site or self._open_site()
        return self._site

    def close(self) -> None:
        if self._site:
            self._site.close()

    async def run(self, call: ToolCall, job: Callable[[protocol.OpenSite], Any]) -> Any:
        """On the event loop: calls take turns anyway, and most cost less than a thread hop."""

        def open_site() -> nullcontext[Site]:
            site = self.site()
            site.tool_call = call
            return nullcontext(site)

        return job(open_site)


async def _serve(open_site: Callable[[], Site], toolsets: list[str]) -> None:
    runner = _Runner(open_site)
    # The server starts whatever is wrong, and each call says what: Codex will not run without it.
    with suppress(TreadleError):
        runner.site()
    server = protocol.server(toolsets, runner.run)
    try:
        async with stdio_server(*pipes.standard()) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        runner.close()


def serve(open_site: Callable[[], Site], toolsets: list[str]) -> None:
    """Returns when the client closes standard input."""
    anyio.run(_serve, open_site, toolsets)
