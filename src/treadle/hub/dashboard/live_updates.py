"""Server-sent events that notify open pages of changes, after which they refetch themselves."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress

from starlette.responses import Response, StreamingResponse

from treadle.errors import BadInput, Refused, TreadleError
from treadle.hub.state import Hub
from treadle.operations.admin import overviews
from treadle.operations.core.hub_executor import HubCaller
from treadle.operations.internal import dashboard_queries

_POLL_SECONDS = 0.25
_HEARTBEAT_SECONDS = 3
"""The longest gap between events, and so how long a stream stays open after its token ends."""
_REFRESH_SECONDS = 10
"""How often pages refresh anyway: leases expire and ages grow with no change in the store."""


class ChangeFeeds:
    """The event streams of a hub. It polls once for each project that has a page open."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._listeners: dict[str, set[asyncio.Event]] = {}
        self._polls: dict[str, asyncio.Task[None]] = {}

    def notify(self, project: str) -> None:
        """Notify a project's open pages of a change."""
        for listener in self._listeners.get(project, ()):
            listener.set()

    async def _poll(self, project: str, memory_folder: str | None) -> None:
        last_version: object = None
        while True:
            try:
                version: object = await self._hub.run_in_thread(
                    lambda connection: dashboard_queries.project_version(
                        connection, project, memory_folder
                    )
                )
            except Exception as error:  # the pages will get the same error, and show it
                version = type(error)
            if version != last_version:
                last_version = version
                self.notify(project)
            await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def _subscribe(self, project: str, memory_folder: str | None) -> Iterator[asyncio.Event]:
        """Yield an event that is set at each change. Polling lasts while anyone listens."""
        listeners, listener = self._listeners.setdefault(project, set()), asyncio.Event()
        if listeners:
            listener.set()  # the page may have missed a change; a new poll notifies anyway
        else:
            self._polls[project] = asyncio.create_task(self._poll(project, memory_folder))
        listeners.add(listener)
        try:
            yield listener
        finally:
            listeners.remove(listener)
            if not listeners:
                del self._listeners[project]
                self._polls.pop(project).cancel()

    async def _events(
        self, caller: HubCaller, project: str, memory_folder: str | None
    ) -> AsyncIterator[str]:
        yield "retry: 1000\n\n"
        last_refresh = time.monotonic()
        with self._subscribe(project, memory_folder) as changed:
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), _HEARTBEAT_SECONDS)
                is_due = time.monotonic() - last_refresh > _REFRESH_SECONDS
                event_type = "change" if changed.is_set() else "time" if is_due else "pulse"
                changed.clear()
                try:
                    await self._hub.authenticate(caller)
                except TreadleError:
                    return
                last_refresh = last_refresh if event_type == "pulse" else time.monotonic()
                yield f"data: {event_type}\n\n"

    async def stream(self, caller: HubCaller, project: str) -> Response:
        """Return the event stream of a project that the caller may see."""
        memory_folder = None
        with suppress(BadInput):  # a broken setting: the page should still see it get fixed
            memory_folder = await self._hub.call(caller, dashboard_queries.memory_folder, {})
        projects = await self._hub.call(caller, overviews.project_list, {"limit": 1_000_000})
        if {"id": project} not in projects["items"]:
            raise Refused("wrong_project", "You have no such project.", "Choose another.")
        return StreamingResponse(
            self._events(caller, project, memory_folder),
            media_type="text/event-stream",
            headers={"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"},
        )
