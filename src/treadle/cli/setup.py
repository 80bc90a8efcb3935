"""`treadle setup`, `connect`, `uninstall`, `doctor`, `pause` and `resume`."""

import os
from collections.abc import Iterator
from typing import Any

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import (
    call,
    command,
    confirm,
    exit_unless,
    is_at_terminal,
    options,
    show,
    yes_option,
)
from treadle.cli.stores import project_view
from treadle.errors import TreadleError
from treadle.hosts import HOSTS
from treadle.install import change, diagnosis, machine
from treadle.install import connect as connecting
from treadle.install.connect import GIT, Plan
from treadle.operations import health, hubs, stores
from treadle.operations.health import Check
from treadle.operations.identity import require_person
from treadle.text import plural

_SKILL_ACTIONS = {"add": ("+", "Added"), "update": ("~", "Updated"), "remove": ("-", "Removed")}


def _as_json(plan: Plan) -> dict[str, Any]:
    files = [
        {
            "path": each.path,
            "sha256": change.sha256(each.before),
            "changed": each.is_needed(),
            "edits": each.lines if each.is_needed() else [],
            "backup": each.backup,
        }
        for each in plan.changes
    ]
    skills = [
        {key: getattr(skill, key) for key in ("name", "path", "sha256", "action", "left_alone")}
        for skill in plan.skills
    ]
    afterwards = plan.afterwards if plan.needed() else None
    return {"host": plan.host, "files": files, "skills": skills, "next": afterwards}


def _skills_by_action(plan: Plan) -> Iterator[tuple[str, str, str, str]]:
    """The action's sign, its past tense, the skills' names and their folder."""
    for action, (sign, done) in _SKILL_ACTIONS.items():
        if skills := [skill for skill in plan.skills if skill.action == action]:
            names = ", ".join(skill.name for skill in skills)
            yield sign, done, names, os.path.dirname(skills[0].path)


def _left_alone(plan: Plan) -> None:
    for skill in plan.skills:
        if skill.left_alone:
            line((f"  Leaving {skill.path} alone: {skill.left_alone}.", "yellow"))


def _preview(plans: list[Plan], *, short: bool = False) -> None:
    for plan in plans:
        line((plan.title, "bold"), "" if plan.needed() else ": nothing to change")
        for each in plan.needed_settings():
            line(f"  {each.path}", (" (a new file)" if each.before is None else "", "dim"))
            if each.before is not None or not short:
                line((f"  SHA-256 now: {change.sha256(each.before)}", "dim"))
            for edit in each.summary if short else each.lines:
                line("    ", (edit, "red" if edit.startswith("-") else "green"))
        for sign, _, names, folder in _skills_by_action(plan):
            line(f"  {folder}")
            line("    ", (f"{sign} skills: {names}", "red" if sign == "-" else "green"))
        _left_alone(plan)


def _done(plans: list[Plan]) -> None:
    for plan in plans:
        for each in plan.needed_settings():
            backup = f" (backup: {each.backup})" if each.backup else ""
            line(f"{each.outcome()} {each.path}", (backup, "dim"))
        for _, done, names, folder in _skills_by_action(plan):
            line(f"{done} skills in {folder}: {names}")
    for plan in plans:
        if plan.needed() and plan.afterwards:
            line(("Next: ", "bold"), plan.afterwards)


def _warn(findings: list[Check]) -> None:
    for finding in findings:
        line(("Warning: ", "yellow"), finding["message"], " ", finding["hint"] or "")


def _unguarded(error: TreadleError) -> Check:
    message = f"The pre-commit guard is not installed. {error.message}"
    return health.check(GIT, "warning", message, error.hint)


@command
@yes_option
@click.option("--guard/--no-guard", default=True, help="Whether to add git's pre-commit guard.")
def setup(yes: bool, guard: bool) -> None:
    """Make this repository a project and connect git and the agent CLIs.

    Shows every change first, and asks once. Changes no tracked file.
    """
    site = options().site()
    site.home.require_no_run("set Treadle up")
    checkout = site.checkout()
    machine.check_settings(site)
    plans = [connecting.plan(site.home, name, checkout) for name in connecting.installed_hosts()]
    warnings = [each for plan in plans for each in diagnosis.hooks_off(site, plan.host)]
    guards: list[Plan] = []
    try:
        if guard and checkout and checkout.has_git:
            guards.append(connecting.plan(site.home, GIT, checkout))
    except TreadleError as error:
        warnings.append(_unguarded(error))
    if not options().json:
        store = "TREADLE_DATABASE_URL's database" if site.home.database_url else site.home.folder
        store = f"the hub at {link.binding.url}" if (link := site.link()) else store
        where = f"{checkout.main()}, with its board in {store}" if checkout else "none here"
        line(("Project", "bold"), f": {where}")
        _preview(plans + guards, short=True)
        if not yes:
            _warn(warnings)
        if any(plan.needed() for plan in plans + guards):
            line(("Files are backed up first. `treadle connect HOST` shows the exact text.", "dim"))
    if not yes:
        confirm("setup")
    connecting.verify(plans + guards)
    if checkout:  # as previewed: `init` in a submodule would split it off from its project
        site.folder = checkout.root
    project = call(stores.init) if checkout else None
    connecting.apply(plans)
    try:
        connecting.apply(guards)
    except TreadleError as error:
        guards.clear()
        warnings.append(_unguarded(error))

    def view(_: object) -> None:
        line()
        if project:
            project_view(project)
        _done(plans + guards)
        _warn(warnings)
        if not plans:
            *others, last = (host.title for host in HOSTS.values())
            install = f"Install {', '.join(others)} or {last}"
            line(("Next: ", "bold"), f"{install}, and run `treadle setup` again.")
        if not project:
            line(("Next: ", "bold"), "Run `treadle init` in each repository that agents share.")

    hosts, git = [_as_json(plan) for plan in plans], _as_json(guards[0]) if guards else None
    show({"project": project, "hosts": hosts, "guard": git, "warnings": warnings}, view)


