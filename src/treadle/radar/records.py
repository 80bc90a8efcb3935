"""The radar's stored results, and which conflicts each agent knows of. Not journalled."""

from __future__ import annotations

import json
from collections.abc import Collection

from treadle.agents.actors import Actor
from treadle.radar import worktrees
from treadle.radar.worktrees import Pair
from treadle.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from treadle.store.database import Row

PairKey = tuple[str, str]
OUT_OF_TIME = "there was not enough time"
_PAIR = "project = ? AND worktree = ? AND other = ?"


class Comparison:
    """The result of comparing two worktrees, or one with the trunk.

    Its attribute names are stored as JSON keys.
    """

    def __init__(
        self,
        paths: Collection[str] = (),
        conflicts: Collection[str] = (),
        unchecked: dict[str, list[str]] | None = None,
        state: str | None = None,
        read: Collection[str] = (),
        trunk: str | None = None,
    ) -> None:
        self.paths = sorted(paths)
        """The paths that both changed, or that would conflict."""
        self.conflicts = sorted(conflicts)
        self.unchecked = unchecked or {}
        """The paths that have no verdict, by reason. An empty list means any path."""
        self.state = state
        """A digest of all that the result depends on. None if there is no verdict at all."""
        self.read = sorted(read)
        """The paths whose content the result depends on."""
        self.trunk = trunk
        """If a worktree conflicts with the trunk, that branch's name, such as `origin/main`."""


class StoredComparison:
    """A pair's last comparison, with when it was made and when one was last attempted."""

    def __init__(self, row: Row) -> None:
        self.comparison = Comparison(**json.loads(row["finding"]))
        self.found_at: int = row["found_at"]
        self.tried_at: int = row["tried_at"]


class Sweep:
    """The hooks' progress through a worktree that is too large to read at once.

    Its attribute names are stored as JSON keys.
    """

    def __init__(
        self,
        slices: Collection[list[str]] = (),
        opened: Collection[str] = (),
        paths: Collection[str] = (),
        is_resting: bool = False,
    ) -> None:
        self.slices = list(slices)
        """Files and folders to read together, in turn. Empty while it can be read whole."""
        self.opened = list(opened)
        """The folders that were split into slices."""
        self.paths = list(paths)
        """The paths that had uncommitted changes when last read."""
        self.is_resting = is_resting
        """Whether the last hook had no time left to compare, so that this one only compares."""


def pair_key(pair: Pair) -> PairKey:
    return pair[0].root, pair[1].root


def _key(project: str, pair: Pair) -> dict[str, str]:
    return {"project": project, "worktree": pair[0].root, "other": pair[1].root}


def load(db: Database, project: str) -> dict[PairKey, StoredComparison]:
    """Return the stored comparison of each of the project's pairs."""
    rows = db.query("SELECT * FROM radar_pairs WHERE project = ?", project)
    return {(row["worktree"], row["other"]): StoredComparison(row) for row in rows}


def load_sweeps(db: Database, project: str, pairs: list[Pair]) -> dict[str, Sweep]:
    """Return a sweep for each worktree of these pairs: the stored one, or a new one."""
    rows = db.query("SELECT * FROM radar_sweeps WHERE project = ?", project)
    stored = {row["worktree"]: json.loads(row["sweep"]) for row in rows}
    return {root: Sweep(**stored.get(root, {})) for pair in pairs for root in pair_key(pair)}


def save_sweep(db: Database, project: str, root: str, sweep: Sweep) -> None:
    """Store a worktree's sweep, or delete it once the worktree can be read whole."""
    if not sweep.slices:
        db.run("DELETE FROM radar_sweeps WHERE project = ? AND worktree = ?", project, root)
    else:
        key = {"project": project, "worktree": root}
        db.upsert("radar_sweeps", key, sweep=json.dumps(vars(sweep)))


