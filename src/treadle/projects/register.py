"""Creating projects, and recording the clones that belong to them."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout, config_path
from treadle.projects import marker, resolve
from treadle.projects.resolve import Clone, ProjectLocation
from treadle.remote import binding
from treadle.remote.checkouts import RemoteCheckoutRef
from treadle.request.context import RequestContext
from treadle.store import journal, moved_projects
from treadle.store.database import WHOLE_STORE, Database
from treadle.util import files
from treadle.util.words import strip_accents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


def _clone_columns(location: ProjectLocation, clone: Clone) -> dict[str, object]:
    return {
        "project": location.project,
        "repository": location.repository,
        "main": clone.main,
        "origin": clone.origin,
        "config_text": clone.config_text,
    }


def _move_access_setting(db: Database, key: str, former: Row, project: str) -> None:
    """Leave a clone's published access setting with the project that the clone leaves.

    It is kept in a separate row, and restored if the clone returns.
    """
    if former["access"]:
        columns = {
            name: former[name] for name in ("project", "repository", "main", "config", "access")
        }
        db.upsert("clones", {"common": f"{key}#{former['project']}"}, **columns)
    earlier = db.value("SELECT access FROM clones WHERE common = ?", f"{key}#{project}")
    db.run("DELETE FROM clones WHERE common = ?", f"{key}#{project}")
    db.update("clones", {"common": key}, access=earlier)


def _save(db: Database, location: ProjectLocation, clone: Clone, author: journal.Author) -> None:
    key = {"common": clone.key}
    former = db.one("SELECT * FROM clones WHERE common = ?", clone.key)
    db.upsert("clones", key, **_clone_columns(location, clone), config=clone.stored_config())
    if former is None or former["project"] != location.project:
        if former and isinstance(clone.checkout, RemoteCheckoutRef):
            _move_access_setting(db, clone.key, former, location.project)
        db.update("clones", key, workflow_text=None)
        journal.append(
            db, location.project, author, "project.clone", {"repository": location.repository}
        )
    clone.read_row(db)


def _add_machine_suffix(db: Database, context: RequestContext, clone: Clone) -> None:
    """Give a clone a row of its own if another machine's may have the same path.

    Containers, for example, often have their clones at the same path.
    """
    if clone.marker_entry or clone.suffix or isinstance(clone.checkout, RemoteCheckoutRef):
        return
    if clone.row is None or not context.home.database_url:
        return
    from treadle.projects import homes  # hooks load this module, and most use SQLite

    if homes.has_other(db, context, clone.row["project"]):
        with suppress(OSError):
            clone.suffix = f"#{binding.machine_id(context.home)}"
            clone.read_row(db)


def _write_marker(db: Database, location: ProjectLocation, clone: Clone) -> None:
    marker.write(clone.checkout.common_dir, db, location.project, location.repository, clone.suffix)


def refresh(
    db: Database, location: ProjectLocation, context: RequestContext, author: journal.Author
) -> None:
    """Record a clone that is new, or whose origin or config has changed."""
    clone = location.clone
    if clone is None:
        return
    _add_machine_suffix(db, context, clone)
    columns = _clone_columns(location, clone)
    if clone.row is None or any(clone.row[name] != value for name, value in columns.items()):
        with db.write(location.project):
            _save(db, location, clone, author)
    elif clone.marker_entry and clone.marker_entry["store"] == db.location:
        return
    if not isinstance(clone.checkout, RemoteCheckoutRef):
        with suppress(OSError):  # the marker is only a shortcut
            _write_marker(db, location, clone)


def init_without_git(folder: str, project: str | None) -> Checkout:
    """Set up a project in a folder without git, by writing its settings file."""
    path = config_path(os.path.realpath(folder))
    settings = os.path.dirname(path)
    if project is None or os.path.lexists(settings):
        raise BadInput(
            "not_a_repository",
            f"{folder} is not in a git repository.",
            "Go to a repository, or run `git init`. A plain folder needs `treadle init --id ID`.",
        )
    os.mkdir(settings)
    files.write_atomically(path, f'id = "{project}"\n'.encode())
    return Checkout(os.path.dirname(settings), settings, has_git=False)


def create(db: Database, project: str, repository: str, author: journal.Author) -> None:
    """Create a project. Call it inside a transaction on the whole store."""
    number = (db.value("SELECT MAX(number) FROM projects") or 0) + 1
    db.insert("projects", id=project, number=number, repository=resolve.unused_name(repository, []))
    journal.append(db, project, author, "project.create", {})


def init(
    db: Database,
    checkout: Checkout,
    context: RequestContext,
    wanted: str | None,
    author: journal.Author,
) -> tuple[ProjectLocation, bool]:
    """Add a clone to a project, created if needed. Return the location, and whether it was."""
    with db.write(WHOLE_STORE):
        clone = Clone(db, checkout)
        current = resolve.for_clone(db, clone)
        project = clone.config.get("id") or (current and current.project)
        if project and wanted not in (None, project):
            raise Refused(
                "already_initialised",
                f"This repository already belongs to the project {project!r}.",
                f'To change that, set `id = "{wanted}"` in {clone.config_path} and run '
                "`treadle init`. Tasks stay with the old project.",
            )
        taken = db.column("SELECT id FROM projects")
        project = project or wanted or resolve.unused_name(strip_accents(checkout.name()), taken)
        if project not in taken:
            create(db, project, checkout.name(), author)
        location = resolve.in_project(db, clone, project)
        assert location is not None
        moved_projects.require_not_moved(location.row)
        _add_machine_suffix(db, context, clone)
        # Before the commit, so that a second `init` racing this one finds the same project.
        _write_marker(db, location, clone)
    refresh(db, location, context, author)
    return location, project not in taken
