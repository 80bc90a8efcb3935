"""MCP over streamable HTTP, a request at a time. Nothing is kept from one to the next."""

from collections.abc import Sequence

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from treadle.mcp import protocol


async def answer(
    toolsets: Sequence[str],
    run: protocol.Run,
    client: str,
    exchange: tuple[Scope, Receive, Send],
) -> None:
    server = protocol.server(toolsets, run, client)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(*exchange)
