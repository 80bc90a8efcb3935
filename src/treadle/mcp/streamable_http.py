"""MCP over streamable HTTP. No state is kept between requests."""

from collections.abc import Sequence
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.types import Receive, Scope, Send

from treadle.mcp import handlers


def _offer_only_handshake_versions(server: Server[Any]) -> None:
    """Make discovery offer only the protocol versions that have a handshake.

    Only those older versions have sessions, which distinguish two clients of one token.
    """

    async def discover(context: ServerRequestContext[Any], params: object) -> types.DiscoverResult:
        return types.DiscoverResult(
            supported_versions=list(HANDSHAKE_PROTOCOL_VERSIONS),
            capabilities=server.get_capabilities(protocol_version=context.protocol_version),
            instructions=server.instructions,
        )

    server.add_request_handler("server/discover", types.RequestParams, discover)


async def handle_request(
    asgi_call: tuple[Scope, Receive, Send],
    toolsets: Sequence[str],
    run: handlers.JobRunner,
    client: str,
    *,
    wants_session: bool,
) -> None:
    """Handle one HTTP request with a new server for these toolsets."""
    server = handlers.build_server(toolsets, run, client)
    if wants_session:
        _offer_only_handshake_versions(server)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(*asgi_call)