@command
@click.argument("host")
@click.option("--apply", is_flag=True, help="Write the changes, after saving a backup.")
@click.option("--remove", is_flag=True, help="Take Treadle out instead.")
@click.option(
    "--expect-sha256",
    multiple=True,
    metavar="HEX",
    help="Refuse unless a file still has it. Repeatable.",
)
@click.option(
    "--wake/--no-wake",
    default=None,
    help="Whether mail starts a turn in an idle terminal. Off at first; kept unless given.",
)
def connect(
    host: str, apply: bool, remove: bool, expect_sha256: tuple[str, ...], wake: bool | None
) -> None:
    """Connect an agent CLI or git. Only previews without --apply.

    HOST is claude, codex, gemini, kimi, opencode, pi or git.

    \b
    treadle connect codex --apply
    treadle connect git --remove --apply
    """
    site = options().site()
    site.home.require_no_run("connect hosts")
    if remove and apply:
        require_person(site)
    plan = connecting.plan(site.home, host, site.checkout(), remove=remove, wake=wake)
    connecting.require_hashes(plan, expect_sha256)
    if apply:
        connecting.apply([plan])
    warnings = [] if remove else diagnosis.hooks_off(site, host)

    def view(_: object) -> None:
        _preview([plan])
        if apply:
            _done([plan])
        elif plan.needed():
            line("Nothing was written. Add --apply to make these changes.")
        _warn(warnings)

    show({**_as_json(plan), "applied": apply, "warnings": warnings}, view)


def _may_delete(backups: list[str]) -> bool:
    """Ask a person at a terminal. A script's input is left alone."""
    if options().json or not is_at_terminal():
        return False
    line("These backups of your settings can hold keys, and will be deleted if you agree:")
    for path in backups:
        line(f"  {path}")
    try:
        confirm("uninstall")
    except TreadleError:
        return False
    return True


@command
@click.option("--yes", "-y", is_flag=True, help="Delete Treadle's .bak files without asking.")
def uninstall(yes: bool) -> None:
    """Take Treadle out of every host and git hook, and stop the hub. Keeps your data.

    Offers to delete the .bak copies that it made of your settings, which can hold keys.
    """
    site = options().site()
    site.home.require_no_run("uninstall Treadle")
    require_person(site)
    plans, failures = machine.removals(site)
    connecting.apply(plans)
    try:
        stopped = hubs.is_running(site) and call(hubs.hub_stop)["stopped"]
    except TreadleError as error:
        stopped, failures = False, [*failures, error]
    if not options().json:
        _done(plans)
        if stopped:
            line("Stopped the hub.")
        if not any(plan.needed() for plan in plans):
            line("Nothing was connected.")
    backups = machine.backups(site, plans)
    if backups and (yes or _may_delete(backups)):
        failures += machine.delete(backups)
    kept = machine.kept(site, plans)
    deleted = [path for path in backups if path not in kept]

    def view(_: object) -> None:
        if deleted:
            line(f"Deleted {plural(len(deleted), 'backup')}.")
        if deleted != backups:
            line("The .bak files below can hold keys. `treadle uninstall --yes` deletes them.")
        for failure in failures:
            screen.fail(failure, as_json=False)
        if kept:
            line(("Kept", "bold"), ", for you to delete if you wish:")
        for path in kept:
            line(f"  {path}")

    errors = [failure.as_json()["error"] for failure in failures]
    hosts = [_as_json(plan) for plan in plans]
    result = {"hosts": hosts, "hub_stopped": stopped, "kept": kept, "problems": errors}
    show({**result, "backups_deleted": deleted}, view)
    exit_unless(not failures)


@command
def doctor() -> None:
    """Check the store, the project, each host's hooks and git's guard. Exits 1 on a problem."""
    checks = [*call(health.health), *diagnosis.checks(options().site())]
    ok = all(check["status"] != "problem" for check in checks)

    def view(_: object) -> None:
        for check in checks:
            style = {"ok": "green", "warning": "yellow", "problem": "red"}[check["status"]]
            line((f"{check['status']:8}", style), (f"{check['name']:9}", "bold"), check["message"])
            if check["hint"]:
                line(" " * 17, (check["hint"], "dim"))

    show({"ok": ok, "checks": checks}, view)
    exit_unless(ok)


def _set_paused(paused: bool, message: str) -> None:
    options().site().home.set_paused(paused)
    show({"paused": paused}, lambda _: line(message))


@command
def pause() -> None:
    """Silence every hook at once, the edit guard included."""
    site = options().site()
    site.home.require_no_run("pause or resume hooks")
    require_person(site)
    _set_paused(True, "Hooks are paused, so edits are not guarded. Undo it with `treadle resume`.")


@command
def resume() -> None:
    """Let the hooks work again."""
    _set_paused(False, "Hooks are on.")
