"""The files that each agent was seen to edit, until they are committed or reverted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from treadle import system
from treadle.agents import workplaces
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git import layout
from treadle.projects.resolve import Place
from treadle.store.database import BRIEFLY, Database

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
        self.head: str | None = row["head"]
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
    """Call it inside a transaction. Without git there are none, as none could ever be cleared."""
    if place.checkout is None or not place.checkout.has_git:
        return
    workplaces.note(db, place, actor)
    rest = (place.checkout.root, actor.id, system.now(), place.checkout.head())
    db.run_many(
        "INSERT INTO footprints (project, repository, path, worktree, actor, since, head)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (project, repository, path, worktree, actor)"
        " DO UPDATE SET head = excluded.head",
        [(place.project, place.repository, path, *rest) for path in paths],
    )


def forget(db: Database, stale: list[Footprint]) -> None:
    """Call it inside a transaction."""
    db.run_many(f"DELETE FROM footprints WHERE {_KEY}", [footprint.key for footprint in stale])


def _gone(worktree: str, footprints: list[Footprint], timeout: float) -> Iterator[Footprint]:
    """A file that was committed and has changed again holds someone else's edits."""
    from treadle.git import changes  # subprocess is slow to load, and most edits overlap nothing

    checkout = layout.locate(worktree, "")
    if checkout is None or checkout.root != worktree:
        yield from footprints
        return
    with suppress(Unavailable):  # "could not check" is not "committed"
        dirty = changes.uncommitted(worktree, [f.path for f in footprints], timeout)
        yield from (f for f in footprints if f.path not in dirty)
        for head in {f.head for f in footprints if f.path in dirty and f.head} - {checkout.head()}:
            committed = changes.committed_since(worktree, str(head), timeout)
            yield from (f for f in footprints if f.head == head and f.path in committed)


def confirmed(db: Database, project: str, footprints: list[Footprint]) -> list[Footprint]:
    """Those that git still shows. The rest are forgotten. Never call it inside a transaction."""
    by_worktree: dict[str, list[Footprint]] = {}
    for footprint in footprints:
        by_worktree.setdefault(footprint.worktree, []).append(footprint)
    stale = {f for tree, there in by_worktree.items() for f in _gone(tree, there, db.patience)}
    if stale:
        with suppress(Unavailable), db.write(project, durable=False, patience=BRIEFLY):
            forget(db, list(stale))
    return [footprint for footprint in footprints if footprint not in stale]
