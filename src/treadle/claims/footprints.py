"""The files that each agent was seen to edit, until they are committed or reverted."""

from __future__ import annotations

from contextlib import suppress

from treadle import system
from treadle.agents import workplaces
from treadle.agents.actors import Actor
from treadle.errors import Unavailable
from treadle.git.layout import Checkout
from treadle.projects.resolve import Place
from treadle.request.context import RequestContext
from treadle.store.database import BRIEFLY, Database, batched, marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

_KEY = "project = ? AND repository = ? AND path = ? AND worktree = ? AND actor = ?"


class Footprint:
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
    """As last recorded; `confirmed` asks git whether they still hold."""
    sql = f"SELECT * FROM footprints JOIN actors ON id = actor WHERE project = ? AND {clause}"
    found = [Footprint(row) for row in db.query(sql, project, *parameters)]
    return sorted(found, key=lambda footprint: (footprint.path, footprint.key))


def of_others(
    db: Database, place: Place, actor: Actor, paths: list[str] | None = None
) -> list[Footprint]:
    clause, keys = "repository = ? AND actor != ?", (place.repository, actor.id)
    if paths is None:
        return select(db, place.project, clause, *keys)
    return [
        footprint
        for part in batched(paths)
        for footprint in select(
            db, place.project, f"{clause} AND path IN {marks(part)}", *keys, *part
        )
    ]


def record(
    db: Database, context: RequestContext, place: Place, actor: Actor, paths: list[str]
) -> None:
    """Call it inside a transaction. Without git there are none, as none could ever be cleared."""
    if place.checkout is None or not place.checkout.has_git:
        return
    workplaces.note(db, context, place, actor)
    record_in(db, place, place.checkout.root, place.checkout.head(), actor, paths)


def record_in(
    db: Database, place: Place, worktree: str, head: str | None, actor: Actor, paths: list[str]
) -> None:
    """`record`, for any worktree of the place's clone."""
    rest = (worktree, actor.id, system.now(), head)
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


def gone_edits(
    checkout: Checkout | None, edits: list[tuple[str, str | None]], *, seconds: float
) -> list[int]:
    """Which of these paths, each with the commit that it was edited at, git no longer shows.

    A file that was committed and has changed again holds someone else's edits.
    """
    from treadle.git import changes  # subprocess is slow to load, and most edits overlap nothing

    if checkout is None:
        return list(range(len(edits)))
    gone: list[int] = []
    with suppress(Unavailable):  # "could not check" is not "committed"
        dirty = changes.uncommitted(checkout.root, [path for path, _ in edits], seconds)
        gone += [place for place, (path, _) in enumerate(edits) if path not in dirty]
        heads = {at for path, at in edits if path in dirty and at and at.isalnum()}
        for head in heads - {checkout.head()}:
            committed = changes.committed_since(checkout.root, str(head), seconds)
            gone += [n for n, (path, at) in enumerate(edits) if at == head and path in committed]
    return gone


def _gone(
    context: RequestContext, worktree: str, footprints: list[Footprint], seconds: float
) -> list[Footprint]:
    """Those on another machine stand until their own agent's hooks clear them."""
    checkout = context.client.checkout_at(worktree)
    if checkout is None and any(f.actor.is_elsewhere() for f in footprints):
        return []
    with suppress(Unavailable):
        gone = {
            *context.client.call(
                gone_edits, checkout, [(f.path, f.head) for f in footprints], seconds=seconds
            )
        }
        return [footprint for place, footprint in enumerate(footprints) if place in gone]
    return []


def confirmed(
    db: Database, context: RequestContext, project: str, footprints: list[Footprint]
) -> list[Footprint]:
    """Those that git still shows. The rest are forgotten. Never call it inside a transaction."""
    by_worktree: dict[str, list[Footprint]] = {}
    for footprint in footprints:
        by_worktree.setdefault(footprint.worktree, []).append(footprint)
    stale = {
        f for tree, there in by_worktree.items() for f in _gone(context, tree, there, db.patience)
    }
    if stale:
        with suppress(Unavailable), db.write(project, durable=False, patience=BRIEFLY):
            forget(db, list(stale))
    return [footprint for footprint in footprints if footprint not in stale]
