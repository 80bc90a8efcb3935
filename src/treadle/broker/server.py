"""The broker's HTTP server. It speaks the hub's forwarding protocol, and accepts one token."""

import hmac
import json
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING

from treadle.errors import BadInput, TreadleError
from treadle.operations.internal import broker_hooks
from treadle.operations.internal.broker_scope import RunScope
from treadle.remote import envelope, transport

if TYPE_CHECKING:
    from treadle.broker.routes import Router

_AUTH_TIMEOUT_SECONDS = 10


class Server(ThreadingHTTPServer):
    """An HTTP server on an already listening socket, with a thread for each connection."""

    def __init__(self, listener: socket.socket, token: str, scope: RunScope) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.token, self.scope = listener, token, scope


class _Handler(BaseHTTPRequestHandler):
    """The handler of one connection, which authenticates and dispatches each request."""

    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = _AUTH_TIMEOUT_SECONDS
    _router: "Router | None" = None

    def _read_authenticated_body(self) -> bytes:
        """Read the request's body, and check its token."""
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or len(length) > 9 or int(length) > transport.MAX_REQUEST_BYTES:
            self.close_connection = True
            raise BadInput("too_large", "The request is over 1 MB.", "Send less at once.")
        body = self.rfile.read(int(length))
        authorization = self.headers.get("Authorization", "").encode(errors="replace")
        if not hmac.compare_digest(authorization, f"Bearer {self.server.token}".encode()):
            self.close_connection = True
            raise transport.run_ended_error()
        self.connection.settimeout(None)  # an MCP server keeps its connection between calls
        return body

    def _dispatch(self, body: bytes) -> object:
        if self.path == transport.HOOK_PATH:
            return broker_hooks.handle(
                self.server.scope, envelope.decode(body, broker_hooks.BrokeredEvent)
            )
        from treadle.broker.routes import Router  # slow to load; hooks do not need it

        self._router = self._router or Router(self.server.scope)
        return self._router.handle(self.path, body)

    def do_POST(self) -> None:
        try:
            result = self._dispatch(self._read_authenticated_body())
            status, reply = 200, json.dumps({"result": result})
        except Exception as error:
            failure = TreadleError.from_exception(error)
            for_tools = bool(self._router and self._router.is_tool_call)
            status, reply = failure.http_status(), json.dumps(failure.as_json(for_tools=for_tools))
        self.send_response_only(status)
        self.send_header(transport.PROTOCOL_HEADER, transport.PROTOCOL)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply.encode())

    def finish(self) -> None:
        if self._router:
            self._router.close()
        super().finish()
