"""The caller's machine: its environment, its processes and its files."""

from __future__ import annotations

import os
from collections.abc import Callable

from treadle.errors import Unavailable
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home, run_token
from treadle.platform import system
from treadle.remote import binding, checkouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ParamSpec, TypeVar

    from treadle.hosts.base import Host
    from treadle.request.mcp_clients import McpClient

    P = ParamSpec("P")
    R = TypeVar("R")

HostProcess = tuple[str, bool] | None
"""A host's process identity, and whether that process serves many sessions."""

CLIENT_CALLS = {
    "globs_of": "treadle.claims.touches",
    "files_of": "treadle.claims.touches",
    "gone_edits": "treadle.claims.footprints",
    "ties_of": "treadle.memory.linked_files",
    "fingerprints_of": "treadle.memory.linked_files",
    "row_in_file": "treadle.projects.backlog_links",
    "context_usage": "treadle.agents.context_window",
    "ended_processes": "treadle.agents.dead_sessions",
    "turn_facts": "treadle.hooks.turn_end",
    "files_at_risk": "treadle.hooks.guard.risk_analysis",
    "reserved_changes": "treadle.hooks.guard.shell_changes",
    "clones_of": "treadle.radar.worktrees",
    "scan_pairs": "treadle.radar.survey",
    "anchors_in": "treadle.runs.delivery.journal_anchors",
    "grounds_for_run": "treadle.runs.planning.repo_state",
    "settings_of_target": "treadle.runs.planning.repo_state",
    "read_work": "treadle.runs.hand_in.reading",
    "read_diff": "treadle.runs.hand_in.showing",
    "has_landed": "treadle.runs.hand_in.landing",
    "blame_line": "treadle.runs.provenance.blame",
    "owners_of_commit": "treadle.runs.provenance.landings",
    "survey_revert": "treadle.runs.reverts.reversal",
    "proofs_of_links": "treadle.horizon.merge_check",
}
"""The only functions that a hub may call on a client, with their modules. The names are sent."""


def other_machine_error() -> Unavailable:
    """Return the error for a checkout that neither this machine nor the client's has."""
    cause = "it is on another machine"
    return Unavailable("elsewhere", f"That cannot be read: {cause}.", "Ask there.", cause=cause)


class ClientMachine:
    """The machine that a request comes from.

    This base class serves plain HTTP, which describes no machine: the caller has no environment or
    processes, and the hub's own files stand in for its files. See `LocalMachine`, and
    `client_calls.RemoteMachine`.
    """

    is_remote = False
    """Whether its files are on another machine than the one that serves the request."""
    max_call_bytes = float("inf")
    """The size limit of a list among the arguments of `call`."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.settings: dict[str, object] = {}
        """The personal settings that it sent."""

    def id(self) -> str:
        """Return the id under which the store knows the machine."""
        return binding.machine_id(self._home)

    def variable(self, name: str) -> str:
        """Return one of the caller's environment variables, or ""."""
        return ""

    def run_token(self) -> str:
        """Return the token of the run that started the caller, or "". A hub accepts none."""
        return ""

    def process(self) -> str | None:
        """Return the identity of the caller's process."""
        return None

    def ancestors(self) -> list[str]:
        """Return the identities of the caller's ancestor processes, nearest first."""
        return []

    def has_ancestor(self, process: str) -> bool:
        """Return whether this process is an ancestor of the caller."""
        return process in self.ancestors()

    def host_process(self, host: Host, *, as_parent: bool = False) -> HostProcess:
        """Return the host's process above the caller.

        With `as_parent`, only if the host started the caller itself, or through a shell.
        """
        return None

    def mcp_client(self) -> McpClient | None:
        """Return the MCP client whose shell the caller is."""
        return None

    def stored_path(self, path: str) -> str:
        """Return a path of this machine in the form that the store uses."""
        return path

    def owns_path(self, stored_path: str) -> bool:
        """Return whether a path in the store is one of this machine's."""
        return not checkouts.is_remote_path(stored_path)

    def can_open(self, stored_path: str) -> bool:
        """Return whether the path is this machine's, and can be read without `call`."""
        return self.owns_path(stored_path)

    def checkout_at(self, root: str) -> Checkout | None:
        """Return the checkout at a stored root, unless it is known to have gone."""
        if not self.can_open(root):
            return checkouts.RemoteCheckoutRef(root)
        checkout = layout.find_checkout(root, "")
        return checkout if checkout and checkout.root == root else None

    def call(self, function: Callable[P, R], /, *arguments: P.args, **options: P.kwargs) -> R:
        """Run one of `CLIENT_CALLS` on the client's machine. Call it outside a transaction.

        For a remote client this may restart the request, so all that precedes it must be safe to
        repeat. The arguments are JSON, checkouts and the context, and the result is JSON.
        Positional arguments identify the call and must not differ between tries. Keywords may.
        """
        assert CLIENT_CALLS[function.__name__] == function.__module__
        return self._call(function, arguments, options)

    def _call(
        self, function: Callable[..., R], arguments: tuple[object, ...], options: dict[str, object]
    ) -> R:
        if any(isinstance(argument, checkouts.RemoteCheckoutRef) for argument in arguments):
            raise other_machine_error()
        return function(*arguments, **options)

    def prefetch(self, make_calls: Callable[[], object]) -> None:
        """Make calls early if a call can restart the request. Otherwise do nothing.

        It lets a remote client answer once for several, or before a step that cannot be repeated.
        """


class LocalMachine(ClientMachine):
    """The local machine, used when the caller is this process."""

    def variable(self, name: str) -> str:
        return os.environ.get(name, "")

    def run_token(self) -> str:
        return run_token()

    def process(self) -> str | None:
        process = system.find_process(os.getpid())
        return process.identity if process else None

    def ancestors(self) -> list[str]:
        return [ancestor.identity for ancestor in system.ancestors()]

    def has_ancestor(self, process: str) -> bool:
        return any(ancestor.identity == process for ancestor in system.ancestors())

    def host_process(self, host: Host, *, as_parent: bool = False) -> HostProcess:
        process = host.parent_process() if as_parent else host.find_process()
        return (process.identity, host.outlives_sessions(process)) if process else None

    def mcp_client(self) -> McpClient | None:
        from treadle.request import mcp_clients

        return mcp_clients.find_calling_client(self._home)