def _save_conflicts(db: Database, project: str, pair: Pair, comparison: Comparison) -> None:
    """Store a pair's conflicts for each agent concerned.

    A resolved conflict's warning is forgotten, so that the agent is warned again if it returns.
    """
    unresolved = set(comparison.conflicts).union(*comparison.unchecked.values())
    for side in {pair, pair[::-1]}:
        key = _key(project, side)
        rows = db.query(f"SELECT * FROM conflicts WHERE {_PAIR}", *key.values())
        told = {row["actor"]: sorted(unresolved & set(json.loads(row["told"]))) for row in rows}
        rivals: dict[str, dict[str, list[str]]] = {actor: {} for actor in told if told[actor]}
        for actor, rival, paths in worktrees.group_by_authors(side, comparison.conflicts):
            rivals.setdefault(actor.id, {})[rival.handle] = paths
        if comparison.trunk:
            for actor, paths in worktrees.group_by_author(side[0], comparison.conflicts):
                rivals[actor.id] = {comparison.trunk: paths}
        db.run(f"DELETE FROM conflicts WHERE {_PAIR}", *key.values())
        for actor_id, by_rival in rivals.items():
            texts = {"rivals": json.dumps(by_rival), "told": json.dumps(told.get(actor_id, []))}
            db.insert("conflicts", **key, actor=actor_id, **texts)


def save(db: Database, project: str, tried: list[tuple[Pair, Comparison]], at: int) -> None:
    """Store comparisons that began at the time `at`. Call it inside a transaction.

    One with no verdict, or older than the stored one, does not replace the stored result.
    """
    records = load(db, project)
    for pair, comparison in tried:
        last = records.get(pair_key(pair))
        found_at = last.found_at if last else 0
        if comparison.state and at >= found_at:
            found_at = at
            if comparison.conflicts or (
                last and (last.comparison.conflicts or last.comparison.unchecked)
            ):
                _save_conflicts(db, project, pair, comparison)
        elif last:
            comparison = last.comparison
        key, text = _key(project, pair), json.dumps(vars(comparison))
        db.upsert("radar_pairs", key, finding=text, found_at=found_at, tried_at=at)


def delete_pairs(db: Database, project: str, gone: Collection[PairKey]) -> None:
    """Delete the records of pairs that no longer exist. Call it inside a transaction."""
    keys = [(project, *order) for pair in gone for order in (pair, pair[::-1])]
    for table in ("radar_pairs", "conflicts"):
        db.run_many(f"DELETE FROM {table} WHERE {_PAIR}", keys)
    db.run(
        "DELETE FROM radar_sweeps WHERE project = ? AND NOT EXISTS (SELECT 1 FROM radar_pairs p"
        " WHERE p.project = radar_sweeps.project AND radar_sweeps.worktree IN (p.worktree, other))",
        project,
    )


class UnreportedConflict:
    """An agent's conflicts with another worktree, or the trunk, that it was not warned of."""

    def __init__(self, row: Row) -> None:
        self._key = {name: row[name] for name in ("project", "worktree", "other", "actor")}
        self._reported = set(json.loads(row["told"]))
        rivals = {name: set(p) - self._reported for name, p in json.loads(row["rivals"]).items()}
        self.other: str = row["other"]
        self.is_with_trunk = row["other"] == row["worktree"]
        self.rivals = sorted(name for name, paths in rivals.items() if paths)
        """The other agents' handles, or else the trunk's name."""
        self.paths = sorted({path for paths in rivals.values() for path in paths})

    def mark_reported(self, db: Database) -> None:
        db.update("conflicts", self._key, told=json.dumps(sorted({*self._reported, *self.paths})))


def list_unreported(db: Database, project: str, actor: Actor) -> list[UnreportedConflict]:
    """Return the conflicts that the actor has not been warned of, by other worktree."""
    sql = "SELECT * FROM conflicts WHERE project = ? AND actor = ? ORDER BY other"
    return [
        found for found in map(UnreportedConflict, db.query(sql, project, actor.id)) if found.paths
    ]
