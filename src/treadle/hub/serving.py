"""Running a hub in this process."""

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
from treadle.hub.core import Hub
from treadle.operations import hubs
from treadle.remote import tokens
from treadle.remote.discovery import Files, Seat

_TICK = 1.0
_GRACE = 3
"""The seconds that calls under way get to finish."""
_KEEP_ALIVE = 130
"""Longer than reverse proxies keep an idle connection, or they would write to a closing one."""


class _WithoutSecrets(logging.Formatter):
    """Tokens, login codes and browsers' sessions all begin alike."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(rf"{tokens.PREFIX}[\w-]+", "[secret]", super().format(record))

    def formatException(self, ei: Any) -> str:
        """Send the stack to the crash log: a traceback would quote the exception's message."""
        return str(TreadleError.unexpected(ei[1])) if ei[1] else ""


def _log_errors() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutSecrets("%(asctime)s %(message)s"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)


class _Server(uvicorn.Server):
    """It sleeps until it is told to end, where uvicorn's looks ten times a second."""

    def __init__(self, hub: Hub, seat: Seat | None, announce: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app.build(hub),
            http="httptools",
            ws="none",
            log_config=None,
            access_log=False,  # a login link has its code in the URL
            server_header=False,
            date_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE,
        )
        super().__init__(config)
        self._seat, self._announce = seat, announce
        self._ending = asyncio.Event()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.force_exit, self.should_exit = self.should_exit, True
        asyncio.get_running_loop().call_soon_threadsafe(self._ending.set)

    async def main_loop(self) -> None:
        self._announce()
        gc.freeze()  # what is loaded by now is there for good, and need never be scanned
        gc.enable()
        while not self.should_exit:
            with suppress(OSError):  # a full disk is no reason to end
                if self._seat and (reason := self._seat.keep()):
                    print(f"The hub ends, since {reason}.", file=sys.stderr, flush=True)
                    return
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), _TICK)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._seat:
            self._seat.withdraw()
        for connection in list(self.server_state.connections):
            cycle = getattr(connection, "cycle", None)
            if cycle and cycle.response_started:  # an event stream would never end by itself
                connection.transport.close()
        await super().shutdown(sockets)


def _take_seat(home: Home, *, may_be_second: bool) -> Seat | None:
    seat = Seat.take(home)
    if seat is None and not may_be_second:
        card = Files(home).read()
        raise Refused(
            "hub_running",
            f"This home's hub is already running{f' at {card.origin}' if card else ''}.",
            "Use it, end it with `treadle hub stop`, or give a second hub its own --port.",
        )
    return seat


def serve(
    home: Home,
    port: int | None,
    *,
    bind: str = addresses.LOOPBACK,
    public_urls: Sequence[str] = (),
    leased: bool = False,
    may_be_second: bool = False,
    ready: Callable[[str, bool], None] = lambda origin, is_published: None,
) -> None:
    """Until a signal or the end of the lease. A second hub of a home publishes nothing."""
    origins = tuple(map(addresses.public_origin, public_urls))
    address = addresses.checked_bind(bind, is_public=bool(origins))
    store, secret = hubs.store_of(home), tokens.new_secret()
    seat = _take_seat(home, may_be_second=may_be_second)
    hub = Hub(home, secret, (f"[{address}]" if ":" in address else address,), origins)

    def announce() -> None:
        own_port = listeners[0].getsockname()[1]
        if seat:
            seat.files.set_leased(leased)
            seat.publish(own_port, secret, store)
        ready(f"http://{addresses.LOOPBACK}:{own_port}", seat is not None)

    _log_errors()
    errors.set_crash_log(home.prepare_crash_log, owner="the hub")
    server = _Server(hub, seat, announce)
    listeners = addresses.listen(address, port)
    try:
        server.run(listeners)
    finally:
        if seat:
            seat.withdraw()
        closing = threading.Thread(target=hub.close, daemon=True)
        closing.start()
        closing.join(1)  # a call may be stuck, on a lock or on a server that has gone
