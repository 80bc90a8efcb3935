"""The store as a whole: starting a project in it, reading its journal, and copying it."""

import os
from contextlib import closing
from typing import Annotated, Any, TypedDict

from treadle import store
from treadle.agents import identity
from treadle.agents.actors import OPERATOR
from treadle.board import piles
from treadle.board.model import Board, task_id
from treadle.errors import BadInput, NotFound, Refused
from treadle.operations import arguments as a
from treadle.operations import shapes
from treadle.operations.declare import operation
from treadle.operations.site import Site
from treadle.projects import config, homes, marker, register, resolve
from treadle.remote import visits
from treadle.store import backup as backups
from treadle.store import journal
from treadle.store.database import WHOLE_STORE, Database
from treadle.text import timestamp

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


def _init_on_hub(site: Site, wanted: str | None) -> Project:
    """Any token of a project may add a clone to it. Only an operator's makes the project."""
    site.project = wanted
    db, checkout, created = site.existing_store(), site.checkout(), False
    try:
        site.locate()
    except NotFound as error:
        project = str(error.details["project"])
        actor = identity.identify(db, site.handle, site.tool_call, writes=True)
        if actor.kind != OPERATOR:
            raise
        with db.write(WHOLE_STORE):
            if created := resolve.by_id(db, project) is None:
                register.create(db, project, checkout.name() if checkout else project, actor)
    board, source = site.enter(writes=False, who="anyone")
    if source.is_news:
        with db.write(board.project):
            source.publish(db, board.actor)
    return {
        "id": board.project,
        "created": created,
        "repository": board.place.repository,
        "store": "the hub's",
        "other_stores": [],
    }


@operation("site", reach="both")
def init(site: Site, id: Annotated[str | None, a.NAME] = None) -> Project:
    """Make this repository a project, or add it to the project `id`. Repeating it is harmless."""
    wanted = id or site.project
    if wanted is not None:
        config.checked_id(wanted)
    if link := site.link():
        if not link.binding.covers_folder:
            message = f"{wanted} is a project for the hub at {link.binding.url}."
            hint = f"Run `treadle hub login {link.binding.url} --project {wanted}`."
            raise Refused("not_logged_in", message, hint)
        if link.binding.project not in (None, wanted or link.binding.project):
            message = f"This repository belongs to {link.binding.project} at {link.binding.url}."
            raise Refused("already_initialised", message, "Run `treadle hub logout` first.")
        return {**site.forward(init, {"id": wanted}), "store": link.binding.url}
    if visits.current():
        return _init_on_hub(site, wanted)
    checkout = site.checkout() or register.start_without_git(site.folder, wanted)
    db = site.existing_store(create=True)
    actor = identity.identify(db, site.handle, site.tool_call, writes=True)
    place, created = register.init(db, checkout, site.home, wanted, actor)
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
            "data": event.data,
            "texts": {name: shapes.masked(text) for name, text in event.texts.items()},
            "hash": event.hash,
        }
        for event in events
    ]
    return {"items": items, "total": total}


def _copied(path: str, db: Database) -> Copied:
    projects = db.column("SELECT id FROM projects ORDER BY number")
    return {"path": path, "store": db.location, "projects": projects}


@operation("site", reach="machine")
def backup(site: Site, path: File) -> Copied:
    """Copy the whole store to a new file, while agents keep working."""
    db, path = site.existing_store(), site.path(path)
    if os.path.isdir(path):
        path = os.path.join(path, backups.dated_name(db))
    if os.path.lexists(path):
        raise Refused(
            "file_exists", f"{path} already exists.", "Choose a new name, or remove it first."
        )
    if not os.path.isdir(os.path.dirname(path)):
        raise BadInput(
            "no_such_folder", f"{os.path.dirname(path)} does not exist.", "Create it first."
        )
    backups.write(db, path)
    return _copied(path, db)


@operation("site", reach="machine")
def restore(site: Site, path: File) -> Copied:
    """Fill an empty store, on either engine, from a backup."""
    path = site.path(path)
    with closing(backups.open_backup(path)) as source:
        target = store.connect(site.home, create=True)
        assert target is not None
        with closing(target):
            backups.restore(source, target)
    site.close()
    copied = _copied(path, db := site.existing_store())
    for project in copied["projects"]:
        with db.write(project):
            piles.mend(db, project)
    return copied
