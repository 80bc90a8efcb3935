"""Telling open pages that their project has changed. They then fetch themselves again."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from starlette.responses import Response, StreamingResponse

from treadle.errors import BadInput, Refused, TreadleError
from treadle.hub.core import Hub
from treadle.operations import glances, overviews
from treadle.operations.reception import Caller

_POLL_SECONDS = 0.25
_PULSE_SECONDS = 3
"""How often a page hears from us at least, and so how long a stream may outlast its token."""
_UNSTAMPED_SECONDS = 10
"""Leases run out and times grow older with no change in the store."""


class Feeds:
    """One poll for each project that has a page open, and none for the others."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._polls: dict[str, asyncio.Task[None]] = {}

    def announce(self, project: str) -> None:
        for listener in self._listeners.get(project, ()):
            listener.set()

    async def _poll(self, project: str, memory: str | None) -> None:
        known: object = None
        while True:
            try:
                stamp: object = await self._hub.work(lambda r: glances.stamp(r, project, memory))
            except Exception as error:  # which the pages will meet too, and show
                stamp = type(error)
            if stamp != known:
                known = stamp
                self.announce(project)
            await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def _listening(self, project: str, memory: str | None) -> Iterator[asyncio.Event]:
        listeners, listener = self._listeners.setdefault(project, set()), asyncio.Event()
        if listeners:
            listener.set()  # for what it has missed; a new poll's first stamp does the same
        else:
            self._polls[project] = asyncio.create_task(self._poll(project, memory))
        listeners.add(listener)
        try:
            yield listener
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[project]
                self._polls.pop(project).cancel()

    async def _events(self, caller: Caller, project: str, memory: str | None) -> AsyncIterator[str]:
        yield "retry: 1000\n\n"
        told = time.monotonic()
        with self._listening(project, memory) as changed:
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _PULSE_SECONDS)
                is_due = time.monotonic() - told > _UNSTAMPED_SECONDS
                news = "change" if changed.is_set() else "time" if is_due else "pulse"
                changed.clear()
                try:
                    await self._hub.admit(caller)
                except TreadleError:
                    return
                told = told if news == "pulse" else time.monotonic()
                yield f"data: {news}\n\n"

    async def stream(self, caller: Caller, project: str) -> Response:
        memory = None
        with suppress(BadInput):  # a broken setting, whose mending the page should get to see
            memory = await self._hub.call(caller, glances.memory_folder, {})
        known = await self._hub.call(caller, overviews.project_list, {"limit": 1_000_000})
        if {"id": project} not in known["items"]:
            raise Refused("wrong_project", "You have no such project.", "Choose another.")
        return StreamingResponse(
            self._events(caller, project, memory),
            media_type="text/event-stream",
            headers={"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"},
        )
