"""The files that each agent was seen to edit, until they are committed or reverted."""

from __future__ import annotations

import os
from contextlib import suppress

from treadle import system
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.projects.resolve import Place
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_KEY = "project = ? AND repository = ? AND path = ? AND worktree = ? AND actor = ?"


class Footprint:
    def __init__(self, row: Row) -> None:
        self.actor = Actor(row)
        self.path: str = row["path"]
        self.worktree: str = row["worktree"]
        self.since: int = row["since"]
        self.key = (row["project"], row["repository"], self.path, self.worktree, self.actor.id)


def select(
    db: Database, project: str, clause: str = "1 = 1", *parameters: object
) -> list[Footprint]:
    """As last recorded; `confirmed` asks git whether they still hold."""
    sql = f"SELECT * FROM footprints JOIN actors ON id = actor WHERE project = ? AND {clause}"
    found = [Footprint(row) for row in db.query(sql, project, *parameters)]
    return sorted(found, key=lambda footprint: footprint.path)


def of_others(db: Database, place: Place, actor: Actor, path: str | None = None) -> list[Footprint]:
    clause, parameters = "repository = ? AND actor != ?", [place.repository, actor.id]
    if path is not None:
        clause, parameters = f"{clause} AND path = ?", [*parameters, path]
    return select(db, place.project, clause, *parameters)


def record(db: Database, place: Place, actor: Actor, paths: list[str]) -> None:
    """Call it inside a transaction."""
    assert place.checkout is not None
    rest = (place.checkout.root, actor.id, system.now())
    db.run_many(
        "INSERT INTO footprints (project, repository, path, worktree, actor, since)"
        " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [(place.project, place.repository, path, *rest) for path in paths],
    )


def forget(db: Database, stale: list[Footprint]) -> None:
    """Call it inside a transaction."""
    db.run_many(f"DELETE FROM footprints WHERE {_KEY}", [footprint.key for footprint in stale])


def _uncommitted(worktree: str, paths: list[str], timeout: float) -> set[str]:
    from treadle.git import changes  # subprocess is slow to load, and most edits overlap nothing

    if not os.path.isdir(worktree):
        return set()
    try:
        return changes.uncommitted(worktree, paths, timeout)
    except Unavailable:
        return set(paths)  # "could not check" is not "committed"


def confirmed(db: Database, project: str, footprints: list[Footprint]) -> list[Footprint]:
    """Those that git still shows. The rest are forgotten. Never call it inside a transaction."""
    by_worktree: dict[str, list[str]] = {}
    for footprint in footprints:
        by_worktree.setdefault(footprint.worktree, []).append(footprint.path)
    dirty = {tree: _uncommitted(tree, paths, db.patience) for tree, paths in by_worktree.items()}
    stale = [
        footprint for footprint in footprints if footprint.path not in dirty[footprint.worktree]
    ]
    if stale:
        with suppress(Unavailable), db.write(project, durable=False, patience=0.25):
            forget(db, stale)
    return [footprint for footprint in footprints if footprint.path in dirty[footprint.worktree]]
