"""Resolution of the project for a request through a hub.

The token decides what is allowed, and the hub's own files are not consulted.
"""

from __future__ import annotations

import json

from treadle.errors import BadInput, NotFound
from treadle.git.layout import config_path, find_checkout
from treadle.projects import config, resolve
from treadle.projects.resolve import Clone, ProjectLocation
from treadle.remote import checkouts
from treadle.remote.checkouts import RemoteCheckout
from treadle.remote.tokens import Token
from treadle.store.database import Database
from treadle.util.text import abbreviate_list


class RemoteClone(Clone):
    """A clone on a client's machine, as the request describes it."""

    def __init__(self, db: Database, checkout: RemoteCheckout, *, forgiving: bool) -> None:
        self.checkout, self.main, self.origin = checkout, checkout.main_root(), checkout.origin()
        self.read_row(db)
        self.marker_entry = None
        self.config_path = config_path(checkout.info.main)
        self._load_config(lambda: checkout.info.config, forgiving)
        self.full_config = self.config
        """All its settings, including those that a hub does not accept from a client."""
        self.config = config.for_hub(self.full_config)

    def stored_config(self) -> str:
        return json.dumps(self.full_config)


def choose_project(db: Database, token: Token, named: str | None, clone: RemoteClone | None) -> str:
    """Return the named project, else the repository's, else the token's only one."""
    configured = clone.full_config.get("id") if clone else None
    if project := named or configured:
        token.require_project(project)
        return project
    allowed = list(token.projects or db.column("SELECT id FROM projects ORDER BY number"))
    if clone:
        sql = "SELECT project FROM clones WHERE common = ? OR origin = ? ORDER BY common"
        for project in db.column(sql, clone.checkout.common_dir, clone.origin):
            if project in allowed:
                return str(project)
    if len(allowed) == 1:
        return allowed[0]
    raise BadInput(
        "project_required",
        "This token is for "
        f"{abbreviate_list(allowed, 10) or 'all projects, and there is none yet'}.",
        "Name the project with --project or TREADLE_PROJECT; over HTTP, with ?project=ID.",
    )


def _repository_name(db: Database, clone: Clone, location: ProjectLocation) -> str:
    """Name the clone's repository. Clones share one unless their origins differ."""
    rows = db.query("SELECT * FROM clones WHERE project = ? ORDER BY common", location.project)
    for row in rows:
        if clone.origin and row["origin"] == clone.origin:
            return str(row["repository"])
    if clone.row and clone.row["project"] == location.project:
        return str(clone.row["repository"])
    taken = [row["repository"] for row in rows]
    other_origins = {row["repository"] for row in rows if row["origin"] and clone.origin}
    candidates = [name for name in [location.repository, *taken] if name not in other_origins]
    name = resolve.unused_name(clone.checkout.name(), [])
    if candidates:
        return name if name in candidates else candidates[0]
    return resolve.unused_name(name, taken)


def require_project(db: Database, project: str) -> ProjectLocation:
    """Return a project's location, or raise if the hub has no such project."""
    location = resolve.by_id(db, project)
    if location is None:
        raise NotFound(
            "no_such_project",
            f"The hub has no project {project!r} yet.",
            f"With an operator's token, run `treadle init --id {project}` or `treadle hub move`.",
            project=project,
        )
    return location


def for_clone(db: Database, clone: Clone, project: str) -> ProjectLocation:
    """Return a client's clone as a location in this project."""
    location = require_project(db, project)
    location.repository = _repository_name(db, clone, location)
    location.checkout, location.clone = clone.checkout, clone
    return location


def for_caller_without_files(db: Database, project: str, home: str) -> ProjectLocation:
    """Return a project's location, with the hub's own clone of it if there is one."""
    location = require_project(db, project)
    sql = "SELECT main FROM clones WHERE project = ? ORDER BY repository != ?, common"
    for main in db.column(sql, project, location.repository):
        checkout = None if checkouts.is_remote_path(main) else find_checkout(main, home)
        local = checkout and resolve.find(db, checkout, None, forgiving=True)
        if local and local.project == project:
            location = local
            break
    location.uses_hubs_clone = True
    return location
