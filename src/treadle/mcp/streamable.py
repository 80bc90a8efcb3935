"""MCP over streamable HTTP, a request at a time. Nothing is kept from one to the next."""

from collections.abc import Sequence
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.types import Receive, Scope, Send

from treadle.mcp import protocol


def _ask_for_handshake(server: Server[Any]) -> None:
    """Only the older protocol has sessions, and so can tell two clients of one token apart."""

    async def discover(context: ServerRequestContext[Any], params: object) -> types.DiscoverResult:
        return types.DiscoverResult(
            supported_versions=list(HANDSHAKE_PROTOCOL_VERSIONS),
            capabilities=server.get_capabilities(protocol_version=context.protocol_version),
            instructions=server.instructions,
        )

    server.add_request_handler("server/discover", types.RequestParams, discover)


async def answer(
    exchange: tuple[Scope, Receive, Send],
    toolsets: Sequence[str],
    run: protocol.Run,
    client: str,
    *,
    wants_session: bool,
) -> None:
    server = protocol.server(toolsets, run, client)
    if wants_session:
        _ask_for_handshake(server)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(*exchange)
