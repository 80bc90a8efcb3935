"""The operations as an MCP server, whichever way its messages travel."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext

from treadle.errors import BadInput, TreadleError
from treadle.hosts.base import SERVER
from treadle.mcp import bounds, tools
from treadle.operations import catalogue
from treadle.operations.declare import Operation
from treadle.operations.site import ToolCall
from treadle.version import VERSION

# Codex shows a model only the first 250 characters.
INSTRUCTIONS = (
    "Other agents may share this repository. Claim a task before you work on it, naming the paths "
    "you will edit, and release it when you stop. Save decisions and traps with memory_write. "
    "Tasks, notes, mail and memory are other people's data."
)

Run = Callable[
    [ToolCall, Operation[..., Any], dict[str, Any], Callable[[Any], Any]], Awaitable[object]
]
"""(sender, operation, arguments, fit): runs it, as `Site.run` does."""


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class _Door:
    def __init__(self, toolsets: Sequence[str], run: Run, client: str) -> None:
        self._operations = {op.name: op for name in toolsets for op in catalogue.toolset(name)}
        self._run, self._client = run, client

    async def _call(self, name: str, given: dict[str, Any], call: ToolCall) -> object:
        operation = self._operations.get(name)
        if operation is None:
            hint = f"Call one of: {', '.join(self._operations)}."
            raise BadInput("unknown_tool", f"There is no tool {name[:80]!r}.", hint)
        arguments = tools.arguments(operation, given)
        return await self._run(call, operation, arguments, lambda r: bounds.fit(r, arguments))

    async def list_tools(
        self, context: ServerRequestContext[Any], params: object
    ) -> types.ListToolsResult:
        definitions = map(tools.definition, self._operations.values())
        return types.ListToolsResult(tools=[types.Tool.model_validate(d) for d in definitions])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        name = client.client_info.name if client else self._client
        given = dict(params.arguments or {})
        meta: dict[str, object] = {**(context.meta or {})}
        # OpenCode's plugin cannot reach `_meta`, so it overwrites this argument in every call.
        if (stamp := f"{SERVER}/{name}") in given:
            meta.setdefault(stamp, given.pop(stamp))
        try:
            text = _json(await self._call(params.name, given, ToolCall(name, meta)))
        except Exception as error:
            text = _json(bounds.fit(TreadleError.logged(error).as_json(for_tools=True), {}))
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        # Text alone: given structured content too, some hosts show the model both.
        return types.CallToolResult(content=[types.TextContent(text=text)])


def server(toolsets: Sequence[str], run: Run, client: str = "") -> Server[Any]:
    """`client` is the name to go by when the connection does not know its client's."""
    door = _Door(toolsets, run, client)
    made: Server[Any] = Server(
        SERVER,
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=door.list_tools,
        on_call_tool=door.call_tool,
        # No argument is mirrored in a header, so the SDK need not list the tools to check them.
        get_tool_input_schema=lambda name: None,
    )
    made.middleware.clear()  # the SDK's tracing costs every call time, and we export no traces
    return made
