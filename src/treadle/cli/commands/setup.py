"""`treadle setup`, `connect`, `uninstall`, `doctor`, `pause` and `resume`."""

import os
from collections.abc import Iterator
from typing import Any

import click

from treadle.cli import terminal
from treadle.cli.commands.store import print_project
from treadle.cli.shared import (
    Command,
    call,
    command,
    confirm,
    exit_unless,
    global_options,
    show,
    stdin_is_terminal,
    yes_option,
)
from treadle.cli.terminal import print_line
from treadle.errors import TreadleError
from treadle.hosts import HOSTS
from treadle.install import connect as connecting
from treadle.install import diagnosis, file_change, uninstaller
from treadle.install.connect import GIT, ConnectPlan
from treadle.operations.admin import health, local_hub, project_init
from treadle.operations.admin.health import HealthCheck
from treadle.operations.core.executor import Executor
from treadle.operations.tasks.identity import require_not_agent_shell
from treadle.util.text import plural

_SKILL_ACTIONS = {"add": ("+", "Added"), "update": ("~", "Updated"), "remove": ("-", "Removed")}


def _plan_as_json(plan: ConnectPlan) -> dict[str, Any]:
    files = [
        {
            "path": change.path,
            "sha256": file_change.sha256(change.before),
            "changed": change.is_needed(),
            "edits": change.lines if change.is_needed() else [],
            "backup": change.backup,
        }
        for change in plan.changes
    ]
    skills = [
        {key: getattr(skill, key) for key in ("name", "path", "sha256", "action", "left_alone")}
        for skill in plan.skills
    ]
    next_step = plan.next_step if plan.needed_changes() else None
    return {"host": plan.host, "files": files, "skills": skills, "next": next_step}


def _skills_by_action(plan: ConnectPlan) -> Iterator[tuple[str, str, str, str]]:
    """Yield each action's sign and past tense, with its skills' names and folder."""
    for action, (sign, past_tense) in _SKILL_ACTIONS.items():
        if skills := [skill for skill in plan.skills if skill.action == action]:
            names = ", ".join(skill.name for skill in skills)
            yield sign, past_tense, names, os.path.dirname(skills[0].path)


def _print_skipped_skills(plan: ConnectPlan) -> None:
    for skill in plan.skills:
        if skill.left_alone:
            print_line((f"  Leaving {skill.path} alone: {skill.left_alone}.", "yellow"))


def _print_preview(plans: list[ConnectPlan], *, short: bool = False) -> None:
    for plan in plans:
        print_line((plan.title, "bold"), "" if plan.needed_changes() else ": nothing to change")
        for file in plan.needed_settings():
            print_line(f"  {file.path}", (" (a new file)" if file.before is None else "", "dim"))
            if file.before is not None or not short:
                print_line((f"  SHA-256 now: {file_change.sha256(file.before)}", "dim"))
            for edit in file.summary if short else file.lines:
                print_line("    ", (edit, "red" if edit.startswith("-") else "green"))
        for sign, _, names, folder in _skills_by_action(plan):
            print_line(f"  {folder}")
            print_line("    ", (f"{sign} skills: {names}", "red" if sign == "-" else "green"))
        _print_skipped_skills(plan)


def _print_applied(plans: list[ConnectPlan]) -> None:
    for plan in plans:
        for change in plan.needed_settings():
            backup = f" (backup: {change.backup})" if change.backup else ""
            print_line(f"{change.outcome()} {change.path}", (backup, "dim"))
        for _, past_tense, names, folder in _skills_by_action(plan):
            print_line(f"{past_tense} skills in {folder}: {names}")
    for plan in plans:
        if plan.needed_changes() and plan.next_step:
            print_line(("Next: ", "bold"), plan.next_step)


def _print_warnings(findings: list[HealthCheck]) -> None:
    for finding in findings:
        print_line(("Warning: ", "yellow"), finding["message"], " ", finding["hint"] or "")


def _guard_missing_warning(error: TreadleError) -> HealthCheck:
    message = f"The pre-commit guard is not installed. {error.message}"
    return health.make_check(GIT, "warning", message, error.hint)


