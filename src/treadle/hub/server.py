"""The hub's HTTP server, run in this process with uvicorn."""

import asyncio
import gc
import logging
import re
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any

import uvicorn

from treadle import errors
from treadle.errors import Refused, TreadleError
from treadle.home import Home
from treadle.hub import addresses, app
from treadle.hub.state import Hub
from treadle.operations.admin import local_hub
from treadle.remote import tokens
from treadle.remote.hub_files import HubFiles, HubLock

_TICK_SECONDS = 1.0
_SHUTDOWN_GRACE_SECONDS = 3
"""How long calls in progress get to finish at shutdown."""
_KEEP_ALIVE_SECONDS = 130
"""The idle timeout of a connection.

It exceeds reverse proxies' timeouts, or they would write to a connection that is closing.
"""


class _MaskingFormatter(logging.Formatter):
    """A log formatter that masks tokens, login codes and sessions by their common prefix."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(rf"{tokens.PREFIX}[\w-]+", "[secret]", super().format(record))

    def formatException(self, ei: Any) -> str:
        """Send the stack to the crash log: a traceback would quote the exception's message."""
        return str(TreadleError.unexpected(ei[1])) if ei[1] else ""


def _configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_MaskingFormatter("%(asctime)s %(message)s"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)


class _Server(uvicorn.Server):
    """A uvicorn server that also holds the hub's lock and lease.

    Its main loop sleeps until the next tick or a signal, where uvicorn's polls ten times a second.
    """

    def __init__(self, hub: Hub, hub_lock: HubLock | None, announce: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app.build(hub),
            http="httptools",
            ws="none",
            log_config=None,
            access_log=False,  # a login link has its code in the URL
            server_header=False,
            date_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_GRACE_SECONDS,
        )
        super().__init__(config)
        self._hub_lock, self._announce = hub_lock, announce
        self._exit_requested = asyncio.Event()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.force_exit, self.should_exit = self.should_exit, True
        asyncio.get_running_loop().call_soon_threadsafe(self._exit_requested.set)

    async def main_loop(self) -> None:
        self._announce()
        gc.freeze()  # the objects loaded so far are permanent, so the collector need not scan them
        gc.enable()
        while not self.should_exit:
            with suppress(OSError):  # a full disk must not stop the hub
                if self._hub_lock and (reason := self._hub_lock.maintain()):
                    print(f"The hub is stopping, since {reason}.", file=sys.stderr, flush=True)
                    return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._exit_requested.wait(), _TICK_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._hub_lock:
            self._hub_lock.unpublish()
        for connection in list(self.server_state.connections):
            cycle = getattr(connection, "cycle", None)
            if cycle and cycle.response_started:  # an event stream would never end by itself
                connection.transport.close()
        await super().shutdown(sockets)


def _acquire_hub_lock(home: Home, *, may_be_second: bool) -> HubLock | None:
    """Take the home's hub lock. If it is held, return None if `may_be_second`, or else refuse."""
    hub_lock = HubLock.acquire(home)
    if hub_lock is None and not may_be_second:
        info = HubFiles(home).read()
        raise Refused(
            "hub_running",
            f"This home's hub is already running{f' at {info.origin}' if info else ''}.",
            "Use it, end it with `treadle hub stop`, or give a second hub its own --port.",
        )
    return hub_lock


def serve(
    home: Home,
    port: int | None,
    *,
    bind: str = addresses.LOOPBACK,
    public_urls: Sequence[str] = (),
    leased: bool = False,
    may_be_second: bool = False,
    on_ready: Callable[[str, bool], None] = lambda origin, is_published: None,
) -> None:
    """Serve until a signal arrives or the lease ends.

    A home's second hub does not publish its address. `on_ready` is called with the origin and
    whether the address was published.
    """
    origins = tuple(map(addresses.parse_public_origin, public_urls))
    address = addresses.validate_bind_address(bind, is_public=bool(origins))
    store, secret = local_hub.store_location(home), tokens.new_secret()
    hub_lock = _acquire_hub_lock(home, may_be_second=may_be_second)
    hub = Hub(home, secret, (f"[{address}]" if ":" in address else address,), origins)

    def announce() -> None:
        own_port = listeners[0].getsockname()[1]
        if hub_lock:
            hub_lock.files.set_leased(leased)
            hub_lock.publish(own_port, secret, store)
        on_ready(f"http://{addresses.LOOPBACK}:{own_port}", hub_lock is not None)

    _configure_logging()
    errors.set_crash_log(home.prepare_crash_log, owner="the hub")
    server = _Server(hub, hub_lock, announce)
    listeners = addresses.listen(address, port)
    try:
        server.run(listeners)
    finally:
        if hub_lock:
            hub_lock.unpublish()
        closing = threading.Thread(target=hub.close, daemon=True)
        closing.start()
        closing.join(1)  # a call may be stuck on a lock, or on an unreachable database server
