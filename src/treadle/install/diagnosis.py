"""`doctor`'s checks that each host and the pre-commit guard are connected and active."""

import shutil
from collections.abc import Iterator

from treadle.errors import TreadleError
from treadle.hosts import HOSTS, treadle_commands
from treadle.hosts.base import Host
from treadle.install import connect, git_hook, hook_blockers
from treadle.install.connect import GIT, ConnectPlan
from treadle.operations.admin.health import HealthCheck, make_check
from treadle.operations.core.executor import Executor

_SKILL_STATES = {
    "add": "lacks these skills",
    "update": "has these skills out of date",
    "remove": "has spare copies of these skills",
}


def _skill_checks(planned: ConnectPlan, reconnect_hint: str) -> Iterator[HealthCheck]:
    """Yield the checks on skills, which only warn, since Treadle works without them."""
    for action, state in _SKILL_STATES.items():
        if names := ", ".join(skill.name for skill in planned.skills if skill.action == action):
            yield make_check(
                "skills", "warning", f"{planned.title} {state}: {names}.", reconnect_hint
            )
    for skill in planned.skills:
        if skill.is_edited and skill.is_outdated:
            message = f"{skill.path} has been edited, and so was not updated to this release."
            yield make_check(
                "skills", "warning", message, f"Move it out of that folder. {reconnect_hint}"
            )


def disabled_hook_checks(
    executor: Executor, name: str, *, by_plugin: bool = False
) -> list[HealthCheck]:
    """Return a check for each setting that makes the host skip Treadle's hooks here."""
    if name == GIT:
        return []
    host = HOSTS[name]
    prefix = f"{host.title} skips Treadle's hooks, so its edits are not guarded"
    return [
        make_check(name, blocker.status, f"{prefix}: {blocker.cause}.", blocker.hint)
        for blocker in hook_blockers.find(
            host, executor.folder, executor.checkout(), by_plugin=by_plugin
        )
    ]


def _trust_check(host: Host, untrusted: list[str], ok_message: str) -> HealthCheck:
    if not untrusted:
        return make_check(host.name, "ok", ok_message)
    message = f"{host.title} does not trust, and so skips, these hooks: {', '.join(untrusted)}."
    return make_check(host.name, "problem", message, host.post_connect_hint)


def _unconnected_checks(executor: Executor, host: Host, reconnect_hint: str) -> list[HealthCheck]:
    if not host.has_plugin():
        message = f"{host.title} is installed but not connected."
        return [make_check(host.name, "warning", message, reconnect_hint)]
    if not shutil.which("treadle"):
        message = f"{host.title} has the plugin, which cannot find `treadle` on the PATH."
        return [make_check(host.name, "problem", message, reconnect_hint)]
    disabled = disabled_hook_checks(executor, host.name, by_plugin=True)
    if any(check["status"] == "problem" for check in disabled):
        return disabled
    ok_message = f"{host.title} is connected by the plugin"
    return [_trust_check(host, host.untrusted_plugin_hooks(), ok_message), *disabled]


def _host_checks(executor: Executor, host: Host) -> Iterator[HealthCheck]:
    home, reconnect_hint = executor.home, f"Run `treadle connect {host.name} --apply`."
    if not connect.is_connected(home, host):
        yield from _unconnected_checks(executor, host, reconnect_hint)
        return
    waiter = host.waiter_handler(treadle_commands.waiter_command(home, host.name)) or {}
    commands = [treadle_commands.hook_command(home, host.name), waiter.get("command", "")]
    planned = connect.plan(home, host.name, None)
    disabled = disabled_hook_checks(executor, host.name)
    if stale := planned.needed_settings():
        message = (
            f"{stale[0].path} lacks some of this release's entries, or they start another "
            "installation or another TREADLE_HOME."
        )
        yield make_check(host.name, "problem", message, reconnect_hint)
    elif all(check["status"] != "problem" for check in disabled):
        yield _trust_check(host, host.untrusted_hooks(commands), f"{host.title} is connected")
    yield from disabled
    yield from _skill_checks(planned, reconnect_hint)


def checks(executor: Executor) -> Iterator[HealthCheck]:
    """Yield the checks for every installed host, and for git's pre-commit guard."""
    for name in connect.installed_hosts():
        try:
            yield from _host_checks(executor, HOSTS[name])
        except TreadleError as error:
            yield make_check(name, "problem", error.message, error.hint)
    checkout = executor.checkout()
    if checkout and checkout.has_git and not executor.home.broker:
        try:
            yield git_hook.diagnose(executor.home, checkout)
        except TreadleError as error:
            if error.code != "git_failed":  # the check of git itself reports that
                yield make_check(GIT, "problem", error.message, error.hint)
