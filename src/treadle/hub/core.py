"""What every route shares: the way from the event loop to the store."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from treadle.home import Home
from treadle.operations.declare import Operation
from treadle.operations.reception import Caller, HostedSite, Reception
from treadle.remote.token_uses import TokenUses
from treadle.remote.tokens import Token

R = TypeVar("R")

THREADS = 16
"""And so the most connections that one hub keeps open to the store."""


class Hub:
    """`secret` is its own token. Beside loopback, it answers to `hosts` and public `origins`."""

    def __init__(
        self, home: Home, secret: str, hosts: tuple[str, ...] = (), origins: tuple[str, ...] = ()
    ) -> None:
        self.home, self.hosts, self.origins, self._secret = home, hosts, origins, secret
        self._threads = ThreadPoolExecutor(THREADS, "treadle-hub")
        self._local = threading.local()
        self._receptions: list[Reception] = []
        self._uses = TokenUses(home)

    def _reception(self) -> Reception:
        if not hasattr(self._local, "reception"):
            self._local.reception = Reception(self.home, self._secret, self._uses.note)
            self._receptions.append(self._local.reception)
        reception: Reception = self._local.reception
        return reception

    async def work(self, job: Callable[[Reception], R]) -> R:
        """Do something with a connection to the store, off the event loop."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, lambda: job(self._reception()))

    async def admit(self, caller: Caller) -> Token:
        return await self.work(lambda reception: reception.admit(caller))

    async def at_site(self, caller: Caller, job: Callable[[HostedSite], R]) -> R:
        """Admit the caller, and do something in its name."""

        def work(reception: Reception) -> R:
            with reception.site(caller) as site:
                return job(site)

        return await self.work(work)

    async def call(
        self, caller: Caller, operation: Operation[..., R], given: Mapping[str, object]
    ) -> R:
        return await self.work(lambda reception: reception.run(caller, operation, given))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._uses.close()
        for reception in self._receptions:
            reception.close()