def _describe_store(executor: Executor) -> str:
    if hub_client := executor.hub_client():
        return f"the hub at {hub_client.binding.url}"
    return "TREADLE_DATABASE_URL's database" if executor.home.database_url else executor.home.folder


@command
@yes_option
@click.option("--guard/--no-guard", default=True, help="Whether to add git's pre-commit guard.")
def setup(yes: bool, guard: bool) -> None:
    """Make this repository a project and connect git and the agent CLIs.

    Shows every change first, and asks once. Changes no tracked file.
    """
    executor = global_options().executor()
    executor.home.require_outside_run("set Treadle up")
    checkout = executor.checkout()
    connecting.validate_config(executor)
    plans = [
        connecting.plan(executor.home, name, checkout) for name in connecting.installed_hosts()
    ]
    warnings = [
        check for plan in plans for check in diagnosis.disabled_hook_checks(executor, plan.host)
    ]
    guard_plans: list[ConnectPlan] = []
    try:
        if guard and checkout and checkout.has_git:
            guard_plans.append(connecting.plan(executor.home, GIT, checkout))
    except TreadleError as error:
        warnings.append(_guard_missing_warning(error))
    if not global_options().json:
        store = _describe_store(executor)
        location = f"{checkout.main_root()}, with its board in {store}" if checkout else "none here"
        print_line(("Project", "bold"), f": {location}")
        _print_preview(plans + guard_plans, short=True)
        if not yes:
            _print_warnings(warnings)
        if any(plan.needed_changes() for plan in plans + guard_plans):
            print_line(
                ("Files are backed up first. `treadle connect HOST` shows the exact text.", "dim")
            )
    if not yes:
        confirm("setup")
    connecting.verify(plans + guard_plans)
    if checkout:  # use the previewed root: in a submodule, `init` would create a second project
        executor.folder = checkout.root
    project = call(project_init.init) if checkout else None
    connecting.apply(plans)
    try:
        connecting.apply(guard_plans)
    except TreadleError as error:
        guard_plans.clear()
        warnings.append(_guard_missing_warning(error))

    def view(_: object) -> None:
        print_line()
        if project:
            print_project(project)
        _print_applied(plans + guard_plans)
        _print_warnings(warnings)
        if not plans:
            *others, last = (host.title for host in HOSTS.values())
            install = f"Install {', '.join(others)} or {last}"
            print_line(("Next: ", "bold"), f"{install}, and run `treadle setup` again.")
        if not project:
            print_line(
                ("Next: ", "bold"), "Run `treadle init` in each repository that agents share."
            )

    hosts = [_plan_as_json(plan) for plan in plans]
    guard_json = _plan_as_json(guard_plans[0]) if guard_plans else None
    show({"project": project, "hosts": hosts, "guard": guard_json, "warnings": warnings}, view)


_CONNECT_HELP = f"""Connect an agent CLI or git. Only previews without --apply.

HOST is {", ".join(HOSTS)} or {GIT}.

\b
treadle connect codex --apply
treadle connect git --remove --apply
"""


@click.command(cls=Command, help=_CONNECT_HELP)
@click.argument("host")
@click.option("--apply", is_flag=True, help="Write the changes, after saving a backup.")
@click.option("--remove", is_flag=True, help="Remove Treadle instead of adding it.")
@click.option(
    "--expect-sha256",
    multiple=True,
    metavar="HEX",
    help="Refuse unless a file still has this hash. Repeatable.",
)
@click.option(
    "--wake/--no-wake",
    default=None,
    help="Whether mail starts a turn in an idle terminal. Initially off; unchanged if omitted.",
)
def connect(
    host: str, apply: bool, remove: bool, expect_sha256: tuple[str, ...], wake: bool | None
) -> None:
    executor = global_options().executor()
    executor.home.require_outside_run("connect hosts")
    if remove and apply:
        require_not_agent_shell(executor)
    plan = connecting.plan(executor.home, host, executor.checkout(), remove=remove, wake=wake)
    connecting.require_hashes(plan, expect_sha256)
    if apply:
        connecting.apply([plan])
    warnings = [] if remove else diagnosis.disabled_hook_checks(executor, host)

    def view(_: object) -> None:
        _print_preview([plan])
        if apply:
            _print_applied([plan])
        elif plan.needed_changes():
            print_line("Nothing was written. Add --apply to make these changes.")
        _print_warnings(warnings)

    show({**_plan_as_json(plan), "applied": apply, "warnings": warnings}, view)


