"""Creating projects, and recording the clones that belong to them."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle import files
from treadle.errors import BadInput, Refused
from treadle.git.layout import Checkout, config_path
from treadle.projects import homes, marker, resolve
from treadle.projects.resolve import Clone, Place
from treadle.remote import binding
from treadle.remote.checkouts import Afar
from treadle.request.context import RequestContext
from treadle.store import departures, journal
from treadle.store.database import WHOLE_STORE, Database
from treadle.words import unaccented

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


def _facts(place: Place, clone: Clone) -> dict[str, object]:
    return {
        "project": place.project,
        "repository": place.repository,
        "main": clone.main,
        "origin": clone.origin,
        "config_text": clone.config_text,
    }


def _hand_over_access(db: Database, key: str, former: Row, project: str) -> None:
    """What an operator published from a clone stays with its project when the clone leaves that.

    It is kept in a row of its own, and is the clone's again if that comes back.
    """
    if former["access"]:
        left = {
            name: former[name] for name in ("project", "repository", "main", "config", "access")
        }
        db.upsert("clones", {"common": f"{key}#{former['project']}"}, **left)
    kept = db.value("SELECT access FROM clones WHERE common = ?", f"{key}#{project}")
    db.run("DELETE FROM clones WHERE common = ?", f"{key}#{project}")
    db.update("clones", {"common": key}, access=kept)


def _save(db: Database, place: Place, clone: Clone, author: journal.Author) -> None:
    key = {"common": clone.key}
    former = db.one("SELECT * FROM clones WHERE common = ?", clone.key)
    db.upsert("clones", key, **_facts(place, clone), config=clone.stored_config())
    if former is None or former["project"] != place.project:
        if former and isinstance(clone.checkout, Afar):
            _hand_over_access(db, clone.key, former, place.project)
        db.update("clones", key, workflow_text=None)
        journal.append(db, place.project, author, "project.clone", {"repository": place.repository})
    clone.read_row(db)


def _tell_apart(db: Database, clone: Clone, context: RequestContext) -> None:
    """Containers have their clones at one path, and each needs a row of its own."""
    if clone.marked or clone.suffix or clone.row is None or isinstance(clone.checkout, Afar):
        return
    if context.home.database_url and homes.has_other(db, clone.row["project"], context):
        with suppress(OSError):
            clone.suffix = f"#{binding.machine(context.home)}"
            clone.read_row(db)


def _mark(db: Database, place: Place, clone: Clone) -> None:
    marker.write(clone.checkout.common, db, place.project, place.repository, clone.suffix)


def refresh(db: Database, place: Place, context: RequestContext, author: journal.Author) -> None:
    """Record a clone that is new, or whose origin or config has changed."""
    clone = place.clone
    if clone is None:
        return
    _tell_apart(db, clone, context)
    if clone.row is None or any(clone.row[k] != v for k, v in _facts(place, clone).items()):
        with db.write(place.project):
            _save(db, place, clone, author)
    elif clone.marked and clone.marked["store"] == db.location:
        return
    if not isinstance(clone.checkout, Afar):
        with suppress(OSError):  # the clone was found without it, and will be again
            _mark(db, place, clone)


def start_without_git(folder: str, project: str | None) -> Checkout:
    """Outside git, only a settings file can tie a folder to a project."""
    path = config_path(os.path.realpath(folder))
    settings = os.path.dirname(path)
    if project is None or os.path.lexists(settings):
        raise BadInput(
            "not_a_repository",
            f"{folder} is not in a git repository.",
            "Go to a repository, or run `git init`. A plain folder needs `treadle init --id ID`.",
        )
    os.mkdir(settings)
    files.replace(path, f'id = "{project}"\n'.encode())
    return Checkout(os.path.dirname(settings), settings, has_git=False)


def create(db: Database, project: str, repository: str, author: journal.Author) -> None:
    """Call it inside a transaction on the whole store."""
    number = (db.value("SELECT MAX(number) FROM projects") or 0) + 1
    db.insert("projects", id=project, number=number, repository=resolve.unused_name(repository, []))
    journal.append(db, project, author, "project.create", {})


def init(
    db: Database,
    checkout: Checkout,
    context: RequestContext,
    wanted: str | None,
    author: journal.Author,
) -> tuple[Place, bool]:
    """Put a clone in a project, which is made if need be. Also says whether it was made."""
    with db.write(WHOLE_STORE):
        clone = Clone(db, checkout)
        current = resolve.of_clone(db, clone)
        project = clone.config.get("id") or (current and current.project)
        if project and wanted not in (None, project):
            raise Refused(
                "already_initialised",
                f"This repository already belongs to the project {project!r}.",
                f'To change that, set `id = "{wanted}"` in {clone.config_path} and run '
                "`treadle init`. Tasks stay with the old project.",
            )
        taken = db.column("SELECT id FROM projects")
        project = project or wanted or resolve.unused_name(unaccented(checkout.name()), taken)
        if project not in taken:
            create(db, project, checkout.name(), author)
        place = resolve.within(db, clone, project)
        assert place is not None
        departures.require_here(place.row)
        _tell_apart(db, clone, context)
        # Before the commit, so that a second `init` racing this one finds the same project.
        _mark(db, place, clone)
    refresh(db, place, context, author)
    return place, project not in taken
