"""`treadle setup`, `connect`, `uninstall`, `doctor`, `pause` and `resume`."""

import os
from collections.abc import Iterator
from typing import Any

import click

from treadle.cli import screen
from treadle.cli.screen import line
from treadle.cli.shared import call, command, confirm, exit_unless, options, show, yes_option
from treadle.cli.stores import project_view
from treadle.errors import TreadleError
from treadle.hosts import HOSTS
from treadle.install import change, machine
from treadle.install import connect as connecting
from treadle.install.connect import Plan
from treadle.operations import health, hubs, stores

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


@command
@yes_option
def setup(yes: bool) -> None:
    """Make this repository a project and connect the agent CLIs found.

    Shows every change first, and asks once. Changes no tracked file.
    """
    site = options().site()
    site.home.require_no_run("set Treadle up")
    checkout = site.checkout()
    machine.check_settings(site)
    plans = [connecting.plan(site.home, name, checkout) for name in connecting.installed_hosts()]
    if not options().json:
        store = "TREADLE_DATABASE_URL's database" if site.home.database_url else site.home.folder
        store = f"the hub at {link.binding.url}" if (link := site.link()) else store
        where = f"{checkout.main()}, with its board in {store}" if checkout else "none here"
        line(("Project", "bold"), f": {where}")
        _preview(plans, short=True)
        if any(plan.needed() for plan in plans):
            line(("Files are backed up first. `treadle connect HOST` shows the exact text.", "dim"))
    if not yes:
        confirm("setup")
    connecting.verify(plans)
    project = call(stores.init) if checkout else None
    connecting.apply(plans)

    def view(_: object) -> None:
        line()
        if project:
            project_view(project)
        _done(plans)
        if not plans:
            *others, last = (host.title for host in HOSTS.values())
            install = f"Install {', '.join(others)} or {last}"
            line(("Next: ", "bold"), f"{install}, and run `treadle setup` again.")
        if not project:
            line(("Next: ", "bold"), "Run `treadle init` in each repository that agents share.")

    show({"project": project, "hosts": [_as_json(plan) for plan in plans]}, view)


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
    plan = connecting.plan(site.home, host, site.checkout(), remove=remove, wake=wake)
    connecting.require_hashes(plan, expect_sha256)
    if apply:
        connecting.apply([plan])

    def view(_: object) -> None:
        _preview([plan])
        if apply:
            _done([plan])
        elif plan.needed():
            line("Nothing was written. Add --apply to make these changes.")

    show({**_as_json(plan), "applied": apply}, view)


@command
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def uninstall() -> None:
    """Take Treadle out of every host and git hook, and stop the hub. Keeps your data."""
    site = options().site()
    site.home.require_no_run("uninstall Treadle")
    plans, failures = machine.removals(site)
    connecting.apply(plans)
    try:
        stopped = hubs.is_running(site) and call(hubs.hub_stop)["stopped"]
    except TreadleError as error:
        stopped, failures = False, [*failures, error]
    kept = machine.kept(site, plans)

    def view(_: object) -> None:
        _done(plans)
        if stopped:
            line("Stopped the hub.")
        if not any(plan.needed() for plan in plans):
            line("Nothing was connected.")
        for failure in failures:
            screen.fail(failure, as_json=False)
        if kept:
            line(("Kept", "bold"), ", for you to delete if you wish:")
        for path in kept:
            line(f"  {path}")

    errors = [failure.as_json()["error"] for failure in failures]
    hosts = [_as_json(plan) for plan in plans]
    show({"hosts": hosts, "hub_stopped": stopped, "kept": kept, "problems": errors}, view)
    exit_unless(not failures)


@command
def doctor() -> None:
    """Check the store, the project and each host. Exits 1 on a problem."""
    checks = [*call(health.health), *connecting.checks(options().site().home)]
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
    _set_paused(True, "Hooks are paused, so edits are not guarded. Undo it with `treadle resume`.")


@command
def resume() -> None:
    """Let the hooks work again."""
    _set_paused(False, "Hooks are on.")
