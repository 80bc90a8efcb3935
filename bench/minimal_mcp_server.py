"""A minimal MCP server on the SDK that Treadle uses, for `peer.py` to compare with."""

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[types.Tool(name="whoami", input_schema={"type": "object"})])


async def call_tool(context: object, params: object) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text="You")])


async def serve() -> None:
    server = Server("one", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
