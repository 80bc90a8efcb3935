"""The caller's environment and processes: this process's own, or those that a request describes."""

from __future__ import annotations

import os

from treadle import system
from treadle.hosts import HOSTS
from treadle.hosts.base import Host
from treadle.remote import visits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.agents.clients import Client
    from treadle.home import Home

HostProcess = tuple[str, bool] | None
"""Its token, and whether it serves many sessions."""


def variable(name: str) -> str:
    if visit := visits.current():
        return visit.machine.variables.get(name, "") if visit.machine else ""
    return os.environ.get(name, "")


def process() -> str | None:
    if visit := visits.current():
        return visit.machine.process if visit.machine else None
    own = system.process(os.getpid())
    return own.token if own else None


def ancestors() -> list[str]:
    """Nearest first."""
    if visit := visits.current():
        return visit.machine.ancestors if visit.machine else []
    return [ancestor.token for ancestor in system.ancestors()]


def is_under(process: str) -> bool:
    if visits.current():
        return process in ancestors()
    return any(ancestor.token == process for ancestor in system.ancestors())


def host_process(host: Host, *, as_parent: bool = False) -> HostProcess:
    """With `as_parent`, only if the host started the caller itself, or through a shell."""
    if visit := visits.current():
        known = visit.machine.hosts if visit.machine else {}
        return known[host.name][as_parent] if host.name in known else None
    found = host.parent_process() if as_parent else host.process()
    return (found.token, host.serves_many(found)) if found else None


def client(home: Home | None) -> Client | None:
    """The MCP client whose shell the caller is."""
    if visit := visits.current():
        return visit.machine.client if visit.machine else None
    from treadle.agents import clients
    from treadle.home import Home

    return clients.around(home or Home())


def describe() -> dict[str, object]:
    """All of the above but the client, for a hub. It holds no command line or other variable."""
    names = ["TREADLE_AGENT", "TREADLE_ORCHESTRATOR", *(h.session_variable for h in HOSTS.values())]
    hosts = {name: (host_process(h), host_process(h, as_parent=True)) for name, h in HOSTS.items()}
    return {
        "variables": {name: value for name in names if (value := variable(name))},
        "process": process(),
        "ancestors": ancestors(),
        "hosts": {name: found for name, found in hosts.items() if any(found)},
    }
