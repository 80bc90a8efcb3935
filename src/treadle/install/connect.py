"""Connecting a host: all of its files are planned, then all are written."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from treadle.errors import BadInput, Refused, TreadleError
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts import HOSTS, launch
from treadle.hosts.base import Entry, Host
from treadle.install import change, git_hook, own_file, settings_file
from treadle.install.change import Change
from treadle.operations import catalogue
from treadle.operations.health import Check, check

GIT = "git"
_PRE_APPROVED = {
    *("whoami", "who", "report", "claim", "release"),
    *("task_add", "task_list", "task_show", "task_update", "task_note"),
    *("mail_send", "mail_inbox", "mail_ack", "notice_post", "ask"),
    *("memory_write", "memory_recall", "run_show"),
}
"""Named one by one, so that a tool which does more than coordinate is never let in by accident."""


@dataclass
class Plan:
    host: str
    title: str
    changes: list[Change]
    afterwards: str

    def needed(self) -> list[Change]:
        return [planned for planned in self.changes if planned.is_needed()]


def installed_hosts() -> list[str]:
    return [n for n, host in HOSTS.items() if shutil.which(n) or os.path.isdir(host.folder())]


def _add_waiter(home: Home, host: Host, entries: list[Entry], wake: bool | None) -> None:
    """None leaves waking as it is."""
    command = launch.waiter(home, host.name)
    handler = host.waiter(command)
    if handler is None:
        if wake:
            able = [name for name, other in HOSTS.items() if other.waiter(command)]
            hint = f"Leave out --wake, which works for {' and '.join(able)}."
            raise BadInput("invalid_argument", f"Treadle cannot wake {host.title}.", hint)
        return
    stop = next(entry for entry in entries if entry.keys == ["hooks", "Stop"])
    if launch.names_waiter(change.read(stop.file)) if wake is None else wake:
        assert isinstance(stop.value, dict)
        stop.value["hooks"].append(handler)
        stop.gist.append(("a waiter, after each turn, that", "wakes the session when mail comes"))


def _changes(home: Home, host: Host, *, remove: bool, wake: bool | None) -> list[Change]:
    tools = [op.name for op in catalogue.toolset("treadle") if op.name in _PRE_APPROVED]
    server = launch.command(home, "mcp")
    by_file: dict[str, list[Entry]] = {}
    wanted = host.entries(launch.hook(home, host.name), server, tools)
    _add_waiter(home, host, wanted, wake)
    for entry in wanted:
        by_file.setdefault(entry.file, []).append(entry)
    return [
        *(
            settings_file.plan(file, entries, comments=host.allows_comments, remove=remove)
            for file, entries in by_file.items()
        ),
        *(own_file.plan(file, remove=remove) for file in host.own_files(server, tools)),
    ]


def plan(
    home: Home,
    name: str,
    checkout: Checkout | None,
    *,
    remove: bool = False,
    wake: bool | None = None,
) -> Plan:
    if name == GIT:
        return Plan(GIT, "git", [git_hook.plan(home, checkout, remove=remove)], "")
    if name not in HOSTS:
        raise BadInput(
            "unknown_host",
            f"Treadle cannot connect {name!r}.",
            f"Choose from: {', '.join([*HOSTS, GIT])}. Any other MCP client can run `treadle mcp`.",
        )
    host = HOSTS[name]
    changes = _changes(home, host, remove=remove, wake=wake)
    return Plan(
        name, host.title, changes, f"Restart {host.title}." if remove else host.after_connecting
    )


def require_hashes(planned: Plan, expected: Sequence[str]) -> None:
    """Each expected SHA-256 must be that of one of the host's files, as it is now."""
    current = [change.sha256(each.before) for each in planned.changes]
    for digest in expected:
        if digest.lower() not in current:
            raise change.changed_since(" or ".join(each.path for each in planned.changes))


def verify(plans: list[Plan]) -> None:
    for planned in plans:
        for each in planned.needed():
            each.verify()


def apply(plans: list[Plan]) -> None:
    verify(plans)
    needed = [each for planned in plans for each in planned.needed()]
    for done, each in enumerate(needed):
        try:
            each.apply()
        except OSError as error:
            written = ", ".join(earlier.path for earlier in needed[:done]) or "nothing"
            raise Refused(
                "unwritable_file",
                f"{each.path} cannot be written: {error.strerror}. Written so far: {written}.",
                "Check its permissions and the free disk space, then run the command again.",
            ) from error


def _checks(home: Home, host: Host) -> Iterator[Check]:
    reconnect = f"Run `treadle connect {host.name} --apply`."
    if not plan(home, host.name, None, remove=True).needed():
        yield check(
            host.name, "warning", f"{host.title} is installed but not connected.", reconnect
        )
        return
    waiter = host.waiter(launch.waiter(home, host.name)) or {}
    commands = [launch.hook(home, host.name), waiter.get("command", "")]
    if stale := plan(home, host.name, None).needed():
        message = (
            f"{stale[0].path} lacks some of this release's entries, or they start another "
            "installation or another TREADLE_HOME."
        )
        yield check(host.name, "problem", message, reconnect)
    elif untrusted := host.untrusted_hooks(commands):
        message = f"{host.title} does not trust, and so skips, these hooks: {', '.join(untrusted)}."
        yield check(host.name, "problem", message, host.after_connecting)
    else:
        yield check(host.name, "ok", f"{host.title} is connected")


def checks(home: Home) -> Iterator[Check]:
    for name in installed_hosts():
        try:
            yield from _checks(home, HOSTS[name])
        except TreadleError as error:
            yield check(name, "problem", error.message, error.hint)
