"""What a request must pass before any route sees it."""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from treadle.errors import BadInput, Refused, TreadleError
from treadle.hub import replies
from treadle.hub.core import Hub
from treadle.remote.wire import MAX_REQUEST_BYTES

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(?::\d{1,5})?")


def _name(host: str) -> str:
    """Tunnels and proxies change the port. It is the name that a rebinding page cannot have."""
    found = _HOST.fullmatch(host)
    return found[1] if found else ""


def _header(scope: Scope, name: bytes) -> str | None:
    values = [value.decode("latin-1") for key, value in scope["headers"] if key == name]
    return ",".join(values).lower() if values else None


def _too_large() -> BadInput:
    return BadInput("too_large", "The body is over 1 MB.", "Send less at once.")


async def _body(receive: Receive) -> bytes | None:
    """None if the client has gone."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_REQUEST_BYTES:
            raise _too_large()
        if not message.get("more_body"):
            return bytes(body)
    return None


class Guards:
    def __init__(self, app: ASGIApp, hub: Hub) -> None:
        self._app, self._origins = app, hub.origins
        self._schemes = dict.fromkeys((*_LOOPBACK_NAMES, *map(_name, hub.hosts)), "")
        self._public: dict[str, str] = {}
        """For a proxy that shares a name with the hub, as https://localhost:8443 does."""
        for origin in hub.origins:
            scheme, _, host = origin.partition("://")
            self._public[host] = scheme
            self._public.setdefault(_name(host), scheme)  # some proxies drop the port
            self._schemes.setdefault(_name(host), scheme)

    def _check(self, scope: Scope) -> None:
        host, origin = _header(scope, b"host") or "", _header(scope, b"origin")
        public_scheme = self._public.get(host) or self._schemes.get(_name(host))
        if public_scheme is None:
            raise Refused(
                "foreign_host",
                f"This hub does not answer to the host {host[:80]!r}.",
                "Use 127.0.0.1, or name the address in `treadle hub serve --public-url URL`.",
            )
        own = None if public_scheme else f"http://{host}"
        if origin not in (None, own, *self._origins):
            raise Refused(
                "foreign_origin",
                "The request comes from a web page that is not this hub's.",
                "Send it without an Origin header, or use `treadle hub open`.",
            )
        scope["scheme"] = public_scheme or scope.get("scheme", "http")
        length = (_header(scope, b"content-length") or "").strip()
        if length.isdecimal() and float(length) > MAX_REQUEST_BYTES:
            raise _too_large()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            self._check(scope)
            body = await _body(receive)
        except TreadleError as error:
            await replies.failure(error)(scope, receive, send)
            return
        if body is not None:
            await self._app(scope, replies.replaying(body, receive), send)