def _confirm_backup_deletion(backups: list[str]) -> bool:
    """Ask whether to delete the backups. Without a terminal, read nothing and return False."""
    if global_options().json or not stdin_is_terminal():
        return False
    print_line("These backups of your settings can hold keys, and will be deleted if you agree:")
    for path in backups:
        print_line(f"  {path}")
    try:
        confirm("uninstall")
    except TreadleError:
        return False
    return True


@command
@click.option("--yes", "-y", is_flag=True, help="Delete Treadle's .bak files without asking.")
def uninstall(yes: bool) -> None:
    """Remove Treadle from agent CLIs and git hooks, and stop the hub. Keeps your data.

    Offers to delete the .bak copies that it made of your settings, which can contain keys.
    """
    executor = global_options().executor()
    executor.home.require_outside_run("uninstall Treadle")
    require_not_agent_shell(executor)
    plans, failures = uninstaller.plan_removals(executor)
    connecting.apply(plans)
    try:
        stopped = local_hub.is_running(executor) and call(local_hub.hub_stop)["stopped"]
    except TreadleError as error:
        stopped, failures = False, [*failures, error]
    if not global_options().json:
        _print_applied(plans)
        if stopped:
            print_line("Stopped the hub.")
        if not any(plan.needed_changes() for plan in plans):
            print_line("Nothing was connected.")
    backups = uninstaller.find_backups(executor, plans)
    if backups and (yes or _confirm_backup_deletion(backups)):
        failures += uninstaller.delete_files(backups)
    kept = uninstaller.list_kept_data(executor, plans)
    deleted = [path for path in backups if path not in kept]

    def view(_: object) -> None:
        if deleted:
            print_line(f"Deleted {plural(len(deleted), 'backup')}.")
        if deleted != backups:
            print_line(
                "The .bak files below can hold keys. `treadle uninstall --yes` deletes them."
            )
        for failure in failures:
            terminal.print_error(failure, as_json=False)
        if kept:
            print_line(("Kept", "bold"), ", for you to delete if you wish:")
        for path in kept:
            print_line(f"  {path}")

    errors = [failure.as_json()["error"] for failure in failures]
    hosts = [_plan_as_json(plan) for plan in plans]
    result = {"hosts": hosts, "hub_stopped": stopped, "kept": kept, "problems": errors}
    show({**result, "backups_deleted": deleted}, view)
    exit_unless(not failures)


@command
@click.option("--notify", is_flag=True, help="Also send a test to your command and webhook.")
def doctor(notify: bool) -> None:
    """Check the store, the project, each host's hooks and git's guard. Exits 1 on a problem.

    \b
    treadle doctor --notify
    """
    checks = [*call(health.health, notify=notify), *diagnosis.checks(global_options().executor())]
    ok = all(check["status"] != "problem" for check in checks)

    def view(_: object) -> None:
        for check in checks:
            style = {"ok": "green", "warning": "yellow", "problem": "red"}[check["status"]]
            print_line(
                (f"{check['status']:8}", style), (f"{check['name']:9}", "bold"), check["message"]
            )
            if check["hint"]:
                print_line(" " * 17, (check["hint"], "dim"))

    show({"ok": ok, "checks": checks}, view)
    exit_unless(ok)


def _set_paused(paused: bool, message: str) -> None:
    global_options().executor().home.set_paused(paused)
    show({"paused": paused}, lambda _: print_line(message))


@command
def pause() -> None:
    """Turn off all hooks, including the edit guard."""
    executor = global_options().executor()
    executor.home.require_outside_run("pause or resume hooks")
    require_not_agent_shell(executor)
    _set_paused(True, "Hooks are paused, so edits are not guarded. Undo it with `treadle resume`.")


@command
def resume() -> None:
    """Turn the hooks back on."""
    _set_paused(False, "Hooks are on.")
