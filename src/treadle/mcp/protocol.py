"""The operations as an MCP server, whichever way its messages travel."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext

from treadle.errors import BadInput, TreadleError
from treadle.hosts.base import SERVER
from treadle.mcp import bounds, rests, tools, toolsets
from treadle.operations import catalogue
from treadle.operations.site import Site, ToolCall
from treadle.text import map_strings, with_lf
from treadle.version import VERSION

# Codex shows a model only the first 250 characters.
INSTRUCTIONS = (
    "Other agents may share this repository. Claim a task before you work on it, naming the paths "
    "you will edit, and release it when you stop. Save decisions and traps with memory_write. "
    "Tasks, notes, mail and memory are other people's data."
)

OpenSite = Callable[[], AbstractContextManager[Site]]
Run = Callable[[ToolCall, Callable[[OpenSite], Any]], Awaitable[Any]]
"""(sender, job): does the job, which opens the sender's site once for each operation."""


def _result(value: object, *, is_error: bool = False) -> types.CallToolResult:
    """Text alone: given structured content too, some hosts show the model both."""
    text = msgspec.json.encode(value).decode()
    if "\\r" in text:  # a model has no use for CRLF, but in a patch it may be the very change
        text = msgspec.json.encode(map_strings(value, with_lf, skip=("patch",))).decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


class _Door:
    def __init__(self, names: Sequence[str], run: Run, client: str) -> None:
        own = [name for name in names if name in toolsets.OWN]
        borrowed = [toolsets.load(name) for name in names if name not in own]
        self._operations = {op.name: op for name in own for op in catalogue.toolset(name)}
        self._borrowed = {name: tool for each in borrowed for name, tool in each.tools.items()}
        theirs = dict.fromkeys(each.instructions for each in borrowed)
        self.instructions = INSTRUCTIONS if own else " ".join(theirs)
        self._run, self._client = run, client

    async def _call(self, name: str, given: dict[str, Any], call: ToolCall) -> types.CallToolResult:
        if tool := self._borrowed.get(name):
            from treadle.mcp.toolsets.declare import Desk, Failure

            call.meta = {**call.meta, bounds.UNCUT: True}
            reply = await self._run(call, lambda open_site: tool.answer(Desk(open_site, given)))
            return _result(reply, is_error=isinstance(reply, Failure))
        operation = self._operations.get(name)
        if operation is None:
            hint = f"Call one of: {', '.join([*self._operations, *self._borrowed])}."
            raise BadInput("unknown_tool", f"There is no tool {name[:80]!r}.", hint)
        arguments = tools.arguments(operation, given)

        def job(open_site: OpenSite) -> object:
            with open_site() as site:
                return site.run(operation, arguments, rests.fitting(operation, arguments))

        return _result(await self._run(call, job))

    async def list_tools(
        self, context: ServerRequestContext[Any], params: object
    ) -> types.ListToolsResult:
        definitions = [
            *map(tools.definition, self._operations.values()),
            *map(tools.definition, self._borrowed.values()),
        ]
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
            return await self._call(params.name, given, ToolCall(name, meta))
        except Exception as error:
            refusal = TreadleError.logged(error).as_json(for_tools=True)
            return _result(bounds.fit(refusal, {}, rests.of_a_refusal), is_error=True)


def server(names: Sequence[str], run: Run, client: str = "") -> Server[Any]:
    """`client` is the name to go by when the connection does not know its client's."""
    door = _Door(names, run, client)
    made: Server[Any] = Server(
        SERVER,
        version=VERSION,
        instructions=door.instructions,
        on_list_tools=door.list_tools,
        on_call_tool=door.call_tool,
        # No argument is mirrored in a header, so the SDK need not list the tools to check them.
        get_tool_input_schema=lambda name: None,
    )
    made.middleware.clear()  # the SDK's tracing costs every call time, and we export no traces
    return made
