"""The context of one request: Treadle's home, the caller's token, and the caller's machine."""

from __future__ import annotations

from treadle.home import Home
from treadle.platform import system
from treadle.request.machine import ClientMachine, LocalMachine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from treadle.remote.tokens import Token


class ToolCall:
    """The sender of an MCP call: the client's name and the call's metadata."""

    def __init__(self, client: str, meta: Mapping[str, object], connection: str = "") -> None:
        self.client = client
        self.meta = meta
        self.connection = connection
        """The id of its MCP session, over HTTP."""


class RequestContext:
    """The caller's token and machine, passed to every rule that depends on them.

    A command, hook or worker makes its own with `local`. A hub makes one for each request.
    """

    def __init__(self, home: Home, client: ClientMachine, token: Token | None = None) -> None:
        self.home = home
        """The home of the process that serves the request: on a hub, the hub's."""
        self.client = client
        self.token = token
        """The token that the request came to a hub with."""
        self.limiting_token = token if token and not token.is_hubs_own else None
        """The token, unless it is the hub's own, which has no limits."""

    @classmethod
    def local(cls, home: Home) -> RequestContext:
        """Return the context in which the caller is this process."""
        return cls(home, LocalMachine(home))

    @property
    def is_at_hub(self) -> bool:
        """Whether a hub is serving the request."""
        return self.token is not None

    @property
    def is_local_user(self) -> bool:
        """Whether the caller is the user of this machine, directly or with the hub's own token."""
        return not (self.client.is_remote or self.limiting_token)

    @property
    def trusts_client(self) -> bool:
        """Whether the client's reports about git may close a task. A remote agent could lie."""
        return not self.client.is_remote or bool(self.token and self.token.is_operator)

    @property
    def sent_settings(self) -> dict[str, object] | None:
        """The personal settings that came with the request, or None if the home's apply."""
        return None if self.is_local_user else self.client.settings

    def boot_id(self) -> str:
        """Return the boot id for timing the caller's leases by awake time, or "" for wall time.

        A hub's own sleep says nothing about its callers.
        """
        return system.boot_id() if self.is_local_user else ""

    def covers(self, project: str) -> bool:
        """Return whether the caller may see and change this project."""
        return self.token is None or self.token.covers(project)
