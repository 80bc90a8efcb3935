"""Connecting a host: all of its files are planned, then all are written."""

import os
import shutil
from collections.abc import Iterator, Sequence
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
from treadle.operations.health import Check, check

GIT = "git"
_PRE_APPROVED = {
    *("whoami", "who", "report", "claim", "release"),
    *("task_add", "task_list", "task_show", "task_update", "task_note"),
    *("mail_send", "mail_inbox", "mail_ack", "notice_post", "ask"),
    *("memory_write", "memory_recall", "run_show"),
}
"""Named one by one, so that a tool which does more than coordinate is never let in by accident."""
_SKILL_STATES = {
    "add": "lacks these skills",
    "update": "has these skills out of date",
    "remove": "has spare copies of these skills",
}


@dataclass
class Plan:
    host: str
    title: str
    changes: list[Change]
    afterwards: str
    skills: list[Skill] = field(default_factory=list)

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


def _is_connected(home: Home, host: Host) -> bool:
    return any(each.is_needed() for each in _changes(home, host, remove=True, wake=None))


def _stays(home: Home, other: Host) -> bool:
    try:
        return _is_connected(home, other)
    except TreadleError:  # its broken file must not stop work on another host
        return True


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
        return Plan(GIT, "git", [git_hook.plan(home, checkout, remove=remove)], "")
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


def _skill_checks(planned: Plan, reconnect: str) -> Iterator[Check]:
    """Only warnings: Treadle works without them."""
    for action, state in _SKILL_STATES.items():
        if names := ", ".join(skill.name for skill in planned.skills if skill.action == action):
            yield check("skills", "warning", f"{planned.title} {state}: {names}.", reconnect)
    for skill in planned.skills:
        if skill.is_edited and skill.is_behind:
            message = f"{skill.path} has been edited, and so was not updated to this release."
            yield check("skills", "warning", message, f"Move it out of that folder. {reconnect}")


def _unconnected(host: Host, reconnect: str) -> Check:
    if not host.has_plugin():
        message = f"{host.title} is installed but not connected."
        return check(host.name, "warning", message, reconnect)
    if not shutil.which("treadle"):
        message = f"{host.title} has the plugin, which cannot find `treadle` on the PATH."
        return check(host.name, "problem", message, reconnect)
    if untrusted := host.untrusted_plugin_hooks():
        return _untrusted(host, untrusted)
    return check(host.name, "ok", f"{host.title} is connected by the plugin")


def _untrusted(host: Host, events: list[str]) -> Check:
    message = f"{host.title} does not trust, and so skips, these hooks: {', '.join(events)}."
    return check(host.name, "problem", message, host.after_connecting)


def _checks(home: Home, host: Host) -> Iterator[Check]:
    reconnect = f"Run `treadle connect {host.name} --apply`."
    if not _is_connected(home, host):
        yield _unconnected(host, reconnect)
        return
    waiter = host.waiter(launch.waiter(home, host.name)) or {}
    commands = [launch.hook(home, host.name), waiter.get("command", "")]
    planned = plan(home, host.name, None)
    if stale := planned.needed_settings():
        message = (
            f"{stale[0].path} lacks some of this release's entries, or they start another "
            "installation or another TREADLE_HOME."
        )
        yield check(host.name, "problem", message, reconnect)
    elif untrusted := host.untrusted_hooks(commands):
        yield _untrusted(host, untrusted)
    else:
        yield check(host.name, "ok", f"{host.title} is connected")
    yield from _skill_checks(planned, reconnect)


def checks(home: Home) -> Iterator[Check]:
    for name in installed_hosts():
        try:
            yield from _checks(home, HOSTS[name])
        except TreadleError as error:
            yield check(name, "problem", error.message, error.hint)
