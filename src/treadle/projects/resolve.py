"""Resolution of a folder, or a given name, to its project."""

from __future__ import annotations

import json
import os
from collections.abc import Callable

from treadle.errors import BadInput, NotFound, Refused, TreadleError
from treadle.git.layout import Checkout, config_path
from treadle.projects import config, marker, superprojects
from treadle.request.context import RequestContext
from treadle.store import moved_projects
from treadle.store.database import Database
from treadle.util import files
from treadle.util.text import abbreviate_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row


NO_PROJECT = "no_project"


def git_dir_for_key(key: str) -> str:
    """Return the git directory of the clone that is recorded under this key."""
    folder, separator, machine = key.rpartition("#")
    is_machine_id = len(machine) == 8 and not machine.strip("0123456789abcdef")
    return folder if separator and is_machine_id else key


class Clone:
    """A repository on this disk, with what the store last recorded about it."""

    suffix = ""
    """`#MACHINE`, if another machine's clone was recorded at the same path first."""

    def __init__(self, db: Database, checkout: Checkout, *, forgiving: bool = False) -> None:
        """Load a clone's details. With `forgiving`, use the last valid config if it is broken."""
        self.checkout = checkout
        self.main = checkout.main_root()
        self.origin = checkout.origin()
        self.marker_entry = marker.read(checkout.common_dir).get(db.id)
        self.suffix = self.marker_entry.get("suffix", "") if self.marker_entry else ""
        self.read_row(db)
        self.config_path = config_path(self.main)
        self._load_config(lambda: files.read_settings(self.config_path), forgiving)

    @property
    def key(self) -> str:
        """The key of its row, as in `clones.common`."""
        return self.checkout.common_dir + self.suffix

    def read_row(self, db: Database) -> None:
        self.row: Row | None = db.one("SELECT * FROM clones WHERE common = ?", self.key)

    def _load_config(self, read: Callable[[], str | None], forgiving: bool) -> None:
        self.config_text: str | None = self.row["config_text"] if self.row else None
        self.config: config.Config = json.loads(self.row["config"]) if self.row else {}
        try:
            text = read()
            if text != self.config_text:
                self.config, self.config_text = config.parse(text, self.config_path), text
        except BadInput:
            if not forgiving:
                raise

    def stored_config(self) -> str:
        """Return the settings as the JSON that the store records."""
        return json.dumps(self.config)

    def known_projects(self, db: Database) -> list[tuple[str, str]]:
        """Return the project and repository name of this clone, then of others of its origin."""
        entries = [self.marker_entry] if self.marker_entry else []
        if self.origin and os.path.isabs(self.origin):
            for common in (self.origin, os.path.join(self.origin, ".git")):
                entries += [entry for store, entry in marker.read(common).items() if store == db.id]
        projects = [(entry["project"], entry["repository"]) for entry in entries]
        if self.origin:
            rows = db.query("SELECT * FROM clones WHERE origin = ? ORDER BY common", self.origin)
            projects += [(row["project"], row["repository"]) for row in rows]
        return projects


class ProjectLocation:
    """A caller's location: a project, and one of its repositories."""

    def __init__(self, row: Row, repository: str | None, checkout: Checkout | None) -> None:
        self.project: str = row["id"]
        self.number: int = row["number"]
        self.workflow: str | None = row["workflow"]
        self.workflow_from: str | None = row["workflow_from"]
        self.row = row
        self.repository: str = repository or row["repository"]
        self.checkout = checkout
        self.clone: Clone | None = None
        """None if the project was named explicitly, from a folder that is not part of it."""
        self.folder_belongs_to: str | None = None
        """The project of the caller's folder, if that is not this project."""
        self.uses_hubs_clone = False
        """Whether the request described no checkout, so that any clone here is the hub's own."""

    @property
    def config(self) -> config.Config:
        """The project's settings, as its clone has them."""
        return self.clone.config if self.clone else {}

    def checkout_for_paths(self) -> Checkout | None:
        """Return the checkout for typed paths, or raise if the folder is another project's."""
        if self.folder_belongs_to:
            raise BadInput(
                "invalid_path",
                f"Paths here are the project {self.folder_belongs_to}'s, not {self.project}'s.",
                f"Give them from a repository of {self.project}, or do not name the project.",
            )
        return self.checkout


