"""Footprints: the files that each agent was seen to edit, until committed or reverted."""

from __future__ import annotations

from contextlib import suppress

from treadle.agents import presence
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.platform import system
from treadle.projects.resolve import ProjectLocation
from treadle.request.context import RequestContext
from treadle.store.database import SHORT_TIMEOUT, Database, batched, placeholders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_KEY = "project = ? AND repository = ? AND path = ? AND worktree = ? AND actor = ?"


class Footprint:
    """One agent's uncommitted edit to one file in one worktree."""

    def __init__(self, row: Row) -> None:
        self.actor = Actor(row)
        self.path: str = row["path"]
        self.repository: str = row["repository"]
        self.worktree: str = row["worktree"]
        self.since: int = row["since"]
        self.head: str | None = row["head"]
        self.key = (row["project"], self.repository, self.path, self.worktree, self.actor.id)


def select(
    db: Database, project: str, clause: str = "1 = 1", *parameters: object
) -> list[Footprint]:
    """Return footprints as last recorded. `confirm` checks them against git."""
    sql = f"SELECT * FROM footprints JOIN actors ON id = actor WHERE project = ? AND {clause}"
    footprints = [Footprint(row) for row in db.query(sql, project, *parameters)]
    return sorted(footprints, key=lambda footprint: (footprint.path, footprint.key))


def list_others(
    db: Database, location: ProjectLocation, actor: Actor, paths: list[str] | None = None
) -> list[Footprint]:
    """Return other agents' footprints in the caller's repository, or only on these paths."""
    clause, keys = "repository = ? AND actor != ?", (location.repository, actor.id)
    if paths is None:
        return select(db, location.project, clause, *keys)
    return [
        footprint
        for part in batched(paths)
        for footprint in select(
            db, location.project, f"{clause} AND path IN {placeholders(part)}", *keys, *part
        )
    ]


def record(
    db: Database, context: RequestContext, location: ProjectLocation, actor: Actor, paths: list[str]
) -> None:
    """Record the actor's edits in its checkout. Call it inside a transaction.

    Without git there are no footprints, as none could ever be cleared.
    """
    if location.checkout is None or not location.checkout.has_git:
        return
    presence.record_worktree_user(db, context, location, actor)
    record_in_worktree(db, location, location.checkout.root, location.checkout.head(), actor, paths)


def record_in_worktree(
    db: Database,
    location: ProjectLocation,
    worktree: str,
    head: str | None,
    actor: Actor,
    paths: list[str],
) -> None:
    """Record the actor's edits in any worktree of the location's clone."""
    shared_columns = (worktree, actor.id, system.now(), head)
    db.run_many(
        "INSERT INTO footprints (project, repository, path, worktree, actor, since, head)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (project, repository, path, worktree, actor)"
        " DO UPDATE SET head = excluded.head",
        [(location.project, location.repository, path, *shared_columns) for path in paths],
    )


def delete(db: Database, stale: list[Footprint]) -> None:
    """Delete these footprints. Call it inside a transaction."""
    db.run_many(f"DELETE FROM footprints WHERE {_KEY}", [footprint.key for footprint in stale])


def gone_edits(
    checkout: Checkout | None, edits: list[tuple[str, str | None]], *, seconds: float
) -> list[int]:
    """Return the indexes of the edits that git no longer shows.

    Each edit is a path and the commit that it was edited at. A file that was committed and has
    changed again holds someone else's edits.
    """
    from treadle.git import changes  # subprocess is slow to load, and most edits overlap nothing

    if checkout is None:
        return list(range(len(edits)))
    gone: list[int] = []
    with suppress(Unavailable):  # "could not check" is not "committed"
        dirty = changes.uncommitted(checkout.root, [path for path, _ in edits], seconds)
        gone += [position for position, (path, _) in enumerate(edits) if path not in dirty]
        heads = {at for path, at in edits if path in dirty and at and at.isalnum()}
        for head in heads - {checkout.head()}:
            committed = changes.committed_since(checkout.root, str(head), seconds)
            gone += [n for n, (path, at) in enumerate(edits) if at == head and path in committed]
    return gone


def _find_stale(
    context: RequestContext, worktree: str, footprints: list[Footprint], seconds: float
) -> list[Footprint]:
    """Return the footprints of one worktree that git no longer shows.

    Those on another machine stay until their own agent's hooks clear them.
    """
    checkout = context.client.checkout_at(worktree)
    if checkout is None and any(f.actor.is_on_other_machine() for f in footprints):
        return []
    with suppress(Unavailable):
        edits = [(f.path, f.head) for f in footprints]
        gone = set(context.client.call(gone_edits, checkout, edits, seconds=seconds))
        return [footprint for position, footprint in enumerate(footprints) if position in gone]
    return []


def confirm(
    db: Database, context: RequestContext, project: str, footprints: list[Footprint]
) -> list[Footprint]:
    """Return the footprints that git still shows, and delete the rest.

    Call it outside a transaction.
    """
    by_worktree: dict[str, list[Footprint]] = {}
    for footprint in footprints:
        by_worktree.setdefault(footprint.worktree, []).append(footprint)
    stale = {
        f
        for tree, group in by_worktree.items()
        for f in _find_stale(context, tree, group, db.timeout)
    }
    if stale:
        with suppress(Unavailable), db.write(project, durable=False, timeout=SHORT_TIMEOUT):
            delete(db, list(stale))
    return [footprint for footprint in footprints if footprint not in stale]
