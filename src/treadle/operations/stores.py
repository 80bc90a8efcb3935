"""The store as a whole: starting a project in it, reading its journal, and copying it."""

import os
from contextlib import ExitStack, closing
from typing import Annotated, Any, TypedDict

from treadle import store
from treadle.agents import identity
from treadle.agents.actors import OPERATOR
from treadle.board import piles
from treadle.board.model import Board, task_id
from treadle.errors import BadInput, NotFound, Refused
from treadle.git import layout
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.locator import no_store
from treadle.operations.site import Site
from treadle.projects import config, homes, marker, register, resolve
from treadle.store import backup as backups
from treadle.store import journal
from treadle.store.database import VERSION, WHOLE_STORE, Database
from treadle.text import map_strings, timestamp

File = Annotated[str, a.Text(4096)]


class Project(TypedDict):
    id: str
    created: bool
    repository: str
    store: str
    other_stores: list[str]


class Event(TypedDict):
    seq: int
    at: str
    by: str
    token: str | None
    kind: str
    task: str | None
    data: dict[str, Any]
    texts: dict[str, str]
    hash: str


class Copied(TypedDict):
    path: str
    store: str
    projects: list[str]
    files: int


class Saved(Copied):
    warnings: list[str]


class Kept(TypedDict):
    path: str | None
    backed_up: str


class Restored(Copied):
    kept: list[Kept]


def _wanted_id(site: Site, id: str | None) -> str | None:
    wanted = id or site.project
    if wanted is not None:
        config.checked_id(wanted)
    return wanted


def _init_on_hub(site: Site, id: str | None) -> Project:
    """Any token of a project may add a clone to it. Only an operator's makes the project."""
    site.project = _wanted_id(site, id)
    db, checkout, created = site.existing_store(), site.checkout(), False
    try:
        site.locate()
    except NotFound as error:
        project = str(error.details["project"])
        actor = identity.identify(db, site.context, site.handle, site.tool_call, writes=True)
        if actor.kind != OPERATOR:
            raise
        with db.write(WHOLE_STORE):
            if created := resolve.by_id(db, project) is None:
                register.create(
                    db,
                    project,
                    checkout.name() if checkout else project,
                    actor.as_author(site.context),
                )
    board = site.board
    site.publish_workflow()
    return {
        "id": board.project,
        "created": created,
        "repository": board.place.repository,
        "store": "the hub's",
        "other_stores": [],
    }


@operation("site", reach="both", who="anyone", needs_project=False, at_hub=_init_on_hub)
def init(site: Site, id: Annotated[str | None, a.NAME] = None) -> Project:
    """Make this repository a project, or add it to the project `id`. Repeating it is harmless."""
    wanted = _wanted_id(site, id)
    if link := site.link():
        if not link.binding.covers_folder:
            message = f"{wanted} is a project for the hub at {link.binding.url}."
            hint = f"Run `treadle hub login {link.binding.url} --project {wanted}`."
            raise Refused("not_logged_in", message, hint)
        if link.binding.project not in (None, wanted or link.binding.project):
            message = f"This repository belongs to {link.binding.project} at {link.binding.url}."
            raise Refused("already_initialised", message, "Run `treadle hub logout` first.")
        return {**site.forward(init, {"id": wanted}), "store": link.binding.url}
    innermost = layout.locate(site.folder, site.home.folder)  # so a submodule can be made a project
    checkout = innermost or register.start_without_git(site.folder, wanted)
    db = site.existing_store(create=True)
    actor = identity.identify(db, site.context, site.handle, site.tool_call, writes=True)
    place, created = register.init(
        db, checkout, site.context, wanted, actor.as_author(site.context)
    )
    homes.note(db, place.project, site.home)
    return {
        "id": place.project,
        "created": created,
        "repository": place.repository,
        "store": db.location,
        "other_stores": marker.elsewhere(checkout.common, db.location),
    }


@operation("read", "all")
def log(
    board: Board,
    *,
    task: Annotated[str | None, a.NAME] = None,
    limit: a.Limit = 50,
    offset: a.Offset = 0,
) -> shapes.Page[Event]:
    """The project's journal, newest first."""
    db, project = board.db, board.project
    if task is None:
        total = db.value("SELECT head_seq FROM projects WHERE id = ?", project)
        events = journal.select(
            db, project, "seq <= ? ORDER BY seq DESC LIMIT ?", total - offset, limit
        )
    else:
        events = journal.about(db, project, board.get(task).num)[::-1]
        total, events = len(events), events[offset : offset + limit]
    items: list[Event] = [
        {
            "seq": event.seq,
            "at": timestamp(event.at),
            "by": event.handle,
            "token": event.token,
            "kind": event.kind,
            "task": task_id(event.task) if event.task else None,
            "data": map_strings(event.data, shapes.masked),
            "texts": {name: shapes.masked(text) for name, text in event.texts.items()},
            "hash": event.hash,
        }
        for event in events
    ]
    return {"items": items, "total": total}


def _copied(path: str, site: Site, db: Database | None, files: int) -> Copied:
    projects = db.column("SELECT id FROM projects ORDER BY number") if db else []
    location = db.location if db else site.home.database
    return {"path": path, "store": location, "projects": projects, "files": files}


@operation("site", reach="machine", who="anyone", needs_project=False)
def backup(site: Site, path: File) -> Saved:
    """Copy the store, memory, personal settings and runs' logs to a new file, while agents work."""
    from treadle.operations.backup_files import Collection

    path = site.path(path)
    if not (site.home.database_url or site.home.broker) and site.link():
        site.store()  # refuses: this machine's store is not the one that holds the project
    with ExitStack() as stack:
        # In whatever format it is: an upgrade would need room on its own disk.
        if db := store.connect(site.home, create=False):
            stack.callback(db.close)
            db.read_identity()
        db = db if db and db.version else None
        if db is None and not any(Collection(site.home, None)):
            raise no_store()
        if os.path.isdir(path):
            path = os.path.join(path, backups.dated_name(db.version if db else VERSION))
        if os.path.lexists(path):
            raise Refused(
                "file_exists", f"{path} already exists.", "Choose a new name, or remove it first."
            )
        if not os.path.isdir(os.path.dirname(path)):
            raise BadInput(
                "no_such_folder", f"{os.path.dirname(path)} does not exist.", "Create it first."
            )
        backups.write(db, path, found := Collection(site.home, db))
        return {**_copied(path, site, db, found.count), "warnings": found.warnings}


@operation("site", reach="machine", who="anyone", needs_project=False)
def restore(
    site: Site,
    path: File,
    *,
    files_only: Annotated[bool, "only memory, settings and logs; leave the store alone"] = False,
) -> Restored:
    """Fill an empty store, on either engine, from a backup, and put back its missing files."""
    from treadle.operations import backup_files

    site.home.require_no_run("restore a backup")
    path = site.path(path)
    with closing(backups.open_backup(path)) as source, ExitStack() as stack:
        backup_files.check(backups.file_names(source))
        if target := None if files_only else store.connect(site.home, create=True):
            stack.callback(target.close)
            backups.require_empty(target)
        done = backup_files.Restoration(site.home, source)
        for file in backups.files_in(source):  # first, so that one cut short can be repeated
            done.put(file)
        if target:
            backups.restore(source, target)
    site.close()
    copied = _copied(path, site, db := None if files_only else site.own_store(), done.count)
    if db:
        for project in copied["projects"]:
            with db.write(project):
                piles.mend(db, project)
    kept: list[Kept] = [{"path": own, "backed_up": aside} for own, aside in done.kept]
    return {**copied, "kept": kept}