def by_id(db: Database, project: str) -> ProjectLocation | None:
    """Return a project's location with no checkout, if the project exists."""
    row = db.one("SELECT * FROM projects WHERE id = ?", project)
    return row and ProjectLocation(row, None, None)


def visible_ids(db: Database, context: RequestContext) -> list[str]:
    """Return the ids of the projects that the caller may know of, oldest first."""
    rows = db.query("SELECT id, moved_to, mover FROM projects ORDER BY number")
    return [
        row["id"] for row in rows if context.covers(row["id"]) and not moved_projects.has_moved(row)
    ]


def unused_name(wanted: str, taken: list[str]) -> str:
    """Return a valid name that is like `wanted` and unlike any of `taken`."""
    spaced = "".join(c if c.isascii() and (c.isalnum() or c in "._") else " " for c in wanted)
    stem = "-".join(spaced.split()).lstrip("._-")[:56] or "project"
    folded = {name.lower() for name in taken}
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name.lower() not in folded)


def in_project(db: Database, clone: Clone, project: str) -> ProjectLocation | None:
    """Return the clone's location as a part of this project, if the project exists."""
    row = db.one("SELECT * FROM projects WHERE id = ?", project)
    if row is None:
        return None
    name = next((name for owner, name in clone.known_projects(db) if owner == project), None)
    if name is None:
        taken = db.column("SELECT repository FROM clones WHERE project = ?", project)
        name = unused_name(clone.checkout.name(), taken)
    location = ProjectLocation(row, name, clone.checkout)
    location.clone = clone
    return location


def for_clone(db: Database, clone: Clone) -> ProjectLocation | None:
    """Return the clone's location, by its `id` setting, its marker or its origin."""
    if "id" in clone.config:
        return in_project(db, clone, clone.config["id"])
    locations = (in_project(db, clone, project) for project, _ in clone.known_projects(db))
    return next(filter(None, locations), None)


def find_even_if_moved(
    db: Database, checkout: Checkout | None, named: str | None, *, forgiving: bool = False
) -> ProjectLocation | None:
    """Return what `find` does, even if the project has moved to a hub."""
    own = for_clone(db, Clone(db, checkout, forgiving=forgiving)) if checkout else None
    if not named or (own and own.project == named):
        return own
    location = by_id(db, named)
    if location and own:
        location.folder_belongs_to = own.project
    elif location:
        location.checkout = checkout
    return location


def find(
    db: Database, checkout: Checkout | None, named: str | None, *, forgiving: bool = False
) -> ProjectLocation | None:
    """Return the named project, or else the checkout's. There is no default project."""
    if location := find_even_if_moved(db, checkout, named, forgiving=forgiving):
        moved_projects.require_not_moved(location.row)
    return location


def for_hook(db: Database, cwd: str, home: str) -> ProjectLocation | None:
    """Find a hook's project. Hooks have no --project, and use the last valid config."""
    checkout = superprojects.locate_checkout(cwd, home)
    return find(db, checkout, os.environ.get("TREADLE_PROJECT"), forgiving=True)


def not_found_error(
    db: Database | None,
    store_location: str,
    folder: str,
    checkout: Checkout | None,
    named: str | None,
) -> TreadleError:
    """Return the error that explains why `find` found nothing."""
    if named:
        project_ids = db.column("SELECT id FROM projects ORDER BY number") if db else []
        return NotFound(
            "no_such_project",
            f"There is no project {named!r} in the store at {store_location}.",
            (f"Choose from {abbreviate_list(project_ids, 10)}, or run" if project_ids else "Run")
            + " `treadle init` in a repository.",
        )
    hint = "Run `treadle init` in the repository, or name a project with --project."
    if checkout and (others := marker.other_stores(checkout.common_dir, store_location)):
        hint = (
            f"This repository has a board in {others[0]}: point TREADLE_HOME (or "
            "TREADLE_DATABASE_URL) there. `treadle init` here would start a second board."
        )
    return Refused(NO_PROJECT, f"{folder} is in no project of the store at {store_location}.", hint)


def repositories(db: Database, project: str) -> list[str]:
    return sorted(db.column("SELECT DISTINCT repository FROM clones WHERE project = ?", project))
