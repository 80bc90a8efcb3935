"""What the radar last found, and which conflicts each agent has heard of. Not journalled."""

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

Roots = tuple[str, str]
OUT_OF_TIME = "there was not enough time"
_PAIR = "project = ? AND worktree = ? AND other = ?"


class Finding:
    """Two worktrees, compared."""

    def __init__(
        self,
        paths: Collection[str] = (),
        conflicts: Collection[str] = (),
        unchecked: dict[str, list[str]] | None = None,
        state: str | None = None,
        read: Collection[str] = (),
    ) -> None:
        self.paths = sorted(paths)
        """What both changed, or would conflict over."""
        self.conflicts = sorted(conflicts)
        self.unchecked = unchecked or {}
        """The paths that have no verdict, by reason. No paths stands for any."""
        self.state = state
        """A digest of all that the finding rests on. None if there is no verdict at all."""
        self.read = sorted(read)
        """The paths whose content it rests on."""


class Record:
    def __init__(self, row: Row) -> None:
        self.finding = Finding(**json.loads(row["finding"]))
        self.found_at: int = row["found_at"]
        self.tried_at: int = row["tried_at"]


class Sweep:
    """How far hooks have got through a worktree that is too large to read at once."""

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
        """The folders that were cut up."""
        self.paths = list(paths)
        """Those that had uncommitted changes when last seen."""
        self.is_resting = is_resting
        """The last hook had no time left to compare, so this one does only that."""


def roots(pair: Pair) -> Roots:
    return pair[0].root, pair[1].root


def _key(project: str, pair: Pair) -> dict[str, str]:
    return {"project": project, "worktree": pair[0].root, "other": pair[1].root}


def load(db: Database, project: str) -> dict[Roots, Record]:
    rows = db.query("SELECT * FROM radar_pairs WHERE project = ?", project)
    return {(row["worktree"], row["other"]): Record(row) for row in rows}


def sweeps(db: Database, project: str, pairs: list[Pair]) -> dict[str, Sweep]:
    rows = db.query("SELECT * FROM radar_sweeps WHERE project = ?", project)
    stored = {row["worktree"]: json.loads(row["sweep"]) for row in rows}
    return {root: Sweep(**stored.get(root, {})) for pair in pairs for root in roots(pair)}


def save_sweep(db: Database, project: str, root: str, sweep: Sweep) -> None:
    if not sweep.slices:
        db.run("DELETE FROM radar_sweeps WHERE project = ? AND worktree = ?", project, root)
    else:
        key = {"project": project, "worktree": root}
        db.upsert("radar_sweeps", key, sweep=json.dumps(vars(sweep)))


def _note_conflicts(db: Database, project: str, pair: Pair, finding: Finding) -> None:
    """What an agent was told is forgotten once it is resolved, so that its return is news."""
    standing = set(finding.conflicts).union(*finding.unchecked.values())
    for side in (pair, pair[::-1]):
        key = _key(project, side)
        rows = db.query(f"SELECT * FROM conflicts WHERE {_PAIR}", *key.values())
        told = {row["actor"]: sorted(standing & set(json.loads(row["told"]))) for row in rows}
        rivals: dict[str, dict[str, list[str]]] = {actor: {} for actor in told if told[actor]}
        for actor, rival, paths in worktrees.by_authors(side, finding.conflicts):
            rivals.setdefault(actor.id, {})[rival.handle] = paths
        db.run(f"DELETE FROM conflicts WHERE {_PAIR}", *key.values())
        for each, found in rivals.items():
            texts = {"rivals": json.dumps(found), "told": json.dumps(told.get(each, []))}
            db.insert("conflicts", **key, actor=each, **texts)


def save(db: Database, project: str, tried: list[tuple[Pair, Finding]], at: int) -> None:
    """Call it inside a transaction. Without a verdict, or with an older one, the last stands."""
    records = load(db, project)
    for pair, finding in tried:
        last = records.get(roots(pair))
        found_at = last.found_at if last else 0
        if finding.state and at >= found_at:
            found_at = at
            if finding.conflicts or (last and (last.finding.conflicts or last.finding.unchecked)):
                _note_conflicts(db, project, pair, finding)
        elif last:
            finding = last.finding
        key, text = _key(project, pair), json.dumps(vars(finding))
        db.upsert("radar_pairs", key, finding=text, found_at=found_at, tried_at=at)


def forget(db: Database, project: str, gone: Collection[Roots]) -> None:
    """Call it inside a transaction."""
    keys = [(project, *order) for pair in gone for order in (pair, pair[::-1])]
    for table in ("radar_pairs", "conflicts"):
        db.run_many(f"DELETE FROM {table} WHERE {_PAIR}", keys)
    db.run(
        "DELETE FROM radar_sweeps WHERE project = ? AND NOT EXISTS (SELECT 1 FROM radar_pairs p"
        " WHERE p.project = radar_sweeps.project AND radar_sweeps.worktree IN (p.worktree, other))",
        project,
    )


class Untold:
    """The conflicts between one agent's worktree and another that the agent has not heard of."""

    def __init__(self, row: Row) -> None:
        self._key = {name: row[name] for name in ("project", "worktree", "other", "actor")}
        self._told = set(json.loads(row["told"]))
        rivals = {handle: set(p) - self._told for handle, p in json.loads(row["rivals"]).items()}
        self.other: str = row["other"]
        self.handles = sorted(handle for handle, paths in rivals.items() if paths)
        self.paths = sorted({path for paths in rivals.values() for path in paths})

    def mark_told(self, db: Database) -> None:
        db.update("conflicts", self._key, told=json.dumps(sorted({*self._told, *self.paths})))


def untold(db: Database, project: str, actor: Actor) -> list[Untold]:
    sql = "SELECT * FROM conflicts WHERE project = ? AND actor = ? ORDER BY other"
    return [found for found in map(Untold, db.query(sql, project, actor.id)) if found.paths]
