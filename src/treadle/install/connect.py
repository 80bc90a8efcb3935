"""Connecting a host: all of its files are planned, then all are written."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field

from treadle.errors import BadInput, Refused, TreadleError
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts import HOSTS, launch
from treadle.hosts.base import Entry, Host
from treadle.install import change, git_hook, own_file, settings_file, skills
from treadle.install.change import Change
from treadle.install.skills import Skill
from treadle.operations import catalogue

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
    skills: list[Skill] = field(default_factory=list)
    receipts: list[Change] = field(default_factory=list)
    """Treadle's own records, which a preview leaves out."""

    def needed_settings(self) -> list[Change]:
        return [planned for planned in self.changes if planned.is_needed()]

    def needed(self) -> list[Change]:
        return self.needed_settings() + [each for skill in self.skills for each in skill.changes]


def approved_tools() -> list[str]:
    return [op.name for op in catalogue.toolset("treadle") if op.name in _PRE_APPROVED]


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
    tools, server = approved_tools(), launch.command(home, "mcp")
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


def is_connected(home: Home, host: Host) -> bool:
    return any(each.is_needed() for each in _changes(home, host, remove=True, wake=None))


def _stays(home: Home, other: Host) -> bool:
    try:
        return is_connected(home, other)
    except TreadleError:  # its broken file must not stop work on another host
        return True


def _git_plan(home: Home, checkout: Checkout | None, *, remove: bool) -> Plan:
    if checkout is None or not checkout.has_git:
        raise BadInput("not_a_repository", "This is not a git repository.", "Run it inside one.")
    changes = git_hook.plan(home, checkout, remove=remove)
    afterwards = "" if remove else git_hook.advice(checkout)
    return Plan(
        GIT, "git", changes, afterwards, receipts=[git_hook.receipt(checkout, remove=remove)]
    )


def plan(
    home: Home,
    name: str,
    checkout: Checkout | None,
    *,
    remove: bool = False,
    wake: bool | None = None,
    others_stay: bool = True,
) -> Plan:
    if name == GIT:
        return _git_plan(home, checkout, remove=remove)
    if name not in HOSTS:
        raise BadInput(
            "unknown_host",
            f"Treadle cannot connect {name!r}.",
            f"Choose from: {', '.join([*HOSTS, GIT])}. Any other MCP client can run `treadle mcp`.",
        )
    host = HOSTS[name]
    changes = _changes(home, host, remove=remove, wake=wake)
    is_connecting = not remove and any(each.is_needed() for each in changes)
    afterwards = host.after_connecting if is_connecting else f"Restart {host.title}."
    copies = skills.plan(host, lambda other: others_stay and _stays(home, other), remove=remove)
    return Plan(name, host.title, changes, afterwards, copies)


def require_hashes(planned: Plan, expected: Sequence[str]) -> None:
    """Each expected SHA-256 must be that of one of the host's files or skills, as it is now."""
    current = [change.sha256(each.before) for each in planned.changes]
    current += [skill.sha256 for skill in planned.skills]
    for digest in expected:
        if digest.lower() not in current:
            paths = [each.path for each in planned.changes]
            paths += {os.path.dirname(skill.path) for skill in planned.skills}
            raise change.changed_since(" or ".join(paths))


def verify(plans: list[Plan]) -> None:
    for planned in plans:
        for each in planned.needed():
            each.verify()


def apply(plans: list[Plan]) -> None:
    verify(plans)
    # Settings first, which matter more. Two hosts may share one folder of skills.
    copies = [skill for planned in plans for skill in planned.skills if skill.changes]
    once = {os.path.realpath(skill.path): skill for skill in copies}
    needed = [each for planned in plans for each in planned.needed_settings()]
    needed += [each for skill in once.values() for each in skill.changes]
    needed += [each for planned in plans for each in planned.receipts if each.is_needed()]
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
    for skill in copies:
        skill.prune()
