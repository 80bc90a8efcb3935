"""Overlaps with worktrees that cannot be read from here, as far as the store knows of them."""

from __future__ import annotations

from itertools import combinations

from treadle.claims import footprints
from treadle.radar import records
from treadle.radar.records import Finding
from treadle.radar.worktrees import Pair, Worktree
from treadle.remote import checkouts
from treadle.request.context import RequestContext
from treadle.store.database import Database

APART = "they are on different machines"


def overlaps(db: Database, context: RequestContext, project: str) -> list[tuple[Pair, Finding]]:
    """Uncommitted edits to the same files, with what hooks on their own machine last found."""
    sql = "SELECT DISTINCT worktree FROM footprints WHERE project = ?"
    if all(map(context.client.has, db.column(sql, project))):
        return []
    found: dict[str, Worktree] = {}
    for edit in footprints.select(db, project):
        worktree = Worktree(checkouts.Afar(edit.worktree), edit.repository, {})
        found.setdefault(edit.worktree, worktree).add(edit)
    recorded, result = records.load(db, project), []
    for pair in combinations(sorted(found.values(), key=lambda worktree: worktree.root), 2):
        one, other = pair
        roots = records.roots(pair)
        if one.repository != other.repository or all(map(context.client.has, roots)):
            continue
        shared = sorted(one.editors.keys() & other.editors.keys())
        if record := recorded.get(roots):
            last = record.finding
            result.append((pair, Finding({*shared, *last.paths}, last.conflicts)))
        elif shared:
            result.append((pair, Finding(shared, unchecked={APART: shared})))
    return result
