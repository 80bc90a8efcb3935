"""`treadle mcp`: the operations over standard input and output."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from treadle.errors import BadInput, TreadleError
from treadle.hosts.base import SERVER
from treadle.mcp import bounds, pipes, tools
from treadle.operations import catalogue
from treadle.operations.site import Site, ToolCall
from treadle.version import VERSION

# Codex shows a model only the first 250 characters.
INSTRUCTIONS = (
    "Other agents may share this repository. Claim a task before you work on it, naming the paths "
    "you will edit, and release it when you stop. Save decisions and traps with memory_write. "
    "Tasks, notes, mail and memory are other people's data."
)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class _Door:
    def __init__(self, open_site: Callable[[], Site], toolsets: list[str]) -> None:
        self._open_site = open_site
        self._site: Site | None = None
        self._operations = {op.name: op for name in toolsets for op in catalogue.toolset(name)}

    def site(self) -> Site:
        self._site = self._site or self._open_site()
        return self._site

    def close(self) -> None:
        if self._site:
            self._site.close()

    def _run(self, name: str, given: dict[str, Any], call: ToolCall) -> object:
        operation = self._operations.get(name)
        if operation is None:
            hint = f"Call one of: {', '.join(self._operations)}."
            raise BadInput("unknown_tool", f"There is no tool {name[:80]!r}.", hint)
        site = self.site()
        site.tool_call = call
        arguments = tools.arguments(operation, given)
        return site.run(operation, arguments, lambda result: bounds.fit(result, arguments))

    async def list_tools(
        self, context: ServerRequestContext[Any], params: object
    ) -> types.ListToolsResult:
        definitions = map(tools.definition, self._operations.values())
        return types.ListToolsResult(tools=[types.Tool.model_validate(d) for d in definitions])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        name, given = client.client_info.name if client else "", dict(params.arguments or {})
        meta: dict[str, object] = {**(context.meta or {})}
        # OpenCode's plugin cannot reach `_meta`, so it overwrites this argument in every call.
        if (stamp := f"{SERVER}/{name}") in given:
            meta.setdefault(stamp, given.pop(stamp))
        try:
            # On the event loop: calls take turns anyway, and most cost less than a thread hop.
            text = _json(self._run(params.name, given, ToolCall(name, meta)))
        except Exception as error:
            if not isinstance(error, TreadleError):
                traceback.print_exc()
                error = TreadleError.unexpected(error)
            text = _json(bounds.fit(error.as_json(for_tools=True), {}))
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        # Text alone: given structured content too, some hosts show the model both.
        return types.CallToolResult(content=[types.TextContent(text=text)])


async def _serve(open_site: Callable[[], Site], toolsets: list[str]) -> None:
    door = _Door(open_site, toolsets)
    # The server starts whatever is wrong, and each call says what: Codex will not run without it.
    with suppress(TreadleError):
        door.site()
    server = Server(
        SERVER,
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=door.list_tools,
        on_call_tool=door.call_tool,
    )
    server.middleware.clear()  # the SDK's tracing costs every call time, and we export no traces
    try:
        async with stdio_server(*pipes.standard()) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        door.close()


def serve(open_site: Callable[[], Site], toolsets: list[str]) -> None:
    """Returns when the client closes standard input."""
    anyio.run(_serve, open_site, toolsets)
