"""Connect or disconnect a host: plan the changes to all its files, then write them."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field

from treadle.errors import BadInput, Refused, TreadleError
from treadle.git import layout
from treadle.git.layout import Checkout
from treadle.home import Home
from treadle.hosts import HOSTS, treadle_commands
from treadle.hosts.base import Host, SettingsEntry
from treadle.install import file_change, git_hook, settings_file, skills
from treadle.install.file_change import FileChange
from treadle.install.skills import SkillPlan
from treadle.operations import registry
from treadle.operations.core.executor import Executor
from treadle.projects import config

GIT = "git"
_PRE_APPROVED = {
    *("whoami", "who", "report", "claim", "release"),
    *("task_add", "task_list", "task_show", "task_update", "task_note"),
    *("mail_send", "mail_inbox", "mail_ack", "notice_post", "ask"),
    *("memory_write", "memory_recall", "run_show"),
}
"""Tools approved in advance. An explicit list, so that only coordination tools get on it."""


@dataclass
class ConnectPlan:
    """The changes that connect or disconnect one host, or git."""

    host: str
    title: str
    changes: list[FileChange]
    next_step: str
    skills: list[SkillPlan] = field(default_factory=list)
    receipts: list[FileChange] = field(default_factory=list)
    """Changes to Treadle's own records, which a preview leaves out."""

    def needed_settings(self) -> list[FileChange]:
        return [planned for planned in self.changes if planned.is_needed()]

    def needed_changes(self) -> list[FileChange]:
        return self.needed_settings() + [each for skill in self.skills for each in skill.changes]


def approved_tools() -> list[str]:
    return [op.name for op in registry.toolset("treadle") if op.name in _PRE_APPROVED]


def installed_hosts() -> list[str]:
    return [
        n for n, host in HOSTS.items() if shutil.which(n) or os.path.isdir(host.settings_folder())
    ]


def _add_waiter(home: Home, host: Host, entries: list[SettingsEntry], wake: bool | None) -> None:
    """Add the waiter to the Stop hook if `wake` is true. None keeps the current choice."""
    command = treadle_commands.waiter_command(home, host.name)
    handler = host.waiter_handler(command)
    if handler is None:
        if wake:
            wakeable = [name for name, other in HOSTS.items() if other.waiter_handler(command)]
            hint = f"Leave out --wake, which works for {' and '.join(wakeable)}."
            raise BadInput("invalid_argument", f"Treadle cannot wake {host.title}.", hint)
        return
    stop = next(entry for entry in entries if entry.keys == ["hooks", "Stop"])
    if treadle_commands.mentions_waiter(file_change.read_file(stop.file)) if wake is None else wake:
        assert isinstance(stop.value, dict)
        stop.value["hooks"].append(handler)
        stop.summary.append(
            ("a waiter, after each turn, that", "wakes the session when mail comes")
        )


def _plan_changes(home: Home, host: Host, *, remove: bool, wake: bool | None) -> list[FileChange]:
    tools, server = approved_tools(), treadle_commands.treadle_command(home, "mcp")
    by_file: dict[str, list[SettingsEntry]] = {}
    wanted = host.settings_entries(treadle_commands.hook_command(home, host.name), server, tools)
    _add_waiter(home, host, wanted, wake)
    for entry in wanted:
        by_file.setdefault(entry.file, []).append(entry)
    return [
        *(
            settings_file.plan_entries(file, entries, comments=host.allows_comments, remove=remove)
            for file, entries in by_file.items()
        ),
        *(
            settings_file.plan_managed_file(file, remove=remove)
            for file in host.managed_files(server, tools)
        ),
    ]


def is_connected(home: Home, host: Host) -> bool:
    return any(change.is_needed() for change in _plan_changes(home, host, remove=True, wake=None))


def _is_still_connected(home: Home, other: Host) -> bool:
    try:
        return is_connected(home, other)
    except TreadleError:  # one host's broken file must not block changes to another
        return True


def _git_plan(home: Home, checkout: Checkout | None, *, remove: bool) -> ConnectPlan:
    if checkout is None or not checkout.has_git:
        raise BadInput("not_a_repository", "This is not a git repository.", "Run it inside one.")
    changes = git_hook.plan(home, checkout, remove=remove)
    next_step = "" if remove else git_hook.hook_manager_advice(checkout)
    return ConnectPlan(
        GIT, "git", changes, next_step, receipts=[git_hook.plan_receipt(checkout, remove=remove)]
    )


def plan(
    home: Home,
    name: str,
    checkout: Checkout | None,
    *,
    remove: bool = False,
    wake: bool | None = None,
    others_stay_connected: bool = True,
) -> ConnectPlan:
    """Plan to connect or disconnect a host, or git. Nothing is written."""
    if name == GIT:
        return _git_plan(home, checkout, remove=remove)
    if name not in HOSTS:
        raise BadInput(
            "unknown_host",
            f"Treadle cannot connect {name!r}.",
            f"Choose from: {', '.join([*HOSTS, GIT])}. Any other MCP client can run `treadle mcp`.",
        )
    host = HOSTS[name]
    changes = _plan_changes(home, host, remove=remove, wake=wake)
    is_connecting = not remove and any(change.is_needed() for change in changes)
    next_step = host.post_connect_hint if is_connecting else f"Restart {host.title}."
    skill_plans = skills.plan(
        host,
        lambda other: others_stay_connected and _is_still_connected(home, other),
        remove=remove,
    )
    return ConnectPlan(name, host.title, changes, next_step, skill_plans)


def require_hashes(planned: ConnectPlan, expected: Sequence[str]) -> None:
    """Raise unless each expected SHA-256 is that of a current file or skill of the host."""
    current = [file_change.sha256(change.before) for change in planned.changes]
    current += [skill.sha256 for skill in planned.skills]
    for digest in expected:
        if digest.lower() not in current:
            paths = [change.path for change in planned.changes]
            paths += {os.path.dirname(skill.path) for skill in planned.skills}
            raise file_change.file_changed_error(" or ".join(paths))


def verify(plans: list[ConnectPlan]) -> None:
    """Raise if any file has changed since it was planned."""
    for planned in plans:
        for change in planned.needed_changes():
            change.verify()


def apply(plans: list[ConnectPlan]) -> None:
    """Verify the plans, and then write their changes."""
    verify(plans)
    # Settings are written first, as they matter more. Two hosts may share one folder of skills.
    skill_plans = [skill for planned in plans for skill in planned.skills if skill.changes]
    unique_skills = {os.path.realpath(skill.path): skill for skill in skill_plans}
    needed = [change for planned in plans for change in planned.needed_settings()]
    needed += [change for skill in unique_skills.values() for change in skill.changes]
    needed += [change for planned in plans for change in planned.receipts if change.is_needed()]
    for index, change in enumerate(needed):
        try:
            change.apply()
        except OSError as error:
            written = ", ".join(earlier.path for earlier in needed[:index]) or "nothing"
            raise Refused(
                "unwritable_file",
                f"{change.path} cannot be written: {error.strerror}. Written so far: {written}.",
                "Check its permissions and the free disk space, then run the command again.",
            ) from error
    for skill in skill_plans:
        skill.prune()


def validate_config(executor: Executor) -> None:
    """Raise for a broken config file, before `setup` has asked or written anything."""
    config.load(executor.home.config)
    if checkout := executor.checkout():
        config.load(layout.config_path(checkout.main_root()))
