"""The MCP server's request handlers, which both transports share."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext

from treadle.errors import BadInput, TreadleError
from treadle.hosts.base import MCP_SERVER_NAME
from treadle.mcp import compat, continuation, tools, truncation
from treadle.operations import registry
from treadle.operations.core.executor import Executor
from treadle.request.context import ToolCall
from treadle.util.text import map_strings, normalize_newlines
from treadle.version import VERSION

# Codex shows a model only the first 250 characters.
INSTRUCTIONS = (
    "Other agents may share this repository. Claim a task before you work on it, naming the paths "
    "you will edit, and release it when you stop. Save decisions and traps with memory_write. "
    "Tasks, notes, mail and memory are other people's data."
)

OpenExecutor = Callable[[], AbstractContextManager[Executor]]
JobRunner = Callable[[ToolCall, Callable[[OpenExecutor], Any]], Awaitable[Any]]
"""A function of (tool call, job) that runs the job.

The job opens the caller's executor once for each operation.
"""


def _build_result(value: object, *, is_error: bool = False) -> types.CallToolResult:
    """Encode a value as a tool result with text content only.

    If it also had structured content, some hosts would show the model both.
    """
    text = msgspec.json.encode(value).decode()
    if "\\r" in text:  # drop CRs, except in a patch, where they may be the change itself
        text = msgspec.json.encode(map_strings(value, normalize_newlines, skip=("patch",))).decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


class _ToolHandlers:
    """The handlers of `tools/list` and `tools/call` for the chosen toolsets."""

    def __init__(self, names: Sequence[str], run: JobRunner, client: str) -> None:
        native = [name for name in names if name in compat.NATIVE_TOOLSETS]
        compat_toolsets = [compat.load_toolset(name) for name in names if name not in native]
        self._operations = {op.name: op for name in native for op in registry.toolset(name)}
        self._compat_tools = {
            name: tool for toolset in compat_toolsets for name, tool in toolset.tools.items()
        }
        compat_instructions = dict.fromkeys(toolset.instructions for toolset in compat_toolsets)
        self.instructions = INSTRUCTIONS if native else " ".join(compat_instructions)
        self._run_job, self._default_client_name = run, client

    async def _dispatch(
        self, name: str, raw_arguments: dict[str, Any], call: ToolCall
    ) -> types.CallToolResult:
        """Run the compatibility tool or the operation that has this name."""
        if tool := self._compat_tools.get(name):
            from treadle.mcp.compat.declare import ErrorReply, ToolContext

            call.meta = {**call.meta, truncation.NO_TRUNCATION: True}
            reply = await self._run_job(
                call, lambda open_executor: tool.run(ToolContext(open_executor, raw_arguments))
            )
            return _build_result(reply, is_error=isinstance(reply, ErrorReply))
        operation = self._operations.get(name)
        if operation is None:
            hint = f"Call one of: {', '.join([*self._operations, *self._compat_tools])}."
            raise BadInput("unknown_tool", f"There is no tool {name[:80]!r}.", hint)
        arguments = tools.normalize_arguments(operation, raw_arguments)

        def job(open_executor: OpenExecutor) -> object:
            with open_executor() as executor:
                return executor.run(
                    operation, arguments, continuation.truncator(operation, arguments)
                )

        return _build_result(await self._run_job(call, job))

    async def list_tools(
        self, context: ServerRequestContext[Any], params: object
    ) -> types.ListToolsResult:
        definitions = [
            *map(tools.build_definition, self._operations.values()),
            *map(tools.build_definition, self._compat_tools.values()),
        ]
        return types.ListToolsResult(tools=[types.Tool.model_validate(d) for d in definitions])

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        """Run a tool, and return any error as a result with `isError`."""
        client = context.session.client_params
        name = client.client_info.name if client else self._default_client_name
        raw_arguments = dict(params.arguments or {})
        meta: dict[str, object] = {**(context.meta or {})}
        # OpenCode's plugin cannot set `_meta`, so it sets this argument in every call instead.
        if (meta_key := f"{MCP_SERVER_NAME}/{name}") in raw_arguments:
            meta.setdefault(meta_key, raw_arguments.pop(meta_key))
        try:
            return await self._dispatch(params.name, raw_arguments, ToolCall(name, meta))
        except Exception as error:
            error_reply = TreadleError.log_and_convert(error).as_json(for_tools=True)
            return _build_result(
                truncation.truncate(error_reply, {}, continuation.error_hint), is_error=True
            )


def build_server(names: Sequence[str], run: JobRunner, client: str = "") -> Server[Any]:
    """Build an MCP server that offers the named toolsets.

    `client` is the client's name, for a connection that does not know it.
    """
    handlers = _ToolHandlers(names, run, client)
    mcp_server: Server[Any] = Server(
        MCP_SERVER_NAME,
        version=VERSION,
        instructions=handlers.instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        # No argument is mirrored in a header, so the SDK need not list the tools to check them.
        get_tool_input_schema=lambda name: None,
    )
    mcp_server.middleware.clear()  # the SDK's tracing slows every call, and we export no traces
    return mcp_server
