"""The state that all routes share, and the thread pool on which they use the store."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from treadle.home import Home
from treadle.operations.core.declare import Operation
from treadle.operations.core.hub_executor import HubCaller, HubConnection, HubExecutor
from treadle.remote.tokens import Token, TokenUseRecorder

R = TypeVar("R")

MAX_THREADS = 16
"""The size of the thread pool, and so the most store connections that a hub keeps open."""


class Hub:
    """A hub's settings and thread pool, with one store connection for each thread.

    `secret` is the hub's own token. Besides loopback, it accepts requests for `hosts` and for the
    public `origins`.
    """

    def __init__(
        self, home: Home, secret: str, hosts: tuple[str, ...] = (), origins: tuple[str, ...] = ()
    ) -> None:
        self.home, self.hosts, self.origins, self._secret = home, hosts, origins, secret
        self._pool = ThreadPoolExecutor(MAX_THREADS, "treadle-hub")
        self._local = threading.local()
        self._connections: list[HubConnection] = []
        self._token_uses = TokenUseRecorder(home)

    def _thread_connection(self) -> HubConnection:
        if not hasattr(self._local, "connection"):
            self._local.connection = HubConnection(self.home, self._secret, self._token_uses.record)
            self._connections.append(self._local.connection)
        connection: HubConnection = self._local.connection
        return connection

    async def run_in_thread(self, function: Callable[[HubConnection], R]) -> R:
        """Run a function with a store connection, off the event loop."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._pool, lambda: function(self._thread_connection()))

    async def authenticate(self, caller: HubCaller) -> Token:
        """Authenticate the caller, and return its token."""
        return await self.run_in_thread(lambda connection: connection.authenticate(caller))

    async def run_as_caller(self, caller: HubCaller, function: Callable[[HubExecutor], R]) -> R:
        """Authenticate the caller, and run a function with an executor that acts for it."""

        def work(connection: HubConnection) -> R:
            with connection.executor(caller) as executor:
                return function(executor)

        return await self.run_in_thread(work)

    async def call(
        self, caller: HubCaller, operation: Operation[..., R], arguments: Mapping[str, object]
    ) -> R:
        """Authenticate the caller, and run an operation for it."""
        return await self.run_in_thread(
            lambda connection: connection.run(caller, operation, arguments)
        )

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._token_uses.close()
        for connection in self._connections:
            connection.close()
