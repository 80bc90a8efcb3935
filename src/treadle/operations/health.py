"""Checking at a glance that the store, the project, memory and the hooks can be used."""

import os
from collections.abc import Iterator
from typing import Literal, TypedDict

from treadle import files, system
from treadle.errors import TreadleError
from treadle.git import usability
from treadle.git.layout import config_path
from treadle.operations import health_audit
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.privacy import library
from treadle.projects import config
from treadle.store import sqlite
from treadle.text import DAY, plural, some, timestamp

Status = Literal["ok", "warning", "problem"]


class Check(TypedDict):
    name: str
    status: Status
    message: str
    hint: str | None


def check(name: str, status: Status, message: str, hint: str | None = None) -> Check:
    return {"name": name, "status": status, "message": message, "hint": hint}


def _store_checks(site: Site) -> Iterator[Check]:
    try:
        db = site.existing_store()
        with db.write(durable=False, patience=2):
            pass
        damage = db.damage()
    except TreadleError as error:
        yield check("store", "problem", error.message, error.hint)
        return
    if damage:
        yield check(
            "store", "problem", f"{db.location} is damaged: {damage[0]}", "Restore a backup."
        )
        return
    yield check("store", "ok", f"{db.location} ({db.engine}, format {db.version})")
    for problem in health_audit.split_stores(site, db):
        yield check("store", "problem", problem["message"])
    if (checkout := site.checkout()) and (copy := health_audit.other_copy(checkout.common, db)):
        message = f"This repository last wrote to another copy of this store, at {copy}."
        yield check("store", "warning", message, "Give every agent the same one.")
    try:
        board = site.enter(writes=False, who="admitted")
    except TreadleError as error:
        yield check("project", "problem", error.message, error.hint)
        return
    workflow = board.workflow.definition["name"]
    yield check(
        "project", "ok", f"{board.project} (workflow: {workflow}); you are {board.actor.handle}"
    )
    yield from _settings_checks(site, clone.config_path if (clone := board.place.clone) else None)


def _hub_checks(site: Site, url: str) -> Iterator[Check]:
    from treadle.operations.identity import whoami

    name = "worker" if site.home.broker else "hub"
    try:
        me = site.forward(whoami, {})
    except TreadleError as error:
        yield check(name, "problem", error.message, error.hint)
        return
    yield check(name, "ok", url)
    yield check("project", "ok", f"{me['project']}; you are {me['handle']}")
    checkout = site.checkout()
    yield from _settings_checks(site, config_path(checkout.main()) if checkout else None)


def _settings_checks(site: Site, of_project: str | None) -> Iterator[Check]:
    for path in (site.home.config, of_project):
        if path and (text := files.read_settings(path)):
            yield from _config_checks(text, path)


def _config_checks(text: str, path: str) -> Iterator[Check]:
    from treadle.runs import settings

    names = [n for n in config.flatten(text, path) if n.partition(".")[0] not in settings.TABLES]
    if unknown := [name for name in names if name not in config.SETTINGS]:
        message = f"{path} has settings that this version ignores: {some(unknown, 5)}."
        yield check("config", "warning", message, "Check their spelling.")
    try:
        settings.parse(text, path)
    except TreadleError as error:
        yield check("config", "problem", error.message, error.hint)


def _hook_checks(site: Site) -> Iterator[Check]:
    if site.home.is_paused():
        yield check("hooks", "warning", "All hooks are paused.", "Run `treadle resume`.")
    if not os.path.exists(site.home.hook_log):
        return
    with open(site.home.hook_log, encoding="utf-8", errors="replace") as file:
        recent = [line.strip() for line in file if line >= timestamp(system.now() - DAY)]
    if recent:
        message = f"{plural(len(recent), 'hook')} failed in the last day, most lately: {recent[-1]}"
        yield check("hooks", "warning", message, f"They are listed in {site.home.hook_log}.")


def _memory_checks(site: Site) -> Iterator[Check]:
    from treadle.operations.memory import memory_status

    try:
        found = site.run(memory_status, {})
    except TreadleError as error:
        if error.code == "no_such_folder":  # other causes are the store's or the project's
            yield check("memory", "problem", error.message, error.hint)
        return
    if found["warnings"]:
        yield check("memory", "warning", found["warnings"][0], "`treadle memory` says more.")
    elif found["entries"]:
        yield check(
            "memory", "ok", f"{found['dir']} ({plural(found['entries'], 'entry', 'entries')})"
        )


def _sandbox_checks(site: Site) -> Iterator[Check]:
    """By the settings in the checkout, since those of the target may take a fetch."""
    from treadle.runs import isolation, target

    checkout = site.checkout()
    if checkout is None or not checkout.has_git:
        return
    try:
        settings = target.settings_in(site.context, checkout)
    except TreadleError:
        return  # the check of the config reports it
    found = isolation.status(settings.bench())
    message = f"Runs' sandbox is {found['summary']}."
    if found["name"] or found["mode"] == "off":
        yield check("sandbox", "ok", message)
    else:
        status: Status = "problem" if found["mode"] == "required" else "warning"
        yield check("sandbox", status, message, found["hint"])


def _program_checks(site: Site) -> Iterator[Check]:
    """What Treadle needs of this machine."""
    try:
        sqlite.check_library()  # memory needs it, wherever the store is
    except TreadleError as unsupported:
        yield check("sqlite", "problem", unsupported.message, unsupported.hint)
    if not library.is_installed():
        message = "Kingfisher has no build for this system, so a simpler rule stands in."
        yield check("privacy", "warning", message, "Fewer credentials in shared text are caught.")
    checkout = site.checkout()
    if error := usability.problem(checkout.root if checkout and checkout.has_git else None):
        yield check("git", "problem", error.message, error.hint)


@operation("site", reach="machine", who="anyone", needs_project=False, in_run="sandbox")
def health(site: Site) -> list[Check]:
    """Whether the store, the project, git, memory, the hooks and runs' sandbox can be used here."""
    try:
        link = site.link()
    except TreadleError as error:
        return [check("hub", "problem", error.message, error.hint), *_hook_checks(site)]
    first = _hub_checks(site, link.binding.url) if link else _store_checks(site)
    programs = list(_program_checks(site))
    rest = [*first, *_memory_checks(site), *_hook_checks(site), *_sandbox_checks(site)]
    # The store and memory fail for the same cause, which is said once.
    return programs + [c for c in rest if not any(p["message"] in c["message"] for p in programs)]
