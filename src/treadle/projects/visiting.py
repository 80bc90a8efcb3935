"""The project of a caller at a hub. The token has the last word, and no file of the hub has any."""

from __future__ import annotations

import json

from treadle.errors import BadInput, NotFound
from treadle.git.layout import config_path, locate
from treadle.projects import config, resolve
from treadle.projects.resolve import Clone, Place
from treadle.remote import checkouts
from treadle.remote.checkouts import Described
from treadle.remote.tokens import Token
from treadle.store.database import Database
from treadle.text import some


class DescribedClone(Clone):
    def __init__(self, db: Database, checkout: Described, *, forgiving: bool) -> None:
        self.checkout, self.main, self.origin = checkout, checkout.main(), checkout.origin()
        self.read_row(db)
        self.marked = None
        self.config_path = config_path(checkout.facts.main)
        self._take_config(lambda: checkout.facts.config, forgiving)
        self.stated = self.config
        """With the settings that only the hub's own files, or an operator, may decide."""
        self.config = config.for_hub(self.stated)

    def stored_config(self) -> str:
        return json.dumps(self.stated)


def choose(db: Database, token: Token, named: str | None, clone: DescribedClone | None) -> str:
    """The project that was named; else the repository's; else the only one there is for it."""
    stated = clone.stated.get("id") if clone else None
    if project := named or stated:
        token.require(project)
        return project
    open_to_it = list(token.projects or db.column("SELECT id FROM projects ORDER BY number"))
    if clone:
        sql = "SELECT project FROM clones WHERE common = ? OR origin = ? ORDER BY common"
        for project in db.column(sql, clone.checkout.common, clone.origin):
            if project in open_to_it:
                return str(project)
    if len(open_to_it) == 1:
        return open_to_it[0]
    raise BadInput(
        "project_required",
        f"This token is for {some(open_to_it, 10) or 'all projects, and there is none yet'}.",
        "Name the project with --project or TREADLE_PROJECT; over HTTP, with ?project=ID.",
    )


def _repository(db: Database, clone: Clone, place: Place) -> str:
    """Clones are of one repository unless their origins say otherwise."""
    rows = db.query("SELECT * FROM clones WHERE project = ? ORDER BY common", place.project)
    for row in rows:
        if clone.origin and row["origin"] == clone.origin:
            return str(row["repository"])
    if clone.row and clone.row["project"] == place.project:
        return str(clone.row["repository"])
    taken = [row["repository"] for row in rows]
    told_apart = {row["repository"] for row in rows if row["origin"] and clone.origin}
    candidates = [name for name in [place.repository, *taken] if name not in told_apart]
    name = resolve.unused_name(clone.checkout.name(), [])
    if candidates:
        return name if name in candidates else candidates[0]
    return resolve.unused_name(name, taken)


def existing(db: Database, project: str) -> Place:
    place = resolve.by_id(db, project)
    if place is None:
        raise NotFound(
            "no_such_project",
            f"The hub has no project {project!r} yet.",
            f"With an operator's token, run `treadle init --id {project}` or `treadle hub move`.",
            project=project,
        )
    return place


def of_clone(db: Database, clone: Clone, project: str) -> Place:
    place = existing(db, project)
    place.repository = _repository(db, clone, place)
    place.checkout, place.clone = clone.checkout, clone
    return place


def on_this_disk(db: Database, project: str, home: str) -> Place:
    """For a caller that brings no files: with the hub's own clone of the project, if it has one."""
    place = existing(db, project)
    sql = "SELECT main FROM clones WHERE project = ? ORDER BY repository != ?, common"
    for main in db.column(sql, project, place.repository):
        checkout = None if checkouts.is_afar(main) else locate(main, home)
        found = checkout and resolve.find(db, checkout, None, forgiving=True)
        if found and found.project == project:
            place = found
            break
    place.uses_hubs_clone = True
    return place
