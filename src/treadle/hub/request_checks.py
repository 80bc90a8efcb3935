"""Middleware that checks a request's Host, Origin and size before any route sees it."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from treadle.errors import BadInput, Refused, TreadleError
from treadle.hub import http_helpers
from treadle.hub.state import Hub
from treadle.remote.transport import MAX_REQUEST_BYTES

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(?::\d{1,5})?")


def _hostname(host: str) -> str:
    """Return a Host header without its port.

    Tunnels and proxies change the port, and checking the name is enough to stop DNS rebinding.
    """
    match = _HOST.fullmatch(host)
    return match[1] if match else ""


def _header(scope: Scope, name: bytes) -> str | None:
    values = [value.decode("latin-1") for key, value in scope["headers"] if key == name]
    return ",".join(values).lower() if values else None


def _too_large_error() -> BadInput:
    return BadInput("too_large", "The body is over 1 MB.", "Send less at once.")


async def _read_body(receive: Receive) -> bytes | None:
    """Read the body up to the size limit. Return None if the client has disconnected."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            raise _too_large_error()
        if not message.get("more_body"):
            return bytes(body)
    return None


class RequestCheckMiddleware:
    """ASGI middleware that refuses a foreign Host or Origin, and an oversized body."""

    def __init__(self, app: ASGIApp, hub: Hub) -> None:
        self._app, self._origins = app, hub.origins
        self._scheme_by_hostname = dict.fromkeys((*_LOOPBACK_NAMES, *map(_hostname, hub.hosts)), "")
        self._public_scheme_by_host: dict[str, str] = {}
        """The schemes of the public origins, which are looked up first.

        A proxy may share its hostname with the hub, as https://localhost:8443 does.
        """
        for origin in hub.origins:
            scheme, _, host = origin.partition("://")
            self._public_scheme_by_host[host] = scheme
            # Some proxies drop the port.
            self._public_scheme_by_host.setdefault(_hostname(host), scheme)
            self._scheme_by_hostname.setdefault(_hostname(host), scheme)

    def _check(self, scope: Scope) -> None:
        host, origin = _header(scope, b"host") or "", _header(scope, b"origin")
        name = _hostname(host)
        public_scheme = self._public_scheme_by_host.get(host) or self._scheme_by_hostname.get(name)
        if public_scheme is None:
            raise Refused(
                "foreign_host",
                f"This hub does not answer to the host {host[:80]!r}.",
                "Use 127.0.0.1, or name the address in `treadle hub serve --public-url URL`.",
            )
        direct_origin = None if public_scheme else f"http://{host}"
        if origin not in (None, direct_origin, *self._origins):
            raise Refused(
                "foreign_origin",
                "The request comes from a web page that is not this hub's.",
                "Send it without an Origin header, or use `treadle hub open`.",
            )
        scope["scheme"] = public_scheme or scope.get("scheme", "http")
        length = (_header(scope, b"content-length") or "").strip()
        if length.isdecimal() and float(length) > MAX_REQUEST_BYTES:
            raise _too_large_error()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            self._check(scope)
            body = await _read_body(receive)
        except TreadleError as error:
            await http_helpers.error_response(error)(scope, receive, send)
            return
        if body is not None:
            await self._app(scope, http_helpers.replay_body(body, receive), send)
