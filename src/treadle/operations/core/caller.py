"""Identification of the caller, by the store or a hub if either can be reached."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from treadle.agents import actors, identity
from treadle.agents.actors import OPERATOR, RUN, Actor
from treadle.errors import Refused, TreadleError, Unavailable
from treadle.operations.core.locator import Locator
from treadle.request.context import ToolCall
from treadle.store.database import DISK_FAILURES, Database

if TYPE_CHECKING:
    from treadle.agents.hub_client import HubClient

_IDENTIFY_TIMEOUT = 5
"""Seconds to wait for a team's hub to identify the caller."""


class CallerIdentifier(Locator):
    """A locator that also finds out who is calling."""

    tool_call: ToolCall | None = None
    """The MCP call that is being served, if any."""

    def identify(self) -> Actor:
        """Return the caller, without opening a project."""
        hub_client = None
        with suppress(Refused):  # a hub is named, and there is no token for it
            hub_client = self.hub_client()
        if hub_client is None:
            return self._identify_in_machine_store()
        caller = self.identify_without_store()
        with suppress(Unavailable):
            caller = self._identify_in_machine_store()
            if self.home.database_url:
                return caller
        return (self._session_at_hub(hub_client) or caller) if caller.kind == OPERATOR else caller

    def identify_in(self, db: Database, *, writes: bool) -> Actor:
        """Return the caller as this store knows it, with its leases renewed."""
        return identity.identify(db, self.context, self.handle, self.tool_call, writes=writes)

    def identify_without_store(self) -> Actor:
        """Return the caller, judged only by its arguments and environment."""
        if self.context.client.run_token():
            return actors.unsaved(RUN)
        return identity.identify_without_store(self.context, self.handle, self.tool_call)

    def _identify_in_machine_store(self) -> Actor:
        if db := self.machine_store():
            return self.identify_in(db, writes=False)
        return self.identify_without_store()

    def _session_at_hub(self, hub_client: "HubClient") -> Actor | None:
        """Ask the team's hub whether the caller is a session.

        In a logged-in clone, only the hub knows the sessions that set no environment variable.
        """
        client = hub_client.with_timeout(_IDENTIFY_TIMEOUT)
        with suppress(TreadleError), closing(client.transport):  # the hub may be down
            me = client.call("whoami", {}, self.folder, self.checkout(), self.handle, None)
            return actors.unsaved(me["handle"]) if me["host"] else None
        return None

    def _identify_despite_disk_error(self, db: Database, writes: bool) -> Actor:
        """Identify the caller. A new session may read even if a disk error left it unsaved."""
        try:
            return self.identify_in(db, writes=writes)
        except Unavailable as error:
            unregistered = identity.identify_without_store(
                self.context, self.handle, self.tool_call
            )
            if writes or error.code not in DISK_FAILURES or unregistered.kind == OPERATOR:
                raise
            if unregistered.handle == unregistered.caller_host:
                return unregistered
            named = actors.by_handle(db, unregistered.handle) or unregistered
            named.require_usable_by_caller(self.context)
            named.caller_host = unregistered.caller_host
            return named
