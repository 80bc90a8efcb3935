"""What `doctor` says of each host and of git's guard: whether it is connected, and in effect."""

import shutil
from collections.abc import Iterator

from treadle.errors import TreadleError
from treadle.hosts import HOSTS, launch
from treadle.hosts.base import Host
from treadle.install import connect, git_hook, switches
from treadle.install.connect import GIT, Plan
from treadle.operations.health import Check, check
from treadle.operations.site import Site

_SKILL_STATES = {
    "add": "lacks these skills",
    "update": "has these skills out of date",
    "remove": "has spare copies of these skills",
}


def _skill_checks(planned: Plan, reconnect: str) -> Iterator[Check]:
    """Only warnings: Treadle works without them."""
    for action, state in _SKILL_STATES.items():
        if names := ", ".join(skill.name for skill in planned.skills if skill.action == action):
            yield check("skills", "warning", f"{planned.title} {state}: {names}.", reconnect)
    for skill in planned.skills:
        if skill.is_edited and skill.is_behind:
            message = f"{skill.path} has been edited, and so was not updated to this release."
            yield check("skills", "warning", message, f"Move it out of that folder. {reconnect}")


def hooks_off(site: Site, name: str, *, by_plugin: bool = False) -> list[Check]:
    """A finding for each setting by which the host skips our hooks here."""
    if name == GIT:
        return []
    host = HOSTS[name]
    lead = f"{host.title} skips Treadle's hooks, so its edits are not guarded"
    return [
        check(name, switch.status, f"{lead}: {switch.cause}.", switch.hint)
        for switch in switches.find(host, site.folder, site.checkout(), by_plugin=by_plugin)
    ]


def _trust(host: Host, untrusted: list[str], if_trusted: str) -> Check:
    if not untrusted:
        return check(host.name, "ok", if_trusted)
    message = f"{host.title} does not trust, and so skips, these hooks: {', '.join(untrusted)}."
    return check(host.name, "problem", message, host.after_connecting)


def _unconnected(site: Site, host: Host, reconnect: str) -> list[Check]:
    if not host.has_plugin():
        message = f"{host.title} is installed but not connected."
        return [check(host.name, "warning", message, reconnect)]
    if not shutil.which("treadle"):
        message = f"{host.title} has the plugin, which cannot find `treadle` on the PATH."
        return [check(host.name, "problem", message, reconnect)]
    off = hooks_off(site, host.name, by_plugin=True)
    if any(each["status"] == "problem" for each in off):
        return off
    if_trusted = f"{host.title} is connected by the plugin"
    return [_trust(host, host.untrusted_plugin_hooks(), if_trusted), *off]


def _host_checks(site: Site, host: Host) -> Iterator[Check]:
    home, reconnect = site.home, f"Run `treadle connect {host.name} --apply`."
    if not connect.is_connected(home, host):
        yield from _unconnected(site, host, reconnect)
        return
    waiter = host.waiter(launch.waiter(home, host.name)) or {}
    commands = [launch.hook(home, host.name), waiter.get("command", "")]
    planned, off = connect.plan(home, host.name, None), hooks_off(site, host.name)
    if stale := planned.needed_settings():
        message = (
            f"{stale[0].path} lacks some of this release's entries, or they start another "
            "installation or another TREADLE_HOME."
        )
        yield check(host.name, "problem", message, reconnect)
    elif all(each["status"] != "problem" for each in off):
        yield _trust(host, host.untrusted_hooks(commands), f"{host.title} is connected")
    yield from off
    yield from _skill_checks(planned, reconnect)


def checks(site: Site) -> Iterator[Check]:
    for name in connect.installed_hosts():
        try:
            yield from _host_checks(site, HOSTS[name])
        except TreadleError as error:
            yield check(name, "problem", error.message, error.hint)
    checkout = site.checkout()
    if checkout and checkout.has_git and not site.home.broker:
        try:
            yield git_hook.diagnose(site.home, checkout)
        except TreadleError as error:
            if error.code != "git_failed":  # the check of git itself reports that
                yield check(GIT, "problem", error.message, error.hint)
