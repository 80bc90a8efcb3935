"""The addresses that a hub listens on, and the public URLs that it accepts."""

import errno
import ipaddress
import os
import re
import socket
from urllib.parse import urlsplit

from treadle.errors import BadInput, Refused, TreadleError
from treadle.remote.hub_files import DEFAULT_PORT

LOOPBACK = "127.0.0.1"
_BACKLOG = 2048


def parse_public_origin(url: str) -> str:
    """Validate a public URL, and return its origin as a browser would send it."""
    try:
        parts = urlsplit(url)
        default_port = {"http": 80, "https": 443}[parts.scheme]
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
        has_extra_parts = (
            "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment
        )
        if has_extra_parts or port == 0 or not re.fullmatch(r"[\w.:-]+", name):
            raise ValueError
    except (ValueError, KeyError):
        raise BadInput(
            "invalid_url",
            "--public-url takes http or https and a host, with no user, path or query.",
            "Write it like https://treadle.example.com.",
        ) from None
    host = f"[{name}]" if ":" in name else name
    return f"{parts.scheme}://{host}{'' if port in (None, default_port) else f':{port}'}"


def validate_bind_address(bind: str, *, is_public: bool) -> str:
    """Return `bind` as an IP address. A non-loopback address needs a public URL."""
    try:
        address = ipaddress.ip_address(LOOPBACK if bind == "localhost" else bind.strip("[]"))
    except ValueError:
        message = f"--bind takes an IP address, and {bind[:80]!r} is not one."
        hint = f"Give an address of this machine, such as {LOOPBACK}, or 0.0.0.0 for all."
        raise BadInput("invalid_address", message, hint) from None
    if not (address.is_loopback or is_public):
        raise BadInput(
            "public_url_required",
            f"Other machines can reach {address}, but the hub has no public URL.",
            "Add --public-url https://HOST, the address of a TLS reverse proxy in front of it.",
        )
    return str(address)


def _create_listener(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    listener = socket.create_server(
        (address, port), family=family, backlog=_BACKLOG, dualstack_ipv6=address == "::"
    )
    # asyncio sets TCP_NODELAY only on its own sockets. Without the option, a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _listen_error(error: OSError, address: str, port: int) -> TreadleError:
    if error.errno == errno.EADDRINUSE:
        hint = "Name another with --port, or leave --port out to get a free one."
        return Refused("port_busy", f"Another program is listening on port {port}.", hint)
    cause = os.strerror(error.errno) if error.errno else error
    message = f"The hub cannot listen on port {port} of {address}: {cause}."
    return BadInput("cannot_listen", message, "Give an address of this machine and another port.")


def listen(address: str, port: int | None) -> list[socket.socket]:
    """Open listening sockets on an address, and always on 127.0.0.1, which hub.json points to.

    With no port given, use the default one, or a free one if that fails.
    """
    wanted = DEFAULT_PORT if port is None else port
    listeners: list[socket.socket] = []
    try:
        listeners.append(_create_listener(address, wanted))
        if address not in (LOOPBACK, "0.0.0.0", "::"):
            listeners.append(_create_listener(LOOPBACK, listeners[0].getsockname()[1]))
    except OSError as error:
        for listener in listeners:
            listener.close()
        if port is None:
            return listen(address, 0)
        raise _listen_error(error, address, wanted) from None
    return listeners
