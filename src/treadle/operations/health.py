"""Checking the store and the project: `audit` in depth, `health` at a glance."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal, TypedDict

from treadle import files, system
from treadle.agents import actors
from treadle.board import piles, replay
from treadle.board.model import Board
from treadle.board.workflow import Workflow
from treadle.errors import TreadleError, Unavailable
from treadle.git.layout import config_path
from treadle.mail import checks as mail_checks
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config, marker, resolve
from treadle.remote import visits
from treadle.remote.checkouts import is_afar
from treadle.store import journal
from treadle.store.database import Database, marks
from treadle.text import DAY, plural, some, timestamp

_MAX_PROBLEMS = 100


class Problem(TypedDict):
    project: str | None
    code: str
    message: str


class Audit(TypedDict):
    ok: bool
    projects: int
    events: int
    tasks: int
    anchors: int
    problems: list[Problem]


class Check(TypedDict):
    name: str
    status: Literal["ok", "warning", "problem"]
    message: str
    hint: str | None


def check(
    name: str, status: Literal["ok", "warning", "problem"], message: str, hint: str | None = None
) -> Check:
    return {"name": name, "status": status, "message": message, "hint": hint}


def _other_copy(common: str, db: Database) -> str | None:
    """Where this clone last wrote, if that is the store that ours was restored from, or to."""
    last = marker.read(common).get(db.id, {}).get("store")
    return last if last in marker.elsewhere(common, db.location) else None


def _split_stores(site: Site, db: Database) -> Iterator[Problem]:
    clones = {row["common"]: row["project"] for row in db.query("SELECT * FROM clones")}
    if checkout := site.checkout():
        clones.setdefault(checkout.common, None)
    for common, project in clones.items():
        if is_afar(common):
            continue
        for other in marker.elsewhere(common, db.location):
            if other == _other_copy(common, db):
                continue  # trying out a backup is no fault, so only `health` mentions it
            message = (
                f"{common} also has a board in {other}, and agents on the two cannot see each "
                f"other. Use one store; to disown the other, delete {marker.path(common)} and "
                "run `treadle init`."
            )
            yield {"project": project, "code": "split_store", "message": message}


def _faults(db: Database, project: str) -> Iterator[tuple[str, str]]:
    place = resolve.by_id(db, project)
    if place is None:
        yield "project_missing", "It has events or tasks, but the project itself is gone."
        return
    try:
        workflow = Workflow.stored(place.workflow)
    except journal.UNREADABLE:
        yield "workflow_unreadable", "The store's copy of the workflow cannot be read."
        workflow = Workflow.stored(None)
    yield from journal.verify(db, project)
    yield from mail_checks.faults(db, project)
    found = replay.disagreements(Board(db, place, actors.unsaved(actors.OPERATOR), workflow))
    # A wrong task would only be reported again, as a wrong count.
    yield from chain([first], found) if (first := next(found, None)) else piles.faults(db, project)


def _contents(db: Database) -> Iterator[Problem]:
    for line in [] if visits.by_token() else db.damage():
        yield {"project": None, "code": "store_corrupt", "message": line}
    for project in db.column(
        "SELECT id FROM projects UNION SELECT project FROM events UNION SELECT project FROM tasks"
    ):
        for code, message in _faults(db, project) if visits.covers(project) else ():
            yield {"project": str(project), "code": code, "message": message}


def _count(db: Database, table: str, column: str = "project") -> int:
    """It reads no row's project, which may be the very thing that is damaged."""
    token = visits.by_token()
    own = token.projects if token else None
    where = "" if own is None else f" WHERE {column} IN {marks(own)}"
    return int(db.value(f"SELECT COUNT(*) FROM {table}{where}", *own or ()))


@operation("site", "all")
def audit(site: Site) -> Audit:
    """Verify each journal against merges in git, tasks and mail against it, and the one store."""
    from treadle.runs import anchors  # `init` and `log` load this module too

    db = site.existing_store()
    if site.project and (token := visits.by_token()):
        token.require(site.project)
    problems = [] if visits.by_token() else list(_split_stores(site, db))
    anchored, unread = anchors.read(db)
    if visits.from_afar() and (checkout := site.checkout()):
        theirs = anchors.of_caller(db, site.locate()[1].project, checkout)
        anchored = list({anchor["commit"]: anchor for anchor in theirs + anchored}.values())
    unread = [(project, message) for project, message in unread if visits.covers(project)]
    problems += [
        {"project": p, "code": "anchors_unread", "message": message} for p, message in unread
    ]
    with db.read():
        try:
            for project, message in islice(anchors.faults(db, anchored), _MAX_PROBLEMS):
                problems.append({"project": project, "code": "anchor_mismatch", "message": message})
            for problem in islice(_contents(db), _MAX_PROBLEMS):
                problems.append(problem)
        except Unavailable as error:
            if error.code != "store_corrupt":
                raise
            problems.append({"project": None, "code": error.code, "message": error.message})
        return {
            "ok": not problems,
            "projects": _count(db, "projects", "id"),
            "events": _count(db, "events"),
            "tasks": _count(db, "tasks"),
            "anchors": len(anchored),
            "problems": problems,
        }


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
    for problem in _split_stores(site, db):
        yield check("store", "problem", problem["message"])
    if (checkout := site.checkout()) and (copy := _other_copy(checkout.common, db)):
        message = f"This repository last wrote to another copy of this store, at {copy}."
        yield check("store", "warning", message, "Give every agent the same one.")
    try:
        board, _ = site.enter(writes=False)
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

    try:
        me = site.forward(whoami, {})
    except TreadleError as error:
        yield check("hub", "problem", error.message, error.hint)
        return
    yield check("hub", "ok", url)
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


@operation("site", reach="machine")
def health(site: Site) -> list[Check]:
    """Whether the store, this folder's project and memory can be used, and hooks have failed."""
    try:
        link = site.link()
    except TreadleError as error:
        return [check("hub", "problem", error.message, error.hint), *_hook_checks(site)]
    first = _hub_checks(site, link.binding.url) if link else _store_checks(site)
    return [*first, *_memory_checks(site), *_hook_checks(site)]
