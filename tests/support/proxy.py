"""A reverse proxy on loopback, with which a test intercepts a client's requests to its hub."""

import http.client
import ssl
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Disconnect(Exception):
    """An exception for `before` or `after` to raise, to close the client's connection."""


class _Handler(BaseHTTPRequestHandler):
    """The handler that forwards one request."""

    def do_POST(self):
        proxy, step = self.server.proxy, self.path.rpartition("/")[2]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(Disconnect, OSError, http.client.HTTPException):
            proxy.bodies.append(body)
            proxy.before(step)
            with closing(http.client.HTTPConnection("127.0.0.1", proxy.hub.port)) as upstream:
                upstream.request(self.command, self.path, body, dict(self.headers))
                response = upstream.getresponse()
                data = response.read()
            proxy.after(step)
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST


class Proxy:
    """A proxy to `hub`. The callbacks `before` and `after` get the last part of each path.

    `certificate` is a PEM file, with its key, for speaking TLS.
    """

    def __init__(self, world, hub=None, certificate=None):
        self.hub, self.bodies = hub, []
        self.before = self.after = lambda step: None
        server = world.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
        server.proxy = self
        self.url = f"http://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            self.url = f"https://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        world.cleanup.callback(server.shutdown)
