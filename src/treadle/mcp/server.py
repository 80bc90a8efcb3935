"""`treadle mcp`: the operations over standard input and output."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import anyio
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.stdio import stdio_server

from treadle.errors import TreadleError
from treadle.mcp import pipes, protocol
from treadle.operations.identity import Registration
from treadle.operations.site import Site, ToolCall
from treadle.parsing import table


class _Runner:
    def __init__(self, open_site: Callable[[], Site], *, is_main: bool) -> None:
        self._open_site, self._is_main = open_site, is_main
        self._site: Site | None = None
        self._registration: Registration | None = None

    def site(self) -> Site:
        if self._site is None:
            site = self._site = self._open_site()
            self._registration = Registration(
                site.home, site.folder, site.handle, is_main=self._is_main
            )
        return self._site

    async def register(self, ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
        """From the client's first message on, since its agent may use the shell and no tool."""
        known = ctx.session.client_params
        name = known.client_info.name if known else table(ctx.params, "clientInfo").get("name")
        if self._registration and (isinstance(name, str) or ctx.method.startswith("tools/")):
            self._registration.renew(name or "")
        return await call_next(ctx)

    def close(self) -> None:
        if self._registration:
            self._registration.close()
        if self._site:
            self._site.close()

    async def run(self, call: ToolCall, job: Callable[[protocol.OpenSite], Any]) -> Any:
        """On the event loop: calls take turns anyway, and most cost less than a thread hop."""

        def open_site() -> nullcontext[Site]:
            site = self.site()
            site.tool_call = call
            return nullcontext(site)

        return job(open_site)


async def _serve(open_site: Callable[[], Site], toolsets: list[str], has_shell: bool) -> None:
    runner = _Runner(open_site, is_main=not {"treadle", "all"}.isdisjoint(toolsets))
    # The server starts whatever is wrong, and each call says what: Codex will not run without it.
    with suppress(TreadleError):
        runner.site()
    server = protocol.server(toolsets, runner.run)
    if has_shell:
        server.middleware.append(runner.register)
    try:
        async with stdio_server(*pipes.standard()) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        runner.close()


def serve(open_site: Callable[[], Site], toolsets: list[str], *, has_shell: bool) -> None:
    """Serve until the input ends. With `has_shell`, the client's commands are the agent's."""
    anyio.run(_serve, open_site, toolsets, has_shell)
